"""Whoever answers: one small interface, and the providers behind it."""
