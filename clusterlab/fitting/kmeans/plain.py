"""K-means' primitives on one data set, in plain NumPy. ``fast.py`` replaces them one for one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clusterlab.core import initialization, kmeans, local_search, weighted
from clusterlab.fitting.kmeans.stopping import Descent, StopRule, run_until


class Primitives:
    """What a run, and the search after it, do with the points."""

    assign: Callable[..., np.ndarray] = staticmethod(kmeans.assign)
    squared_errors: Callable[..., np.ndarray] = staticmethod(kmeans.squared_errors)
    draw: Callable[..., np.ndarray] = staticmethod(weighted.draw)
    ward: Callable[..., np.ndarray] = staticmethod(local_search.ward)
    has_hartigan = True

    def __init__(self, X: Any, weights: np.ndarray) -> None:
        self.X, self.weights = X, weights
        self.means: Callable[..., np.ndarray] = partial(weighted.means, weights=weights)

    def points(self, rows: Any) -> np.ndarray:
        return self.X[rows].astype(np.float64, copy=False)

    def best_candidate(self) -> Callable[..., Any]:
        return weighted.best_candidate

    def hartigan(self, centers: np.ndarray, max_passes: int) -> tuple[np.ndarray, np.ndarray]:
        return local_search.hartigan(self.X, self.weights, centers, max_passes)

    def start(self, k: int, how: str, rng: np.random.Generator) -> np.ndarray:
        """K centres: by ``"k-means++"``, anywhere in the data's ``"range"``, or on random rows."""
        X, weights = self.X, self.weights
        if how == "range":
            return initialization.anywhere(self.corners(), k, rng)
        if how == "k-means++":
            steps = {"best_candidate": self.best_candidate(), "draw": self.draw}
            return self.points(weighted.kmeans_plus_plus(X, weights, k, rng, True, **steps))
        return self.points(weighted.forgy(weights, k, rng))

    def corners(self) -> np.ndarray:
        """Points that span the same box as the data."""
        return self.X

    def update(self, X: Any, labels: np.ndarray, k: int) -> np.ndarray:
        return kmeans.update(X, labels, k, self.means, self.squared_errors)

    def lloyd(self, centers: np.ndarray, max_iter: int, stop: StopRule | None = None) -> Descent:
        states = kmeans.lloyd_steps(self.X, centers, self.assign, self.update)
        return run_until(states, max_iter, stop)

    def costs(self, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each point's share of SSE."""
        costs = self.squared_errors(self.X, centers, labels)
        costs *= self.weights
        return costs

    def sizes(self, labels: np.ndarray, k: int) -> np.ndarray:
        return np.bincount(labels, self.weights, k)
