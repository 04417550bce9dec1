"""The geometry that explains a shortcut, apart from how it is drawn. Paths are sequences of (lat, lon)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from geobias.geo.geodesy import Point

Path = Any


class Note(NamedTuple):
    """A caption at a point, set on the side that faces `bearing`."""

    point: Point
    text: str
    bearing: float = 0


@dataclass(frozen=True)
class Sketch:
    """`real` and `real_notes` are features of the true map; all else is of the map in the mind.

    `spots` are marked points, `notes` only captions. Arrows, spots and `in_view` must be seen.
    """

    areas: Sequence[Path] = ()
    lines: Sequence[Path] = ()
    arrows: Sequence[tuple[Point, Point]] = ()
    spots: Sequence[Note] = ()
    notes: Sequence[Note] = ()
    real: Sequence[Path] = ()
    real_notes: Sequence[Note] = ()
    in_view: Sequence[Point] = ()


def rings(shape: Any) -> list[Path]:
    """The outer edge of each part of a shapely shape."""
    import shapely

    return [shapely.get_coordinates(part.exterior)[:, ::-1] for part in shapely.get_parts(shape)]
