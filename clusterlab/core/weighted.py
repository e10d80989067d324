"""The core's steps as the library needs them: with weights, in batches and safe from rounding.

No lesson prints these, and a learner can skip this file. A point of weight w counts as w points.
"""

import math
from collections.abc import Callable

import numpy as np

from clusterlab.core.distances import Distance, squared_euclidean

ROUNDING = 1e-11  # An S this small beside its own terms is a rounding error, not a gain.


def mean(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The second line corrects the rounding error of the first."""
    weights = weights[:, None] / weights.max()
    rough = (weights * points).sum(axis=0) / weights.sum()
    return rough + (weights * (points - rough)).sum(axis=0) / weights.sum()


def means(X: np.ndarray, labels: np.ndarray, k: int, weights: np.ndarray) -> np.ndarray:
    """``kmeans.means``. Rows labelled −1 are left out."""
    centers = np.full((k, X.shape[1]), np.nan)
    for cluster in range(k):
        if (members := labels == cluster).any():
            centers[cluster] = mean(X[members], weights[members])
    return centers


def forgy(weights: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Forgy's start, on "real" centres: the row numbers of K different points drawn at random."""
    chances = np.maximum(weights / weights.sum(), 1e-300)  # a tiny weight must not round to zero
    return rng.choice(len(weights), k, replace=False, p=chances)


def draw(odds: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Row numbers drawn with replacement, each in proportion to its odds."""
    running = odds.cumsum()
    return running[:-1].searchsorted(rng.random(size) * running[-1], side="right")


def best_candidate(
    X: np.ndarray,
    candidates: np.ndarray,
    costs: np.ndarray,
    weights: np.ndarray,
    distance: Distance = squared_euclidean,
) -> tuple[int, np.ndarray]:
    """The candidate that lowers the cost most as a new centre, and each point's cost after that."""
    after = np.minimum(costs, weights * distance(X, X[candidates]).T)
    best = after.sum(axis=1).argmin()
    return candidates[best], after[best]


def kmeans_plus_plus(
    X: np.ndarray,
    weights: np.ndarray,
    k: int,
    rng: np.random.Generator,
    greedy: bool = True,
    best_candidate: Callable = best_candidate,
    draw: Callable = draw,
) -> np.ndarray:
    """The rows that ``initialization.plus_plus`` would draw.

    The greedy variant draws a few candidates for each centre, and keeps the best (Arthur and
    Vassilvitskii, 2007).
    """
    rows: list[int] = []
    costs = np.full(len(weights), np.inf)
    while len(rows) < k:
        count = 2 + int(math.log(k)) if greedy and rows else 1
        row, costs = best_candidate(X, draw(costs if rows else weights, count, rng), costs, weights)
        rows.append(row)
    return np.array(rows)


def swap_costs(
    D: np.ndarray, medoids: np.ndarray, candidates: np.ndarray, weights: np.ndarray | float = 1.0
) -> np.ndarray:
    """``kmedoids.swap_costs`` for any number of medoids (rows) and candidates (columns)."""
    to_medoids = np.column_stack([D[:, medoids], np.full(len(D), np.inf)])
    labels = to_medoids.argmin(axis=1)
    first, second = np.sort(to_medoids, axis=1).T[:2]
    new = D[:, candidates].T
    gain = (weights * np.maximum(first - new, 0)).sum(axis=1)
    loss = weights * np.maximum(np.minimum(new, second) - first, 0)
    S = np.array([loss[:, labels == k].sum(axis=1) - gain for k in range(len(medoids))])
    return np.where(np.abs(S) < ROUNDING * gain, 0.0, S)
