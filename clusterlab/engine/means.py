"""``core.kmeans.means`` for many calls on the same points: only points that moved are added up.

Each sum is kept as two floats, the sum and its rounding error (Knuth's two-sum), and a third
bounds what even those may have lost. That matters only after a huge value has passed through a
cluster, which is then added up afresh.
"""

from typing import NamedTuple

import numpy as np

from clusterlab.core.weighted import mean
from clusterlab.engine import simd
from clusterlab.engine.compiler import aligned, inlined, kernel
from clusterlab.engine.formulas import two_sum
from clusterlab.engine.simd import ALL_LANES, LANES, load_eight, magnitude, store
from clusterlab.engine.threads import Part, Parts
from clusterlab.support.checks import read_only

_SUM, _ERROR, _DOUBT = range(3)
_COUNT, _FLAG = range(2)  # The flag says changed while the kernel runs, and in doubt afterwards.
_LIGHTEST = 1e-100  # In a cluster that weighs less, weight times value may underflow.


class _Clusters(NamedTuple):
    sums: np.ndarray  # (K, 3, width): the weighted coordinates, then the weight, then padding
    tallies: np.ndarray  # (K, 16), so that no two share a cache line: the count, and a flag
    means: np.ndarray


class RunningMeans:
    """The ``means`` of one run. It keeps the labels that it is given, so do not edit them."""

    def __init__(self, X: np.ndarray, weights: np.ndarray) -> None:
        self.X, self.weights, self._width = X, weights, X.shape[1] // 8 * 8 + 8
        self._labels, self._clusters = np.full(len(X), -1, np.int32), self._new_clusters(0)

    def _new_clusters(self, k: int) -> _Clusters:
        sums, means = aligned((k, 3, self._width)), np.full((k, self.X.shape[1]), np.nan)
        sums.fill(0.0)
        return _Clusters(sums, np.zeros((k, 16), int), means)

    def __call__(self, X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
        if (have := len(self._clusters.sums)) < k:
            before, self._clusters = self._clusters, self._new_clusters(k)
            for old, new in zip(before, self._clusters, strict=True):
                new[:have] = old
            # Threads take whole clusters, so each sum is added in one order however many there are.
            work = len(X) * self._width / 8  # in a usual call, where few rows have moved
            self._parts = Parts(k, work, parts_a_thread=1)
        sums, tallies, means = self._clusters
        previous, self._labels = self._labels, labels.astype(np.int32, copy=False)
        if self._follow(previous):
            doubtful = tallies[:, _FLAG] > 0
            sums[doubtful] = tallies[doubtful] = 0
            self._follow(np.where(doubtful[labels], np.int32(-1), self._labels))
            tallies[:, _FLAG] = 0
            for cluster in np.flatnonzero(doubtful & (sums[:, _SUM, X.shape[1]] < _LIGHTEST)):
                means[cluster] = mean(X[labels == cluster], self.weights[labels == cluster])
        return means[:k].copy()

    def _follow(self, previous: np.ndarray) -> bool:
        """Account for the rows whose label differs. Returns whether a sum is in doubt."""
        labels = previous, self._labels
        return self._parts.run(_update, self.X, self.weights, labels, self._clusters) > 0


def means(X: np.ndarray, labels: np.ndarray, k: int, weights: np.ndarray) -> np.ndarray:
    return RunningMeans(read_only(X), read_only(weights))(X, labels, k)


@kernel
def _update(
    X: np.ndarray, weights: np.ndarray, labels: tuple, clusters: _Clusters, part: Part
) -> int:
    """Update a range of the clusters. Returns how many are in doubt."""
    (before, after), n, (start, stop), doubts = labels, len(X), part, 0
    for first in range(0, n, LANES):
        old = simd.load_up_to(before, first, n - first)
        new = simd.load_up_to(after, first, n - first)
        changed = ALL_LANES ^ simd.bits_equal(old, new)
        for own, sign in (before, -1), (after, 1):
            theirs = simd.load_up_to(own, first, n - first)
            moves = changed & simd.bits_below(theirs, stop) & ~simd.bits_below(theirs, start)
            while moves:
                i, moves = np.uintp(first + simd.lowest_bit(moves)), moves & (moves - 1)
                cluster = np.uintp(own[i])
                _add(clusters.sums[cluster], X[i], sign * weights[i])
                clusters.tallies[cluster, _COUNT] += sign
                clusters.tallies[cluster, _FLAG] = 1
    for k in range(start, stop):
        tally = clusters.tallies[k]
        if tally[_FLAG]:
            tally[_FLAG] = not _divide(clusters.sums[k], tally[_COUNT], clusters.means[k])
            doubts += tally[_FLAG]
    return doubts


@inlined
def _add(sums: np.ndarray, row: np.ndarray, weight: float) -> None:
    for j in range(0, len(row) + 1, 8):
        values = simd.load_eight_up_to(row, j, len(row) - j)  # A 1 after them adds the weight.
        product = values * weight
        total, lost = two_sum(load_eight(sums, (_SUM, j)), product)
        rest = simd.exact_multiply_add(values, weight, 0.0 - product)
        store(sums, (_SUM, j), total)
        # Sums of float32 or whole numbers are mostly exact, which spares wide rows much memory.
        if len(row) > LANES and not simd.bits_below(0.0, magnitude(lost) + magnitude(rest)):
            continue
        error = load_eight(sums, (_ERROR, j)) + (lost + rest)
        store(sums, (_ERROR, j), error)
        store(sums, (_DOUBT, j), load_eight(sums, (_DOUBT, j)) + magnitude(error) + magnitude(rest))


@inlined
def _divide(sums: np.ndarray, count: int, mean: np.ndarray) -> bool:
    """Work out one cluster's mean. Returns whether it can be trusted."""
    d = len(mean)
    if count == 0:
        for j in range(d + 1):
            sums[_SUM, j] = sums[_ERROR, j] = sums[_DOUBT, j] = 0.0
        for j in range(d):
            mean[j] = np.nan
        return True
    mass, mass_error = two_sum(sums[_SUM, d], sums[_ERROR, d])
    trusted = mass >= _LIGHTEST and sums[_DOUBT, d] <= mass
    for j in range(d):
        total, error = two_sum(sums[_SUM, j], sums[_ERROR, j])
        # Rounding twice would miss the nearest float, and then an update could raise SSE.
        rough = total / mass
        rest = simd.exact_multiply_add(-rough, mass, total) + error - rough * mass_error
        mean[j] = rough + rest / mass
        trusted &= sums[_DOUBT, j] <= magnitude(total)
    return trusted
