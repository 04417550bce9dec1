"""Mental maps: where answers put cities, and how that differs from the truth. Start at `maps`."""

from geobias.feature import Feature

FEATURE = Feature(
    "mental_map",
    "Mental map",
    "psychology",
    60,
    "Research",
    offers={"commands": "commands", "library": "library", "quiz_sources": "widgets.quiz:quiz_sources"},
)
