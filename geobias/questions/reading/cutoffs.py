"""Whether a reply that the token cap cut off had already given its answer.

Reasoning can still turn, so a conclusion drawn on the way does not count. An answer counts if it opened the
reply or was labelled as the answer, was written to its end, and was not called into question afterwards.
"""

import re
from collections.abc import Callable, Collection, Iterator

from geobias.questions.question import Question
from geobias.questions.reading.cleaning import without_thinking

_LABEL = re.compile(
    r"\bfinal[ _]answer\b(?: is\b)?\W*|\banswer(?: is)?[*\"]*:\W*|<answer>\s*|\\boxed\{", re.I
)
# A point after a digit may be a decimal point, unless something follows it.
_END = re.compile(r"[.!?][*\"]*\s|(?<!\d)[.!]\**\Z|\n|[}\]]|</answer>|\",|\b(?:because|since)\b")
# "South" can grow into "southeast", "-12" into "-122.7" and "110" into "1100 miles". These cannot grow.
_WHOLE_WORD = re.compile(
    r"(?:north|south)[- ]?(?:east|west)|[ns][ew]|yes|no"
    r"|[\d,.]+ ?(?:km|kilomet(?:er|re)s|miles)|[\d.]+°? ?[ns],? [\d.]+°? ?[ew]"
)
# A longer opening that names neither place is setting the scene.
_BRIEF_CHARACTERS = 60
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait|hmm+|h(?:old|ang) on|edit|correcti\w*|sorry|oops|but|however|actually|though|although|unless"
    r"|on second|let me|let's|let us|\w*check\w*|verif\w+|reconsider\w*|need to)\b",
    re.I,
)


def _answers(text: str, names: Collection[str]) -> Iterator[tuple[str, str]]:
    """The opening sentence and the last labelled answer, where complete, each with the text from there on.

    One of the places' `names` is complete after a label. Without one, it may be the start of any sentence.
    """
    for label in (None, *list(_LABEL.finditer(text))[-1:]):
        start, content = label.span() if label else (0, 0)
        rest = text[content:].strip(" *").lower()
        if end := _END.search(text, content):
            answer = text[start : end.end()]
            if label or len(answer) <= _BRIEF_CHARACTERS or any(name in answer.lower() for name in names):
                yield answer, text[content:]
        elif _WHOLE_WORD.fullmatch(rest) or (label and (rest in names or text.endswith("**"))):
            yield text[start:], ""


def had_answered(question: Question, text: str, read: Callable[[str], str]) -> bool:
    """Whether what `read` finds in a cut-off reply would stand however the reply went on."""
    text = without_thinking(text).lstrip()
    reading = read(text)
    if reading in ("N", "S", "E", "W") and not _LABEL.search(text):
        return False  # The other axis may have been next.
    names = {name.lower() for place in question.places for name in (place.name, place.label)}
    return any(
        read(answer) == reading and not _SECOND_THOUGHTS.search(after)
        for answer, after in _answers(text, names)
    )
