"""Checking the roles that a study states against those that its shortcuts give."""

from collections.abc import Sequence

from geobias.studies.paper import paper_row
from geobias.studies.shortcuts import BIASES, role_of, with_role
from geobias.studies.study import Item

_OPPOSITE = {"trap": "control", "control": "trap"}
MOST_CHECKED = 2000


def _is_reversed(item: Item) -> bool:
    """Whether the stated role is the opposite of the shortcut's. The paper's roles stand as published."""
    if role_of(item.question, item.bias) != _OPPOSITE[item.role]:
        return False
    row = paper_row(item.question)
    return row is None or row.item.role != item.role


def role_warning(items: Sequence[Item]) -> str:
    """A warning if stated traps are controls for their bias's shortcut, or the reverse; otherwise "".

    Only the first 2,000 stated roles are checked. A bias of the user's own has no shortcut to check against.
    """
    stated = [item for item in items if item.role in _OPPOSITE and item.bias in ("", *BIASES)]
    checked = [item for item in map(with_role, stated[:MOST_CHECKED]) if item.bias]
    contrary = [item for item in checked if _is_reversed(item)]
    if not contrary:
        return ""
    first = contrary[0]
    among = f"{'first ' * (len(stated) > MOST_CHECKED)}{len(checked):,}"
    return (
        f"The stated role is the reverse of the shortcut's in {len(contrary):,} of the {among} traps and "
        f'controls. "{first.question.title}" is called a {first.role}, but the {first.bias} shortcut gets it '
        f"{'right' if first.role == 'trap' else 'wrong'}. Verdicts follow the stated roles, so a bias may "
        "show as its opposite. Leave the role column empty to take the roles from the geometry."
    )
