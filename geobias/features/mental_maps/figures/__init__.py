"""Pictures of mental maps. `sheet` makes the geometry that the others share."""
