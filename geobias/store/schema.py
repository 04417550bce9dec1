"""Which version of the schema a database has, and bringing it up to date."""

import threading
from functools import cache
from pathlib import Path

import sqlalchemy as sa

from geobias.errors import StoreError
from geobias.store.engines import describe

MIGRATIONS = Path(__file__).with_name("migrations")
_alembic_in_use = threading.Lock()  # Its `context` and `op` are global to the process.


@cache
def versions() -> list[str]:
    """Every schema version, oldest first. Read from the file names, since Alembic is slow to import."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))


def latest_version() -> str:
    return versions()[-1]


def stored_version(connection: sa.Connection) -> str | None:
    """The database's version, or None if it is empty. Refuses one that is newer or not ours."""
    names = set(sa.inspect(connection).get_table_names())
    if not names:
        return None
    query = sa.text("SELECT version_num FROM alembic_version")
    found = connection.scalar(query) if "alembic_version" in names else None
    if found is None or not names >= {"runs", "conditions", "questions", "answers"}:
        raise StoreError(
            f"{describe(connection.engine)} is not a geobias database, and was left as it is. "
            "Set GEOBIAS_DB to a new file or an empty database."
        )
    if found not in versions():
        raise StoreError(
            f"The database {describe(connection.engine)} comes from a newer version of geobias (its "
            f"schema is {found}; this version knows {latest_version()}), and was left as it is. "
            "Upgrade geobias, or set GEOBIAS_DB to another database."
        )
    return str(found)


def migrate(connection: sa.Connection, version: str = "head") -> None:
    """Upgrade to a version, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _alembic_in_use:
        command.upgrade(config, version)
