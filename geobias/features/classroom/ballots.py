"""A question as a phone shows it, with no coordinate in it, and the reading of what comes back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from geobias.errors import GeobiasError
from geobias.questions.kinds import Form, position_reading
from geobias.questions.prompts import find_prompt
from geobias.questions.question import Question

MAX_KM = 40_000


@dataclass(frozen=True)
class Ballot:
    """`options` are the readings on offer. `order` records how they stood, and is empty for a compass."""

    question: Question
    text: str
    options: tuple[str, ...]
    order: tuple[str, ...]

    def record(self) -> dict[str, Any]:
        """What a phone gets. An option is known to it by its place in this list."""
        question, form = self.question, self.question.kind.form
        compass = {"centre": question.short_name(question.a), "points": self.options}
        words = [question.words(option) for option in self.options]
        return {"form": form, "text": self.text, "options": words, **(compass if form == "compass" else {})}

    def read(self, vote: object) -> str:
        """The reading of a vote: an option's index, kilometres, or `[lat, lon]`."""
        return _READERS[self.question.kind.form](self, vote)


def make_ballot(question: Question, turn: int = 0) -> Ballot:
    """With each `turn`, two cities change places."""
    wording = find_prompt("paper").word(question, turn)
    text = f"Where is {question.a.label}?" if question.kind.form == "position" else wording.text
    return Ballot(question, text, wording.order or question.kind.options, wording.order)


def projected_text(question: Question) -> str:
    """The question for the whole room. Two options stand in alphabetical order, which hints at nothing."""
    swap = question.kind.form == "option" and question.a.label > question.b.label
    return make_ballot(question, int(swap)).text


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def _read_option(ballot: Ballot, vote: Any) -> str:
    if isinstance(vote, int) and _within(vote, 0, len(ballot.options) - 1):
        return ballot.options[vote]
    raise GeobiasError("Choose one of the options.")


# Both are rounded as they are put in words, so that reading the stored text again changes nothing.
def _read_distance(_: Ballot, vote: Any) -> str:
    if _within(vote, 1, MAX_KM):
        return f"{round(vote):.1f}"
    raise GeobiasError(f"Give a distance from 1 to {MAX_KM:,} km.")


def _read_position(_: Ballot, vote: Any) -> str:
    if (
        isinstance(vote, list)
        and len(vote) == 2
        and _within(vote[0], -90, 90)
        and _within(vote[1], -180, 180)
    ):
        return position_reading(round(vote[0], 2) + 0.0, round(vote[1], 2) + 0.0)  # Never -0.0.
    raise GeobiasError("Put the pin on the map.")


_READERS: dict[Form, Callable[[Ballot, Any], str]] = {
    "compass": _read_option,
    "option": _read_option,
    "distance": _read_distance,
    "position": _read_position,
}
