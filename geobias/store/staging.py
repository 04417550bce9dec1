"""Storing a whole run at once, however large, without holding up other writers.

Its rows gather in temporary tables, which lock nothing and vanish with the connection. Only the last step,
a copy inside the database, writes to the real tables, in one transaction.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from geobias.store import tables
from geobias.store.column_types import StorableText, storable
from geobias.store.runs import Origin, Run, insert_run

_BATCH = 1000
_BLANKS = {None: "NULL", "": "''"}
_CACHE_KIB = 32_000  # With SQLite's 2 MB, each row of a large copy would read its indexes' pages anew.
_scratch = sa.MetaData()


def _temporary(name: str, columns: Iterable[sa.Column[Any]]) -> sa.Table:
    position = sa.Column("position", sa.Integer, primary_key=True, autoincrement=False)
    return sa.Table(name, _scratch, position, *columns, prefixes=["TEMPORARY"])


_STAGED = {
    table: _temporary(
        f"staged_{table.name}", (sa.Column(c.name, c.type) for c in table.c if c.name not in ("id", "run_id"))
    )
    for table in (tables.conditions, tables.questions, tables.answers)
}
_NEW_IDS = {
    table: _temporary(f"new_{table.name}", [sa.Column("id", sa.Integer)])
    for table in (tables.conditions, tables.questions)
}


def _storable_column(texts: Sequence[str]) -> Iterable[str]:
    return texts if storable(joined := "".join(texts)) == joined else map(storable, texts)


class Stage:
    """One run's temporary tables. Answers name their question and condition by position, from 1."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, table: sa.Table, rows: Iterable[dict[str, Any]]) -> None:
        """Stage all the rows of one table. Each needs every column but `id` and `run_id`."""
        names = [column.name for column in _STAGED[table].c if column.name != "position"]
        self.add_values(table, names, map(itemgetter(*names), rows))

    def add_values(self, table: sa.Table, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """`add` for rows as values in the order of `names`.

        They go straight to the driver, since SQLAlchemy's work on each row would take longer than storing it.
        """
        staged, dialect = _STAGED[table], self._connection.dialect
        listed = ", ".join(map(dialect.identifier_preparer.quote, ["position", *names]))
        mark = "?" if dialect.paramstyle == "qmark" else "%s"
        are_text = [isinstance(staged.c[name].type, StorableText) for name in names]
        rows, start = iter(rows), 1
        while batch := list(islice(rows, _BATCH)):
            marks: list[str] = [mark]
            bound: list[Iterable[Any]] = [range(start, start := start + len(batch))]
            for values, is_text in zip(zip(*batch, strict=True), are_text, strict=True):
                if values[0] in _BLANKS and values.count(values[0]) == len(values):
                    marks.append(_BLANKS[values[0]])  # Most columns of most files, and slow to bind.
                else:
                    marks.append(mark)
                    bound.append(_storable_column(values) if is_text else values)
            insert = f"INSERT INTO {staged.name} ({listed}) VALUES ({', '.join(marks)})"
            self._connection.exec_driver_sql(insert, list(zip(*bound, strict=True)))
            self._connection.commit()

    def publish(self, study: str, origin: Origin, **run: Any) -> Run:
        """Copy the staged rows into a new run. Further keywords are those of `insert_run`."""
        created = insert_run(self._connection, study, origin, **run)
        for table, new_ids in _NEW_IDS.items():
            self._copy(table, _STAGED[table], run_id=sa.literal(created.id))
            ranked = sa.select(sa.func.row_number().over(order_by=table.c.id), table.c.id)
            ranked = ranked.where(table.c.run_id == created.id)
            self._connection.execute(new_ids.insert().from_select(["position", "id"], ranked))
        answers, (conditions, questions) = _STAGED[tables.answers], _NEW_IDS.values()
        joined = answers.join(conditions, conditions.c.position == answers.c.condition_id)
        joined = joined.join(questions, questions.c.position == answers.c.question_id)
        self._copy(tables.answers, joined, condition_id=conditions.c.id, question_id=questions.c.id)
        self._connection.commit()
        return created

    def _copy(self, table: sa.Table, source: sa.FromClause, **owners: sa.ColumnElement[Any]) -> None:
        staged = _STAGED[table]
        columns = {**{c.name: c for c in staged.c if c.name != "position"}, **owners}
        rows = sa.select(*columns.values()).select_from(source).order_by(staged.c.position)
        self._connection.execute(table.insert().from_select(list(columns), rows))


@contextmanager
def staging(db: sa.Engine) -> Iterator[Stage]:
    """Temporary tables for one run, dropped when the block ends. Call `publish` to keep the run."""
    connection = db.connect()
    connection.detach()  # Not pooled afterwards: closing it drops its temporary tables.
    # After Ctrl-C, SQLAlchemy lets go of a detached connection unclosed, and its transaction keeps its locks.
    driver: Any = connection.connection.dbapi_connection
    with closing(driver), connection:
        if db.dialect.name == "sqlite":
            connection.exec_driver_sql(f"PRAGMA cache_size=-{_CACHE_KIB}")
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")  # The copy takes its ids from those tables.
        _scratch.create_all(connection, checkfirst=False)
        connection.commit()
        yield Stage(connection)
