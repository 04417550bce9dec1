"""From what people type to a place, without ever guessing."""

import re
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq
from rapidfuzz import process
from rapidfuzz.distance import OSA

from geobias.errors import PlaceError
from geobias.geo.gazetteer import cities, nearest_city, to_place
from geobias.geo.names import name_key, name_words
from geobias.geo.place import MAX_LABEL_LENGTH, Place
from geobias.geo.regions import regions, regions_called
from geobias.paths import ASSETS

# A city owns a name when it has this many times the people of the next city of that name.
DOMINANCE = 10
_CANDIDATES_SHOWN = 8
_REGION_REACH_KM = 25
# GeoNames lists these as countries of their own, but people write "Hong Kong, China".
_ADDRESSED_WITH = {"HK": "CN", "MO": "CN", "PR": "US", "GU": "US", "VI": "US"}
_POINT = re.compile(r"(?P<label>.*)@\s*(?P<lat>[-+−]?[\d.]+)\s*,\s*(?P<lon>[-+−]?[\d.]+)\s*", re.DOTALL)


class _Index(NamedTuple):
    """Name keys in sorted order, each with its city's row and whether it is that city's own name."""

    keys: list[str]
    rows: np.ndarray
    own: np.ndarray
    own_key_by_row: list[str]


class _Match(NamedTuple):
    row: int
    own: bool


@cache
def _index() -> _Index:
    table = pq.ParquetFile(ASSETS / "names.parquet").read()
    rows, own = table["row"].to_numpy(), table["own"].to_numpy()
    own_keys = table["key"].filter(own).take(np.argsort(rows[own]))
    return _Index(table["key"].to_pylist(), rows, own, own_keys.to_pylist())


@cache
def _rows_by_label() -> dict[str, int]:
    return {label: row for row, label in enumerate(cities()["label"].tolist())}


def _called(key: str) -> list[_Match]:
    index = _index()
    span = range(bisect_left(index.keys, key), bisect_right(index.keys, key))
    return [_Match(int(index.rows[i]), bool(index.own[i])) for i in span]


def _codes_called(words: list[str]) -> set[str]:
    return {region.code for region in regions_called(name_key(" ".join(words)))}


def _lies_in(row: int, words: list[str]) -> bool:
    """Whether the words name the city's state, its country, or the one and then the other."""
    if not words:
        return True
    state, country = cities()["state"].iat[row], cities()["country"].iat[row]
    if country in _ADDRESSED_WITH and _ADDRESSED_WITH[country] in _codes_called(words):
        return True
    return bool({state, country} & _codes_called(words)) or any(
        state in _codes_called(words[:cut]) and country in _codes_called(words[cut:])
        for cut in range(1, len(words))
    )


def _splits(text: str) -> list[tuple[str, list[str]]]:
    """Each way to read the text as a name key and the words of its region, the longest name first."""
    words = name_words(text)
    name, comma, rest = text.partition(",")
    splits = [(name_key(name), name_words(rest))] if comma else []
    return splits + [("".join(words[:cut]), words[cut:]) for cut in range(len(words), 0, -1)]


def _matches(text: str) -> list[_Match]:
    for key, where in _splits(text):
        if found := [match for match in _called(key) if _lies_in(match.row, where)]:
            return sorted(found)
    return []


def _winner(matches: list[_Match]) -> int | None:
    """The row that clearly dominates. Another city's second name counts only if that city is the larger."""
    table = cities()
    own = [match.row for match in matches if match.own]
    for row in own:
        if table["name"].iat[row] == regions()[table["country"].iat[row]].name:
            return row  # Monaco is also Italian for Munich.
    rivals = [match.row for match in matches if match.own or not own or match.row < own[0]]
    people = [max(table["population"].iat[row], 1) for row in rivals[:2]]
    return rivals[0] if len(rivals) == 1 or people[0] >= DOMINANCE * people[1] else None


def _similar(text: str) -> list[int]:
    """Rows of cities spelled nearly like the text, or beginning with it; those in its region come first."""
    index = _index()
    for key, where in _splits(text):
        if where and "," not in text and not _codes_called(where):
            continue
        edits = 1 if len(key) < 6 else 2
        near = process.extract(key, index.own_key_by_row, scorer=OSA.distance, score_cutoff=edits, limit=60)
        ranks = {row: float(distance) for _, distance, row in near}
        ranks.update({match.row: 0 for match in _called(key)})
        for i in range(bisect_left(index.keys, key), bisect_left(index.keys, key + "~"))[:2000]:
            if index.own[i]:
                ranks.setdefault(int(index.rows[i]), 1)
        # One more edit is worth a city some thirty times as large.
        rows = sorted(ranks, key=lambda row: ranks[row] * 3.5 + np.log(row + 10))[:60]
        if rows:
            return sorted(rows, key=lambda row: not _lies_in(row, where))
    return []


def _labels(rows: list[int]) -> tuple[str, ...]:
    return tuple(cities()["label"].iat[row] for row in rows[:_CANDIDATES_SHOWN])


def point_place(label: str, lat: float, lon: float) -> Place:
    """A place of the user's own. It takes the region of a city within 25 km, if there is one."""
    Place(label, lat, lon)  # Refuses impossible coordinates before they are searched for.
    city = nearest_city(lat, lon, _REGION_REACH_KM)
    return Place(label, lat, lon, "" if city is None else city.region)


def _typed_point(text: str) -> Place:
    try:
        label, lat, lon = _POINT.findall(text)[0] if _POINT.fullmatch(text) else ("", "", "")
        return point_place(label.strip(), float(lat.replace("−", "-")), float(lon.replace("−", "-")))
    except ValueError:
        raise PlaceError(f'Cannot read "{text}" as Name@LAT,LON, such as Home@48.85,2.35.') from None


@lru_cache(maxsize=100_000)
def find_place(text: str) -> Place:
    """The one place that the text names: "Portland, OR", "toronto canada", or `Name@LAT,LON`.

    Raises `PlaceError`, with candidates, where the text is ambiguous or misspelled.
    """
    text = text.strip()
    if len(text) > MAX_LABEL_LENGTH + 50:
        raise PlaceError(f"A place's name can have at most {MAX_LABEL_LENGTH} characters.")
    if "@" in text:
        return _typed_point(text)
    if text in _rows_by_label():
        return to_place(cities().iloc[_rows_by_label()[text]])
    if not name_key(text):
        raise PlaceError(f'"{text}" is not the name of a place.' if text else "A place is missing.")
    if matches := _matches(text):
        if (row := _winner(matches)) is not None:
            return to_place(cities().iloc[row])
        labels = _labels([match.row for match in matches])
        more = f"; and {len(matches) - len(labels)} more" if len(matches) > len(labels) else ""
        raise PlaceError(f'"{text}" could be {"; ".join(labels)}{more}. Say which.', labels)
    labels = _labels(_similar(text))[:5]
    hint = f"Did you mean {'; '.join(labels)}?" if labels else "Give any other point as Name@LAT,LON."
    raise PlaceError(f'No city called "{text}" is known. {hint}', labels)


def place_text(place: Place) -> str:
    """Text from which `find_place` gives this place again."""
    row = _rows_by_label().get(place.label)
    if row is not None and to_place(cities().iloc[row]).point == place.point:
        return place.label
    return f"{place.label}@{place.lat:.7f}".rstrip("0") + f"0,{place.lon:.7f}".rstrip("0") + "0"


@lru_cache(maxsize=10_000)
def other_names(place: Place) -> frozenset[str]:
    """The name keys by which the gazetteer knows the city at this place: 'nyc', 'cologne', 'koln'."""
    city = nearest_city(place.lat, place.lon, within_km=0.01)
    if city is None:
        return frozenset()
    index = _index()
    return frozenset(index.keys[i] for i in np.flatnonzero(index.rows == city.name))
