"""A study and its rows."""

from dataclasses import dataclass, field

from geobias.feature import ExhibitLink
from geobias.questions.prompts import DEFAULT_PROMPT
from geobias.questions.question import Question

ROLES = ("trap", "control", "neutral")
CHECK, SEARCH, CONFIRMATION = HUNT_ROLES = ("check", "search", "confirmation")
"""The roles of questions picked to find failures. They bear on no verdict, gap, pull or comparison, and
answers in the role of `SEARCH`, which may be wrong by luck, are exported but never reported."""


@dataclass(frozen=True, slots=True)
class Item:
    """A question with its part in a study. Empty strings mean not stated.

    `extra` holds the other columns of its row in a study file, as (name, cell), without the empty cells.
    """

    question: Question
    bias: str = ""
    role: str = ""
    pair: str = ""
    extra: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Study:
    """A list of questions. `prompt` is the one used when the user names none.

    `renamed` lists the names in its file that were taken for cities of other names.
    """

    name: str
    items: tuple[Item, ...]
    description: str = ""
    prompt: str = DEFAULT_PROMPT
    renamed: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, kw_only=True)
class DealtStudy(Study):
    """A quiz in which each person is dealt `rounds` of the questions, and all votes make one `exhibit`.

    The projector shows `description` in place of a question.
    """

    rounds: int
    exhibit: ExhibitLink
