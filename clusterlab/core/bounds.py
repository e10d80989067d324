"""Hamerly's bounds (2010): the assignment step, without measuring the points that cannot move."""

import numpy as np

from clusterlab.core.distances import Distance, euclidean


class BoundedAssign:
    """An ``assign`` for one run. It remembers two bounds for each point.

    ``upper`` is at least the distance to the point's own centre, and ``lower`` is at most the
    distance to any other. By the triangle inequality, a centre that moves by m changes no distance
    by more than m. While ``upper < lower``, the point keeps its centre.
    """

    def __init__(self, n: int, centers: np.ndarray, distance: Distance = euclidean) -> None:
        self.centers, self.distance = centers, distance
        self.labels = np.zeros(n, int)
        self.upper, self.lower = np.full(n, np.inf), np.zeros(n)

    def __call__(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        moved = np.linalg.norm(centers - self.centers, axis=1)
        self.centers = centers
        self.upper += moved[self.labels]
        self.lower -= moved.max()
        self.measured = self.upper >= self.lower

        table = self.distance(X[self.measured], centers)
        self.labels[self.measured] = table.argmin(axis=1)
        self.upper[self.measured], self.lower[self.measured] = two_smallest(table)
        return self.labels.copy()


def two_smallest(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's least value and its next, moved a hair closer so that rounding proves nothing."""
    ranked = np.partition(np.column_stack([table, np.full(len(table), np.inf)]), 1, axis=1)
    return ranked[:, 0] * (1 + 1e-9), ranked[:, 1] * (1 - 1e-9)
