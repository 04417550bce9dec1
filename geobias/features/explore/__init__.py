"""Explore: one question on the map, with its truth and its answers."""

from geobias.feature import Feature

FEATURE = Feature("explore", "Explore", "explore", 10, offers={"warm_up": "stage"})
