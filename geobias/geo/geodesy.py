"""Bearings and distances on WGS 84.

A point is (latitude, longitude) in degrees; both may be floats or numpy arrays of one shape. Bearings
run clockwise from north, from 0 up to 360.
"""

from functools import cache
from typing import Any

import numpy as np

Point = tuple[Any, Any]

KM_PER_DEGREE = 111.195
_FLATTENING = 1 / 298.257223563
_ECCENTRICITY = (_FLATTENING * (2 - _FLATTENING)) ** 0.5

COMPASS_POINTS = (
    "N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW",
)  # fmt: skip


@cache
def wgs84() -> Any:
    """The ellipsoid, as pyproj's `Geod`."""
    from pyproj import Geod

    return Geod(ellps="WGS84")


QUADRANTS = ("NE", "SE", "SW", "NW")
_WORDS = {"N": "north", "E": "east", "S": "south", "W": "west"}


def wrap(degrees: Any) -> Any:
    """An angle or longitude brought into [-180, 180)."""
    return (degrees + 180) % 360 - 180


def eastward(start: Point, end: Point) -> Any:
    """Degrees of longitude from `start` to `end`, the short way round; negative is west."""
    return wrap(end[1] - start[1])


def _isometric_latitude(lat: Any) -> Any:
    phi = np.radians(lat)
    return np.arcsinh(np.tan(phi)) - _ECCENTRICITY * np.arctanh(_ECCENTRICITY * np.sin(phi))


def map_bearing(start: Point, end: Point) -> Any:
    """The rhumb-line bearing: the direction of the straight line on a Mercator map."""
    north = _isometric_latitude(end[0]) - _isometric_latitude(start[0])
    return np.degrees(np.arctan2(np.radians(eastward(start, end)), north)) % 360


def great_circle_bearing(start: Point, end: Point) -> Any:
    """The bearing on which the shortest route sets out."""
    return wgs84().inv(start[1], start[0], end[1], end[0])[0] % 360


def distance_km(start: Point, end: Point) -> Any:
    """The geodesic distance."""
    return wgs84().inv(start[1], start[0], end[1], end[0])[2] / 1000


def destination(start: Point, bearing: Any, km: Any) -> Point:
    """Where a geodesic that leaves `start` on `bearing` is after `km`."""
    lons, lats, bearings, metres = np.broadcast_arrays(start[1], start[0], bearing, km * 1000)
    lon, lat, _ = wgs84().fwd(lons, lats, bearings, metres)
    return lat, lon


def offset_km(start: Any, end: Point) -> tuple[Any, Any]:
    """How far `end` lies (east, north) of `start`, on a flat map, which suits short distances."""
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


def vector_points(vectors: np.ndarray) -> Point:
    """The (lat, lon) that vectors of any length point to."""
    x, y, z = vectors.T
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def mean_point(points: Point) -> tuple[float, float]:
    """The mean position of arrays of points, on the sphere, so that the antimeridian is no obstacle."""
    lat, lon = vector_points(on_sphere(points).mean(axis=0))
    return float(lat), float(lon)


def middle_longitude(lons: Any) -> float:
    """The longitude opposite the widest gap between these, on which a map of them is best centred."""
    ordered = np.sort(lons)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    return float(wrap(ordered[gaps.argmax()] + gaps.max() / 2 + 180))


def quadrant(bearing: float) -> str:
    """NE, SE, SW or NW."""
    return QUADRANTS[int(bearing // 90) % 4]


def point_bearing(compass_point: str) -> float:
    """The bearing of one of the 16 compass points."""
    return COMPASS_POINTS.index(compass_point) * 22.5


def point_words(compass_point: str) -> str:
    """'NE' as 'northeast', 'ESE' as 'east-southeast'."""
    words = [_WORDS[letter] for letter in compass_point]
    return f"{words[0]}-{words[1]}{words[2]}" if len(words) == 3 else "".join(words)
