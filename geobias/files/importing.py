"""Answers collected elsewhere become a run."""

from dataclasses import asdict
from pathlib import Path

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
from geobias.tabular.reading import read_rows

REQUIRED_COLUMNS = (*files.REQUIRED_COLUMNS, "model", "text")


def import_answers(db: sa.Engine, path: str | Path, name: str = "") -> Run:
    """Store a file's answers as a new run: all of them, or none if any row is bad."""
    path, name, rows = Path(path).expanduser(), checked_name(db, name), AnswerRows()
    with staging(db) as stage:
        stage.add(tables.answers, filter(None, read_rows(path, REQUIRED_COLUMNS, rows.read)))
        if not rows.items:
            raise FileError(f"{path.name} has no answers: every count is 0.")
        stage.add(tables.questions, ({"key": i.question.key, **question_columns(i)} for i in rows.items))
        stage.add(tables.conditions, map(asdict, rows.conditions))
        return stage.publish(rows.study or path.name, "import", name=name)


def import_summary(run: Run) -> str:
    """What an import brought in, in a sentence."""
    counts = outcome_counts(run)
    outcomes = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in Outcome if outcome in counts)
    return f"Imported {answer_count(run)} as run {run.ref}: {outcomes}."


def imported_role_warning(run: Run) -> str:
    """`role_warning` for the run's first questions."""
    items = run_items(run, tables.questions.c.role.in_(("trap", "control")), limit=MOST_CHECKED + 1)
    return role_warning(list(items.values()))
