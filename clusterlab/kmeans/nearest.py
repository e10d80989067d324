"""The assignment step on its own, for rows that no run holds."""

import numpy as np

from clusterlab.distances import paired_distances
from clusterlab.kmeans.assignment import NO_GAPS, Workspaces, assign_rows, work_a_row
from clusterlab.kmeans.grid import Grid
from clusterlab.machine.compiled import read_only
from clusterlab.machine.threads import spread
from clusterlab.metrics import SQUARED


def nearest_centers(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The labels that the assignment step gives, a cache-sized block at a time."""
    (n, d), k = X.shape, len(centers)
    grid, centers, labels = Grid(X), read_only(centers), np.zeros(n, np.int32)
    snapped, size = grid.snap(centers, -1.0), min(n, 2**14, max(32, 750_000 // (2 * d + 9)))
    unused, wear = read_only(np.empty(0)), np.full(k, np.inf)

    def job(start: int, stop: int) -> None:
        space = Workspaces()[0, *snapped.pairs.shape]
        scratch = np.zeros(size), np.empty(size, np.int32), np.empty((size, 2), np.int32), space
        for first in range(start, stop, size):
            rows = slice(first, min(first + size, stop))
            state = grid.points(X[rows], unused), centers, snapped, NO_GAPS, wear, labels[rows]
            assign_rows(*state, *scratch, 0, rows.stop - first)

    spread(job, n, n * work_a_row(d, k))
    return labels


def squared_errors(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Each row's squared distance to its nearest centre."""
    return paired_distances(SQUARED, X, read_only(centers), nearest_centers(X, centers))
