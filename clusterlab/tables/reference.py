"""Tables that resemble the data but hold no clusters, for the gap statistic to compare with.

The usual reference, a uniform box, is beaten by any skewed blob. These keep each column's spread
and skew and the correlations between columns, and lose only the valleys between groups.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata


def references(
    X: np.ndarray, categories: Sequence[slice], count: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield ``count`` arrays shaped like X. Each slice in ``categories`` is shuffled as a whole."""
    n = len(X)
    varies = np.ptp(X, axis=0) > 0
    for block in categories:
        varies[block] = False
    numbers = np.flatnonzero(varies)
    steps = [np.diff(np.unique(X[:, j])).min() for j in numbers]
    shapes = [_one_peak(X[:, j], step, rng) for j, step in zip(numbers, steps, strict=True)]
    scores = ndtri(rankdata(X[:, numbers], axis=0) / (n + 1))
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    mixing = np.linalg.qr(scores / np.sqrt(n), mode="r")
    for _ in range(count):
        reference = X.copy()
        ranks = ndtr(rng.standard_normal((n, len(mixing))) @ mixing) * (n - 1)
        for j, step, shape, rank in zip(numbers, steps, shapes, ranks.T, strict=True):
            column, low = np.interp(rank, np.arange(n), shape), X[:, j].min()
            # Ratings and counts are lumpy, so the reference must lie on the same grid.
            column = np.round((column - low) / step)
            spread = column.std()
            reference[:, j] = column * (X[:, j].std() / spread if spread else 0)
        for block in categories:
            reference[:, block] = X[rng.permutation(n), block]
        yield reference


def _one_peak(column: np.ndarray, step: float, rng: np.random.Generator) -> np.ndarray:
    """Return the sorted column, respaced to thin out steadily on both sides of its densest part."""
    values = np.sort(column + step * rng.uniform(-0.5, 0.5, len(column)))
    spaces = np.diff(values)
    window = max(1, len(values) // 5)
    peak = int(np.argmin(values[window:] - values[:-window])) + window // 2
    spaces[: peak + 1] = isotonic_regression(spaces[: peak + 1], increasing=False).x
    spaces[peak:] = isotonic_regression(spaces[peak:]).x
    return values[0] + np.concatenate([[0], np.cumsum(spaces)])
