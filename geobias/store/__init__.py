"""The database: its tables, its migrations, and all reading and writing."""
