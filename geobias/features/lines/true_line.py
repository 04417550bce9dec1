"""A city's parallel or meridian, as the axes in which a believed line is measured."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from geobias.errors import GeobiasError
from geobias.geo.geodesy import KM_PER_DEGREE, wrap
from geobias.geo.place import Place
from geobias.questions.kinds import KINDS, Further

Axis = Literal["lat", "lon"]
LINE_KINDS = {name: kind for name, kind in KINDS.items() if isinstance(kind, Further)}
_POLAR_LATITUDE = 85


def line_kind(name: str) -> Further:
    """The kind of question with this name, which must be one that makes a line."""
    if kind := LINE_KINDS.get(name.strip().lower()):
        return kind
    raise GeobiasError(f'The kind (--kind) must be north, south, east or west, not "{name}".')


def _km_per_degree_east(lat: Any) -> Any:
    return KM_PER_DEGREE * np.cos(np.radians(np.clip(lat, -_POLAR_LATITUDE, _POLAR_LATITUDE)))


@dataclass(frozen=True)
class TrueLine:
    """The anchor's parallel (`axis` "lat") or meridian ("lon").

    A position is in km `along` the line from the anchor, and km `across` it. North and east are positive.
    """

    anchor: Place
    axis: Axis

    @property
    def sides(self) -> tuple[str, str]:
        """The negative side, then the positive one."""
        return ("south", "north") if self.axis == "lat" else ("west", "east")

    @property
    def name(self) -> str:
        return f"{self.anchor.name}’s {'latitude' if self.axis == 'lat' else 'longitude'}"

    def measure(self, lats: Any, lons: Any) -> tuple[np.ndarray, np.ndarray]:
        """(along, across) of some places. A parallel is cut open at the widest gap between them."""
        lats, lons = np.asarray(lats, float), np.asarray(lons, float)
        north, east = (lats - self.anchor.lat) * KM_PER_DEGREE, wrap(lons - self.anchor.lon)
        if self.axis == "lon":
            return north, east * _km_per_degree_east(lats)
        around = np.sort(np.r_[0, east % 360, 360])
        last = around[np.diff(around).argmax()]
        east = np.where(east % 360 > last, east % 360 - 360, east % 360)
        return east * _km_per_degree_east(self.anchor.lat), north

    def locate(self, along: Any, across: Any) -> tuple[np.ndarray, np.ndarray]:
        """(lats, lons), the inverse of `measure`. Longitudes are continuous, and may run past ±180."""
        along, across = np.broadcast_arrays(along, across)
        north, east = (across, along) if self.axis == "lat" else (along, across)
        lats = np.clip(self.anchor.lat + north / KM_PER_DEGREE, -90, 90)
        scale = _km_per_degree_east(self.anchor.lat if self.axis == "lat" else lats)
        return lats, self.anchor.lon + east / scale
