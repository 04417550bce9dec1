"""Finding runs by what they ask."""

from collections.abc import Collection

import sqlalchemy as sa

from geobias.store import tables


def runs_with_kinds(db: sa.Engine, kinds: Collection[str]) -> set[int]:
    """The ids of the runs that hold a question of any of these kinds."""
    query = sa.select(tables.questions.c.run_id).where(tables.questions.c.kind.in_(kinds)).distinct()
    with db.connect() as connection:
        return set(connection.scalars(query))
