"""Fit every candidate K, and score each fit."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from sklearn.metrics import adjusted_rand_score

from clusterlab.choosing import rule
from clusterlab.choosing.choice import KChoice
from clusterlab.choosing.fitting import QUICK_ROWS, SAMPLE_ROWS, Method
from clusterlab.choosing.gap import gaps
from clusterlab.distances import distance_table
from clusterlab.scores import silhouette_and_q
from clusterlab.support.checks import as_generator, as_points, check_choice
from clusterlab.support.progress import Progress
from clusterlab.support.rows import count_distinct

RESAMPLES = 3
STUCK = 1.05  # a refit this much costlier than one from the model's own centres is replaced
SCALING_AXES = 50


def choose_k(
    X: Any,
    k: int | Iterable[int] | None = None,
    method: str = "auto",
    *,
    metric: Any = None,
    random_state: int | None = 0,
) -> KChoice:
    """Choose K by its elbow and its valleys, and say whether there are clusters at all.

    X has shape (n, d), and is used as it is, so scale it first. ``k`` gives the candidates, such as
    ``range(2, 21)``; a single K is taken as chosen, and shown among the default candidates.

    ``method="auto"`` is ``"kmeans"``, or ``"kmedoids"`` if ``metric`` is given. K-medoids uses
    ``"manhattan"`` by default. Under ``"precomputed"``, X is the (n, n) matrix of distances.
    """
    if check_choice(method, "method", ("auto", *SAMPLE_ROWS)) == "auto":
        method = "kmeans" if metric is None else "kmedoids"
    if method == "kmeans" and metric not in (None, "euclidean"):
        raise ValueError(f'K-means is Euclidean. For metric={metric!r}, use method="kmedoids".')
    X = as_points(X)
    square = X.shape[0] == X.shape[1]
    if metric == "precomputed" and not square:
        raise ValueError(f'metric="precomputed" needs an (n, n) matrix, not shape {X.shape}.')
    if metric is None and square and len(X) > 2 and _looks_like_distances(X):
        raise ValueError(
            'X looks like a matrix of distances. Pass metric="precomputed", or name another '
            "metric to treat its columns as features."
        )
    metric = metric or ("euclidean" if method == "kmeans" else "manhattan")
    way = Method(method, metric, random_state)
    rows = sample_rows(len(X), way)
    return replace(sweep(way.subset(X, rows), k, way), rows=rows, n_rows=len(X))


def _looks_like_distances(X: np.ndarray) -> bool:
    return bool(X.min() >= 0 and X.diagonal().max() < 1e-5 * X.max() and np.allclose(X, X.T))


def sample_rows(n: int, method: Method) -> np.ndarray:
    """The positions of the rows on which K is judged."""
    rng = as_generator(method.random_state)
    return np.sort(rng.choice(n, min(n, SAMPLE_ROWS[method.name]), replace=False))


def sweep(
    X: np.ndarray, k: int | Iterable[int] | None, method: Method, categories: Sequence[slice] = ()
) -> KChoice:
    """Judge K on all of X. Each slice in ``categories`` codes one category column."""
    rng, points = as_generator(method.random_state), _coordinates(X, method)
    distinct, smooth = count_distinct(X, len(X)), rule.without_steps(points)
    ks = _candidates(k, smooth, distinct, rng)
    fit = cache(partial(method.fit, X))
    scores: dict[int, dict[str, float]] = {}
    with Progress("Choosing K", 2 * len(ks)) as progress:
        for count in ks:
            # The elbow needs the costs on both sides. A perfect fit has no logarithm.
            costs = [fit(min(count + step, distinct)).inertia_ for step in (-1, 0, 1)]
            labels = fit(count).labels_
            silhouette, q = silhouette_and_q(X, labels, method.metric)
            refits = [refit_on_part(X, fit(count), method, rng) for _ in range(RESAMPLES)]
            agreements = [adjusted_rand_score(labels[rows], found) for rows, found in refits]
            scores[count] = {
                "sse" if method.name == "kmeans" else "cost": costs[1],
                "elbow": rule.elbow(*np.maximum(costs, 1e-9 * costs[0] or 1e-300)),
                "valley": rule.valley(smooth, labels),
                "silhouette": silhouette,
                "q": q,
                "stability": float(np.mean(agreements)),
            }
            progress.advance()
        table = pd.DataFrame.from_dict(scores, orient="index").rename_axis("K")
        table = table.join(gaps(points, table["valley"], categories))
    chosen = int(k) if isinstance(k, int | np.integer) else rule.rank(table)[0]
    return KChoice(chosen, table, {count: fit(count) for count in ks}, np.arange(len(X)), len(X))


def _coordinates(X: np.ndarray, method: Method) -> np.ndarray:
    """Points for the valley and the gap: X itself, or classical scaling of its distances."""
    if method.metric in ("euclidean", "manhattan"):
        return X.astype(float, copy=False)
    D = X if method.metric == "precomputed" else distance_table(X, X, method.metric)
    squares = ((D + D.T) / 2).astype(float) ** 2
    products = (squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares - squares.mean()) / 2
    values, vectors = eigh(products, subset_by_index=(max(0, len(D) - SCALING_AXES), len(D) - 1))
    real = values > 1e-6 * values[-1]
    return vectors[:, real] * np.sqrt(values[real])


def _candidates(k: Any, points: np.ndarray, distinct: int, rng: np.random.Generator) -> list[int]:
    n, several = len(points), isinstance(k, Iterable) and not isinstance(k, str)
    most = min(distinct, n - 1)
    if most < 2:
        raise ValueError(f"Cannot cluster {n} row(s), {distinct} distinct: it takes 3, 2 distinct.")
    asked = list(k) if several else [2 if k is None else k]
    if not asked or not all(
        isinstance(count, int | np.integer) and 2 <= count <= most for count in asked
    ):
        raise ValueError(
            f"k must be a whole number from 2 to {most}, or several, not {k!r}: "
            f"K is judged on {n:,} rows, {distinct:,} of them distinct."
        )
    if not several:
        asked += range(2, rule.largest_candidate(points, distinct, rng) + 1)
    return sorted(set(map(int, asked)))


def refit_on_part(
    X: np.ndarray, model: Any, method: Method, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Cluster a random two thirds of the rows afresh, and return those rows and their labels."""
    method, start = replace(method, random_state=rng), model.cluster_centers_
    rows = np.sort(rng.choice(len(X), min(-(-2 * len(X) // 3), QUICK_ROWS), replace=False))
    if method.name == "kmedoids":
        rows = np.union1d(rows, model.medoid_indices_)
        start = np.searchsorted(rows, model.medoid_indices_)
    part = method.subset(X, rows)
    k = count_distinct(part, len(start))
    refit, kept = method.quick_fit(part, k), method.quick_fit(part, k, start[:k])
    # An unlucky start says nothing about the data.
    return rows, (kept if refit.inertia_ > STUCK * kept.inertia_ else refit).labels_
