"""The geodata folder, and flat geometry for short distances. Points may be of floats or of arrays."""

from typing import Any

import numpy as np

from geobias.geo.geodesy import KM_PER_DEGREE, Point, eastward, wrap
from geobias.paths import ASSETS

GEODATA = ASSETS / "shortcuts"


def offset_km(start: Any, end: Point) -> tuple[Any, Any]:
    """How far `end` lies (east, north) of `start`, measured as the kinds of question measure it."""
    east = eastward(start, end) * np.cos(np.radians((start[0] + end[0]) / 2))
    return east * KM_PER_DEGREE, (end[0] - start[0]) * KM_PER_DEGREE


def moved(start: Point, east: Any, north: Any) -> Point:
    """The point that lies so many km east and north of `start`: the inverse of `offset_km`."""
    lat = start[0] + north / KM_PER_DEGREE
    return lat, wrap(start[1] + east / KM_PER_DEGREE / np.cos(np.radians((start[0] + lat) / 2)))


def on_sphere(point: Point) -> np.ndarray:
    """Points as unit vectors, along the last axis."""
    lat, lon = np.radians(point[0]), np.radians(point[1])
    return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]).T
