"""Classroom: a live quiz on phones, and the class beside the models."""

from geobias.feature import Feature

FEATURE = Feature(
    "classroom",
    "Classroom",
    "groups",
    30,
    visitor_widgets=(),
    offers={
        "middleware": "phones.join:JoinRoutes",
        "withholds": "presenter:withholds",
        "withheld_notice": "widgets.notices:show_live_notice",
    },
)
