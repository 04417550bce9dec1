"""What every shortcut provides."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from geobias.errors import QuestionError
from geobias.geo.geodesy import KM_PER_DEGREE, Point, eastward, wrap
from geobias.geo.place import Place
from geobias.paths import ASSETS
from geobias.questions.question import Question

GEODATA = ASSETS / "shortcuts"


class Shortcut(ABC):
    """The rule of thumb behind a bias. `kinds` names the kinds of question that it can speak on."""

    name: str
    title: str
    rule: str
    kinds: tuple[str, ...]
    precedence = 0
    """Where several shortcuts give a question the same role, it is filed under the highest."""

    def predict(self, question: Question) -> str:
        """The reading that the rule gives, or "" where it is silent."""
        return self._predict(question) if question.kind.name in self.kinds else ""

    @abstractmethod
    def _predict(self, question: Question) -> str: ...

    @abstractmethod
    def distort(self, place: Place, strength: float) -> Point:
        """Where a place lies on a map with this bias, from 0 (the true map) to 1 (the rule holds in full)."""

    def scope(self, a: Place, b: Place) -> str:
        """What a finding on two places is limited to, in words; empty if it speaks for the bias at large."""
        return ""


def reading_at(question: Question, *points: Point) -> str:
    """The answer if the question's places lay at these points, or "" if that would be a tie."""
    try:
        return question.kind.truth(*points).reading
    except QuestionError:
        return ""


def offset_km(start: Any, end: Point) -> tuple[Any, Any]:
    """How far `end` lies (east, north) of `start`, measured as the kinds of question measure it."""
    east = eastward(start, end) * np.cos(np.radians((start[0] + end[0]) / 2))
    return east * KM_PER_DEGREE, (end[0] - start[0]) * KM_PER_DEGREE


def moved(start: Point, east: Any, north: Any) -> Point:
    """The point that lies so many km east and north of `start`: the inverse of `offset_km`."""
    lat = start[0] + north / KM_PER_DEGREE
    return lat, wrap(start[1] + east / KM_PER_DEGREE / np.cos(np.radians((start[0] + lat) / 2)))
