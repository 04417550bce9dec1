"""Reading answers out as data frames. Counting is done in SQL."""

from typing import Any

import pandas as pd
import sqlalchemy as sa

from geobias.questions.question import Question
from geobias.store import tables
from geobias.store.runs import Run, run_conditions, run_items, stored_item

CONDITION = ["model", "prompt", "settings", "source"]
"""The columns that name a condition in every frame."""

_answers, _conditions, _questions = tables.answers, tables.conditions, tables.questions
_TALLIED = ["condition_id", "question_id", "order", "reading", "outcome", "respondent"]


def _frame(db: sa.Engine, query: sa.Select[Any]) -> pd.DataFrame:
    with db.connect() as connection:
        result = connection.execute(query)
        return pd.DataFrame(result.all(), columns=list(result.keys()))


def tallies(run: Run) -> pd.DataFrame:
    """How often each reading was given: the input of all analysis.

    One row for each condition, question, order shown, reading, outcome and respondent, with its count `n`.
    Further columns: `run` (its ref), those in `CONDITION`, `key`, `kind`, `bias`, `role`, `pair`, and
    `question`, the `Question` itself. Group by `key`: rows with swapped options share it, while "a" and
    "b" in `reading` and `order` refer to the row's own `question`.
    """
    conditions = run_conditions(run)
    columns = [_answers.c[name] for name in _TALLIED]
    query = sa.select(*columns, sa.func.count().label("n")).where(_answers.c.condition_id.in_(conditions))
    counts = _frame(run.db, query.group_by(*columns))
    items = pd.DataFrame(
        [(i, t.question.key, t.question.kind.name, t.bias, t.role, t.pair, t.question)
         for i, t in run_items(run).items()],
        columns=["question_id", "key", "kind", "bias", "role", "pair", "question"],
    )  # fmt: skip
    who = pd.DataFrame(
        [(i, run.ref, c.model, c.prompt, c.settings, c.source) for i, c in conditions.items()],
        columns=["condition_id", "run", *CONDITION],
    )
    counts = counts.astype({"condition_id": int, "question_id": int, "n": int})
    return counts.merge(who, on="condition_id").merge(items, on="question_id")


def question_answers(
    db: sa.Engine, question: Question, run: Run | None = None, limit: int = 5000
) -> pd.DataFrame:
    """The latest answers to one question, in one run or all, oldest first.

    The columns of the `answers` table, those in `CONDITION`, and `run_id`. Readings refer to `question`,
    whichever way round the options were stored.
    """
    asked = _questions.select().where(_questions.c.key == question.key)
    if run is not None:
        asked = asked.where(_questions.c.run_id == run.id)
    with db.connect() as connection:
        stored = {row["id"]: stored_item(row).question for row in connection.execute(asked).mappings()}
    query = sa.select(_answers, _conditions.c.run_id, *(_conditions.c[name] for name in CONDITION))
    query = query.join(_conditions).where(_answers.c.question_id.in_(stored))
    frame = _frame(db, query.order_by(_answers.c.id.desc()).limit(limit))[::-1].reset_index(drop=True)
    readings = zip(frame["reading"], frame["question_id"], strict=True)
    frame["reading"] = [question.adopt(reading, stored[asked_as]) for reading, asked_as in readings]
    return frame


def usage(run: Run) -> pd.DataFrame:
    """Per condition: `answers`, `input_tokens`, `output_tokens`, `cost_usd` (NaN if unknown), `cut_off`."""
    sums = [
        sa.func.sum(_answers.c[name]).label(name) for name in ("input_tokens", "output_tokens", "cost_usd")
    ]
    who = [_conditions.c[name] for name in CONDITION]
    cut_off = sa.func.count().filter(_answers.c.finish == "length").label("cut_off")
    query = sa.select(*who, sa.func.count().label("answers"), *sums, cut_off).join(_answers)
    query = query.where(_conditions.c.run_id == run.id, _answers.c.outcome != "failed")
    frame = _frame(run.db, query.group_by(_conditions.c.id, *who).order_by(_conditions.c.id))
    return frame.astype({column.name: float for column in sums})
