"""Distances from new rows, dense or sparse, to fitted centres."""

from typing import Any

import numpy as np

from clusterlab.engine import assignment, distances, sparse
from clusterlab.measures.metrics import Metric
from clusterlab.support.memory import require_memory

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
