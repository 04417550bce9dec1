"""Surveys on the Studies page."""
