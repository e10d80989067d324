"""Scores of a partition: SSE, Q and the silhouette, whole or taken apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterlab.checks import as_centers, as_labels, as_points, as_weights, check_choice
from clusterlab.distances import Metric, MetricLike, choose_metric
from clusterlab.kmeans.means import Sums
from clusterlab.pairs import pair_sums

Q_READINGS = ("pairs", "centers")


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


@dataclass(frozen=True, eq=False)
class Partition:
    """Checked points, with labels numbered from 0."""

    X: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray
    labels: np.ndarray

    @classmethod
    def checked(cls, X: Any, labels: Any, sample_weight: Any) -> "Partition":
        points = as_points(X)
        weights = as_weights(sample_weight, len(points))
        return cls(points, weights, *as_labels(labels, len(points)))

    def totals(self, values: Any) -> np.ndarray:
        """Each cluster's weighted sum."""
        return np.bincount(self.labels, self.weights * values, len(self.clusters))

    def centers(self, given: Any) -> np.ndarray:
        if given is None:
            return Sums.of(self.X, self.weights, self.labels, len(self.clusters)).means
        centers = as_centers(given, self.X.shape[1], "centers")
        if self.clusters.dtype.kind in "iu" and 0 <= self.clusters[0] <= self.clusters[-1] < len(
            centers
        ):
            return as_centers(centers[self.clusters], self.X.shape[1], "centers")
        return as_centers(centers, self.X.shape[1], "centers", len(self.clusters))

    def mean(self, values: np.ndarray) -> float:
        return self.total(values) / float(self.weights.sum())

    def total(self, values: np.ndarray) -> float:
        return float(np.sum(self.weights * values, where=self.weights > 0))

    def others_at_home(self) -> np.ndarray:
        """How many points each one is paired with in its own cluster, counting by weight."""
        return self.totals(1.0)[self.labels] - np.minimum(self.weights, 1.0)

    def count_clusters(self, score: str) -> int:
        if (count := int(np.count_nonzero(self.totals(1.0)))) < 2:
            raise ValueError(f"{score} is undefined for one cluster: there is no other to compare.")
        return count


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)


def sse_parts(X: Any, labels: Any, *, centers: Any = None, sample_weight: Any = None) -> SSEParts:
    """:func:`sse`, cluster by cluster and point by point.

    Examples
    --------
    >>> sse_parts([[0], [2], [10]], [0, 0, 1]).per_point.tolist()
    [1.0, 1.0, 0.0]
    """
    split = Partition.checked(X, labels, sample_weight)
    centers = split.centers(centers)
    squared = Metric("sqeuclidean").to_own_center(split.X, centers, split.labels)
    squared[split.weights == 0] = 0.0
    shares = split.totals(squared), squared * split.weights
    return SSEParts(split.total(squared), split.clusters, centers, *shares)


def sse(X: Any, labels: Any, *, centers: Any = None, sample_weight: Any = None) -> float:
    """The sum of squared distances from each point to its centre. Lower is better.

    Parameters
    ----------
    X, labels
        Points of shape (n, d), and one cluster name or number for each.
    centers
        Row k is cluster k's centre; named clusters go in sorted order. By default, the means.
    sample_weight
        How many times each row counts.

    Examples
    --------
    >>> sse([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1])
    4.0
    """
    return sse_parts(X, labels, centers=centers, sample_weight=sample_weight).total


def q_over_pairs(split: Partition, metric: Metric) -> QParts:
    split.count_clusters("Q")
    at_home = split.others_at_home()
    if not split.total(at_home) > 0:
        raise ValueError("Q over pairs is undefined: every cluster is a single point.")
    own, others, _ = pair_sums(metric, split.X, split.weights, split.labels)
    abroad = split.weights.sum() - split.totals(1.0)[split.labels]
    within = split.total(own) / split.total(at_home)
    between = split.total(others) / split.total(abroad)
    per_cluster = _ratio(split.totals(own), split.totals(at_home))
    return _q(split, within, between, per_cluster, _ratio(own, at_home), _ratio(others, abroad))


def q_over_centers(split: Partition, metric: Metric, centers: np.ndarray) -> QParts:
    count, masses = split.count_clusters("Q"), split.totals(1.0)
    present = centers[masses > 0]
    position = np.maximum(np.cumsum(masses > 0) - 1, 0)
    own = metric.to_own_center(split.X, present, position[split.labels])
    as_rows = split.X[present] if metric.precomputed else present
    apart = (metric.table(as_rows[block], present).sum() for block in metric.blocks(count, count))
    between = float(sum(apart)) / (count * (count - 1))
    return _q(split, split.mean(own), between, _ratio(split.totals(own), masses), own, None)


def _q(split: Partition, within: float, between: float, *shares: Any) -> QParts:
    if between == 0:
        raise ValueError("Q is undefined: the distance between the clusters is zero.")
    q = split.count_clusters("Q") * within / between
    return QParts(q, split.clusters, within, between, *shares)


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
    """:func:`q_index`, with its two mean distances and their shares.

    Examples
    --------
    >>> parts = q_parts([[0], [2], [10], [12]], [0, 0, 1, 1])
    >>> parts.within, parts.between
    (2.0, 10.0)
    """
    check_choice(over, "over", Q_READINGS)
    split = Partition.checked(X, labels, sample_weight)
    chosen = choose_metric(metric, split.X, p, weights=split.weights)
    if over == "pairs":
        if centers is not None:
            raise ValueError("centers= applies only to over='centers'.")
        return q_over_pairs(split, chosen)
    if chosen.precomputed:
        raise ValueError("Q over centers needs coordinates, not metric='precomputed'.")
    centers = split.centers(centers)
    chosen.check(centers, "the centres")
    return q_over_centers(split, chosen, centers)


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

    Parameters
    ----------
    X, labels, centers, sample_weight
        As in :func:`sse`.
    metric, p
        As in :func:`distance_table`, or ``"precomputed"``.
    over
        ``"pairs"`` averages over pairs of points, in n² time and linear memory. ``"centers"``
        averages from points to their centres, and over pairs of centres.

    Examples
    --------
    >>> q_index([[0], [2], [10], [12]], [0, 0, 1, 1])
    0.4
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
    """:func:`silhouette`, cluster by cluster and point by point.

    Examples
    --------
    >>> silhouette_parts([[0], [2], [10]], [0, 0, 1]).per_point.tolist()
    [0.8, 0.75, 0.0]
    """
    split = Partition.checked(X, labels, sample_weight)
    chosen = choose_metric(metric, split.X, p, weights=split.weights)
    split.count_clusters("The silhouette")
    own, _, nearest = pair_sums(chosen, split.X, split.weights, split.labels)
    within = _ratio(own, split.others_at_home())
    # By Rousseeuw's convention a point alone in its cluster scores 0.
    widths = np.nan_to_num(_ratio(nearest - within, np.maximum(within, nearest)))
    per_cluster = _ratio(split.totals(widths), split.totals(1.0))
    return SilhouetteParts(split.mean(widths), split.clusters, per_cluster, widths, within, nearest)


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

    Examples
    --------
    >>> round(silhouette([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1]), 4)
    0.8657
    """
    return silhouette_parts(X, labels, metric, p=p, sample_weight=sample_weight).mean
