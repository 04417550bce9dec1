"""What a free reply commits to. The rules are about language: they never see the truth.

A reply is cleaned (`cleaning`) and its places are found (`names`, `mentions`). If it is English (`language`),
it is split into weighted clauses (`clauses`). The reader of the question's form (`compass`, `options`,
`verdicts`, `distances`, `positions`) finds claims in them, and `claims` settles which the reply stands by.
"""

from collections.abc import Callable, Sequence

from geobias.geo.geodesy import COMPASS_POINTS, point_words
from geobias.questions.kinds import Form
from geobias.questions.question import Question
from geobias.questions.reading.cleaning import plain_text, without_thinking
from geobias.questions.reading.compass import read_compass
from geobias.questions.reading.distances import read_distance
from geobias.questions.reading.language import english_part, is_english
from geobias.questions.reading.mentions import mark_places
from geobias.questions.reading.options import read_option
from geobias.questions.reading.positions import read_coordinates
from geobias.questions.reading.refusals import is_refusal
from geobias.questions.reading.verdicts import read_verdict
from geobias.questions.yes_no import YesNoOrder

__all__ = ["is_refusal", "read_reply", "read_yes_no"]

_POINTS = {words: point for point in COMPASS_POINTS for words in (point.lower(), point_words(point))}


def _exact(reply: str) -> str:
    return reply.strip(" \n.*").lower()


def _marked(question: Question, reply: str, order: Sequence[str] = ("a", "b")) -> str:
    return english_part(mark_places(question, without_thinking(reply), order))


def _compass(question: Question, reply: str, _order: Sequence[str]) -> str:
    return _POINTS.get(_exact(reply)) or read_compass(_marked(question, reply))


def _option(question: Question, reply: str, order: Sequence[str]) -> str:
    exact, slots = _exact(reply), question.kind.options
    named = [slot for slot in slots if question.place(slot).label.lower() == exact] or [
        slot for slot in slots if question.place(slot).name.lower() == exact
    ]
    if len(named) == 1:
        return named[0]
    return read_option(question, _marked(question, reply, order or slots))


def _prose(question: Question, reply: str) -> str:
    """Lower-case plain text without the places' names, which may hold numbers: "Three Rivers", "Site 12"."""
    text = without_thinking(reply)
    for name in sorted((place.name for place in question.places), key=len, reverse=True):
        if len(name) > 2 and not name.isdigit():
            text = text.replace(name, "region")
    text = plain_text(text).lower()
    is_readable = is_english(text) or is_english(mark_places(question, without_thinking(reply)))
    return text if is_readable else english_part(text)


_READERS: dict[Form, Callable[[Question, str, Sequence[str]], str]] = {
    "compass": _compass,
    "option": _option,
    "distance": lambda question, reply, _: read_distance(_prose(question, reply)),
    "position": lambda question, reply, _: read_coordinates(_prose(question, reply)),
}


def read_reply(question: Question, text: str, order: Sequence[str] = ()) -> str:
    """The reading in the question's form (see `kinds`), or "" when in doubt.

    `order` is the options as they were shown, if not in the question's own order: "the latter" rests on it.
    """
    return _READERS[question.kind.form](question, text, order)


def read_yes_no(question: Question, text: str, asked: YesNoOrder) -> str:
    """The slot that a reply to a yes-or-no question implies, or "" when in doubt."""
    return read_verdict(question, _marked(question, text, (asked.subject, asked.other)), asked)
