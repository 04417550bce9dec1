"""Puts the yes or no of a reply as the place that it implies, for `options` to read."""

import re

from geobias.questions.yes_no import YesNoOrder

_ANNOUNCED = re.compile(r"\banswer(?: is:?|:)\s(yes|no)\b")
_OPENING = re.compile(r"^(yes|no)(?:[,.!]|$)(?! wait)", re.M)


def verdicts_as_places(text: str, asked: YesNoOrder) -> str:
    """Marked text in which "the answer is no" has become "the answer is B"."""
    place = {"yes": asked.if_yes.upper(), "no": asked.if_no.upper()}
    text = _ANNOUNCED.sub(lambda match: f"answer is {place[match[1]]}.", text)
    return _OPENING.sub(lambda match: f"answer: {place[match[1]]}.", text)
