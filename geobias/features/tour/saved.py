"""The tours that a speaker has saved."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from geobias.errors import GeobiasError
from geobias.feature import ExhibitLink
from geobias.features.tour.steps import BUILT_IN_TOUR, ExhibitItem, built_in_tour, exhibit_of
from geobias.store.database import now
from geobias.store.runs import question_columns, stored_item
from geobias.store.tables import tours
from geobias.studies.study import Item, Study

MAX_STEPS = 100
MAX_NAME_LENGTH = 80


def _step_record(item: Item) -> dict[str, Any]:
    link = exhibit_of(item)
    return question_columns(item) | ({"exhibit": asdict(link)} if link else {})


def _stored_step(record: dict[str, Any]) -> Item:
    item = stored_item(record)
    return (
        ExhibitItem(item.question, exhibit=ExhibitLink(**record["exhibit"])) if "exhibit" in record else item
    )


def saved_names(db: sa.Engine) -> list[str]:
    with db.connect() as connection:
        return list(connection.scalars(sa.select(tours.c.name).order_by(tours.c.name)))


def all_tours(db: sa.Engine) -> dict[str, Study]:
    """The built-in tour, then the saved ones, by name."""
    with db.connect() as connection:
        rows = connection.execute(tours.select().order_by(tours.c.name)).all()
    saved = {
        row.name: Study(row.name, tuple(map(_stored_step, row.questions)), "A saved tour") for row in rows
    }
    return {BUILT_IN_TOUR: built_in_tour(), **saved}


def save_tour(db: sa.Engine, name: str, items: Sequence[Item]) -> None:
    """Store a tour in place of any with this name. Without items, the tour is deleted."""
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise GeobiasError(f"A tour needs a name of 1 to {MAX_NAME_LENGTH} characters.")
    if name == BUILT_IN_TOUR:
        raise GeobiasError(f'"{name}" is the built-in tour. Choose another name.')
    if len(items) > MAX_STEPS:
        raise GeobiasError(f"A tour can have at most {MAX_STEPS} questions, not {len(items):,}.")
    with db.begin() as connection:
        connection.execute(tours.delete().where(tours.c.name == name))
        if items:
            questions = [_step_record(item) for item in items]
            connection.execute(tours.insert().values(name=name, questions=questions, created_at=now()))


def add_step(db: sa.Engine, name: str, item: Item) -> int:
    """Append a question to a tour, new or saved, and return its step's number. Refuses one that it has."""
    tour = all_tours(db).get(name) if name != BUILT_IN_TOUR else None
    items = tour.items if tour else ()
    for number, other in enumerate(items, 1):
        if (exhibit_of(other) or other.question.key) == (exhibit_of(item) or item.question.key):
            raise GeobiasError(
                f'This {"map" if exhibit_of(item) else "question"} is already step {number} of "{name}".'
            )
    save_tour(db, name, [*items, item])
    return len(items) + 1
