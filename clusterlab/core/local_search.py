"""Two moves that can lower SSE where Lloyd's algorithm has stopped."""

import numpy as np

from clusterlab.core.distances import squared_euclidean
from clusterlab.core.kmeans import assign
from clusterlab.core.weighted import means


def transfer_gains(
    X: np.ndarray, weights: np.ndarray, labels: np.ndarray, centers: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """How much SSE falls if each point (rows) moves alone to each other cluster (columns).

    The means follow the point. So leaving a cluster of size m saves m / (m − 1) times the squared
    distance, and joining one costs only m / (m + 1) times the squared distance.
    """
    table, own = squared_euclidean(X, centers), (np.arange(len(X)), labels)
    rest = sizes[labels] - weights
    saved = table[own] * sizes[labels] / np.where(rest > 0, rest, np.inf)
    paid = table * sizes / (sizes + weights[:, None])
    paid[own] = np.inf
    return weights[:, None] * (saved[:, None] * (1 - 1e-10) - paid)  # rounding is no gain


def hartigan(
    X: np.ndarray, weights: np.ndarray, centers: np.ndarray, max_passes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Hartigan's method: move single points while that lowers SSE. Returns centres and labels."""
    labels = assign(X, centers)
    sizes = np.bincount(labels, weights, len(centers))
    centers = np.where(sizes[:, None] > 0, means(X, labels, len(centers), weights), centers)
    for _ in range(max_passes):
        gains = transfer_gains(X, weights, labels, centers, sizes)
        movers = np.flatnonzero(gains.max(axis=1) > 0)
        if len(movers) == 0:
            break
        for i, target in zip(movers, gains[movers].argmax(axis=1), strict=True):
            # Earlier moves have shifted the means, so check again.
            if transfer_gains(X[[i]], weights[[i]], labels[[i]], centers, sizes)[0, target] > 0:
                source, labels[i] = labels[i], target
                sizes[source] -= weights[i]
                sizes[target] += weights[i]
                centers[source] -= (X[i] - centers[source]) * weights[i] / sizes[source]
                centers[target] += (X[i] - centers[target]) * weights[i] / sizes[target]
    return centers, labels


def ward(centers: np.ndarray, sizes: np.ndarray, k: int) -> np.ndarray:
    """Ward's method: merge the two clusters whose union raises SSE least, until K are left."""
    centers, sizes = centers.copy(), sizes.copy()
    while len(centers) > k:
        rise = squared_euclidean(centers, centers) / (1 / sizes + 1 / sizes[:, None])
        np.fill_diagonal(rise, np.inf)
        a, b = sorted(np.unravel_index(rise.argmin(), rise.shape))
        sizes[a] += sizes[b]
        centers[a] += (centers[b] - centers[a]) * sizes[b] / sizes[a]
        centers[b], sizes[b] = centers[-1], sizes[-1]  # the last cluster takes the free number
        centers, sizes = centers[:-1], sizes[:-1]
    return centers
