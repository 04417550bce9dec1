"""Runs to and from files: import, export and templates."""
