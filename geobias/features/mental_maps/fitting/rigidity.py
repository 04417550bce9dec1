"""Graph rigidity: which places a set of distances fixes relative to each other."""

import numpy as np
from scipy import sparse

MIN_PARTNERS = 3
"""With only two distances, a place could be flipped over the line between its partners."""


def _well_tied(first: np.ndarray, second: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The k-core of the places `among`: those left after repeatedly dropping any with too few pairs."""
    while True:
        live = among[first] & among[second]
        enough = np.bincount(np.r_[first[live], second[live]], minlength=len(among)) >= MIN_PARTNERS
        if (enough == among).all():
            return among
        among = enough


def _largest_rigid_part(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """A mask of the largest set of places that the pairs hold rigid.

    Rigidity depends on the pairs alone, so it is tested on random points, under a random flex: a motion that
    stretches no pair. Places that keep their distance from both ends of a pair form one part with it.
    """
    rng = np.random.default_rng(0)
    points, push = rng.normal(size=(count, 2)), rng.normal(size=2 * count)
    along = points[first] - points[second]
    columns = np.column_stack([2 * first, 2 * first + 1, 2 * second, 2 * second + 1])
    stretch = sparse.csr_array(
        (np.hstack([along, -along]).ravel(), (np.repeat(np.arange(len(first)), 4), columns.ravel())),
        shape=(len(first), 2 * count),
    )
    stiffness, modes = np.linalg.eigh((stretch.T @ stretch).toarray())
    free = modes[:, stiffness < 1e-9]
    flex = (free @ (free.T @ push)).reshape(count, 2)
    steady = abs(((points[:, None] - points) * (flex[:, None] - flex)).sum(axis=2)) < 1e-7
    parts = steady[first] & steady[second]
    return np.asarray(parts[parts.sum(axis=1).argmax()])


def held_places(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """A mask of the most places that the distinct pairs (`first`, `second`) fix relative to each other."""
    held = _well_tied(first, second, np.ones(count, dtype=bool))
    while held.any():
        live, number = held[first] & held[second], np.cumsum(held) - 1
        rigid = held.copy()
        rigid[held] = _largest_rigid_part(number[first[live]], number[second[live]], int(held.sum()))
        if (rigid == held).all():
            break
        held = _well_tied(first, second, rigid)
    return held
