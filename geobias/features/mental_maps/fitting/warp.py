"""A smooth warp of the plane that carries true positions to believed ones, for borders and the graticule."""

from dataclasses import dataclass

import numpy as np

from geobias.features.mental_maps.fitting.plane import Positions
from geobias.features.mental_maps.fitting.regression import similarity
from geobias.features.mental_maps.maps import MentalMap

_STEPS = 6
_LEAST_SMOOTHING, _STIFFER = 0.003, 5
_LOCAL_ROUNDS, _ROUNDS = 8, 14
_BLAMED = 2
_MAX_ANCHORS = 300
_TEST_GRID = 60
_LEAST_AREA = 0.02
_CHUNK = 4000


def _influence(points: Positions, anchors: Positions, reach: float) -> np.ndarray:
    """Matérn's kernel, which is smooth and dies away: far from every city, only the overall fit is left."""
    apart = abs(points[:, None] - anchors) / reach
    return np.asarray((1 + apart) * np.exp(-apart))


@dataclass(frozen=True)
class Warp:
    """The overall fit, then several small smooth displacements, since one large one would fold the map."""

    shift: complex
    slope: complex
    reach: float
    steps: tuple[tuple[Positions, Positions], ...]

    def __call__(self, positions: Positions) -> Positions:
        moved = self.shift + self.slope * positions
        for start in range(0, len(moved), _CHUNK):
            part = moved[start : start + _CHUNK]
            for anchors, pushes in self.steps:
                influence = _influence(part, anchors, self.reach)
                part += influence @ pushes.real + 1j * (influence @ pushes.imag)
        return moved


def _flow(true: Positions, believed: Positions, smoothing: np.ndarray) -> Warp:
    fit = similarity(true, believed)
    anchors, steps = fit.shift + fit.slope * true, []
    reach = max(1.2 * float(anchors.std()) / len(true) ** 0.5, 1e-6)
    for left in range(_STEPS, 0, -1):
        influence = _influence(anchors, anchors, reach)
        pushes = np.linalg.solve(influence + np.diag(smoothing), (believed - anchors) / left)
        steps.append((anchors, np.asarray(pushes, np.complex128)))
        anchors = anchors + influence @ pushes
    return Warp(fit.shift, fit.slope, reach, tuple(steps))


def _folds(warp: Warp, true: Positions) -> Positions:
    """The points of the true map that the warp folds over, or all but crushes."""
    east, north = (np.linspace(part.min(), part.max(), _TEST_GRID) for part in (true.real, true.imag))
    points = east + 1j * north[:, None]
    grid = warp(points.ravel()).reshape(points.shape)
    areas = (np.diff(grid, axis=1)[:-1].conj() * np.diff(grid, axis=0)[:, :-1]).imag
    return np.asarray(points[:-1, :-1][areas < _LEAST_AREA * areas.mean()])


def map_warp(mental: MentalMap) -> Warp:
    """The closest warp that does not fold the map. It cannot follow cities that have changed places.

    It lets go of the cities nearest to a fold first, so that one knot does not stiffen the whole map.
    """
    rows = np.flatnonzero(mental.belief.kept)
    rows = rows[:: -(-len(rows) // _MAX_ANCHORS)]
    true, believed = mental.ground.true[rows], mental.belief.positions[rows]
    smoothing = np.full(len(true), _LEAST_SMOOTHING)
    for attempt in range(_ROUNDS):
        if not len(folds := _folds(warp := _flow(true, believed, smoothing), true)):
            break
        blamed = _BLAMED if attempt < _LOCAL_ROUNDS else len(true)
        smoothing[np.unique(abs(folds[:, None] - true).argsort(axis=1)[:, :blamed])] *= _STIFFER
    return warp
