"""K-means by Lloyd's algorithm: assign the points, update the centres, repeat."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from clusterlab.core.distances import Distance, squared_euclidean


class Clustering(NamedTuple):
    centers: np.ndarray
    labels: np.ndarray


def assign(
    X: np.ndarray, centers: np.ndarray, distance: Distance = squared_euclidean
) -> np.ndarray:
    """The assignment step: each point takes the number of its nearest centre."""
    return distance(X, centers).argmin(axis=1)  # a tie goes to the lower number


def means(X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The mean of each cluster. An empty cluster has none, so its row stays NaN."""
    centers = np.full((k, X.shape[1]), np.nan)
    for cluster in np.unique(labels):
        centers[cluster] = X[labels == cluster].mean(axis=0)
    return centers


def squared_errors(X: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each point's squared distance to its own centre."""
    return ((X - centers[labels]) ** 2).sum(axis=1)


def update(
    X: np.ndarray,
    labels: np.ndarray,
    k: int,
    means: Callable = means,
    squared_errors: Callable = squared_errors,
) -> np.ndarray:
    """The update step: each centre moves to the mean of its points.

    A cluster with no points first takes the point that is farthest from its own mean.
    """
    centers = means(X, labels, k)
    for empty in np.isnan(centers[:, 0]).nonzero()[0]:
        errors = squared_errors(X, centers, labels)
        if errors.max() == 0:
            raise ValueError(f"K = {k}, but only {len(set(labels))} points can be told apart.")
        labels = labels.copy()
        labels[errors.argmax()] = empty
        centers = means(X, labels, k)
    return centers


def lloyd_steps(
    X: np.ndarray, centers: np.ndarray, assign: Callable = assign, update: Callable = update
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Alternate the two steps until no point changes cluster, and yield each assignment."""
    previous = np.array([])
    while True:
        labels = assign(X, centers)
        yield centers, labels
        if np.array_equal(labels, previous):
            return
        centers = update(X, labels, len(centers))
        previous = labels


def lloyd(
    X: np.ndarray, centers: np.ndarray, assign: Callable = assign, update: Callable = update
) -> Clustering:
    """The centres and labels at which Lloyd's algorithm stops."""
    *_, last = lloyd_steps(X, centers, assign, update)
    return Clustering(*last)
