"""Which questions depend on each other, when each may belong to several overlapping clusters."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Members = NDArray[np.uint64]
"""One row for each question, holding hashes of what it involves: its pair, its cities. 0 stands for none."""


class Links:
    """Two questions are linked if they have a member in common.

    Linked couples can number billions, so they are never listed. Inclusion and exclusion gives sums over
    them: add those that share one member, take away those that share two, add those that share three.
    """

    def __init__(self, members: Members) -> None:
        members = np.sort(members, axis=1)
        members[:, 1:][members[:, 1:] == members[:, :-1]] = 0
        columns = [column for column in members.T if column.any()]
        self._terms = []
        for size in range(1, len(columns) + 1):
            subsets = [np.array(subset) for subset in combinations(columns, size)]
            rows = [np.flatnonzero(subset.all(axis=0)) for subset in subsets]
            hashes = [subset.sum(axis=0)[held] for subset, held in zip(subsets, rows, strict=True)]
            groups = pd.factorize(np.concatenate(hashes))[0]
            self._terms.append((1 if size % 2 else -1, np.concatenate(rows), groups))

    def cross_sum(self, values: Floats) -> float:
        """The sum of values[i] × values[j] over all linked i and j, each question with itself included."""
        return float(
            sum(sign * (np.bincount(groups, values[rows]) ** 2).sum() for sign, rows, groups in self._terms)
        )
