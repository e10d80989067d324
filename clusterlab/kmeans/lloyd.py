"""K-means itself: assign, update, repeat. A fit and a trace both run this loop."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from clusterlab.checks import too_few_distinct
from clusterlab.distances import paired_distances
from clusterlab.kmeans.assignment import add_wear, assign_rows, on_grid
from clusterlab.kmeans.grid import Scratch
from clusterlab.kmeans.means import Sums
from clusterlab.machine.compiled import read_only
from clusterlab.machine.memory import require_memory
from clusterlab.machine.threads import spread
from clusterlab.metrics import SQUARED
from clusterlab.progress import heartbeat
from clusterlab.rows import sorted_order
from clusterlab.trace import Kind

Watcher = Callable[[Kind, Any], None]


class Descent:
    """The loop, whatever holds the data and however the nearest centre is found."""

    centers: np.ndarray
    sums: Sums
    n_iter = 0
    converged = False
    watcher: Watcher | None = None

    def relabel(self) -> tuple[bool, bool]:
        """Update labels and sums. Returns whether a label changed, and if a cluster is empty."""
        raise NotImplementedError

    def farthest_point(self) -> tuple[np.ndarray, float]:
        """The point farthest from its centre, and that distance."""
        raise NotImplementedError

    def place(self, centers: np.ndarray) -> None:
        self.centers = read_only(centers)

    def report(self, kind: Kind) -> None:
        if self.watcher:
            self.watcher(kind, self)

    def assign(self, kind: Kind = "assign") -> bool:
        """Send points to their nearest centres. A centre left empty takes the farthest point."""
        changed, empty = self.relabel()
        while empty:
            point, gap = self.farthest_point()
            if gap == 0:
                raise too_few_distinct(len(self.centers), np.count_nonzero(self.sums.counts))
            centers = self.centers.copy()
            centers[self.sums.counts.argmin()] = point
            self.place(centers)
            changed, empty = True, self.relabel()[1]
        self.report(kind)
        return changed

    def update(self, kind: Kind = "update") -> None:
        """Move centres to their means."""
        self.place(self.sums.means())
        self.report(kind)

    def descend(self, max_iter: int, enough: Callable[[], bool] | None = None) -> None:
        """From assigned points, alternate the steps until no label changes."""
        for rounds in range(1, max_iter + 1):
            self.n_iter = max(self.n_iter, rounds)
            self.update()
            self.converged = not self.assign()
            if self.converged or (enough and enough()):
                return
            heartbeat()

    def renumber(self, order: np.ndarray) -> None:
        """Give number k to the cluster that had ``order[k]``."""
        self.centers, self.sums = read_only(self.centers[order]), Sums(self.sums.parts[order])

    def sort_clusters(self, max_iter: int) -> None:
        """Number the clusters by their centres. If a tied point changes sides, descend again."""
        while (order := sorted_order(self.centers)).tolist() != list(range(len(order))):
            self.renumber(order)
            if self.assign() and self.converged:
                self.descend(max_iter)


class Problem:
    """Weighted points in memory, snapped once for all the runs on them."""

    def __init__(self, X: np.ndarray, weights: np.ndarray) -> None:
        advice = "Pass a Dask array, which is clustered block by block."
        if len(X) >= 2**31:
            raise ValueError(f"X has {len(X):,} rows; the limit in memory is 2³¹ − 1. {advice}")
        require_memory(len(X) * (2 * X.shape[1] + 100), f"K-means on {len(X):,} rows", advice)
        self.X, self.weights = X, weights
        self.points, self.grid = on_grid(X, weights)

    @cached_property
    def every_row(self) -> np.ndarray:
        return np.arange(len(self.X), dtype=np.int32)

    def centers_at(self, which: Any) -> np.ndarray:
        return read_only(self.X[which].astype(np.float64, copy=False))


class Lloyd(Descent):
    """One Euclidean run on data in memory."""

    def __init__(self, problem: Problem, centers: np.ndarray) -> None:
        n, d = problem.X.shape
        self.problem, self.centers = problem, read_only(centers)
        self.labels = np.full(n, -1, np.int32)
        self.margins = np.zeros(n)
        self.sums = Sums.empty(len(centers), d)
        self._wear = np.zeros(len(centers))
        self._stale, self._moves = np.empty(n, np.int32), np.empty((n, 2), np.int32)
        self._spans: list[tuple[int, ...]] = [(0, n, 0)]  # start, end of stale, end of moves
        # Runs that come from one another are never busy at once, so they share scratch space.
        self.scratch = Scratch()

    def fork(self) -> Self:
        """An independent run in the same state."""
        twin = copy(self)
        twin.labels, twin.margins = self.labels.copy(), self.margins.copy()
        twin.sums, twin._wear = Sums(self.sums.parts.copy()), self._wear.copy()
        return twin

    def widened(self, more: np.ndarray) -> "Lloyd":
        """A new run with more centres, which starts from these labels."""
        wide = Lloyd(self.problem, np.concatenate([self.centers, more]))
        wide.labels[:], wide.sums.parts[: len(self.centers)] = self.labels, self.sums.parts
        wide.scratch = self.scratch
        return wide

    def place(self, centers: np.ndarray) -> None:
        self._previous = self.centers
        super().place(centers)
        add_wear(self._previous, self.centers, self._wear)

    def renumber(self, order: np.ndarray) -> None:
        super().renumber(order)
        self.labels = order.argsort().astype(np.int32)[self.labels]

    def find_nearest(self) -> np.ndarray:
        """Update labels and margins, and list each (row, old label) that changed."""
        (n, d), k = self.problem.X.shape, len(self.centers)
        snapped = self.problem.grid.snap(self.centers, -1.0)
        state = self.problem.points, self.centers, snapped, self._wear, self.labels, self.margins

        def job(start: int, stop: int) -> tuple[int, ...]:
            space = self.scratch.for_screening(start, snapped)
            return start, *assign_rows(*state, start, stop, *space, self._stale, self._moves)

        per_row = 30 + d + k * (0.3 + d / 32)
        # Like the last round's, but never so low that a full pass could not be interrupted.
        likely = max(n / 8, sum(measured - start for start, measured, _ in self._spans))
        self._spans = spread(job, n, likely * per_row)
        self._wear.fill(0.0)
        moves = [self._moves[start:moved] for start, _, moved in self._spans]
        return moves[0] if len(moves) == 1 else np.concatenate(moves)

    def relabel(self) -> tuple[bool, bool]:
        moves = self.find_nearest()
        return len(moves) > 0, self.account_for(moves)

    def account_for(self, moves: np.ndarray) -> bool:
        return self.sums.apply(self.problem.X, self.problem.weights, self.labels, moves)

    def measured(self) -> np.ndarray | None:
        """Which rows the last assignment measured."""
        mask = np.zeros(len(self.labels), bool)
        for start, stop, _ in self._spans:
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


def nearest_centers(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The labels that the assignment step gives."""
    run = Lloyd(Problem(X, read_only(np.empty(0))), centers)
    run.find_nearest()
    return run.labels


def squared_errors(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Each row's squared distance to its nearest centre."""
    return paired_distances(SQUARED, X, read_only(centers), nearest_centers(X, centers))
