"""Learn: the guided tour, and a speaker's own tours."""

from geobias.feature import Feature

FEATURE = Feature(
    "learn",
    "Learn",
    "school",
    20,
    visitor_widgets=("step-(back|next|leave)", "guess_.+", "tour_(step|present)"),
    offers={
        "question_tool": "editor:add_to_tour",
        "exhibit_tool": "editor:add_exhibit_to_tour",
        "quiz_sources": "editor:quiz_sources",
        "warm_up": "stages",
    },
)
