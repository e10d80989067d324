"""Sorting, merging and counting equal rows."""

from typing import Any

import numpy as np

from clusterlab.support.checks import too_few_distinct


def sorted_order(X: np.ndarray) -> np.ndarray:
    """Row numbers by the first column, then the second, and so on. Equal rows keep their order."""
    if len(X) < 100:
        return _sort_on_all(X)
    order = X[:, 0].argsort()
    # Sorting on every column is slow, so it is kept for the rows that tie on the first.
    same = np.diff(X[order, 0]) == 0
    if same.any():
        tied = np.append(same, False) | np.append(False, same)
        rows = np.sort(order[tied])
        order[tied] = rows[_sort_on_all(X[rows])]
    return order


def _sort_on_all(X: np.ndarray) -> np.ndarray:
    if X.shape[1] < 16:
        return np.lexsort(X.T[::-1])
    # That sorts once for each column, so write wide rows as bytes that compare as the numbers do.
    bits = np.add(X, 0.0, dtype=np.float64, order="C").view(np.int64)  # Adding turns −0 into 0.
    bits ^= (bits >> 63) | np.iinfo(np.int64).min
    return bits.astype(">i8").view(f"S{8 * X.shape[1]}")[:, 0].argsort(kind="stable")


def merge_equal_rows(X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first copy of each distinct row that has weight, in sorted order, and its total."""
    order = sorted_order(X)
    order = order[weights[order] > 0]
    repeats = np.flatnonzero(np.diff(X[order, 0]) == 0)
    repeats = repeats[(X[order[repeats]] == X[order[repeats + 1]]).all(axis=1)]
    starts = np.delete(np.arange(len(order)), repeats + 1)
    return order[starts], np.add.reduceat(weights[order], starts)


def require_distinct(X: Any, k: int) -> None:
    if (distinct := count_distinct(X, k)) < k:
        raise too_few_distinct(k, distinct)


def count_distinct(X: Any, enough: int) -> int:
    """The number of distinct rows of an array or a CSR array, up to ``enough``."""
    if not isinstance(X, np.ndarray):
        seen = set()
        for row in map(slice, X.indptr[:-1], X.indptr[1:]):
            seen.add((X.indices[row].tobytes(), X.data[row].tobytes()))
            if len(seen) == enough:
                break
        return len(seen)
    for size in (2 * enough, 32 * enough):  # A few rows usually settle it.
        if len(set(map(np.ndarray.tobytes, X[:: max(1, len(X) // size)] + 0.0))) >= enough:
            return enough
    return min(enough, len(merge_equal_rows(X, np.ones(len(X)))[0]))
