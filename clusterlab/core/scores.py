"""Scores of a partition: SSE, Q and the silhouette."""

import numpy as np

from clusterlab.core.distances import Distance, euclidean
from clusterlab.core.kmeans import squared_errors


def sse(X: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> float:
    """The sum of squared errors. Lower is better."""
    return squared_errors(X, centers, labels).sum()


def q(clusters: int, within: float, between: float) -> float:
    """Q = c · d_i / d_o: tight clusters that lie far apart. Lower is better."""
    return clusters * within / between


def q_over_pairs(X: np.ndarray, labels: np.ndarray, distance: Distance = euclidean) -> float:
    """Q from the mean distance of two points in one cluster, and in different clusters."""
    i, j = np.triu_indices(len(X), 1)  # every pair of points, once
    lengths = distance(X, X)[i, j]
    together = labels[i] == labels[j]
    return q(len(set(labels)), lengths[together].mean(), lengths[~together].mean())


def q_over_centers(
    X: np.ndarray, centers: np.ndarray, labels: np.ndarray, distance: Distance = euclidean
) -> float:
    """Q from the mean distance of a point from its centre, and of two centres."""
    within = distance(X, centers)[np.arange(len(X)), labels]
    i, j = np.triu_indices(len(centers), 1)  # every pair of centres, once
    return q(len(centers), within.mean(), distance(centers, centers)[i, j].mean())


def silhouette(X: np.ndarray, labels: np.ndarray, distance: Distance = euclidean) -> np.ndarray:
    """Each point's (b − a) / max(a, b), from −1 to 1. Higher is better (Rousseeuw, 1987)."""
    D, widths = distance(X, X), np.zeros(len(X))
    for i, own in enumerate(labels):
        companions = (labels == own) & (np.arange(len(X)) != i)
        if companions.any():  # a point alone in its cluster scores 0
            a = D[i, companions].mean()
            b = min(D[i, labels == other].mean() for other in set(labels) - {own})
            widths[i] = (b - a) / max(a, b)
    return widths
