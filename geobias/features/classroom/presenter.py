"""Opening a quiz and stepping through it: the lobby, each question open, closed and revealed, the end."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from geobias.errors import GeobiasError
from geobias.features.classroom.rooms import Room, create_room, find_room, rooms_in, update_room
from geobias.questions.question import Question
from geobias.runs.managing import checked_name
from geobias.store.database import open_database
from geobias.store.runs import Condition
from geobias.studies.shortcuts import with_role
from geobias.studies.study import Item, Study

MAX_QUESTIONS = 100
CODE_LENGTH = 6
# Without vowels a code spells no word, and without digits it needs one keyboard on a phone.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


def distinct_items(study: Study) -> list[Item]:
    """A study's rows without those that repeat a question, as by swapping its options."""
    first: dict[str, Item] = {}
    for item in study.items:
        first.setdefault(item.question.key, item)
    return list(first.values())


def first_questions(study: Study, count: int) -> Study:
    """The first `count` questions, and whichever more it takes to leave no trap without its control."""
    items = distinct_items(study)
    groups: dict[object, list[int]] = {}
    for index, item in enumerate(items):
        groups.setdefault((item.bias, item.pair) if item.pair else index, []).append(index)
    chosen: list[int] = []
    for group in groups.values():
        if len(chosen) < count:
            chosen += group
    return replace(study, items=tuple(items[index] for index in sorted(chosen)))


def open_room(db: sa.Engine, study: Study, name: str = "", rivals: Sequence[Condition] = ()) -> Room:
    """A new room for a study, and the run that will hold its votes."""
    items = distinct_items(study)
    if not 1 <= len(items) <= MAX_QUESTIONS:
        raise GeobiasError(f"A quiz takes 1 to {MAX_QUESTIONS} questions, not {len(items):,}.")
    while find_room(db, code := "".join(secrets.choice(_CODE_LETTERS) for _ in range(CODE_LENGTH))):
        pass
    return create_room(
        db, code, replace(study, items=tuple(map(with_role, items))), checked_name(db, name), rivals
    )


def _show(room: Room, position: int) -> None:
    """Once its truth has been shown, a question never takes votes again."""
    if position < 0:
        update_room(room, phase="lobby", position=0)
    elif position >= len(room.quiz.items):
        end_quiz(room)
    else:
        update_room(room, phase="revealed" if position < room.revealed else "open", position=position)


def step_on(room: Room) -> None:
    """Start, close the voting, reveal, or go to the next question: whichever comes next."""
    if room.phase == "lobby":
        _show(room, 0)
    elif room.phase == "open":
        update_room(room, phase="closed")
    elif room.phase == "closed":
        update_room(room, phase="revealed", revealed=room.position + 1)
    elif room.phase == "revealed":
        _show(room, room.position + 1)


def step_back(room: Room) -> None:
    """Open the voting again, or go back to an earlier reveal. No vote is lost."""
    if room.phase == "closed":
        update_room(room, phase="open")
    elif room.phase == "ended":
        _show(room, room.revealed - 1)
    else:
        _show(room, room.position - 1)


def end_quiz(room: Room) -> None:
    """Take no more people or votes."""
    update_room(room, phase="ended")


def is_under_vote(db: sa.Engine, question: Question) -> bool:
    """Whether the truth of this question would help with one that a room is voting on.

    That holds for any question on the same places, since B to A gives away A to B, and any map shows a city.
    """
    places = {place.point for place in question.places}
    for room in rooms_in(db, "open", "closed"):
        asked = {place.point for place in room.item.question.places}
        if len(places & asked) >= min(2, len(asked)):
            return True
    return False


def withholds(question: Question) -> bool:
    """`is_under_vote`, in the dashboard's database."""
    return is_under_vote(open_database(), question)
