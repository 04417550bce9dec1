"""Runs that go in rounds: their later questions depend on the answers to the earlier ones."""

from collections.abc import Sequence

import sqlalchemy as sa

from geobias.store import tables
from geobias.store.runs import Run, insert_items
from geobias.studies.study import Item

MOST_QUESTIONS = "most_questions"
"""The key in a run's `options` that says how many questions it may grow to. It is 0 after the last round."""


def question_count(connection: sa.Connection, run: Run) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(tables.questions.c.run_id == run.id)) or 0


def _options(connection: sa.Connection, run: Run) -> dict[str, object]:
    return connection.scalar(sa.select(tables.runs.c.options).where(tables.runs.c.id == run.id)) or {}


def most_questions(connection: sa.Connection, run: Run) -> int:
    """How many questions the run may yet grow to, or 0. Read afresh, as it may have ended since `run` was."""
    if run.options.get(MOST_QUESTIONS) and _options(connection, run).get(MOST_QUESTIONS):
        return int(run.options[MOST_QUESTIONS])
    return 0


def add_round(connection: sa.Connection, run: Run, items: Sequence[Item]) -> bool:
    """Add as many of the items as the run has room for. If that is none, end its rounds and return False."""
    room = max(most_questions(connection, run) - question_count(connection, run), 0)
    if insert_items(connection, run, items[:room]):
        return True
    ended = _options(connection, run) | {MOST_QUESTIONS: 0}
    connection.execute(tables.runs.update().where(tables.runs.c.id == run.id).values(options=ended))
    return False
