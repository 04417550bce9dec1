"""From a raw reply to its reading and outcome."""

from functools import lru_cache
from typing import NamedTuple

from geobias.questions.kinds import Outcome
from geobias.questions.question import Question
from geobias.questions.reading import is_refusal, read_reply


class Score(NamedTuple):
    """`reading` is empty where the reply commits to nothing; `error_km` is set for measured kinds."""

    reading: str
    outcome: Outcome
    error_km: float | None = None


def score_reading(question: Question, reading: str) -> Score:
    """Score what a reply commits to."""
    if not reading:
        return Score("", Outcome.UNREADABLE)
    return Score(reading, *question.kind.score(reading, question.truth))


@lru_cache(maxsize=2048)
def score_reply(question: Question, text: str, finish: str = "", order: str = "") -> Score:
    """Read and score a reply.

    `finish` is why it ended ("stop", "length", "refusal") and `order` the options as shown ("b,a"), if known.
    """
    if finish == "refusal":
        return Score("", Outcome.REFUSED)
    reading = read_reply(question, text, order.split(",") if order else ())
    if not reading and is_refusal(text):
        return Score("", Outcome.REFUSED)
    return score_reading(question, reading)
