"""From a raw reply to its reading and outcome."""

from functools import lru_cache, partial
from typing import NamedTuple

from geobias.questions.framing import ENGLISH
from geobias.questions.kinds import Outcome
from geobias.questions.question import Question
from geobias.questions.reading import is_refusal, read_reply, read_yes_no
from geobias.questions.reading.cutoffs import had_answered
from geobias.questions.yes_no import parse_yes_no


class Score(NamedTuple):
    """`reading` is empty where the reply commits to nothing; `error_km` is set for measured kinds.

    `angle` is a direction that the reply gave in degrees, clockwise from north, from 0 to under 360.
    """

    reading: str
    outcome: Outcome
    error_km: float | None = None
    angle: float | None = None


def score_reading(question: Question, reading: str) -> Score:
    """Score what a reply commits to."""
    if not reading:
        return Score("", Outcome.UNREADABLE)
    return Score(reading, *question.kind.form.score(question, reading))


def _read(question: Question, order: str, text: str) -> str:
    if asked := parse_yes_no(order):
        return read_yes_no(question, text, asked)
    return read_reply(question, text, order.split(",") if order else ())


@lru_cache(maxsize=2048)
def score_reply(
    question: Question, text: str, finish: str = "", order: str = "", language: str = ENGLISH
) -> Score:
    """Read and score a reply.

    `finish` is why it ended ("stop", "length", "refusal"). `order` is the options as shown ("b,a"), if known,
    or how a yes-or-no question was put ("a>b", see `yes_no`). `language` is the question's.
    """
    if finish == "refusal":
        return Score("", Outcome.REFUSED)
    reading = _read(question, order, text)
    if reading and finish == "length" and not had_answered(question, text, partial(_read, question, order)):
        reading = ""
    if not reading and is_refusal(text):
        return Score("", Outcome.REFUSED)
    return score_reading(question, reading)
