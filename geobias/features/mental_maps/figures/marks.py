"""The arrows, dots and names of a mental map, for the slide and the morph alike. Points are (x, y) in km."""

from collections.abc import Iterator
from typing import get_args

import numpy as np

from geobias.features.mental_maps.figures.sheet import Sheet
from geobias.features.mental_maps.fitting.plane import Positions
from geobias.plotting.palette import ERROR, INK, MUTED, TRUTH
from geobias.plotting.scene import Area, Dot, Label, Point, Side, side_step

_MAX_LABELS = 80
_SIDES = [side for side in get_args(Side) if side != "centre"]


def xy(positions: Positions) -> list[Point]:
    return list(zip(positions.real.tolist(), positions.imag.tolist(), strict=True))


def _arrow(step: complex, km: float) -> Positions:
    """The outline of an arrow from 0 to `step` that swells toward its head, and stops at the dot's rim."""
    length = abs(step) / km - 3.5
    neck = length - min(8, 0.7 * length)
    side = np.array([0.4j, neck + 1.3j, neck + 0.48j * (length - neck)])
    return np.asarray(np.concatenate([side, [length], side.conj()[::-1]]) * km * step / abs(step))


def city_marks(sheet: Sheet, km: float, text_size: float, share: float = 1) -> Iterator[Area | Dot | Label]:
    """The marks at `share` of the way from the real map (0) to the believed one (1). A pixel spans `km`.

    Names come last, the furthest out first, each preferring the side away from its arrow to the other
    sides, and those to the corners. A wild city's name stays where the city really is.
    """
    true, kept, errors = sheet.mental.ground.true, sheet.mental.belief.kept, sheet.mental.error_km
    steps, names, size = sheet.tips - true, sheet.names, 1 if len(true) <= _MAX_LABELS else 0.65
    for tail, step, tame in zip(true, steps, kept, strict=True):
        if abs(step) > 8 * km * size:
            yield Area(xy(tail + share * _arrow(step, km * size)), ERROR if tame else MUTED, 0.85, width=0)
    yield from (Dot(point, TRUTH, 2.75 * size, hollow=True) for point in xy(true))
    spots, away = xy(true + share * steps * kept), xy(np.where(kept, steps, -steps))
    for city, spot in enumerate(spots):
        tip = f"{names[city]}: {errors[city]:,.0f} km out"
        yield Dot(spot, ERROR, 3.75 * size, opacity=float(kept[city]), tip=tip)
    named = np.argsort(kept, kind="stable")[:_MAX_LABELS]
    for city in named[np.argsort(-errors[named], kind="stable")]:
        sides = sorted(_SIDES, key=lambda side: (" " in side, -np.dot(side_step(side), away[city])))
        colour = INK if kept[city] else MUTED
        yield Label(spots[city], names[city], colour, text_size, sides=sides, optional=True, gap=5.5)
