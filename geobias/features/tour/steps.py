"""Tours: questions to walk a room through, one step each."""

import tomllib
from dataclasses import dataclass
from functools import cache

from geobias.paths import ASSETS
from geobias.questions.question import make_question
from geobias.studies.shortcuts import with_role
from geobias.studies.study import Item, Study

BUILT_IN_TOUR = "The four biases"


@dataclass(frozen=True)
class Step:
    """`id` names the step in an address. Only the built-in tour has prose; `twist` is on the great circle.

    A step with `evidence` ends on what the published archive shows of its bias.
    """

    id: str
    item: Item
    title: str = ""
    why: str = ""
    credit: str = ""
    twist: str = ""
    evidence: bool = False

    @property
    def stages(self) -> tuple[str, ...]:
        """What is shown, in order."""
        has_shortcut = self.item.role in ("trap", "control")
        endings = [*["twist"] * bool(self.twist), *["evidence"] * self.evidence]
        return ("guess", "truth", *["shortcut"] * has_shortcut, "models", *endings)


@cache
def _built_in_steps() -> tuple[Step, ...]:
    entries = tomllib.loads((ASSETS / "tour.toml").read_text("utf-8"))["step"]
    return tuple(
        Step(item=with_role(Item(make_question(*entry.pop("question")), entry.pop("bias"))), **entry)
        for entry in entries
    )


def built_in_tour() -> Study:
    """The questions of the guided tour."""
    return Study(BUILT_IN_TOUR, tuple(step.item for step in _built_in_steps()), "The guided tour")


def tour_steps(tour: Study) -> tuple[Step, ...]:
    """A tour's steps. Those of a saved tour are numbered from 1."""
    if tour.name == BUILT_IN_TOUR:
        return _built_in_steps()
    return tuple(Step(str(number), item) for number, item in enumerate(tour.items, 1))
