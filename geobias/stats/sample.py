"""Scored answers, laid out by what makes them depend on each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from geobias.stats.links import Floats, Links, Members

MIN_UNITS = 6
"""The fewest pairs or questions that can carry an interval: five agree by luck more than 1 time in 20."""
NEIGHBOURHOOD_DEGREES = 5


def _hashes(values: np.ndarray) -> Members:
    hashes: Members = pd.util.hash_array(values, categorize=False)
    return hashes


def _city_hashes(rows: pd.DataFrame, slot: str) -> Members:
    lat, lon = (rows[f"{slot}_{name}"].to_numpy(float) for name in ("lat", "lon"))
    # Five decimals, as in a question's key.
    code = ((lat + 91) * 1e5).round() * 1e8 + ((lon + 181) * 1e5).round()
    return np.where(np.isnan(lat), np.uint64(0), _hashes(code))


def _region_hashes(rows: pd.DataFrame, slot: str) -> Members:
    codes, found = pd.factorize(rows[f"{slot}_region"])
    names = found.to_numpy(object)
    return np.asarray(np.where(names == "", np.uint64(0), _hashes(names))[codes])


def _neighbourhood_hashes(rows: pd.DataFrame, slot: str) -> Members:
    lat, lon = (rows[f"{slot}_{name}"].to_numpy(float) // NEIGHBOURHOOD_DEGREES for name in ("lat", "lon"))
    return np.where(np.isnan(lat), np.uint64(0), _hashes(lat * 1000 + lon + 0.5))


def complete_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of those pairs that have both a trap and a control among `rows`."""
    pair, names = pd.factorize(rows["pair"])
    sides = [np.bincount(pair, rows["role"] == role, len(names)) > 0 for role in ("trap", "control")]
    return rows[(sides[0] & sides[1] & (names != ""))[pair]]


@dataclass(frozen=True)
class Sample:
    """`rows` come from `accuracy.spread_outcomes`, and each has scored answers.

    A unit is a pair, or a question outside any pair. An item is a question within a unit.
    """

    rows: pd.DataFrame

    @cached_property
    def key(self) -> np.ndarray:
        """Each row's question, as a number."""
        return np.asarray(pd.factorize(self.rows["key"])[0])

    @cached_property
    def unit(self) -> np.ndarray:
        """Each row's unit, as a number."""
        pair = pd.factorize(self.rows["pair"])[0]
        return np.asarray(pd.factorize(np.where(self.rows["pair"] == "", -1 - self.key, pair))[0])

    @cached_property
    def has_pairs(self) -> bool:
        return bool((self.rows["pair"] != "").any())

    @cached_property
    def item(self) -> np.ndarray:
        """Each row's item, as a number."""
        return np.asarray(pd.factorize(self.unit * len(self.rows) + self.key)[0])

    @cached_property
    def respondent(self) -> np.ndarray:
        """Each row's person, as a number; -1 for a model's answers."""
        names = self.rows["respondent"]
        return np.where(names == "", -1, pd.factorize(names)[0])

    @cached_property
    def _places(self) -> pd.DataFrame:
        return self.rows.filter(regex="^[abx]_").iloc[np.unique(self.item, return_index=True)[1]]

    @cached_property
    def _members(self) -> tuple[Members, Members, Members]:
        first, items = np.unique(self.item, return_index=True)[1], self._places
        cities = np.column_stack([_city_hashes(items, slot) for slot in "abx"])
        regions = np.column_stack([_region_hashes(items, slot) for slot in "abx"])
        return _hashes(self.unit[first] + 1), cities, np.where(regions == 0, cities, regions)

    @cached_property
    def city_links(self) -> Links:
        """Items of one unit, or with a city in common."""
        units, cities, _ = self._members
        return Links(np.column_stack([units, cities]))

    @cached_property
    def region_links(self) -> Links:
        """Items of one unit, or with a state or country in common."""
        units, _, regions = self._members
        return Links(np.column_stack([units, regions]))

    @cached_property
    def neighbourhood_links(self) -> Links:
        """Items of one unit, or with places in one cell of a grid that ignores borders."""
        cells = [_neighbourhood_hashes(self._places, slot) for slot in "abx"]
        return Links(np.column_stack([self._members[0], *cells]))

    @property
    def areas(self) -> dict[str, Links]:
        """Both ways in which errors may be shared beyond a city, by name."""
        return {"region": self.region_links, "neighbourhood": self.neighbourhood_links}

    @cached_property
    def cities(self) -> int:
        """How many different cities the questions involve."""
        cities = self._members[1]
        return len(pd.unique(cities[cities > 0]))

    def by_item(self, values: Floats) -> Floats:
        """A value for each row, added up for each item."""
        return np.bincount(self.item, values).astype(float)

    def weights(self, group: np.ndarray) -> Floats:
        """Weights for the rows, under which each value of `group` counts once however often it was asked."""
        scored = self.rows["scored"].to_numpy(float)
        return np.asarray(scored / np.bincount(group, scored)[group])
