"""Scores of a partition: SSE, Q and the silhouette, whole or taken apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterlab.measures.metrics import Metric, MetricLike, choose_metric
from clusterlab.measures.partition import Q_READINGS, Partition
from clusterlab.support.checks import check_choice


@dataclass(frozen=True, eq=False)
class SSEParts:
    """SSE, with each cluster's and each point's share. ``clusters`` lists the labels in order."""

    total: float
    clusters: np.ndarray
    centers: np.ndarray
    per_cluster: np.ndarray
    per_point: np.ndarray


@dataclass(frozen=True, eq=False)
class QParts:
    """Q = c · ``within`` / ``between``, for the c labels in ``clusters``.

    ``per_cluster`` and ``per_point`` are mean distances within, NaN where there is no pair.
    ``per_point_between`` is a point's mean distance to other clusters, over pairs only.
    """

    q: float
    clusters: np.ndarray
    within: float
    between: float
    per_cluster: np.ndarray
    per_point: np.ndarray
    per_point_between: np.ndarray | None


@dataclass(frozen=True, eq=False)
class SilhouetteParts:
    """The silhouette (b − a) / max(a, b), where a is ``within`` and b is ``nearest_other``."""

    mean: float
    clusters: np.ndarray
    per_cluster: np.ndarray
    per_point: np.ndarray
    within: np.ndarray
    nearest_other: np.ndarray


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)


def sse_parts(X: Any, labels: Any, *, centers: Any = None, sample_weight: Any = None) -> SSEParts:
    """:func:`sse`, cluster by cluster and point by point."""
    split = Partition.checked(X, labels, sample_weight)
    centers = split.centers(centers)
    squared = Metric("sqeuclidean").to_own_center(split.X, centers, split.labels)
    squared[split.weights == 0] = 0.0
    shares = squared * split.weights
    return SSEParts(float(shares.sum()), split.clusters, centers, split.totals(squared), shares)


def sse(X: Any, labels: Any, *, centers: Any = None, sample_weight: Any = None) -> float:
    """The sum of squared distances from each point to its centre. Lower is better.

    ``labels`` has a cluster's name or number for each row of X. The ``centers`` are by default the
    means; row k is cluster k's, and named clusters go in sorted order. A row counts
    ``sample_weight`` times.
    """
    return sse_parts(X, labels, centers=centers, sample_weight=sample_weight).total


def q_parts(
    X: Any,
    labels: Any,
    metric: MetricLike = "euclidean",
    over: str = "pairs",
    *,
    p: float | None = None,
    centers: Any = None,
    sample_weight: Any = None,
) -> QParts:
    """:func:`q_index`, with its two mean distances and their shares."""
    check_choice(over, "over", Q_READINGS)
    split = Partition.checked(X, labels, sample_weight, metric)
    chosen = choose_metric(metric, split.X, p, weights=split.weights)
    if over == "pairs":
        if centers is not None:
            raise ValueError("centers= applies only to over='centers'.")
        q, totals = split.q_over_pairs(chosen)
        per_cluster = _ratio(split.totals(totals.own), split.totals(split.companions))
        per_point = _ratio(totals.own, split.companions), _ratio(totals.others, split.strangers)
        return QParts(q.q, split.clusters, q.within, q.between, per_cluster, *per_point)
    if chosen.precomputed:
        raise ValueError("Q over centers needs coordinates, not metric='precomputed'.")
    centers = split.centers(centers)
    chosen.check(centers, "the centres")
    q, own = split.q_over_centers(chosen, centers)
    per_cluster = _ratio(split.totals(own), split.sizes)
    return QParts(q.q, split.clusters, q.within, q.between, per_cluster, own, None)


def q_index(
    X: Any,
    labels: Any,
    metric: MetricLike = "euclidean",
    over: str = "pairs",
    *,
    p: float | None = None,
    centers: Any = None,
    sample_weight: Any = None,
) -> float:
    """Q = clusters × mean distance within / mean distance between. Lower is better.

    ``over="pairs"`` averages over pairs of points, in n² time and linear memory. ``"centers"``
    averages from points to their centres, and over pairs of centres. ``metric`` and ``p`` are as in
    :func:`distance_table`, or ``"precomputed"``, and the rest as in :func:`sse`.
    """
    return q_parts(X, labels, metric, over, p=p, centers=centers, sample_weight=sample_weight).q


def silhouette_parts(
    X: Any,
    labels: Any,
    metric: MetricLike = "euclidean",
    *,
    p: float | None = None,
    sample_weight: Any = None,
) -> SilhouetteParts:
    """:func:`silhouette`, cluster by cluster and point by point."""
    split = Partition.checked(X, labels, sample_weight, metric)
    chosen = choose_metric(metric, split.X, p, weights=split.weights)
    split.require_two_clusters("The silhouette")
    totals = split.pair_totals(chosen)
    widths = split.silhouette(totals)
    mean = float(np.average(widths, weights=split.weights))
    within = _ratio(totals.own, split.companions)
    per_cluster = _ratio(split.totals(widths), split.sizes)
    return SilhouetteParts(mean, split.clusters, per_cluster, widths, within, totals.nearest)


def silhouette_and_q(X: Any, labels: Any, metric: MetricLike) -> tuple[float, float]:
    """Both scores from one pass over the pairs."""
    split = Partition.checked(X, labels, None, metric)
    q, totals = split.q_over_pairs(choose_metric(metric, split.X))
    return float(split.silhouette(totals).mean()), q.q


def silhouette(
    X: Any,
    labels: Any,
    metric: MetricLike = "euclidean",
    *,
    p: float | None = None,
    sample_weight: Any = None,
) -> float:
    """How much nearer points are to their own cluster than to the next, from −1 to 1.

    Higher is better. The arguments are those of :func:`q_index`; it takes n² time and linear
    memory.
    """
    return silhouette_parts(X, labels, metric, p=p, sample_weight=sample_weight).mean
