"""The update step: each centre goes to the mean of its points.

Cluster sums change only by the points that moved. Each is kept as two floats, the sum and its
rounding error, so that no error builds up as points come and go.
"""

import numpy as np

from clusterlab.machine.compiled import inlined, kernel, read_only
from clusterlab.machine.lanes import multiply_add


class Sums:
    """Each cluster's weighted coordinates, then its weight, then its number of rows.

    Every ``span`` rows have a slab of sums to themselves. Threads take whole slabs, and slabs are
    added in order, so the number of threads changes nothing.
    """

    means: np.ndarray
    masses: np.ndarray
    counts: np.ndarray

    def __init__(self, slabs: np.ndarray, span: int) -> None:
        self.slabs, self.span = slabs, span  # (slabs, K, 2, d + 2)

    @classmethod
    def empty(cls, n: int, d: int, k: int, slabs: int = 1) -> "Sums":
        return cls(np.zeros((slabs, k, 2, d + 2)), -(-n // slabs))

    @classmethod
    def of(cls, X: np.ndarray, weights: np.ndarray, labels: np.ndarray, k: int) -> "Sums":
        """The sums of a partition. A row labelled -1 is left out."""
        sums, moves = cls.empty(len(X), X.shape[1], k), np.full((len(X), 2), -1, np.int32)
        moves[:, 0] = np.arange(len(X))
        sums.apply(X, weights, labels.astype(np.int32, copy=False), moves)
        sums.total()
        return sums

    def apply(
        self, X: np.ndarray, weights: np.ndarray, labels: np.ndarray, moves: np.ndarray
    ) -> None:
        """Account for each (row, old label) in ``moves``."""
        _apply(X, weights, labels, moves, self.slabs, self.span)

    def total(self) -> bool:
        """Work out the means, masses and counts. Returns whether a cluster is empty."""
        _, k, _, width = self.slabs.shape
        means, self.masses, self.counts = np.empty((k, width - 2)), np.empty(k), np.empty(k)
        self.means = read_only(means)
        return _total(self.slabs, np.empty((2, width)), means, self.masses, self.counts)


@inlined
def _add(sums: np.ndarray, j: int, value: float) -> None:
    """Add to ``sums[0, j]``, and to ``sums[1, j]`` exactly what that lost to rounding (Knuth)."""
    total = sums[0, j] + value
    part = total - sums[0, j]
    sums[1, j] += (sums[0, j] - (total - part)) + (value - part)
    sums[0, j] = total


@kernel
def _apply(
    X: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    moves: np.ndarray,
    slabs: np.ndarray,
    span: int,
) -> None:
    d = X.shape[1]
    for side in range(2 * len(moves)):
        row, leaving = moves[side >> 1, 0], side & 1
        k = moves[side >> 1, 1] if leaving else labels[row]
        if k >= 0:
            sums, weight = (
                slabs[np.uint32(row) // np.uint32(span), k],
                (1 - 2 * leaving) * weights[row],
            )
            for j in range(d):
                _add(sums, j, weight * X[row, j])
            _add(sums, d, weight)
            sums[0, d + 1] += 1 - 2 * leaving


@kernel
def _total(
    slabs: np.ndarray, sums: np.ndarray, means: np.ndarray, masses: np.ndarray, counts: np.ndarray
) -> bool:
    d, empty = means.shape[1], False
    for k in range(len(means)):
        for j in range(d + 2):
            sums[0, j] = sums[1, j] = 0.0
        for slab in range(len(slabs)):
            for j in range(d + 2):
                _add(sums, j, slabs[slab, k, 0, j])
                sums[1, j] += slabs[slab, k, 1, j]
        masses[k], counts[k] = sums[0, d] + sums[1, d], sums[0, d + 1]
        for j in range(d):
            # Rounding twice would miss the nearest float, and then an update could raise SSE.
            rough = (sums[0, j] + sums[1, j]) / masses[k]
            rest = multiply_add(-rough, masses[k], sums[0, j]) + sums[1, j]
            means[k, j] = rough + rest / masses[k]
        empty |= counts[k] == 0
    return empty
