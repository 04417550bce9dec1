"""The map of where the errors fall."""

import numpy as np
import pandas as pd

from geobias.geo.geodesy import middle_longitude
from geobias.geo.place import short_label
from geobias.plotting.palette import ERROR, TRUTH
from geobias.plotting.scene import Dot, Label, Mark, Scene, beside
from geobias.words.numbers import counted

MOST_CITIES = 2000
ERROR_MAP_KEY = (
    "Orange discs are cities whose questions drew errors: the larger the disc, the more errors. Blue "
    "specks are cities whose questions were always answered right."
)
_LABELS = 20


def error_headline(cities: pd.DataFrame) -> str:
    """The finding of an `error_scene`."""
    hit = int((cities["errors"] > 0).sum())
    if not hit:
        return f"No errors at any of the {len(cities):,} cities"
    most = cities["errors"].max()
    worst = cities.loc[cities["errors"] == most, "name"]
    peak = f", most of all {worst.iloc[0]}" if len(worst) == 1 else ""
    return f"Errors involve {hit:,} of the {len(cities):,} cities{peak}"


def error_scene(cities: pd.DataFrame) -> Scene:
    """The rows of `error_places.city_errors`, at least one. Of very many, an even sample is drawn."""
    description = f"{error_headline(cities)}. {ERROR_MAP_KEY}"
    if len(cities) > MOST_CITIES:
        cities = cities.iloc[np.linspace(0, len(cities) - 1, MOST_CITIES).astype(int)]
    anchor = (0.0, middle_longitude(cities["lon"]))
    largest = float(np.clip(150 / np.sqrt(len(cities)), 7, 20))
    most = max(cities["errors"].max(), 1)
    unremarkable = cities["errors"].iloc[_LABELS] if len(cities) > _LABELS else 0
    specks: list[Mark] = []
    discs: list[Mark] = []
    labels: list[Mark] = []
    points = [beside(anchor, point) for point in zip(cities["lat"], cities["lon"], strict=True)]
    for city, point in zip(cities.itertuples(), points, strict=True):
        tip = f"{city.name}: {counted(city.errors)} of {counted(city.scored)} answers not right"
        if not city.errors:
            specks.append(Dot(point, TRUTH, max(2, largest / 5), opacity=0.6, tip=tip))
            continue
        discs.append(Dot(point, ERROR, max(3.5, largest * np.sqrt(city.errors / most)), opacity=0.7, tip=tip))
        if city.errors > unremarkable:
            labels.append(Label(point, short_label(city.name), size=13, optional=True))
    return Scene([*specks, *discs, *labels], points, description)
