"""Where a run starts."""

import numpy as np

from clusterlab.core.distances import squared_euclidean
from clusterlab.core.weighted import kmeans_plus_plus  # noqa: F401  Older lessons call it here.


def anywhere(X: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """K "virtual" centres, anywhere in the box around the data."""
    return rng.uniform(X.min(axis=0), X.max(axis=0), (k, X.shape[1]))


def plus_plus(X: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """k-means++: K centres on points, where far points are likelier to be drawn."""
    rows = [rng.choice(len(X))]
    while len(rows) < k:
        squares = squared_euclidean(X, X[rows]).min(axis=1)  # measure
        rows.append(rng.choice(len(X), p=squares / squares.sum()))  # draw
    return X[rows]
