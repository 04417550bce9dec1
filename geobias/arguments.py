"""Numbers as programs pass them, NumPy's too, turned into the plain ones that a database and JSON hold."""

from numbers import Integral, Real
from typing import Any

from geobias.errors import GeobiasError


def plain_number(name: str, value: Any) -> float:
    """Raises, naming the argument, if it is no number."""
    if not isinstance(value, Real):
        raise GeobiasError(f"{name} must be a number, not {repr(value)[:60]}.")
    return int(value) if isinstance(value, Integral) else float(value)


def whole_number(name: str, value: Any) -> int:
    """2.0 counts as 2, since a data frame's row often holds it so."""
    if (number := plain_number(name, value)) % 1:
        raise GeobiasError(f"{name} must be a whole number, not {number}.")
    return int(number)
