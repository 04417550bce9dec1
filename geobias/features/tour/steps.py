"""Tours: questions to walk a room through, one step each."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from geobias.feature import ExhibitLink, offered
from geobias.paths import ASSETS
from geobias.questions.question import make_question
from geobias.studies.shortcuts import with_role
from geobias.studies.study import Item, Study

BUILT_IN_TOUR = "The four biases"


@dataclass(frozen=True, kw_only=True)
class ExhibitItem(Item):
    """A saved step that shows another page's map. In a quiz, its question stands for it."""

    exhibit: ExhibitLink


@dataclass(frozen=True)
class Step:
    """`id` names the step in an address. Only the built-in tour has prose; `twist` is on the great circle.

    A step with `evidence` ends on what the published archive shows of its bias. One with an `exhibit`
    shows another page's map after the shortcut, and `lesson` says what to see in it.
    """

    id: str
    item: Item
    title: str = ""
    why: str = ""
    credit: str = ""
    twist: str = ""
    evidence: bool = False
    exhibit: ExhibitLink | None = None
    lesson: str = ""

    @property
    def name(self) -> str:
        return self.item.exhibit.name if isinstance(self.item, ExhibitItem) else self.item.question.title

    @property
    def stages(self) -> tuple[str, ...]:
        """What is shown, in order."""
        if isinstance(self.item, ExhibitItem):
            return ("exhibit",)
        has_shortcut = self.item.role in ("trap", "control")
        endings = [*["twist"] * bool(self.twist), *["evidence"] * self.evidence]
        return (
            "guess",
            "truth",
            *["shortcut"] * has_shortcut,
            *["exhibit"] * bool(self.exhibit),
            "models",
            *endings,
        )


def _built_in_step(question: list[str], bias: str, exhibit: Any = None, **rest: Any) -> Step:
    link = ExhibitLink(**exhibit) if exhibit and offered("exhibit", exhibit["route"]) else None
    return Step(item=with_role(Item(make_question(*question), bias)), exhibit=link, **rest)


@cache
def _built_in_steps() -> tuple[Step, ...]:
    entries = tomllib.loads((ASSETS / "tour.toml").read_text("utf-8"))["step"]
    return tuple(_built_in_step(**entry) for entry in entries)


def built_in_tour() -> Study:
    """The questions of the guided tour."""
    return Study(BUILT_IN_TOUR, tuple(step.item for step in _built_in_steps()), "The guided tour")


def exhibit_of(item: Item) -> ExhibitLink | None:
    return item.exhibit if isinstance(item, ExhibitItem) else None


def tour_steps(tour: Study) -> tuple[Step, ...]:
    """A tour's steps. Those of a saved tour are numbered from 1."""
    if tour.name == BUILT_IN_TOUR:
        return _built_in_steps()
    return tuple(
        Step(str(number), item, exhibit=exhibit_of(item)) for number, item in enumerate(tour.items, 1)
    )
