"""The cities that the designer may ask about, and how well known each is."""

from functools import cache

import numpy as np
import pandas as pd

from geobias.geo.gazetteer import cities
from geobias.geo.geodesy import KM_PER_DEGREE
from geobias.paths import ASSETS
from geobias.studies.shortcuts.geometry import on_sphere
from geobias.studies.shortcuts.homes import home_centre

# Their cities are known, and named, by state, so the first city of each state counts as a first city.
_RANKED_BY_STATE = ("US", "CA", "AU")
_METROPOLIS = 250_000
_SATELLITE_KM = 45
_SATELLITE_DISCOUNT = 5


def _is_satellite(table: pd.DataFrame) -> np.ndarray:
    """Whether the nearest metropolis is close by and at least twice as large."""
    from scipy.spatial import KDTree

    people, points = table["population"].to_numpy(), on_sphere((table["lat"], table["lon"]))
    large = people >= _METROPOLIS
    reach = np.radians(_SATELLITE_KM / KM_PER_DEGREE)
    nearest = KDTree(points[large]).query(points, 2, distance_upper_bound=reach)[1]
    return np.asarray(np.append(people[large], 0)[nearest].max(axis=1) >= 2 * people)


def _renown(table: pd.DataFrame) -> pd.Series:
    """Population, weighed by what else makes a city known: leading its country, having names abroad, and
    standing alone. By population alone, a worldwide study would be mostly of Chinese prefectures."""
    league = table["region"].where(table["country"].isin(_RANKED_BY_STATE), table["country"])
    rank = table.groupby(league).cumcount() + 1
    names = pd.read_parquet(ASSETS / "names.parquet", columns=["row"])["row"].value_counts()
    renown = table["population"] / rank**0.9 * names.reindex(table.index) ** 0.6
    return renown.mask(_is_satellite(table), renown / _SATELLITE_DISCOUNT)


@cache
def askable_cities() -> pd.DataFrame:
    """The rows of `cities()` fit for a study, the best known first, with `renown` and their region's centre.

    Left out are boroughs, ambiguous or double names, and cities far off their region's main landmass.
    """
    table = cities()
    table = table[~table["borough"] & ~table["ambiguous"] & (table["population"] > 0)]
    table = table[~table["name"].str.contains(r"[/(\d]")]
    homes = zip(*(table[column].tolist() for column in ("region", "lat", "lon")), strict=True)
    centres = np.array([home_centre(*home) or (np.nan, np.nan) for home in homes])
    table = table.assign(renown=_renown(table), centre_lat=centres[:, 0], centre_lon=centres[:, 1])
    return table.dropna(subset="centre_lat").sort_values(["renown", "id"], ascending=False)
