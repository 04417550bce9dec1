"""A question as a phone shows it, with no coordinate in it, and the reading of what comes back."""

from dataclasses import dataclass
from typing import Any

from geobias.questions.prompts import find_prompt
from geobias.questions.question import Question


@dataclass(frozen=True)
class Ballot:
    """One voter's question. `options` are the readings offered; `order` is stored with the vote."""

    question: Question
    text: str
    options: tuple[str, ...]
    order: tuple[str, ...]

    def record(self) -> dict[str, Any]:
        """The ballot as JSON for a phone, which votes for an option by its index in `options`."""
        question = self.question
        words = [question.words(option) for option in self.options]
        compass = {"centre": question.short_name(question.a), "points": self.options}
        record = {"form": question.kind.form.control, "text": self.text, "options": words}
        return record | compass if question.kind.form.bearing else record

    def read(self, vote: object) -> str:
        """The reading of a vote: an option's index, kilometres, or `[lat, lon]`."""
        return self.question.kind.form.take_vote(vote, self.options)


def make_ballot(question: Question, turn: int = 0) -> Ballot:
    """The ballot for a question. On odd turns, two cities to choose from are shown in reverse order."""
    wording = find_prompt("paper").word(question, turn)
    text = question.kind.quiz_wording.format(a=question.a.label) or question.for_people(wording.text)
    return Ballot(question, text, wording.order or question.kind.options, wording.order)


def projected_text(question: Question) -> str:
    """The question for the projector, with two cities in alphabetical order so as to give no hint."""
    swap = question.kind.form.names_options and question.a.label > question.b.label
    return make_ballot(question, int(swap)).text
