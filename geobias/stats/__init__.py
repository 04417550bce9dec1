"""Statistics: arrays and frames in and out, with no store and no sentences."""
