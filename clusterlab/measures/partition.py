"""Checked points with their labels, and the distances that scores need, in linear memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from clusterlab import engine
from clusterlab.core import scores, weighted
from clusterlab.measures.metrics import Metric, row_blocks
from clusterlab.support.checks import as_centers, as_labels, as_points, as_weights
from clusterlab.support.progress import Progress

Q_READINGS = ("pairs", "centers")


class PairTotals(NamedTuple):
    """What Q and the silhouette need to know about each point."""

    own: np.ndarray  # its total distance to the points of its own cluster
    others: np.ndarray  # its total distance to all other points
    nearest: np.ndarray  # its mean distance to the points of the nearest other cluster


class Q(NamedTuple):
    q: float
    within: float
    between: float


def cluster_means(X: np.ndarray, labels: np.ndarray, k: int, weights: np.ndarray) -> np.ndarray:
    """By NumPy or the engine, whichever suits the size. Rows labelled −1 are left out."""
    if engine.is_worthwhile(X.size + len(X) * k / 8):
        from clusterlab.engine.means import means

        return means(X, labels, k, weights)
    return weighted.means(X, labels, k, weights)


@dataclass(frozen=True, eq=False)
class Partition:
    """``labels`` are positions in ``clusters``, which holds the names that were given."""

    X: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray
    labels: np.ndarray

    @classmethod
    def checked(cls, X: Any, labels: Any, sample_weight: Any, metric: Any = None) -> Self:
        points = as_points(X, metric=metric)
        return cls(points, as_weights(sample_weight, len(points)), *as_labels(labels, len(points)))

    def totals(self, values: Any) -> np.ndarray:
        """Each cluster's weighted sum."""
        return np.bincount(self.labels, self.weights * values, len(self.clusters))

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.totals(1.0)

    @cached_property
    def companions(self) -> np.ndarray:
        """How many other points share each point's cluster."""
        return self.sizes[self.labels] - np.minimum(self.weights, 1)

    @cached_property
    def strangers(self) -> np.ndarray:
        """How many points are in other clusters than each point's own."""
        return self.sizes.sum() - self.sizes[self.labels]

    def centers(self, given: Any) -> np.ndarray:
        """One centre for each of ``clusters``; by default, the means."""
        if given is None:
            present = np.where(self.weights > 0, self.labels, -1)
            return cluster_means(self.X, present, len(self.clusters), self.weights)
        centers, names = as_centers(given, self.X.shape[1], "centers"), self.clusters
        if names.dtype.kind in "iu" and names[0] >= 0 and names[-1] < len(centers):
            return centers[names]
        return as_centers(centers, self.X.shape[1], "centers", len(names))

    def require_two_clusters(self, score: str) -> None:
        if np.count_nonzero(self.sizes) < 2:
            raise ValueError(f"{score} is undefined for one cluster: there is no other to compare.")

    def pair_totals(self, metric: Metric) -> PairTotals:
        X, labels, sizes, n = self.X, self.labels, self.sizes, len(self.X)
        found = np.empty((3, n))
        if metric.uses_engine(n * X.size):
            from clusterlab.engine.distances import ClusterTotals, in_working_precision

            X = in_working_precision(metric.prepare(X), X.dtype)
            totals: Callable = ClusterTotals(metric.compiled, X, labels, self.weights)
            size = 64 * max(1, 2**14 // len(sizes))  # A block's totals take 8 MB.
        else:
            metric.check_pairs(X, np.arange(n))
            everyone, size = metric.centers_at(X, np.arange(n)), metric.block_size(n)

            def totals(rows: slice) -> np.ndarray:
                return np.array([self.totals(row) for row in metric.table(X[rows], everyone)])

        with Progress("Distances between all pairs", -(-n // size)) as progress:
            for rows in row_blocks(n, size):
                block, own = totals(rows), labels[rows, None] == np.arange(len(sizes))
                means = np.where(own | (sizes == 0), np.inf, block / np.where(sizes > 0, sizes, 1))
                found[:, rows] = block[own], (block * ~own).sum(axis=1), means.min(axis=1)
                progress.advance()
        return PairTotals(*found)

    def q_over_pairs(self, metric: Metric) -> tuple[Q, PairTotals]:
        self.require_two_clusters("Q")
        if not (self.weights * self.companions).any():
            raise ValueError("Q over pairs is undefined: every cluster is a single point.")
        totals = self.pair_totals(metric)
        within = self.totals(totals.own).sum() / self.totals(self.companions).sum()
        between = self.totals(totals.others).sum() / self.totals(self.strangers).sum()
        return self._q(within, between), totals

    def q_over_centers(self, metric: Metric, centers: np.ndarray) -> tuple[Q, np.ndarray]:
        """Q, and each point's distance to its centre."""
        self.require_two_clusters("Q")
        present, position = centers[self.sizes > 0], np.maximum(np.cumsum(self.sizes > 0) - 1, 0)
        own = metric.to_own_center(self.X, present, position[self.labels])
        as_rows = self.X[present] if metric.precomputed else present
        blocks = row_blocks(len(present), metric.block_size(len(present)))
        apart = sum(metric.table(as_rows[rows], present).sum() for rows in blocks)
        pairs = len(present) * (len(present) - 1)
        return self._q(np.average(own, weights=self.weights), apart / pairs), own

    def _q(self, within: float, between: float) -> Q:
        if between == 0:
            raise ValueError("Q is undefined: the distance between the clusters is zero.")
        q = scores.q(int(np.count_nonzero(self.sizes)), within, between)
        return Q(float(q), float(within), float(between))

    def silhouette(self, totals: PairTotals) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):
            a, b = totals.own / self.companions, totals.nearest
            return np.nan_to_num((b - a) / np.maximum(a, b))  # A point that is alone scores 0.
