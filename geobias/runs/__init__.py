"""Describing, starting and carrying out a run: pacing, cost and batches."""
