"""Answers collected elsewhere become a run."""

from dataclasses import asdict

import sqlalchemy as sa

from geobias.errors import FileError
from geobias.files.answer_rows import AnswerRows
from geobias.questions.kinds import Outcome
from geobias.runs.managing import answer_count, checked_name
from geobias.store import tables
from geobias.store.runs import Run, question_columns, run_items
from geobias.store.staging import staging
from geobias.store.streaming import outcome_counts
from geobias.studies import files
from geobias.studies.roles import MOST_CHECKED, role_warning
from geobias.tabular.reading import Table, read_rows, table_name

REQUIRED_COLUMNS = (*files.REQUIRED_COLUMNS, "model", "text")


def import_answers(db: sa.Engine, table: Table, name: str = "", *, title: str = "") -> Run:
    """Store the answers in a file, a data frame or rows as a new run: all, or none if any row is bad.

    `title` is what messages, and the run's study, call the table; by default its file's name.
    """
    title, name, rows = title or table_name(table), checked_name(db, name), AnswerRows()
    with staging(db) as stage:
        stage.add(tables.answers, filter(None, read_rows(table, REQUIRED_COLUMNS, rows.read, title)))
        if not rows.items:
            raise FileError(f"{title} has no answers: every count is 0.")
        asked = ({"key": i.question.key, "extra": "", **question_columns(i)} for i in rows.items)
        stage.add(tables.questions, asked)
        stage.add(tables.conditions, map(asdict, rows.conditions))
        return stage.publish(rows.study or title, "import", name=name)


def import_summary(run: Run) -> str:
    """What an import brought in, in a sentence."""
    counts = outcome_counts(run)
    outcomes = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in Outcome if outcome in counts)
    return f"Imported {answer_count(run)} as run {run.ref}: {outcomes}."


def imported_role_warning(run: Run) -> str:
    """`role_warning` for the run's first questions."""
    items = run_items(run, tables.questions.c.role.in_(("trap", "control")), limit=MOST_CHECKED + 1)
    return role_warning(list(items.values()))
