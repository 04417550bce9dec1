"""Mitigation: whether a prompt or fine-tuning lessens a bias."""

from geobias.feature import Feature

FEATURE = Feature(
    "mitigate", "Mitigate", "build", 70, "Research", offers={"commands": "commands", "library": "library"}
)
