"""Believed positions, and the answers that they come from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geobias.features.mental_maps.fitting.plane import Positions
from geobias.geo.place import Place

MIN_PLACES = 5


class NoMapError(Exception):
    """The answers do not make a map. The message says what is missing."""


@dataclass(frozen=True)
class Wild:
    """An answer too far off to be part of the map, given `count` times. `cause` is the likely slip."""

    subject: str
    answer: str
    truth: str
    cause: str
    count: float = 1

    @property
    def sentence(self) -> str:
        times = f" ({self.count} times)" if self.count > 1 else ""
        return f"{self.subject}: {self.answer}{times} for {self.truth}{self.cause and f' ({self.cause}?)'}"


@dataclass(frozen=True)
class Belief:
    """Where each place is believed to be: `positions` without the wild answers, `unfiltered` with them.

    A place that is not `kept` has mostly wild answers, and stays out of the fit. `unplaced` ones were asked
    about, but have too few readable answers. `oriented` is False where the answers cannot show which way
    is north, or tell the map from its mirror image.
    """

    places: tuple[Place, ...]
    positions: Positions
    unfiltered: Positions
    kept: np.ndarray
    wild: tuple[Wild, ...]
    unplaced: tuple[Place, ...]
    oriented: bool


def asked_places(rows: pd.DataFrame) -> tuple[list[Place], np.ndarray]:
    """The distinct places in rows of tallies, and each row's indices into them, one column for each slot."""
    _, first, question = np.unique(rows["question_id"], return_index=True, return_inverse=True)
    known: dict[tuple[float, float], tuple[int, Place]] = {}
    numbers = [
        [known.setdefault((round(p.lat, 5), round(p.lon, 5)), (len(known), p))[0] for p in asked.places]
        for asked in rows["question"].to_numpy()[first]
    ]
    return [place for _, place in known.values()], np.array(numbers)[question]
