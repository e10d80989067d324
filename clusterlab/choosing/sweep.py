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
from clusterlab.choosing.choice import LEAST_SILHOUETTE, KChoice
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
    """Choose the number of clusters, and say whether there are clusters at all.

    The choice is the sharpest elbow in the log cost. The largest K with valleys between all its
    clusters replaces it if that K is larger, or if the elbow cuts through a ridge of points.

    Parameters
    ----------
    X
        The points, shape (n, d). They are used as they are, so scale them first.
    k
        The candidates, such as ``range(2, 21)``. By default 2 to 10, and further if the data
        suggests more. A single K is taken as chosen, and shown among the default candidates.
    method
        ``"kmeans"`` or ``"kmedoids"``. ``"auto"`` is K-means unless ``metric`` is given.
    metric
        The distance for K-medoids, by default ``"manhattan"``. Under ``"precomputed"``, X is the
        (n, n) matrix of distances.
    random_state
        The seed. Above 5,000 rows (2,000 for K-medoids) it also draws the one sample on which
        every K is judged.

    Returns
    -------
    KChoice
        The scores, the ranking and a verdict in words.

    Examples
    --------
    >>> import clusterlab as cl
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> choice = cl.choose_k(X)
    >>> choice.k, choice.verdict
    (3, 'clear')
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
    way = Method(
        method, metric or ("euclidean" if method == "kmeans" else "manhattan"), random_state
    )
    rows = sample_rows(len(X), way)
    return replace(sweep(way.subset(X, rows), k, way), rows=rows, n_rows=len(X))


def _looks_like_distances(X: np.ndarray) -> bool:
    rounding = 1e-5 * X.max()
    return bool(X.min() >= 0 and X.diagonal().max() < rounding and np.allclose(X, X.T))


def sample_rows(n: int, method: Method) -> np.ndarray:
    """The positions of the rows on which K is judged."""
    rng = as_generator(method.random_state)
    return np.sort(rng.choice(n, min(n, SAMPLE_ROWS[method.name]), replace=False))


def sweep(
    X: np.ndarray, k: int | Iterable[int] | None, method: Method, categories: Sequence[slice] = ()
) -> KChoice:
    """Judge K on all of X. Each slice in ``categories`` codes one category column."""
    rng, points = as_generator(method.random_state), _coordinates(X, method)
    distinct = count_distinct(X, len(X))
    ks, most = _candidates(k, points, distinct, rng), rule.most_clusters(len(X), distinct)
    fit = cache(partial(method.fit, X))
    scores: dict[int, dict[str, float]] = {}
    with Progress("Choosing K", 2 * len(ks)) as progress:
        for count in ks:
            # The elbow needs the costs on both sides. A perfect fit has no logarithm.
            costs = [fit(min(count + step, distinct)).inertia_ for step in (-1, 0, 1)]
            labels = fit(count).labels_
            silhouette, q = silhouette_and_q(X, labels, method.metric)
            scores[count] = {
                "sse" if method.name == "kmeans" else "cost": costs[1],
                "elbow": rule.elbow(*np.maximum(costs, 1e-9 * costs[0] or 1e-300)),
                "valley": rule.valley(points, labels),
                "silhouette": silhouette,
                "q": q,
                "stability": _stability(X, fit(count), method, rng),
            }
            # While the silhouette is still rising, the range may be too short.
            best = max(scores, key=lambda tried: scores[tried]["silhouette"])
            rising = best >= count - 1 and scores[best]["silhouette"] >= LEAST_SILHOUETTE
            if rising and ks[-1] == count < most and not _are_several(k):
                ks.append(count + 1)
            progress.advance()
        table = pd.DataFrame.from_dict(scores, orient="index").rename_axis("K")
        table = table.join(gaps(points, table["valley"], categories))
    chosen = int(k) if isinstance(k, int | np.integer) else rule.rank(table)[0]
    return KChoice(chosen, table, {count: fit(count) for count in ks}, np.arange(len(X)), len(X))


def _are_several(k: Any) -> bool:
    return isinstance(k, Iterable) and not isinstance(k, str)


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
    n = len(points)
    most = min(distinct, n - 1)
    if most < 2:
        raise ValueError(f"Cannot cluster {n} row(s), {distinct} distinct: it takes 3, 2 distinct.")
    asked = list(k) if _are_several(k) else [2 if k is None else k]
    if not asked or not all(
        isinstance(count, int | np.integer) and 2 <= count <= most for count in asked
    ):
        raise ValueError(
            f"k must be a whole number from 2 to {most}, or several, not {k!r}: "
            f"K is judged on {n:,} rows, {distinct:,} of them distinct."
        )
    if not _are_several(k):
        asked += range(2, rule.largest_candidate(points, distinct, rng) + 1)
    return sorted(set(map(int, asked)))


def _stability(X: np.ndarray, model: Any, method: Method, rng: np.random.Generator) -> float:
    """The model's mean adjusted Rand index against refits on two thirds of the rows."""
    method, agreement = replace(method, random_state=rng), []
    for _ in range(RESAMPLES):
        rows = np.sort(rng.choice(len(X), min(-(-2 * len(X) // 3), QUICK_ROWS), replace=False))
        if method.name == "kmedoids":
            rows = np.union1d(rows, model.medoid_indices_)
            start = np.searchsorted(rows, model.medoid_indices_)
        else:
            start = model.cluster_centers_
        part = method.subset(X, rows)
        k = count_distinct(part, len(start))
        refit, kept = method.quick_fit(part, k), method.quick_fit(part, k, start[:k])
        if refit.inertia_ > STUCK * kept.inertia_:  # An unlucky start says nothing about the data.
            refit = kept
        agreement.append(adjusted_rand_score(model.labels_[rows], refit.labels_))
    return float(np.mean(agreement))
