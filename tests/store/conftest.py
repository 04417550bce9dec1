"""Here `db` is SQLite and then PostgreSQL."""

from tests.support.databases import db, location

__all__ = ["db", "location"]
