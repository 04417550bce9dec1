"""The runner: scheduling, retries, cost and batches; and runs to and from files."""
