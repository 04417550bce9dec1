"""The tours that a speaker has saved."""

from collections.abc import Sequence

import sqlalchemy as sa

from geobias.errors import GeobiasError
from geobias.features.tour.steps import BUILT_IN_TOUR, built_in_tour
from geobias.store.database import now
from geobias.store.runs import question_columns, stored_item
from geobias.store.tables import tours
from geobias.studies.study import Item, Study

MAX_STEPS = 100
MAX_NAME_LENGTH = 80


def all_tours(db: sa.Engine) -> dict[str, Study]:
    """The built-in tour, then the saved ones, by name."""
    with db.connect() as connection:
        rows = connection.execute(tours.select().order_by(tours.c.name)).all()
    saved = {
        row.name: Study(row.name, tuple(map(stored_item, row.questions)), "A saved tour") for row in rows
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
            questions = [question_columns(item) for item in items]
            connection.execute(tours.insert().values(name=name, questions=questions, created_at=now()))


def add_step(db: sa.Engine, name: str, item: Item) -> int:
    """Append a question to a tour, new or saved, and return its step's number. Refuses one that it has."""
    tour = all_tours(db).get(name) if name != BUILT_IN_TOUR else None
    items = tour.items if tour else ()
    for number, other in enumerate(items, 1):
        if other.question.key == item.question.key:
            raise GeobiasError(f'This question is already step {number} of "{name}".')
    save_tour(db, name, [*items, item])
    return len(items) + 1
