"""A K-means run on points in memory: its labels, margins and sums."""

import math
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from clusterlab.distances import compiled_table, paired_distances
from clusterlab.kmeans.assignment import NO_GAPS, Workspaces, add_wear, assign_rows, work_a_row
from clusterlab.kmeans.descent import Descent
from clusterlab.kmeans.grid import Grid
from clusterlab.kmeans.means import Sums
from clusterlab.machine.compiled import read_only
from clusterlab.machine.memory import require_memory
from clusterlab.machine.threads import spread
from clusterlab.metrics import EUCLIDEAN, SQUARED


class Problem:
    """Weighted points in memory, snapped once for all the runs on them."""

    def __init__(self, X: np.ndarray, weights: np.ndarray) -> None:
        advice = "Pass a Dask array, which is clustered block by block."
        if len(X) >= 2**31:
            raise ValueError(f"X has {len(X):,} rows; the limit in memory is 2³¹ − 1. {advice}")
        require_memory(len(X) * (2 * X.shape[1] + 100), f"K-means on {len(X):,} rows", advice)
        self.X, self.weights = X, weights
        self.grid = Grid(X)
        self.points = self.grid.points(X, weights)

    @cached_property
    def every_row(self) -> np.ndarray:
        return np.arange(len(self.X), dtype=np.int32)

    def centers_at(self, which: Any) -> np.ndarray:
        return read_only(self.X[which].astype(np.float64, copy=False))


class Lloyd(Descent):
    """One Euclidean run on data in memory."""

    def __init__(self, problem: Problem, centers: np.ndarray) -> None:
        (n, d), k = problem.X.shape, len(centers)
        self.problem, self.centers = problem, read_only(centers)
        self.labels, self.margins, self._wear = np.full(n, -1, np.int32), np.zeros(n), np.zeros(k)
        self.sums = Sums.empty(n, d, k, _slab_count(n, d, k))
        self._stale, self._moves = np.empty(n, np.int32), np.empty((n, 2), np.int32)
        self._parts: list[tuple[int, ...]] = []  # Each one's start, then what assign_rows said.
        self._gaps_help = k <= 2000 and work_a_row(d, k) > 100 + d
        # Runs that come from one another are never busy at once, so they share scratch space.
        self._spaces = Workspaces()

    def fork(self) -> Self:
        """An independent run in the same state."""
        twin = copy(self)
        twin.labels, twin.margins = self.labels.copy(), self.margins.copy()
        twin.sums, twin._wear = Sums(self.sums.slabs.copy(), self.sums.span), self._wear.copy()
        return twin

    def widened(self, more: np.ndarray) -> Self:
        """A run with more centres, which starts from these labels."""
        wide, slabs = copy(self), self.sums.slabs
        wide.centers, wide.watcher = read_only(np.concatenate([self.centers, more])), None
        wide.labels, wide.margins = self.labels.copy(), np.zeros(len(self.labels))
        added = np.zeros((len(slabs), len(more), *slabs.shape[2:]))
        wide.sums = Sums(np.concatenate([slabs, added], axis=1), self.sums.span)
        wide._wear = np.zeros(len(wide.centers))
        return wide

    def place(self, centers: np.ndarray) -> None:
        self._previous = self.centers
        super().place(centers)
        add_wear(self._previous, self.centers, self._wear)

    def renumber(self, order: np.ndarray) -> None:
        super().renumber(order)
        self.labels = order.argsort().astype(np.int32)[self.labels]

    def relabel(self) -> tuple[bool, bool]:
        problem, centers, labels, sums = self.problem, self.centers, self.labels, self.sums
        (n, d), k = problem.X.shape, len(centers)
        likely = sum([measured - start for start, measured, _, _ in self._parts])
        # What gaps leave of a margin depends on where parts are cut, and a trace would show it.
        use_gaps = self._gaps_help and likely > 100 * k and not self.watcher
        gaps = compiled_table(EUCLIDEAN, centers, centers) if use_gaps else NO_GAPS
        snapped = problem.grid.snap(centers, -1.0)
        state = problem.points, centers, snapped, gaps, self._wear, labels, self.margins

        def job(start: int, stop: int) -> tuple[int, ...]:
            space = self._spaces[start, *snapped.pairs.shape]
            ends = assign_rows(*state, self._stale, self._moves, space, start, stop)
            if in_slabs:
                sums.apply(problem.X, problem.weights, labels, self._moves[start : ends[1]])
            return start, *ends

        # As much work as the last round, but never so little that a full pass could block Ctrl-C.
        work = max(n / 8, likely if self._parts else n) * work_a_row(d, k)
        in_slabs = len(sums.slabs) > 1
        self._parts = spread(job, n, work, sums.span if in_slabs else 32)
        for start, _, moved, _ in [] if in_slabs else self._parts:
            sums.apply(problem.X, problem.weights, labels, self._moves[start:moved])
        self._wear.fill(0.0)
        if use_gaps:
            compared = k * sum(measured - start for start, measured, _, _ in self._parts)
            self._gaps_help = 5 * sum(part[3] for part in self._parts) >= compared
        return any([moved > start for start, _, moved, _ in self._parts]), sums.total()

    def measure_everything(self) -> None:
        """Work out every margin afresh, against every centre."""
        self.margins.fill(0.0)
        self._parts = []
        self.relabel()

    def account_for(self, moves: np.ndarray) -> bool:
        """Update the sums for each (row, old label). Returns whether a cluster is empty."""
        self.sums.apply(self.problem.X, self.problem.weights, self.labels, moves)
        return self.sums.total()

    def measured(self) -> np.ndarray | None:
        """Which rows the last assignment measured."""
        mask = np.zeros(len(self.labels), bool)
        for start, stop, _, _ in self._parts:
            mask[self._stale[start:stop]] = True
        return mask

    def errors(self) -> np.ndarray:
        """Each row's squared distance to its centre."""
        return paired_distances(SQUARED, self.problem.X, self.centers, self.labels)

    def weighted_errors(self) -> np.ndarray:
        errors = self.errors()
        errors *= self.problem.weights
        return errors

    def cost(self) -> float:
        return float(self.weighted_errors().sum())

    def last_gain(self) -> float:
        """About how much the last update lowered SSE, without a pass over the points."""
        return (np.square(self.centers - self._previous).sum(axis=1) * self.sums.masses).sum()

    def farthest_point(self) -> tuple[np.ndarray, float]:
        errors = self.errors()
        return self.problem.X[errors.argmax()], errors.max()


def _slab_count(n: int, d: int, k: int) -> int:
    """Enough for the threads that the work could use, unless they would be large beside X."""
    if k > 256 or n < 256 * k:
        return 1
    return 2 ** int(math.log2(max(1, min(n * work_a_row(d, k) / 1e6, n / (32 * k)))))
