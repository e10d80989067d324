"""The gap statistic: how much lower the data's SSE is than that of data with no clusters.

Tibshirani's reference, a uniform box, has none of the data's skew. These references keep each
column's spread and skew and the correlations between columns, but have one peak in each column.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata, zscore

from clusterlab.choosing.fitting import QUICK_ROWS, Method
from clusterlab.choosing.rule import CHANCE
from clusterlab.support.progress import heartbeat
from clusterlab.support.rows import count_distinct

LEAST_GAP = 0.05  # an SSE about 5% below the references'; their own misfit stays under this
ERRORS, ERRORS_AT_VALLEY = 3.5, 2.0  # standard errors by which the gap must exceed 0
DEEP_VALLEY = 3.0
COARSE = 1 / 12  # beside a value in this share of the rows, a valley may only be a step
BATCH, MOST_REFERENCES = 5, 60


def gaps(X: np.ndarray, valleys: pd.Series, categories: Sequence[slice]) -> pd.DataFrame:
    """Return each K's ``gap``, ``gap_error`` and the ``gap_needed`` to beat the references."""
    rng = np.random.default_rng(0)  # The same references at every seed, and so the same verdict.
    X = X[rng.permutation(len(X))[:QUICK_ROWS]] if len(X) > QUICK_ROWS else X
    method, ks = Method("kmeans", "euclidean", rng), valleys.index
    source = references(X, categories, rng)
    floor = 1e-9 * X.var(axis=0).sum() or 1.0  # A perfect fit costs 0, which has no logarithm.
    errors = np.where(valleys >= CHANCE, ERRORS_AT_VALLEY, ERRORS)
    commonest = max(np.unique(x, return_counts=True)[1].max() for x in X.T)
    beyond_chance = (valleys >= DEEP_VALLEY) & (commonest < COARSE * len(X))

    def log_costs(points: np.ndarray) -> np.ndarray:
        heartbeat()
        # The first K centres that k-means++ draws are a start for K, so one draw serves all.
        largest = method.quick_fit(points, count_distinct(points, ks[-1]))
        seeds = largest.restarts_[0].start
        fits = [method.quick_fit(points, k, seeds[:k]) if k < len(seeds) else largest for k in ks]
        return np.log([max(fit.inertia_, floor) for fit in fits])

    # The data gets quick fits too. A better optimiser on its side would pass for clusters.
    found, expected = [log_costs(X)], list[np.ndarray]()
    while True:
        found.append(log_costs(X))
        expected += map(log_costs, islice(source, BATCH))
        gap = np.mean(expected, axis=0) - np.quantile(found, 0.25, axis=0)
        # A few references give a rough variance, so neighbouring K share theirs.
        variance = pd.Series(np.var(expected, axis=0, ddof=1), ks)
        error = np.sqrt(variance.rolling(3, min_periods=1, center=True).mean())
        needed = np.maximum(errors * error, LEAST_GAP).mask(beyond_chance, 0)
        # Stop when more references would hardly change whether any K beats them.
        margin, doubt = gap - needed, 6 * error / np.sqrt(len(expected))
        settled = (margin > doubt).any() or (margin < -doubt / 2).all()
        if settled or len(expected) >= MOST_REFERENCES:
            return pd.DataFrame({"gap": gap, "gap_error": error, "gap_needed": needed})


def references(
    X: np.ndarray, categories: Sequence[slice], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield arrays shaped like X, without end. Each slice in ``categories`` is shuffled whole."""
    n = len(X)
    varies = np.ptp(X, axis=0) > 0
    for block in categories:
        varies[block] = False
    numbers = np.flatnonzero(varies)
    steps = [np.diff(np.unique(X[:, j])).min() for j in numbers]
    shapes = [_one_peak(X[:, j], step, rng) for j, step in zip(numbers, steps, strict=True)]
    scores = ndtri(rankdata(X[:, numbers], axis=0) / (n + 1))
    mixing = np.linalg.qr(zscore(scores) / np.sqrt(n), mode="r")
    while True:
        reference = X.copy()
        ranks = ndtr(rng.standard_normal((n, len(mixing))) @ mixing) * (n - 1)
        for j, step, shape, rank in zip(numbers, steps, shapes, ranks.T, strict=True):
            # Ratings and counts are lumpy, so the reference must lie on the same grid.
            column = np.round((np.interp(rank, np.arange(n), shape) - X[:, j].min()) / step)
            reference[:, j] = column * X[:, j].std() / (column.std() or np.inf)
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
    return np.r_[values[0], spaces].cumsum()
