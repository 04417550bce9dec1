"""The hunt on its page."""
