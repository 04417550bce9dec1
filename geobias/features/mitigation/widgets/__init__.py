"""The Mitigate page."""
