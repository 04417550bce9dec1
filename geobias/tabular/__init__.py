"""Rows in and out of CSV, TSV, Excel, JSON Lines and Parquet. Nothing else reads the user's files."""
