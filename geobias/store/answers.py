"""Writing answers, and changing their readings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from geobias.errors import StoreError
from geobias.questions.kinds import Outcome
from geobias.questions.scoring import Score, score_reading, score_reply
from geobias.stats.counts import whole
from geobias.store import tables
from geobias.store.database import now
from geobias.store.runs import Run, run_items, stored_item

_answers = tables.answers
_PAGE = 5000
# Published counts can come without the replies, and then their readings are all there is.
_HAS_REPLY = (_answers.c.outcome != Outcome.FAILED.value) & (
    (_answers.c.text != "") | (tables.conditions.c.source != "published")
)


@dataclass(slots=True)
class Answer:
    """A row of the `answers` table. `order` is the readings as shown, joined by commas.

    `sent` and `extra` are JSON objects, or empty. `angle` is a direction that was given in degrees.
    """

    condition_id: int
    question_id: int
    repeat: int
    text: str
    reading: str
    outcome: str
    error_km: float | None = None
    order: str = ""
    prompt_text: str = ""
    respondent: str = ""
    corrected: bool = False
    finish: str = ""
    error: str = ""
    model_id: str = ""
    sent: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    seconds: float | None = None
    answered_at: str = field(default_factory=now)
    extra: str = ""
    reasoning: str = ""
    angle: float | None = None


_FIELDS = tuple(f.name for f in fields(Answer))


@cache
def _upsert(dialect: str) -> sa.Insert:
    """Built once, since building it takes longer than running it."""
    insert = (postgresql if dialect == "postgresql" else sqlite).insert(_answers)
    new, old = insert.excluded, _answers.c
    values: dict[str, Any] = {name: new[name] for name in _FIELDS}
    for name in ("input_tokens", "output_tokens", "cost_usd"):
        failed_again = sa.case((new.outcome == Outcome.FAILED.value, old[name]))
        values[name] = sa.func.coalesce(old[name] + new[name], new[name], failed_again)
    statement: sa.Insert = insert.on_conflict_do_update(
        index_elements=["question_id", "condition_id", "repeat"],
        set_=values,
        where=_answers.c.outcome == Outcome.FAILED.value,
    )
    return statement


def insert_answers(connection: sa.Connection, answers: Sequence[Answer]) -> None:
    """Store each answer at most once, inside the caller's transaction. Only a `failed` one is replaced.

    Its tokens and cost are added to its replacement's, since they were billed all the same.
    """
    if not answers:
        return
    statement = _upsert(connection.dialect.name)
    connection.execute(statement, [{name: getattr(answer, name) for name in _FIELDS} for answer in answers])


def _set_score(connection: sa.Connection, answer_id: int, score: Score, *, corrected: bool) -> None:
    values = {"reading": score.reading, "outcome": score.outcome.value, "error_km": score.error_km}
    update = _answers.update().where(_answers.c.id == answer_id)
    connection.execute(update.values(**values, angle=score.angle, corrected=corrected))


def _count_change(connection: sa.Connection, run_id: int) -> None:
    runs = tables.runs
    connection.execute(
        runs.update().where(runs.c.id == run_id).values(readings_changed=runs.c.readings_changed + 1)
    )


def correct_reading(db: sa.Engine, answer_id: int, reading: str | None) -> None:
    """Set a row's reading by hand, for all the answers that it stands for, and mark it as corrected.

    "" is unreadable, and None takes the correction back.
    """
    query = sa.select(tables.questions, _answers.c.text, _answers.c.finish, _answers.c.order)
    query = query.select_from(_answers.join(tables.questions).join(tables.conditions))
    query = query.where(_answers.c.id == answer_id, _HAS_REPLY)
    with db.connect() as connection:
        row = connection.execute(query).mappings().first()
    if row is None:
        raise StoreError("That answer has no reply to read.")
    question = stored_item(row).question
    if reading is None:
        score = score_reply(question, row["text"], row["finish"], row["order"])
    else:
        score = score_reading(question, question.from_cell(reading))
    with db.begin() as connection:
        _set_score(connection, answer_id, score, corrected=reading is not None)
        _count_change(connection, row["run_id"])


def rescore(run: Run) -> float:
    """Read a run's replies again, except those corrected by hand. Returns how many answers changed."""
    items, changed, last_id = run_items(run), 0.0, 0
    query = sa.select(_answers).join(tables.conditions).order_by(_answers.c.id).limit(_PAGE)
    query = query.where(tables.conditions.c.run_id == run.id, ~_answers.c.corrected, _HAS_REPLY)
    while True:
        with run.db.connect() as connection:
            rows = connection.execute(query.where(_answers.c.id > last_id)).all()
        if not rows:
            return whole(changed)
        scores = [
            score_reply(items[row.question_id].question, row.text, row.finish, row.order) for row in rows
        ]
        with run.db.begin() as connection:
            for row, score in zip(rows, scores, strict=True):
                if (score.reading, score.outcome, score.angle) != (row.reading, row.outcome, row.angle):
                    _set_score(connection, row.id, score, corrected=False)
                    changed += row._mapping["count"]
            _count_change(connection, run.id)
        last_id = rows[-1].id
