"""Alignment bias: two landmasses are remembered as level, or as one straight above the other."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from geobias.geo.basemap import Bounds
from geobias.geo.gazetteer import cities
from geobias.geo.geodesy import Point
from geobias.geo.place import Place
from geobias.questions.question import Question
from geobias.studies.shortcuts.base import Shortcut, reading_at


@cache
def _continents() -> dict[str, str]:
    """The continent of each state and country, which is that of its largest city."""
    table = cities()
    firsts = (table.drop_duplicates(level).set_index(level)["continent"] for level in ("state", "country"))
    return {code: continent for first in firsts for code, continent in first.items()}


@dataclass(frozen=True)
class Landmass:
    """The part of a continent within `bounds`, which leave out its far islands and territories."""

    name: str
    bounds: Bounds

    def spans(self, lat: Any, lon: Any) -> Any:
        south, west, north, east = self.bounds
        return (south <= lat) & (lat <= north) & (west <= lon) & (lon <= east)

    def holds(self, place: Place) -> bool:
        return self.spans(*place.point) and _continents().get(place.region) == self.name


@dataclass(frozen=True)
class Lineup:
    """`mover` is remembered `shift` degrees (north, east) of where it is, which lines it up with `anchor`."""

    mover: Landmass
    anchor: Landmass
    shift: tuple[float, float]
    sides: tuple[str, str]

    def shifted(self, point: Point, share: float = 1) -> Point:
        return point[0] + share * self.shift[0], point[1] + share * self.shift[1]


_NORTH_AMERICA = Landmass("North America", (24, -130, 60, -52))
LINEUPS = (
    Lineup(Landmass("Europe", (34, -25, 72, 60)), _NORTH_AMERICA, (-11, 0), ("north", "south")),
    Lineup(Landmass("South America", (-56, -82, 13, -34)), _NORTH_AMERICA, (0, -38), ("west", "east")),
)


def _lineup(a: Place, b: Place) -> Lineup | None:
    for lineup in LINEUPS:
        if any(lineup.mover.holds(one) and lineup.anchor.holds(other) for one, other in ((a, b), (b, a))):
            return lineup
    return None


class Alignment(Shortcut):
    name, title = "alignment", "Alignment"
    rule = "Europe lies level with the United States, and South America straight below North America."
    kinds = ("direction", "north", "south", "west", "east")
    precedence = 1  # Across an ocean people think in continents, not in states.

    def _predict(self, question: Question) -> str:
        lineup = _lineup(question.a, question.b)
        if lineup is None or question.kind.name not in ("direction", *lineup.sides):
            return ""
        return reading_at(question, *(self.distort(place, 1) for place in question.places))

    def distort(self, place: Place, strength: float) -> Point:
        lineup = next((lineup for lineup in LINEUPS if lineup.mover.holds(place)), None)
        return lineup.shifted(place.point, strength) if lineup else place.point

    def scope(self, a: Place, b: Place) -> str:
        lineup = _lineup(a, b)
        return f"{lineup.mover.name} and {lineup.anchor.name}" if lineup else ""
