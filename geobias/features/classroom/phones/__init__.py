"""The audience's side: /join and its requests."""
