"""Beyond a local optimum: move centres from where they matter least to where they help most.

Each trial proposes new centres, descends from them, and is kept if it ends lower.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from clusterlab.fitting import tuning
from clusterlab.fitting.kmeans.plain import Primitives
from clusterlab.fitting.kmeans.stopping import Descent
from clusterlab.support.progress import Progress
from clusterlab.support.rows import count_distinct


def improve(
    steps: Primitives,
    run: Descent,
    effort: str,
    max_iter: int,
    rng: Generator,
    share: float = 1.0,
    on_kept: Callable[[np.ndarray, Descent], None] | None = None,
) -> Descent:
    """Make trials until many fail in a row, or an allowance of passes over the rows is spent.

    Returns the best run, which may need a last descent. ``share`` of the rows are in ``steps``.
    ``on_kept`` is told where each successful trial began and ended.
    """
    k = len(run.centers)
    most_added = count_distinct(steps.X, k + tuning.most_added(k)) - k
    if k == 1 or most_added == 0:
        return run
    search, times = Search(steps, run, most_added, max_iter, rng), tuning.EFFORT[effort]
    free = tuning.FREE_WORK / tuning.pass_work(steps.X.size, search.n, k)
    allowance = times * max(free, tuning.FULL_PASSES / share)
    patience = tuning.transfer_patience(search.d, k) if search.by_transfers else tuning.PATIENCE
    failures = 0
    with Progress("Searching", allowance) as progress:
        while failures < times * patience and search.passes < allowance and search.cost > 0:
            before, start = search.cost, search.propose()
            if search.keep(search.descend(start)) and on_kept:
                on_kept(start, search.best)
            failures = 0 if search.cost < before * (1 - tuning.ROUGHLY) else failures + 1
            progress.advance(search.passes - progress.done)
    return search.best


def finish_with_transfers(
    steps: Primitives, run: Descent, descend: Callable, on_transfer: Callable | None = None
) -> Descent:
    """Follow a converged run with Hartigan's transfers, unless its clusters are too big to gain."""
    k = len(run.centers)
    worthwhile = steps.has_hartigan and len(steps.weights) < tuning.TRANSFER_CLUSTER * k
    for _ in range(tuning.TRANSFER_ROUNDS if worthwhile else 0):
        labels = steps.hartigan(run.centers, tuning.TRANSFER_PASSES)[1]
        centers = steps.means(steps.X, labels, k)
        if np.array_equal(labels, run.labels) or np.isnan(centers).any():
            break
        if on_transfer:
            on_transfer(centers, labels)
        run = descend(centers)
    return run


class Search:
    """The best run so far, and the trials that try to beat it."""

    def __init__(
        self, steps: Primitives, run: Descent, most_added: int, max_iter: int, rng: Generator
    ) -> None:
        self.steps, self.most_added, self.max_iter, self.rng = steps, most_added, max_iter, rng
        self.k, (self.n, self.d) = len(run.centers), steps.X.shape
        self.cost, self.passes = np.inf, 0
        self.by_transfers = steps.has_hartigan and tuning.transfers_win(self.n, self.d, self.k)
        self.keep(run)

    def keep(self, run: Descent) -> bool:
        costs = self.steps.costs(run.centers, run.labels)
        if not (cost := costs.sum()) < self.cost * (1 - 1e-12):  # Rounding is no gain.
            return False
        self.best, self.costs, self.cost = run, costs, cost
        return True

    def propose(self) -> np.ndarray:
        choice, depth, stride = self.rng.random(3).tolist()
        if choice < tuning.new_start_share(self.k):
            return self.steps.points(self.steps.draw(self.steps.weights, self.k, self.rng))
        if choice > 1 - tuning.SHAKE_SHARE and (self.by_transfers or self.k < tuning.SHAKE_BELOW_K):
            return self.shake(tuning.SHAKE_STRIDE + (1 - tuning.SHAKE_STRIDE) * stride)
        added = 1 + int(depth**tuning.BREATH_SKEW * self.most_added)
        return self.breathe(added, tuning.BREATH_STRIDE + (1 - tuning.BREATH_STRIDE) * stride)

    def shake(self, stride: float) -> np.ndarray:
        """Move every centre towards one of its points. That finds optima with other borders."""
        centers, labels = self.best.centers, self.best.labels
        targets, rows = centers.copy(), self.rng.integers(self.n, size=tuning.SHAKE_DRAWS * self.k)
        targets[labels[rows]] = self.steps.points(rows)
        return centers + stride * (targets - centers)

    def breathe(self, added: int, stride: float) -> np.ndarray:
        """Add centres near costly points, let them settle, and merge as many away (Fritzke)."""
        steps, centers = self.steps, self.best.centers
        rows = steps.draw(self.costs, added, self.rng)
        # In many dimensions a centre placed right on a point wins only that point, so stop short.
        homes = centers[self.best.labels[rows]]
        more = np.concatenate([centers, homes + stride * (steps.points(rows) - homes)])
        if self.by_transfers:
            more, labels = steps.hartigan(more, 1)
            noise = self.rng.lognormal(0, tuning.MERGE_NOISE, len(more))
        else:
            (more, labels, _, _), noise = steps.lloyd(more, tuning.SETTLING), np.ones(len(more))
        self.passes += tuning.SETTLING
        # An empty cluster costs nothing to merge, but must not be divided by.
        return steps.ward(more, np.maximum(noise * steps.sizes(labels, len(more)), 1e-150), self.k)

    def descend(self, centers: np.ndarray) -> Descent:
        """Go down only as far as is needed to judge the trial. Transfers count no iterations."""
        if self.by_transfers:
            self.passes += tuning.TRANSFER_WORK
            return Descent(*self.steps.hartigan(centers, tuning.TRANSFER_PASSES), 0, False)
        before, sizes, is_close = centers, np.empty(0), False

        def has_slowed(centers: np.ndarray, labels: np.ndarray) -> bool:
            """Whether an update gained little, or very little if the trial may yet win."""
            nonlocal before, sizes, is_close
            if len(sizes) == 0:
                sizes = self.steps.sizes(labels, self.k)
                return False
            # About what the update gained, without a pass over the points.
            before, gain = centers, float(np.square(centers - before).sum(axis=1) @ sizes)
            if not is_close and gain < tuning.ROUGHLY * self.cost:
                hoped = self.steps.costs(centers, labels).sum() - tuning.UPDATES_AHEAD * gain
                if not (is_close := hoped < self.cost):
                    return True
            return gain < tuning.CLOSELY * self.cost

        run = self.steps.lloyd(centers, self.max_iter, has_slowed)
        self.passes += run.iterations + 2
        return run
