"""The Mental map page."""
