"""K-means' primitives as a map and a reduce over the blocks of a Dask array."""

from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np

from clusterlab.core.weighted import means as plain_means
from clusterlab.engine.assignment import nearest_centers
from clusterlab.engine.distances import squared_errors
from clusterlab.engine.means import means
from clusterlab.support.checks import too_few_distinct


class Blocks:
    """Delayed (points, weights) pairs. Each is measured where it lives, and only means travel."""

    def __init__(self, blocks: list[Any], lengths: tuple[int, ...]) -> None:
        self._blocks, self._lengths = blocks, lengths

    def each(self, function: Callable[..., Any], *args: Any) -> tuple[Any, ...]:
        """``function(points, weights, *args)`` for every block, computed now."""
        task = dask.delayed(function)
        return dask.compute(*(task(block[0], block[1], *args) for block in self._blocks))

    def lazily(self, function: Callable[[np.ndarray], Any], dtype: Any, *width: int) -> da.Array:
        """``function(points)`` for every block, as a Dask array."""
        parts = (dask.delayed(function)(block[0]) for block in self._blocks)
        shaped = zip(parts, self._lengths, strict=True)
        return da.concatenate([da.from_delayed(part, (n, *width), dtype) for part, n in shaped])

    def assign(self, X: da.Array, centers: np.ndarray) -> np.ndarray:
        """The labels are too many to keep, so the clusters' means stand in for them."""
        parts, sizes = map(np.concatenate, zip(*self.each(_means, centers), strict=True))
        clusters = np.where(sizes > 0, np.arange(len(sizes)) % len(centers), -1)
        return plain_means(parts, clusters, len(centers), sizes)

    def update(self, X: da.Array, cluster_means: np.ndarray, k: int) -> np.ndarray:
        centers = cluster_means.copy()
        while (empty := np.isnan(centers[:, 0])).any():
            _, error, point = max(self.each(_errors, centers[~empty]), key=lambda found: found[1])
            if error == 0:
                raise too_few_distinct(k, np.count_nonzero(~empty))
            centers[empty.argmax()] = point
        return centers

    def cost(self, centers: np.ndarray) -> float:
        return sum(cost for cost, _, _ in self.each(_errors, centers))


def _means(X: np.ndarray, weights: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, ...]:
    labels, k = nearest_centers(X, centers), len(centers)
    return means(X, np.where(weights > 0, labels, -1), k, weights), np.bincount(labels, weights, k)


def _errors(X: np.ndarray, weights: np.ndarray, centers: np.ndarray) -> tuple[Any, ...]:
    """A block's cost, its largest squared error, and that point."""
    errors = squared_errors(X, centers, nearest_centers(X, centers)) * (weights > 0)
    return float((errors * weights).sum()), errors.max(), X[errors.argmax()].copy()
