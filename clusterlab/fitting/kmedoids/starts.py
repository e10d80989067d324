"""Where a K-medoids run starts, in a trace or in a fit."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clusterlab.core import weighted
from clusterlab.support.progress import heartbeat


def draw_start(
    D: Any, weights: np.ndarray, k: int, how: str, rng: np.random.Generator
) -> np.ndarray:
    """K rows: by PAM's BUILD, at random, or else by k-means++."""
    if how == "build":
        return lazy_build(D, weights, k)
    if how in ("random", "points"):
        return weighted.forgy(weights, k, rng)
    return plus_plus_rows(lambda rows: D[:, rows], weights, k, rng)


def plus_plus_rows(
    columns: Callable, weights: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """k-means++ with the run's own cost: odds grow with distance, not with its square."""
    best = partial(weighted.best_candidate, distance=lambda _, rows: columns(rows))
    return weighted.kmeans_plus_plus(np.arange(len(weights)), weights, k, rng, True, best)


def lazy_build(D: Any, weights: np.ndarray, k: int) -> np.ndarray:
    """PAM's BUILD: add the medoid that lowers the cost most, K times (Minoux's lazy greedy form).

    What a point would gain can only shrink, so old gains are upper bounds, and only the leaders
    are priced again.
    """
    n, batch = len(D), max(1, min(256, 2**21 // len(D)))  # A batch's table stays under 16 MB.
    medoids, nearest = list[int](), np.full(n, np.inf)
    while len(medoids) < k:
        if len(medoids) < 2:  # The first medoid's "gains" bound nothing.
            gains = np.full(n, np.inf)
        fresh = np.zeros(n, bool)
        fresh[medoids], gains[medoids] = True, -np.inf
        while not fresh[gains.argmax()]:
            stale = np.flatnonzero(~fresh)
            leaders = stale[np.argsort(-gains[stale], kind="stable")[:batch]]
            table = D[:, leaders]
            saved = np.maximum(nearest[:, None] - table, 0.0) if medoids else -table
            gains[leaders], fresh[leaders] = np.einsum("i,ij->j", weights, saved), True
            heartbeat()
        medoids.append(int(gains.argmax()))
        nearest = np.minimum(nearest, D[:, medoids[-1:]][:, 0])
    return np.array(medoids)
