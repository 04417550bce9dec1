"""Start-up, and the gate that tells host from visitor."""
