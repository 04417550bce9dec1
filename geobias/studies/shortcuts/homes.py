"""The region that people file a place under, which two of the shortcuts go by."""

from functools import cache

import pandas as pd

from geobias.geo.geodesy import Point, eastward, wrap
from geobias.geo.place import Place
from geobias.geo.regions import outlines, region_centre
from geobias.studies.shortcuts.geometry import GEODATA
from geobias.studies.shortcuts.sketch import Path, rings

STATES_NOTE = (
    "States count only in the United States, Canada, Australia, Brazil, India and China; any other country, "
    "like a single state, is one region with no border inside it."
)
_OFFSHORE_DEGREES = 2


@cache
def _extents() -> dict[str, tuple[float, ...]]:
    table = pd.read_parquet(GEODATA / "extents.parquet")
    padded = table[["south", "west", "north", "east"]] + _OFFSHORE_DEGREES * pd.Series(
        {"south": -1, "west": -1, "north": 1, "east": 1}
    )
    return {code: tuple(box) for code, *box in padded.itertuples()}


def home_centre(region: str, lat: float, lon: float) -> Point | None:
    """The centre of a place's region, unless the place lies far off its main landmass, as Tenerife does."""
    if region not in _extents():
        return None
    south, west, north, east = _extents()[region]
    return region_centre(region) if south <= lat <= north and west <= lon <= east else None


def pulled_home(place: Place, share: float) -> Point:
    """A place moved this share of the way to the centre of its region."""
    centre = home_centre(place.region, *place.point) or place.point
    lon = wrap(place.lon + share * eastward(place.point, centre))
    return place.lat + share * (centre[0] - place.lat), lon


def home_outline(region: str) -> list[Path]:
    """The rings of a region's main landmass; none for a region of the user's own."""
    return rings(outlines()[region]) if region in outlines().index else []
