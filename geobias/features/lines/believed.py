"""One respondent's believed line: its answers city by city, the fitted stretches, and where they stray."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from geobias.features.lines.fit import Fit, fit_line, is_guessing
from geobias.features.lines.stretches import STEP_KM, runs_of, stretches
from geobias.features.lines.study import MIN_CITIES
from geobias.features.lines.true_line import TrueLine
from geobias.geo.gazetteer import nearest_city
from geobias.geo.place import Place
from geobias.store.runs import Condition

Status = Literal["fitted", "guesses", "too_few", "off_the_map"]
_SAME_CITY_KM = 15
_SHORTEST_BEND_KM = 200
_NEARLY_WIDEST, _LANDMARK_KM = 0.8, 200
_CLEAR_MAJORITY = 0.6


@dataclass(frozen=True)
class Bend:
    """A point where the line clearly strays from the true one, and a well-known city `near` it."""

    along: float
    across: float
    near: Place


def clear_parts(fit: Fit) -> list[slice]:
    """The parts, of some length, where the band leaves the true line out."""
    parts = runs_of(fit.low > 0) + runs_of(fit.high < 0)
    return [part for part in parts if (part.stop - part.start) * STEP_KM >= _SHORTEST_BEND_KM]


@dataclass(frozen=True, eq=False)
class BelievedLine:
    """`cities` has `place`, `along`, `across`, `fame`, `answers`, and the `share` that said north or east.

    `note` says what kind of respondent this is, where its label cannot.
    """

    true: TrueLine
    condition: Condition
    run: str
    label: str
    cities: pd.DataFrame
    status: Status
    stretches: tuple[Fit, ...] = ()
    note: str = ""

    @cached_property
    def wrong_side(self) -> pd.DataFrame:
        """The cities that a clear majority of answers put on the wrong side, the best known first.

        There are none for a guesser, whose errors are no beliefs.
        """
        wrong = np.where(self.cities["across"] > 0, 1 - self.cities["share"], self.cities["share"])
        return self.cities[(wrong >= _CLEAR_MAJORITY) & (self.status != "guesses")].sort_values(
            "fame", ascending=False, kind="stable"
        )

    @cached_property
    def bend(self) -> Bend | None:
        """Of the points where the band is about furthest from the true line, that by the best-known city."""
        parts = [(fit, part) for fit in self.stretches for part in clear_parts(fit)]
        if not parts:
            return None
        along, across, clear = np.hstack(
            [
                np.array([fit.along, fit.across, np.maximum(fit.low, -fit.high)])[:, part]
                for fit, part in parts
            ]
        )
        widest = np.flatnonzero(clear >= _NEARLY_WIDEST * clear.max())
        ahead = along[widest, None] - self.cities["along"].to_numpy()
        away = np.hypot(ahead, across[widest, None] - self.cities["across"].to_numpy())
        appeal = np.log(self.cities["fame"].to_numpy() + 1e-9) - (away / _LANDMARK_KM) ** 2
        at, city = np.unravel_index(appeal.argmax(), appeal.shape)
        return Bend(float(along[widest[at]]), float(across[widest[at]]), self.cities["place"].iloc[city])


@lru_cache(maxsize=10_000)
def _fame(place: Place) -> float:
    city = nearest_city(*place.point, within_km=_SAME_CITY_KM)
    return 0.0 if city is None else float(city.fame)


def believed_line(
    true: TrueLine, condition: Condition, run: str, label: str, cities: pd.DataFrame
) -> BelievedLine:
    """Fit a line to `cities`: a row for each `place`, with its `answers` and their `share` north or east.

    Where `is_probability`, the share is exact, and so weighs as very many answers do.
    """
    places = list(cities["place"])
    along, across = true.measure([p.lat for p in places], [p.lon for p in places])
    cities = cities.assign(along=along, across=across, fame=list(map(_fame, places)))
    share = cities["share"].to_numpy(float)
    if len(cities) < MIN_CITIES:
        return BelievedLine(true, condition, run, label, cities, "too_few")
    if is_guessing(across, share):
        return BelievedLine(true, condition, run, label, cities, "guesses")
    at = np.arange(along.min(), along.max() + 1, STEP_KM)
    answers = np.where(cities["is_probability"], 1000.0, cities["answers"])
    drawn = stretches(fit_line(along, across, share, answers, at), true, along, across)
    return BelievedLine(true, condition, run, label, cities, "fitted" if drawn else "off_the_map", drawn)
