"""Sorting and merging equal rows."""

import numpy as np

from clusterlab.checks import too_few_distinct


def sorted_order(X: np.ndarray) -> np.ndarray:
    """Row numbers by the first column, then the second, and so on."""
    if len(X) < 100:
        return np.lexsort(X.T[::-1])
    order = X[:, 0].argsort()  # Far quicker, where the first column settles it.
    return order if np.diff(X[order, 0]).all() else np.lexsort(X.T[::-1])


def merge_equal_rows(X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first copy of each distinct row that has weight, in sorted order, and its total."""
    order = sorted_order(X)
    order = order[weights[order] > 0]
    ordered = X[order]
    starts = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1)))
    return order[starts], np.add.reduceat(weights[order], starts)


def require_distinct(X: np.ndarray, k: int) -> None:
    if (distinct := count_distinct(X, k)) < k:
        raise too_few_distinct(k, distinct)


def count_distinct(X: np.ndarray, enough: int) -> int:
    """The number of distinct rows, up to ``enough``. A few rows usually settle it."""
    for size in (2 * enough, 32 * enough):
        if len({(row + 0.0).tobytes() for row in X[:: max(1, len(X) // size)]}) >= enough:
            return enough
    return min(enough, len(merge_equal_rows(X, np.ones(len(X)))[0]))
