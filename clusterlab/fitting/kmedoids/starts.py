"""Where a K-medoids run starts, in a trace or in a fit."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clusterlab.core import initialization


def draw_start(
    D: Any,
    weights: np.ndarray,
    k: int,
    how: str,
    rng: np.random.Generator,
    best_addition: Callable,
    **steps: Any,
) -> np.ndarray:
    """K rows: by PAM's BUILD, at random, or else by k-means++."""
    if how == "build":
        return initialization.build(D, weights, k, best_addition)
    if how in ("random", "points"):
        return initialization.forgy(weights, k, rng)
    return plus_plus(lambda rows: D[:, rows], weights, k, rng, **steps)


def plus_plus(
    columns: Callable, weights: np.ndarray, k: int, rng: np.random.Generator, **steps: Any
) -> np.ndarray:
    """k-means++ with the run's own cost: odds grow with distance, not with its square."""
    best = partial(initialization.best_candidate, distance=lambda _, rows: columns(rows))
    rows = np.arange(len(weights))
    return initialization.kmeans_plus_plus(rows, weights, k, rng, best_candidate=best, **steps)
