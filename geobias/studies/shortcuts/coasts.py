"""The world's coasts as stations at even steps, each with the tilt of the stretch around it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from geobias.geo.geodesy import Point
from geobias.studies.shortcuts.geometry import GEODATA, on_sphere

STEP_KM = 25
STRETCH_KM = 800
TILTS = (15, 60)
"""The degrees off north–south between which a coast is remembered as running north–south."""


@dataclass(frozen=True)
class Coasts:
    """Arrays with one entry a station, in order round each shore (`ring`).

    `tilt` is in degrees clockwise from north, and NaN where the stretch is bent or outside `TILTS`.
    `run` numbers the unbroken runs of stations that tilt the same way.
    """

    lat: np.ndarray
    lon: np.ndarray
    tilt: np.ndarray
    ring: np.ndarray
    run: np.ndarray
    vectors: np.ndarray

    def point(self, station: Any) -> Point:
        return self.lat[station], self.lon[station]

    def nearest(self, *points: Point) -> int:
        """The station nearest to a point, or to the middle of several."""
        return int((self.vectors @ sum(map(on_sphere, points))).argmax())

    def nearest_each(self, *points: Point) -> Any:
        """`nearest`, for arrays of points."""
        from scipy.spatial import KDTree

        middle = np.sum([on_sphere(point) for point in points], axis=0)
        return KDTree(self.vectors).query(middle / np.linalg.norm(middle, axis=1, keepdims=True))[1]

    def stretch(self, station: int) -> np.ndarray:
        """The stations of the `STRETCH_KM` of coast around one."""
        ring = np.flatnonzero(self.ring == self.ring[station])
        reach = STRETCH_KM // STEP_KM // 2
        return np.asarray(ring.take(station - ring[0] + np.arange(-reach, reach + 1), mode="wrap"))


@cache
def coasts() -> Coasts:
    table = pd.read_parquet(GEODATA / "coasts.parquet")
    lat, lon, tilt, ring = (table[column].to_numpy() for column in ("lat", "lon", "tilt", "ring"))
    breaks = (np.diff(np.sign(np.nan_to_num(tilt))) != 0) | (np.diff(ring) != 0)
    return Coasts(lat, lon, tilt, ring, np.r_[0, breaks.cumsum()], on_sphere((lat, lon)))
