"""Opening the database."""

import os
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from geobias.paths import data_dir
from geobias.store.tables import metadata


def now() -> str:
    """The time as the database holds it: ISO 8601, in UTC."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def open_database(location: str | Path | None = None) -> sa.Engine:
    """The database at a file path or SQLAlchemy URL; by default `GEOBIAS_DB`, or the user's own file."""
    return _open(str(location or os.environ.get("GEOBIAS_DB") or data_dir() / "geobias.sqlite"))


def _configure_sqlite(connection: Any, _record: Any) -> None:
    for pragma in ("foreign_keys=ON", "busy_timeout=60000", "journal_mode=WAL", "synchronous=NORMAL"):
        connection.execute(f"PRAGMA {pragma}")


@cache
def _open(location: str) -> sa.Engine:
    if "://" not in location:
        Path(location).parent.mkdir(parents=True, exist_ok=True)
        location = f"sqlite:///{location}"
    engine = sa.create_engine(location)
    if engine.dialect.name == "sqlite":
        sa.event.listen(engine, "connect", _configure_sqlite)
    metadata.create_all(engine)
    return engine
