"""The region that people file a place under, which two of the shortcuts go by."""

from functools import cache

import numpy as np
import pandas as pd

from geobias.geo.geodesy import Point, eastward, wrap
from geobias.geo.place import Place
from geobias.geo.regions import outlines, region_centre, regions
from geobias.paths import GEODATA
from geobias.studies.shortcuts.base import WORLD, Shortcut
from geobias.studies.shortcuts.choices import Choices, Places
from geobias.studies.shortcuts.sketch import Path, rings

STATES_NOTE = (
    "States count only in the United States, Canada, Australia, Brazil, India and China; any other country, "
    "like a single state, is one region with no border inside it."
)
_OFFSHORE_DEGREES = 2


@cache
def _extents() -> dict[str, tuple[float, ...]]:
    table = pd.read_parquet(GEODATA / "extents.parquet")
    padded = table[["south", "west", "north", "east"]] + _OFFSHORE_DEGREES * np.array([-1, -1, 1, 1])
    return {code: tuple(box) for code, *box in padded.itertuples()}


def home_centre(region: str, lat: float, lon: float) -> Point | None:
    """The centre of a place's region, unless the place lies far off its main landmass, as Tenerife does."""
    if region not in _extents():
        return None
    south, west, north, east = _extents()[region]
    return region_centre(region) if south <= lat <= north and west <= lon <= east else None


@cache
def _homes() -> pd.DataFrame:
    """By region: its padded bounding box, and its centre."""
    rows = {code: (*box, *(region_centre(code) or (np.nan, np.nan))) for code, box in _extents().items()}
    return pd.DataFrame.from_dict(rows, orient="index")


def home_centres(places: Places) -> Point:
    """`home_centre` for many places, with NaN where there is none."""
    south, west, north, east, lat, lon = places.look_up(_homes()).T
    at_home = (south <= places.lat) & (places.lat <= north) & (west <= places.lon) & (places.lon <= east)
    return np.where(at_home, lat, np.nan), np.where(at_home, lon, np.nan)


def same_region(one: Places, other: Places) -> np.ndarray:
    return np.asarray(np.asarray(one.region) == np.asarray(other.region))


@cache
def _countries_of_states() -> pd.Series:
    return pd.Series({code: code[:2] for code, region in regions().items() if region.level == "state"})


def home_outline(region: str) -> list[Path]:
    """The rings of a region's main landmass; none for a region of the user's own."""
    return rings(outlines()[region]) if region in outlines().index else []


class RegionShortcut(Shortcut):
    """A shortcut that goes by regions. Its distorted map has each city pulled toward its region's centre."""

    pull = "places each city {share} of the way to the centre of its {region}"

    def distort(self, place: Place, strength: float) -> Point:
        centre = home_centre(place.region, *place.point) or place.point
        lon = wrap(place.lon + strength * eastward(place.point, centre))
        return place.lat + strength * (centre[0] - place.lat), lon

    def pull_scopes(self, choices: Choices) -> np.ndarray:
        """The country's code where `a` and `b` lie in states of one country, and otherwise `WORLD`."""
        first, second = (places.look_up(_countries_of_states()) for places in (choices.a, choices.b))
        return np.where(first == second, first, WORLD)
