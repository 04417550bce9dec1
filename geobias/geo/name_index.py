"""Which cities bear a name, and which of them lie where the rest of a text says."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from geobias.geo.gazetteer import column
from geobias.geo.names import name_key, name_words
from geobias.geo.regions import is_well_known, regions, regions_called
from geobias.paths import ASSETS

# GeoNames lists these as countries of their own, but people write "Hong Kong, China".
_ADDRESSED_WITH = {"HK": "CN", "MO": "CN", "PR": "US", "GU": "US", "VI": "US"}

Words = tuple[str, ...]


@dataclass(frozen=True)
class NameIndex:
    """Name keys in sorted order, each with its row of `cities()` and whether it is that city's own name."""

    keys: list[str]
    rows: np.ndarray
    own: list[bool]

    @cached_property
    def own_key_by_row(self) -> list[str]:
        own = np.flatnonzero(self.own)
        return [self.keys[i] for i in own[np.argsort(self.rows[own])].tolist()]


class Match(NamedTuple):
    """A city that bears a name: as its `own`, or else as an alternate (foreign, former or short) name."""

    row: int
    own: bool

    @property
    def label(self) -> str:
        return str(column("label")[self.row])

    @property
    def population(self) -> int:
        """At least 1: GeoNames gives 0 where it has no count."""
        return max(int(column("population")[self.row]), 1)

    @property
    def homes(self) -> tuple[str, str]:
        """The codes of its state and its country."""
        return column("state")[self.row], column("country")[self.row]


@cache
def name_index() -> NameIndex:
    table = pq.ParquetFile(ASSETS / "names.parquet").read()
    rows = np.from_dlpack(table["row"].combine_chunks())  # `to_numpy` would load pandas.
    return NameIndex(table["key"].to_pylist(), rows, table["own"].to_pylist())


def cities_called(key: str) -> list[Match]:
    """The cities with this `name_key`, the most populous first."""
    index = name_index()
    span = range(bisect_left(index.keys, key), bisect_right(index.keys, key))
    return [Match(int(index.rows[i]), index.own[i]) for i in span]


@lru_cache(maxsize=10_000)
def codes_called(words: Words) -> frozenset[str]:
    """The codes of the regions that the words name."""
    return frozenset(region.code for region in regions_called(name_key(" ".join(words))))


def lies_in(city: Match, where: Words) -> bool:
    """Whether the words name the city's continent, state or country, or its state and then its country."""
    if not where or " ".join(where) == column("continent")[city.row].lower():
        return True
    state, country = city.homes
    return not codes_called(where).isdisjoint((state, country, _ADDRESSED_WITH.get(country))) or any(
        state in codes_called(where[:cut]) and country in codes_called(where[cut:])
        for cut in range(1, len(where))
    )


def splits(text: str) -> Iterator[tuple[str, Words]]:
    """Each way to read the text as a name key and the words of its region, the longest name first.

    A name runs on past a comma only where no well-known region follows: "Halle, Saale" is one name, but
    "Paris, IA" is never "Parisia".
    """
    name, _, rest = text.partition(",")
    words, after = name_words(name), name_words(rest)
    for cut in range(len(words), 0, -1):
        yield "".join(words[:cut]), (*words[cut:], *after)
    if after and not any(is_well_known(regions()[code]) for code in codes_called(tuple(after))):
        yield name_key(text), ()
