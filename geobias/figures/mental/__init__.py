"""Pictures of mental maps. `sheet` makes the geometry that the slide, the morph and the GeoJSON all draw."""
