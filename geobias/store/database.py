"""Opening the database: checked first, then upgraded if need be."""

import os
import threading
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import sqlalchemy as sa

from geobias.errors import StoreError
from geobias.paths import data_dir
from geobias.store.engines import DAMAGED, postgres_engine, sqlite_engine
from geobias.store.schema import latest_version, migrate, stored_version

ALWAYS_CHECKED_BYTES = 64_000_000
"""A larger file takes too long to check page by page at every start; it is checked before an upgrade."""
_PRAGMAS = ("foreign_keys=ON", "synchronous=NORMAL", "journal_size_limit=64000000")
_UPGRADE_LOCK = 0x6E0B1A5_0000_0001
_opening = threading.Lock()


def now() -> str:
    """The time as the database holds it: ISO 8601, in UTC."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def open_database(location: str | Path | None = None) -> sa.Engine:
    """The database at a file path or SQLAlchemy URL; by default `GEOBIAS_DB`, or the user's own file.

    An older one is upgraded, a file after a backup. One that is newer, damaged or another program's is
    refused untouched. Faults of the engine, then or later, are raised as `StoreError`.
    """
    target = _parse(str(location or os.environ.get("GEOBIAS_DB") or data_dir() / "geobias.sqlite"))
    with _opening:
        return _open_file(target) if isinstance(target, Path) else _open_server(target)


def _parse(location: str) -> Path | sa.URL:
    if "://" in location:
        try:
            url = sa.make_url(location)
        except (sa.exc.ArgumentError, ValueError):
            raise StoreError("A database URL looks like postgresql://USER:PASSWORD@HOST:PORT/NAME.") from None
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url
        if url.get_backend_name() != "sqlite":
            raise StoreError(f"The database must be SQLite or PostgreSQL, not {url.get_backend_name()}.")
        location = url.database or ":memory:"
    if location == ":memory:":
        raise StoreError("A database in memory would lose its answers. Give the path of a file.")
    return Path(location).expanduser().resolve()


@cache
def _open_server(url: sa.URL) -> sa.Engine:
    engine = postgres_engine(url)
    with engine.begin() as connection:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_UPGRADE_LOCK)))
        if stored_version(connection) != latest_version():
            migrate(connection)
    return engine


@cache
def _open_file(path: Path) -> sa.Engine:
    try:
        if not (path.exists() and _is_ready(path)):
            from filelock import FileLock

            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                _prepare(path)
    except OSError as error:
        raise StoreError(f"Cannot use the database {path}: {error.strerror or error}.") from None
    return sqlite_engine(path, _PRAGMAS)


def _is_ready(path: Path) -> bool:
    """Whether the file can be used as it is. Refuses one that cannot be used at all, and writes nothing."""
    # On closing, a connection that may write would fold a log left by a crash into the file.
    with sqlite_engine(path, read_only=Path(f"{path}-wal").exists(), pooled=False).connect() as connection:
        is_latest = stored_version(connection) == latest_version()
        is_checked = not is_latest or path.stat().st_size <= ALWAYS_CHECKED_BYTES
        if is_checked and connection.scalar(sa.text("PRAGMA quick_check(1)")) != "ok":
            raise StoreError(f"The database {path} is damaged, and was left as it is. {DAMAGED}")
        return is_latest and connection.scalar(sa.text("PRAGMA journal_mode")) == "wal"


def _prepare(path: Path) -> None:
    # Foreign keys stay off here: a migration that rebuilds a table would otherwise delete its dependants.
    with sqlite_engine(path, pooled=False).connect() as connection:
        version = stored_version(connection)
        if version not in (None, latest_version()):
            _back_up(connection, Path(f"{path}.{version}-{datetime.now(UTC):%Y%m%d-%H%M%S}.backup"))
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        if version != latest_version():
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # The driver begins none for changes of schema.
            migrate(connection)
            connection.commit()


def _back_up(connection: sa.Connection, backup: Path) -> None:
    unfinished = backup.with_suffix(".part")
    try:
        connection.exec_driver_sql("VACUUM INTO ?", (str(unfinished),))
        unfinished.replace(backup)
    finally:
        unfinished.unlink(missing_ok=True)
