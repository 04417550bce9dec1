"""The world's coasts as stations at even steps, each with the tilt of the stretch around it."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from geobias.geo.geodesy import Point, on_sphere
from geobias.paths import GEODATA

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


class KnownCoast(NamedTuple):
    """A coast that people know as one shape: its countries, and a (lat, lon) on each of its tilted runs."""

    countries: tuple[str, ...]
    points: tuple[tuple[float, float], ...]


# Geometry finds many more, such as the shore from Normandy to Jutland, that nobody pictures as running
# north–south. These were model-labelled: each is its country's east or west coast, or the country's own axis.
KNOWN_COASTS = {
    "the US east coast": KnownCoast(("US",), ((36, -75.7),)),
    "Florida's west coast": KnownCoast(("US",), ((27.5, -82.7),)),
    "California": KnownCoast(("US", "MX"), ((35, -120.6),)),
    "Mexico's west coast": KnownCoast(("MX",), ((24, -107),)),
    "Peru": KnownCoast(("PE",), ((-12, -77),)),
    "Brazil's east coast": KnownCoast(("BR",), ((-30, -50), (-20, -40), (-11, -37))),
    "Italy": KnownCoast(("IT",), ((41.5, 12.5), (42.5, 14.2))),
    "Britain's east coast": KnownCoast(("GB",), ((55, -1.4),)),
    "Spain's east coast": KnownCoast(("ES",), ((40, 0),)),
    "Norway": KnownCoast(("NO",), ((66, 12.5),)),
    "Morocco": KnownCoast(("MA",), ((32, -9.3),)),
    "South Africa's east coast": KnownCoast(("ZA",), ((-30, 31),)),
    "India's west coast": KnownCoast(("IN",), ((13, 74.8),)),
    "India's east coast": KnownCoast(("IN",), ((17.7, 83.3),)),
    "China's east coast": KnownCoast(("CN",), ((26, 119.8),)),
    "Japan": KnownCoast(("JP",), ((36.5, 140.6), (38.5, 139.5))),
    "Australia's east coast": KnownCoast(("AU",), ((-34, 151), (-20, 148))),
    "New Zealand": KnownCoast(("NZ",), ((-36, 174.6),)),
}


def known_coast(station: np.ndarray, country: np.ndarray) -> np.ndarray:
    """For each station, the position in `KNOWN_COASTS` of its coast if that is the country's; else -1."""
    found, run, country = np.full(len(station), -1), coasts().run[station], country.astype(str)
    for number, coast in enumerate(KNOWN_COASTS.values()):
        runs = [coasts().run[coasts().nearest(point)] for point in coast.points]
        found[np.isin(run, runs) & np.isin(country, coast.countries)] = number
    return found
