"""Multidimensional scaling on the globe, from some pairs. Places are unit vectors, distances radians."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from geobias.stats.counts import counted_median

_STEPS = 60
_LEAST_SCATTER = 0.01
_CAUCHY = 2.4
_CLEARLY_BETTER = 0.8


def arcs(points: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The angle between the two points of each pair."""
    chord = np.linalg.norm(points[first] - points[second], axis=1)
    return np.asarray(2 * np.arcsin(np.minimum(chord / 2, 1)))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


@dataclass(frozen=True)
class Pairs:
    """The `wanted` distance of each pair. A miss is measured in `leeway`, which is larger for long pairs."""

    first: np.ndarray
    second: np.ndarray
    wanted: np.ndarray
    leeway: np.ndarray
    count: int

    def misses(self, points: np.ndarray) -> np.ndarray:
        return np.asarray((self.wanted - arcs(points, self.first, self.second)) / self.leeway)

    def scatter(self, points: np.ndarray, counts: np.ndarray | None = None) -> float:
        """A resistant standard deviation of the misses, allowing for the freedom that the points use up.

        Each pair stands for `counts` answers, or else for one.
        """
        misses = abs(self.misses(points))
        answers = len(misses) if counts is None else float(counts.sum())
        typical = float(np.median(misses)) if counts is None else counted_median(misses, counts)
        spare = max(1 - (2 * self.count - 3) / answers, 0.1)
        return max(1.4826 * typical / math.sqrt(spare), _LEAST_SCATTER)

    def stress(self, points: np.ndarray, tolerance: float) -> float:
        """Cauchy's loss: like squares for misses below `tolerance`, and nearly flat far above it."""
        return float(np.log1p((self.misses(points) / tolerance) ** 2).sum())


def _blind_start(pairs: Pairs) -> np.ndarray:
    """Classical scaling of the chords, with shortest paths standing in for the pairs that were not asked."""
    graph = sparse.csr_array((pairs.wanted + 1e-12, (pairs.first, pairs.second)), shape=(pairs.count,) * 2)
    complete = np.minimum(shortest_path(graph, directed=False), np.pi)
    values, vectors = np.linalg.eigh(np.cos(complete))
    return _unit(vectors[:, -3:] * np.sqrt(np.maximum(values[-3:], 1e-12)))


def _normal_equations(pairs: Pairs, points: np.ndarray, tolerance: float) -> tuple[np.ndarray, ...]:
    """For moves along two directions at each point: the matrix, the right side, and those directions."""
    across = _unit(np.cross(points, (0.48, 0.6, 0.64)))
    directions = np.stack([across, np.cross(points, across)], axis=1)
    ends = np.stack([pairs.first, pairs.second], axis=1)
    toward = np.einsum("pedk,pek->ped", directions[ends], points[ends[:, ::-1]])
    toward /= np.maximum(np.linalg.norm(toward, axis=2, keepdims=True), 1e-12)
    slopes = -toward.reshape(-1, 4) / pairs.leeway[:, None]
    unknowns, size = (2 * ends[:, :, None] + (0, 1)).reshape(-1, 4), 2 * pairs.count
    misses = pairs.misses(points)
    weighted = slopes / (1 + (misses / tolerance) ** 2)[:, None]
    cells = (unknowns[:, :, None] * size + unknowns[:, None, :]).ravel()
    matrix = np.bincount(cells, (weighted[:, :, None] * slopes[:, None, :]).ravel(), size * size)
    right = np.bincount(unknowns.ravel(), (weighted * misses[:, None]).ravel(), size)
    return matrix.reshape(size, size), right, directions


def settle(pairs: Pairs, points: np.ndarray, *, resistant: bool) -> np.ndarray:
    """Levenberg-Marquardt steps from `points` to the nearest least stress: Cauchy's, or plain squares."""
    damping = 0.01
    for _ in range(_STEPS):
        tolerance = _CAUCHY * pairs.scatter(points) if resistant else 1e4
        matrix, right, directions = _normal_equations(pairs, points, tolerance)
        matrix[np.diag_indices_from(matrix)] += damping * np.median(matrix.diagonal()) + 1e-9
        move = np.linalg.solve(matrix, right).reshape(-1, 2)
        moved = _unit(points + np.einsum("nd,ndk->nk", move, directions))
        before, after = pairs.stress(points, tolerance), pairs.stress(moved, tolerance)
        if after < before:
            points, damping = moved, max(damping / 5, 1e-7)
        else:
            damping *= 10
        if abs(before - after) <= 2e-4 * before:
            break
    return points


def scale_places(pairs: Pairs, truth: np.ndarray) -> np.ndarray:
    """The places whose distances best match the wanted ones, whatever a few of those say.

    Scaling can get stuck with part of the map folded over. A second try starts from the true map, and is
    taken only if it fits the answers clearly better, so that the truth does not flatter poor answers.
    """
    blind, guided = (settle(pairs, start, resistant=True) for start in (_blind_start(pairs), truth))
    tolerance = _CAUCHY * min(pairs.scatter(blind), pairs.scatter(guided))
    better = pairs.stress(guided, tolerance) < _CLEARLY_BETTER * pairs.stress(blind, tolerance)
    return guided if better else blind


def laid_over(points: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The points turned, and mirrored if that fits better, to lie over the truth."""
    left, _, right = np.linalg.svd(points.T @ truth)
    return np.asarray(points @ left @ right)
