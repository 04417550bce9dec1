"""One folder a feature. Each declares itself as a `geobias.feature.Feature`, and imports no other."""
