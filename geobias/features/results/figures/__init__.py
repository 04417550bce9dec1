"""Results' charts and the HTML report."""
