"""The `Model` interface, and its adapters for hosted, local and simulated models."""
