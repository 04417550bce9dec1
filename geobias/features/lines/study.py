"""A line study: one anchor against many cities, which stand densest near its line."""

from collections.abc import Sequence

import numpy as np

from geobias.errors import GeobiasError
from geobias.features.lines.true_line import TrueLine, line_kind
from geobias.geo.gazetteer import cities_in, nearest_city, to_place
from geobias.geo.geodesy import wrap
from geobias.geo.place import Place
from geobias.geo.regions import Region, find_region
from geobias.questions.kinds import NEAR_TIE_KM
from geobias.questions.question import Question
from geobias.studies.study import Item, Study
from geobias.words.labels import listed

MIN_CITIES, DEFAULT_CITIES, MAX_CITIES = 20, 200, 2000
REACH_KM = 1400
"""Wide enough for a line that has Europe level with the United States."""
_HALF_DENSE_KM = 550
_FAME_POWER = 0.35
_FULL_SPACING_KM = 500


def home_region(anchor: Place) -> str:
    """The code of the anchor's continent."""
    city = nearest_city(*anchor.point)
    return "world" if city is None else str(city.continent)


def _spread_out(along: np.ndarray, across: np.ndarray, fame: np.ndarray, count: int) -> list[int]:
    """Farthest-point sampling that favours the famous and the near. Any first few are spread out too."""
    appeal = fame**_FAME_POWER / (1 + (across / _HALF_DENSE_KM) ** 2)
    room, chosen = np.hypot(along, across).clip(max=_FULL_SPACING_KM), []
    for _ in range(min(count, len(along))):
        chosen.append(best := int((room * appeal).argmax()))
        room = np.minimum(room, np.hypot(along - along[best], across - across[best]))
        room[best] = -1
    return chosen


def _cities_near(line: TrueLine, regions: Sequence[Region], count: int) -> list[Place]:
    table = cities_in(regions)
    table = table[~table["borough"] & ~table["ambiguous"] & (table["label"] != line.anchor.label)]
    if line.axis == "lon":  # Near a pole, every meridian is within reach.
        table = table[abs(wrap(table["lon"] - line.anchor.lon)) < 90]
    away = abs(line.measure(table["lat"], table["lon"])[1])
    table = table[(away > NEAR_TIE_KM) & (away < REACH_KM)]
    rows = _spread_out(*line.measure(table["lat"], table["lon"]), table["fame"].to_numpy(float), count)
    return [to_place(city) for city in table.iloc[rows].itertuples()]


def line_study(
    anchor: Place, kind: str = "north", regions: Sequence[str] = (), cities: int = DEFAULT_CITIES
) -> Study:
    """The same arguments give the same study. Without regions, it takes the anchor's continent.

    It has fewer cities than asked for where the regions hold no more.
    """
    asked = line_kind(kind)
    if not MIN_CITIES <= cities <= MAX_CITIES:
        raise GeobiasError(f"A line takes {MIN_CITIES} to {MAX_CITIES:,} cities (--cities), not {cities:,}.")
    line, found = TrueLine(anchor, asked.axis), list(map(find_region, regions or [home_region(anchor)]))
    where, places = listed(region.name for region in found), _cities_near(line, found, cities)
    if len(places) < MIN_CITIES:
        raise GeobiasError(
            f"A line needs {MIN_CITIES} cities within {REACH_KM:,} km of {line.name}, and {where} "
            f"can give {len(places)}. Add a region that it crosses (--region)."
        )
    return Study(
        f"{asked.name.capitalize()} of {anchor.name}",
        tuple(Item(Question(asked, (anchor, place))) for place in places),
        f"{anchor.name} against {len(places):,} cities in {where}: which is further {asked.name}?",
    )
