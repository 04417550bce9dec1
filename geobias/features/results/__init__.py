"""Results: accuracy, verdicts and comparisons, on a page, in a terminal and as a report."""

from geobias.feature import Feature

FEATURE = Feature(
    "results",
    "Results",
    "bar_chart",
    50,
    "Research",
    offers={
        "commands": "commands",
        "library": "library",
        "run_report": "commands:print_report",
        "warm_up": "widgets.tabs",
    },
)
