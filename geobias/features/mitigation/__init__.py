"""Mitigation: whether a prompt or fine-tuning lessens a bias."""

from geobias.feature import Feature

FEATURE = Feature(
    "mitigate",
    "Mitigate",
    "build",
    70,
    "Research",
    visitor_widgets=(
        "remedy",
        "mitigate_(run|study|prompts|template|model|baseline|bias)",
        "tuning_(before|after|regions|cities|seed)",
    ),
    offers={"commands": "commands", "library": "library"},
)
