"""The cities that the designer may ask about, and which borders count between them."""

from functools import cache

import pandas as pd

from geobias.geo.gazetteer import cities
from geobias.studies.shortcuts.choices import Places
from geobias.studies.shortcuts.homes import home_centres

LEVELS = ("state", "country")
"""Which borders may be asked to count. Unasked, those of states do in `STATE_COUNTRIES`, and countries'."""


def with_centres(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose `region` gives them a centre, with it in `centre_lat` and `centre_lon`."""
    lat, lon = home_centres(Places.of(table))
    return table.assign(centre_lat=lat, centre_lon=lon).dropna(subset="centre_lat")


@cache
def askable_cities(level: str = "") -> pd.DataFrame:
    """The rows of `cities()` fit for a study, the best known first, with their region's centre.

    With one of `LEVELS`, that is each city's `region`; a country without states stays whole. Left out are
    boroughs, ambiguous or double names, and cities far off their region's main landmass.
    """
    table = cities()
    if level:
        is_whole = ~table["country"].isin(table["country"][table["state"] != ""].unique())
        table = table.assign(region=table[level].mask(is_whole, table["country"]))
    table = table[~table["borough"] & ~table["ambiguous"] & (table["population"] > 0)]
    table = table[~table["name"].str.contains(r"[/(\d]")]
    return with_centres(table).sort_values(["fame", "id"], ascending=False)
