"""K-means' primitives from the engine, for dense or sparse rows."""

from collections.abc import Callable
from copy import copy
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from clusterlab.core import weighted
from clusterlab.engine import assignment, distances, local_search, seeding, sparse
from clusterlab.engine.means import RunningMeans
from clusterlab.engine.pruning import PrunedAssign, TiledPoints
from clusterlab.fitting import tuning
from clusterlab.fitting.kmeans.plain import Primitives
from clusterlab.measures.metrics import Metric
from clusterlab.support.checks import read_only, require_memory

EUCLIDEAN = Metric("euclidean", always_compile=True)


def nearest_centers(X: Any, centers: np.ndarray) -> np.ndarray:
    if isinstance(X, np.ndarray):
        return assignment.nearest_centers(X, centers)
    return sparse.Columns(X).assign(X, centers)


def labels_and_errors(X: Any, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, and its squared distance to it."""
    engine: Any = distances if isinstance(X, np.ndarray) else sparse.Columns(X)
    return (labels := nearest_centers(X, centers)), engine.squared_errors(X, centers, labels)


def distances_to(X: Any, centers: np.ndarray) -> np.ndarray:
    if isinstance(X, np.ndarray):
        return EUCLIDEAN.table(X, centers)
    require_memory(8.0 * X.shape[0] * len(centers), "The table of distances", "Use fewer rows.")
    table = sparse.Columns(X).table(centers)
    return np.sqrt(table, out=table)


def fast_primitives(X: Any, weights: np.ndarray, k: int) -> "Dense | Sparse":
    """Call ``for_one_run`` on the result."""
    if not isinstance(X, np.ndarray):
        require_memory(32.0 * (k + 2) * X.shape[1], f"{k:,} dense centres", "Use fewer columns.")
        return Sparse(X, read_only(weights))
    advice = "Pass a Dask array, which is clustered block by block."
    if len(X) >= 2**31:
        raise ValueError(f"X has {len(X):,} rows; the limit in memory is 2³¹ − 1. {advice}")
    require_memory(len(X) * (4 * X.shape[1] + 60), f"K-means on {len(X):,} rows", advice)
    return Dense(read_only(X), read_only(weights), k)


class Dense(Primitives):
    squared_errors = staticmethod(distances.squared_errors)
    draw = staticmethod(seeding.draw)
    ward = staticmethod(local_search.ward)

    def __init__(self, X: np.ndarray, weights: np.ndarray, k: int) -> None:
        super().__init__(X, weights)
        self._tiled = TiledPoints(X, k)

    def for_one_run(self) -> Self:
        """Primitives that share the data, but remember nothing of other runs."""
        run = copy(self)
        run.assign, run.means = PrunedAssign(self._tiled), RunningMeans(self.X, self.weights)
        return run

    def best_candidate(self) -> Callable[..., Any]:
        if self.X.size > tuning.PLAIN_SEEDING_CELLS:
            return seeding.BestCandidate(self._tiled)
        return lambda X, *others: weighted.best_candidate(X.astype(np.float64), *others)

    @cached_property
    def _all_transfers(self) -> local_search.Transfers:
        return local_search.Transfers(self.X, self.weights)

    def hartigan(self, centers: np.ndarray, max_passes: int) -> tuple[np.ndarray, np.ndarray]:
        X, k = self.X, len(centers)
        if X.size <= tuning.ALL_TRANSFERS_CELLS and X.size * k <= tuning.ALL_TRANSFERS_WORK:
            return self._all_transfers(centers, max_passes)
        return local_search.transfer_at_borders(
            self._tiled, self.weights, self.means, centers, max_passes
        )


class Sparse(Primitives):
    draw = staticmethod(seeding.draw)
    ward = staticmethod(local_search.ward)
    has_hartigan = False

    def for_one_run(self) -> Self:
        run = copy(self)
        columns = sparse.Columns(self.X)
        run.assign, run.squared_errors = columns.assign, columns.squared_errors
        run.means = partial(sparse.means, weights=self.weights)
        return run

    def points(self, rows: Any) -> np.ndarray:
        return self.X[rows].toarray()

    def corners(self) -> np.ndarray:
        return np.vstack([self.X.min(axis=0).toarray(), self.X.max(axis=0).toarray()])

    def best_candidate(self) -> Callable[..., Any]:
        table = sparse.Columns(self.X).table

        def distance(X: Any, rows: Any) -> np.ndarray:
            return table(rows.toarray())

        return partial(weighted.best_candidate, distance=distance)
