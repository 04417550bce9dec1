"""The designer: seeded, reproducible pairs of a trap and a matched control."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from geobias.errors import GeobiasError
from geobias.geo.gazetteer import cities_in, to_place
from geobias.geo.regions import Region, find_region
from geobias.questions.kinds import KINDS
from geobias.questions.question import Question
from geobias.studies.askable import askable_cities
from geobias.studies.designer.matching import matched_pairs
from geobias.studies.shortcuts import find_bias
from geobias.studies.shortcuts.base import Shortcut
from geobias.studies.shortcuts.candidates import Candidates, Pool
from geobias.studies.study import Item, Study

MAX_PAIRS = 5000
_FEWEST_CITIES_A_PAIR = 2
_LIKELY_CITIES_A_PAIR = 5
_SMALLEST_POOL = 120
_POOL_GROWTH = 1.6
_FEWEST_DRAWS = 60_000
_MOST_DRAWS = 1_000_000
_DRAWS_A_CITY = 30


class TooFewPairsError(GeobiasError):
    """The regions cannot supply the pairs asked for. Asking for `available`, with the same seed, succeeds."""

    def __init__(self, message: str, available: int) -> None:
        super().__init__(message)
        self.available = available


class _Attempt(NamedTuple):
    """One search: `draws` random questions on the top `cities`, with margins up to `slack` close calls."""

    cities: int
    draws: int
    slack: int = 1


def _attempts(cities: int, pairs: int) -> Iterator[_Attempt]:
    """Searches of ever more cities, and so smaller ones. Fewer `pairs` only adds searches at the start."""
    size = _SMALLEST_POOL
    while size < cities:
        if size >= _LIKELY_CITIES_A_PAIR * pairs:
            yield _Attempt(size, max(_FEWEST_DRAWS, _DRAWS_A_CITY * size))
        size = round(size * _POOL_GROWTH)
    if cities:
        yield _Attempt(cities, min(_MOST_DRAWS, max(_FEWEST_DRAWS, 4 * _DRAWS_A_CITY * cities)), slack=2)


def _items(bias: str, found: Candidates, pool: Pool, matches: list[tuple[int, int]]) -> Iterator[Item]:
    """The matches as items. Of pairs with one true answer, every other swaps `a` and `b`, for balance."""
    used = np.unique(found.cities[np.ravel(matches)])
    places = dict(zip(used, map(to_place, pool.table.iloc[used].itertuples()), strict=True))
    seen: Counter[object] = Counter()
    for number, rows in enumerate(matches, 1):
        asked = [tuple(places[city] for city in found.cities[row]) for row in rows]
        sort = Question(KINDS[found.kinds[0]], asked[0]).truth.reading
        seen[sort] += 1
        for role, chosen in zip(("trap", "control"), asked, strict=True):
            ordered = chosen if seen[sort] % 2 else (*chosen[:-2], chosen[-1], chosen[-2])
            for kind in found.kinds:
                yield Item(Question(KINDS[kind], ordered), bias, role, f"{bias}-{number}")


def _draw(shortcut: Shortcut, table: pd.DataFrame, attempt: _Attempt, seed: int) -> tuple[Candidates, Pool]:
    pool = Pool(table[: attempt.cities], np.random.default_rng([seed % 2**64, attempt.cities]), attempt.draws)
    found = shortcut.candidates(pool)
    return found.where(found.margin_km <= attempt.slack * shortcut.close_call_km), pool


def design(bias: str, regions: Sequence[str | Region], pairs: int, seed: int = 0) -> Study:
    """A study of matched pairs among the best-known cities that can supply them.

    `regions` are countries, states or continents, by name or code. Raises `TooFewPairsError` if they cannot.
    """
    shortcut = find_bias(bias)
    named = [regions] if isinstance(regions, str) else regions
    where = list(dict.fromkeys(find_region(r) if isinstance(r, str) else r for r in named))
    if not where:
        raise GeobiasError('Name at least one region: a country, a state, a continent, or "world".')
    table = shortcut.usable(askable_cities()[askable_cities().index.isin(cities_in(where).index)])
    if pairs < 1 or min(pairs, len(table) // _FEWEST_CITIES_A_PAIR) > MAX_PAIRS:
        raise GeobiasError(f"The number of pairs must be from 1 to {MAX_PAIRS:,}, not {pairs:,}.")
    names, available = " + ".join(region.name for region in where), 0
    for attempt in _attempts(len(table), pairs):
        found, pool = _draw(shortcut, table, attempt, seed)
        matches = list(islice(matched_pairs(found, pool), min(pairs, MAX_PAIRS)))
        if len(matches) == pairs:
            items = tuple(_items(shortcut.name, found, pool, matches))
            description = f"{pairs:,} matched pairs on {shortcut.name} bias in {names}, seed {seed}"
            return Study(f"{shortcut.name} in {names}", items, description)
        available = max(available, len(matches))
    remedy = f"Ask for {available:,} or fewer, or add a region." if available else "Add or change a region."
    raise TooFewPairsError(
        f"{names} can supply {available:,} {shortcut.name} pair{'s' * (available != 1)}, not {pairs:,}. "
        f"{shortcut.needs} {remedy}",
        available,
    )
