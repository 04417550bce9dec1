"""The rules of thumb behind the biases. A new bias is one module here, listed in `BIASES`."""

from dataclasses import replace

from geobias.errors import GeobiasError
from geobias.questions.question import Question
from geobias.studies.shortcuts import alignment, hierarchical, proximity, rotation
from geobias.studies.shortcuts.base import Shortcut
from geobias.studies.study import HUNT_ROLES, Item

BIASES: dict[str, Shortcut] = {
    shortcut.name: shortcut
    for shortcut in (
        hierarchical.Hierarchical(),
        proximity.Proximity(),
        rotation.Rotation(),
        alignment.Alignment(),
    )
}


def find_bias(name: str) -> Shortcut:
    """The shortcut of the bias with this name, in any letter case."""
    if shortcut := BIASES.get(name.strip().lower()):
        return shortcut
    raise GeobiasError(f'"{name}" is not a bias. The biases are {", ".join(BIASES)}.')


def role_of(question: Question, bias: str) -> str:
    """A question is a trap where the bias's shortcut is wrong, a control where it is right, else neutral."""
    predicted = find_bias(bias).predict(question)
    if not predicted:
        return "neutral"
    return "control" if predicted == question.truth.reading else "trap"


def with_role(item: Item) -> Item:
    """The item with its bias and role, where they are not stated, taken from the geometry.

    Of several biases, the one that gives the stated role wins, then one that sets a trap, then one that
    speaks at all. A kind that no shortcut speaks on has no bias, and a bias of the user's own gets no role.
    """
    question = item.question
    if item.role in HUNT_ROLES:  # Filed under a bias, its accuracy would pass for evidence on it.
        return item
    if item.bias:
        return (
            item if item.role or item.bias not in BIASES else replace(item, role=role_of(question, item.bias))
        )
    roles = {name: role_of(question, name) for name, s in BIASES.items() if question.kind.name in s.kinds}

    def claim(bias: str) -> tuple[bool, bool, bool, int]:
        role, speaks = roles[bias], roles[bias] != "neutral"
        return role == item.role, role == "trap", speaks, speaks * BIASES[bias].precedence

    bias = max(roles, key=claim, default="")
    return replace(item, bias=bias, role=item.role or roles.get(bias, "neutral"))
