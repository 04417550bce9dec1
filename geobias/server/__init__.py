"""What stands in front of the dashboard: the gate that tells host from visitor, and the audience's page."""
