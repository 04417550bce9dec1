"""Rotation bias: a tilted coast is remembered as running north–south."""

from typing import Any

import numpy as np

from geobias.geo.geodesy import Point
from geobias.geo.place import Place
from geobias.questions.question import Question
from geobias.studies.shortcuts.base import Shortcut, moved, offset_km, reading_at
from geobias.studies.shortcuts.coasts import STRETCH_KM, coasts

INLAND_KM = 300
"""How far from a coast people still take their bearings from it."""


def _turned_offset(point: Point, pivot: Point, degrees: Any) -> tuple[Any, Any]:
    """The km (east, north) from the pivot, once the map is turned anticlockwise about it."""
    east, north = offset_km(pivot, point)
    sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    return east * cos - north * sin, east * sin + north * cos


def _turned(point: Point, pivot: Point, degrees: Any) -> Point:
    return moved(pivot, *_turned_offset(point, pivot, degrees))


def _is_beside(point: Point, station: Any) -> Any:
    """Whether the stretch of coast around a station is tilted, and the point lies alongside it."""
    across, along = _turned_offset(point, coasts().point(station), coasts().tilt[station])
    return (abs(across) <= INLAND_KM) & (abs(along) <= STRETCH_KM / 2)


class Rotation(Shortcut):
    name, title = "rotation", "Rotation"
    rule = "A tilted coast runs north–south, so that inland means due east or due west."
    kinds = ("west", "east")

    def _predict(self, question: Question) -> str:
        points = [place.point for place in question.places]
        station = coasts().nearest(*points)
        if not all(_is_beside(point, station) for point in points):
            return ""
        pivot, tilt = coasts().point(station), coasts().tilt[station]
        return reading_at(question, *(_turned(point, pivot, tilt) for point in points))

    def distort(self, place: Place, strength: float) -> Point:
        """Each run of tilted coast turns about its middle as one piece, with the land beside it."""
        station = coasts().nearest(place.point)
        if not _is_beside(place.point, station):
            return place.point
        run = np.flatnonzero(coasts().run == coasts().run[station])
        return _turned(place.point, coasts().point(run[len(run) // 2]), strength * coasts().tilt[run].mean())
