"""Studies: choosing, uploading or designing a study, and watching its runs."""

from geobias.feature import Feature

FEATURE = Feature(
    "studies",
    "Studies",
    "science",
    40,
    "Research",
    visitor_widgets=("source", "built_in_study", "study_preview", "runs_more"),
)
