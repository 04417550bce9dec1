"""Models: keys, connection tests and local downloads."""

from geobias.feature import Feature

FEATURE = Feature("models", "Models", "key", 80, "Set-up", visitor_widgets=("provider",))
