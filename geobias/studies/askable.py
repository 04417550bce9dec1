"""The cities that the designer may ask about."""

from functools import cache

import numpy as np
import pandas as pd

from geobias.geo.gazetteer import cities
from geobias.studies.shortcuts.homes import home_centre


@cache
def askable_cities() -> pd.DataFrame:
    """The rows of `cities()` fit for a study, the best known first, with their region's centre.

    Left out are boroughs, ambiguous or double names, and cities far off their region's main landmass.
    """
    table = cities()
    table = table[~table["borough"] & ~table["ambiguous"] & (table["population"] > 0)]
    table = table[~table["name"].str.contains(r"[/(\d]")]
    homes = zip(*(table[column].tolist() for column in ("region", "lat", "lon")), strict=True)
    centres = np.array([home_centre(*home) or (np.nan, np.nan) for home in homes])
    table = table.assign(centre_lat=centres[:, 0], centre_lon=centres[:, 1])
    return table.dropna(subset="centre_lat").sort_values(["fame", "id"], ascending=False)
