"""The update step: each centre goes to the mean of its points.

Cluster sums change only by the points that moved. Each is kept as two floats, the sum and its
rounding error, so a mean does not depend on the order in which points came and went.
"""

from functools import partial

import numpy as np

from clusterlab.machine.compiled import inlined, kernel, read_only
from clusterlab.machine.threads import spread


class Sums:
    """Each cluster's weighted coordinates, then its weight, then its number of rows."""

    def __init__(self, parts: np.ndarray) -> None:
        self.parts = parts  # (K, 2, d + 2)

    @classmethod
    def empty(cls, k: int, d: int) -> "Sums":
        return cls(np.zeros((k, 2, d + 2)))

    @classmethod
    def of(cls, X: np.ndarray, weights: np.ndarray, labels: np.ndarray, k: int) -> "Sums":
        sums = cls.empty(k, X.shape[1])
        moves = np.full((len(X), 2), -1, np.int32)
        moves[:, 0] = np.arange(len(X))
        sums.apply(X, weights, labels.astype(np.int32, copy=False), moves)
        return sums

    @property
    def masses(self) -> np.ndarray:
        return self.parts[:, 0, -2] + self.parts[:, 1, -2]

    @property
    def counts(self) -> np.ndarray:
        return self.parts[:, 0, -1]

    def apply(
        self, X: np.ndarray, weights: np.ndarray, labels: np.ndarray, moves: np.ndarray
    ) -> bool:
        """Account for each (row, old label) in ``moves``. Returns whether a cluster is empty."""
        state, k = (X, weights, labels, moves, self.parts), len(self.parts)
        if X.shape[1] < 16:  # Each thread takes its own clusters, which pays only for long rows.
            return _apply(*state, 0, k)
        return any(spread(partial(_apply, *state), k, 2 * len(moves) * X.shape[1], unit=1))

    def __add__(self, other: "Sums") -> "Sums":
        high, error = _two_sum.py_func(self.parts[:, 0], other.parts[:, 0])
        return Sums(np.stack([high, self.parts[:, 1] + other.parts[:, 1] + error], axis=1))

    def means(self) -> np.ndarray:
        means = np.empty((len(self.parts), self.parts.shape[2] - 2))
        _divide(self.parts, means)
        return read_only(means)


@kernel
def _divide(parts: np.ndarray, means: np.ndarray) -> None:
    count, d = means.shape
    for k in range(count):
        mass = parts[k, 0, d] + parts[k, 1, d]
        for j in range(d):
            means[k, j] = (parts[k, 0, j] + parts[k, 1, j]) / mass


@inlined
def _two_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum, and exactly what the rounding lost (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@kernel
def _apply(
    X: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    moves: np.ndarray,
    parts: np.ndarray,
    first: int,
    last: int,
) -> bool:
    d = X.shape[1]
    for side in range(2 * len(moves)):
        row, leaving = moves[side >> 1, 0], side & 1
        k = moves[side >> 1, 1] if leaving else labels[row]
        if first <= k < last:
            weight = -weights[row] if leaving else weights[row]
            for j in range(d):
                parts[k, 0, j], error = _two_sum(parts[k, 0, j], weight * X[row, j])
                parts[k, 1, j] += error
            parts[k, 0, d], error = _two_sum(parts[k, 0, d], weight)
            parts[k, 1, d] += error
            parts[k, 0, d + 1] += 1 - 2 * leaving
    empty = False
    for k in range(first, last):
        empty |= parts[k, 0, d + 1] == 0
    return empty
