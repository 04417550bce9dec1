"""The labels and sentences that several features show."""
