"""Beyond a local optimum: move centres from where they matter least to where they help most.

Each trial proposes new centres, descends from them, and is kept if it ends lower. The effort
depends on the data alone, never on a clock.
"""

from collections.abc import Callable

import numpy as np

from clusterlab.core.kmeans import Clustering, ignore, lloyd
from clusterlab.fitting.kmeans.plain import Primitives
from clusterlab.support.progress import Progress, heartbeat
from clusterlab.support.rows import count_distinct

_RIVALS = {"standard": 0, "thorough": 20}  # Separate searches that the best run is crossed with.
# A trial is judged once an update gains less than this share of SSE; a close one goes on.
_ROUGHLY, _CLOSELY = 3e-5, 3e-6
_PATIENCE = 15  # failed trials in a row
_PASSES = 30  # the most that Hartigan's method makes
# Below this many rough cycles, a tenth of a second, nobody waits for the search.
_FREE_WORK = 3e8
# On larger data it gets as many passes over all the rows as one plain start elsewhere would cost.
_FULL_PASSES = 75


def improve(
    steps: Primitives,
    run: Clustering,
    effort: str,
    max_iter: int,
    rng: np.random.Generator,
    share: float = 1.0,
    watch: Callable = ignore,
) -> Clustering:
    """The best run found, which may need a last descent. ``share`` of the rows are in ``steps``."""
    k = len(run.centers)
    most_added = count_distinct(steps.X, k + 5 + min(k // 3, 100)) - k
    if k == 1 or most_added == 0:
        return run
    search = Search(steps, most_added, max_iter, rng, watch)
    search.keep(run)
    allowance = _allowance(steps, k, share) * (1 if effort == "standard" else 2)
    with Progress("Searching", 1 + 2 * _RIVALS[effort]) as progress:
        search.climb(allowance)
        for _ in range(_RIVALS[effort]):
            progress.advance()
            rival = search.climbed_from(steps.start(k, "k-means++", rng), allowance)
            progress.advance()
            # Pooling two optima and merging back down keeps what each does well.
            pooled = np.concatenate([search.best.centers, rival.centers])
            sizes = np.concatenate([steps.sizes(each.labels, k) for each in (search.best, rival)])
            search.offer(rival.centers)
            search.offer(search.climbed_from(search.merge(pooled, sizes), allowance).centers)
    return search.best


def hasten(steps: Primitives, centers: np.ndarray, max_iter: int) -> Clustering:
    """Get near an optimum in fewer iterations, by moving each centre past its mean.

    Any stride below 2 still lowers SSE (successive over-relaxation).
    """

    def overshoot(X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
        nonlocal centers
        centers = centers + 1.8 * (steps.update(X, labels, k) - centers)
        heartbeat()
        return centers

    run = lloyd(steps.X, centers, min(max_iter, 500), steps.assign, overshoot)
    return run._replace(centers=steps.update(steps.X, run.labels, len(centers)))


def polish(
    steps: Primitives, run: Clustering, descend: Callable[..., Clustering], watch: Callable = ignore
) -> Clustering:
    """Finish a converged run with Hartigan's transfers, unless its clusters are too big to gain."""
    k = len(run.centers)
    for _ in range(3 if steps.has_hartigan and len(steps.weights) < 1000 * k else 0):
        labels = steps.hartigan(run.centers, _PASSES)[1]
        centers = steps.means(steps.X, labels, k)
        if np.array_equal(labels, run.labels) or np.isnan(centers).any():
            break
        watch("transfer", centers, labels)
        run = descend(centers)
    return run


def _by_transfers(steps: Primitives, k: int) -> bool:
    """Hartigan's method beats Lloyd's where the data is tiny or the clusters are."""
    n, d = steps.X.shape
    return steps.has_hartigan and (n * (d + 6) <= 20_000 or n <= 40 * k)


def _allowance(steps: Primitives, k: int, share: float) -> float:
    """How many passes over the searched rows the trials may take."""
    pass_work = steps.X.size * k / 16 + len(steps.weights) * (k / 2 + 10)
    return max(_FREE_WORK / pass_work, _FULL_PASSES / share)


class Search:
    """The best run so far, and the trials that try to beat it."""

    def __init__(
        self,
        steps: Primitives,
        most_added: int,
        max_iter: int,
        rng: np.random.Generator,
        watch: Callable = ignore,
    ) -> None:
        self.steps, self.most_added, self.max_iter = steps, most_added, max_iter
        self.rng, self.watch, self.cost, self.passes = rng, watch, np.inf, 0

    def keep(self, run: Clustering) -> bool:
        costs = self.steps.costs(run.centers, run.labels)
        if not (cost := costs.sum()) < self.cost * (1 - 1e-12):
            return False
        self.best, self.costs, self.cost = run, costs, cost
        return True

    def climb(self, allowance: float) -> None:
        """Make trials until many fail in a row, or the allowance of passes is spent."""
        k = len(self.best.centers)
        # Small clusters have many optima that are nearly as good. In few columns trials are quick,
        # and often reach the best of them. Chosen on the proven optima of docs/benchmarks.md.
        patience = min(8 * k, max(50, 800 // self.steps.X.shape[1]))
        patience = patience if _by_transfers(self.steps, k) else _PATIENCE
        failures, self.passes = 0, 0
        with Progress("Trials", allowance) as progress:
            while failures < patience and self.passes < allowance and self.cost > 0:
                before = self.cost
                self.offer(self.propose())
                failures = 0 if self.cost < before * (1 - _ROUGHLY) else failures + 1
                progress.advance(self.passes - progress.done)

    def climbed_from(self, centers: np.ndarray, allowance: float) -> Clustering:
        """The result of a separate search."""
        search = Search(self.steps, self.most_added, self.max_iter, self.rng)
        if not search.keep(self.descend(centers)):
            return self.best
        search.climb(allowance)
        return search.best

    def offer(self, centers: np.ndarray) -> None:
        """Descend from these centres, and keep the result if it is the best."""
        to_beat = self.cost
        if self.keep(self.descend(centers)) and self.watch is not ignore:
            self.descend(centers, to_beat, self.watch)  # Only now is it known to be worth watching.

    def propose(self) -> np.ndarray:
        k = len(self.best.centers)
        choice, depth, stride = self.rng.random(3).tolist()
        if choice < 1.5 / (k + 2):  # At small K, a new start is as good as any repair.
            return self.steps.points(self.steps.draw(self.steps.weights, k, self.rng))
        # With many large clusters, a shake costs a whole descent and seldom ends lower everywhere.
        if choice > 0.75 and (_by_transfers(self.steps, k) or k < 30):
            return self.shake(0.3 + 0.7 * stride)
        return self.breathe(1 + int(depth**1.5 * self.most_added), 0.05 + 0.95 * stride)

    def shake(self, stride: float) -> np.ndarray:
        """Move every centre towards one of its points. That finds optima with other borders."""
        centers, labels = self.best.centers, self.best.labels
        targets, rows = centers.copy(), self.rng.integers(len(labels), size=8 * len(centers))
        targets[labels[rows]] = self.steps.points(rows)
        return centers + stride * (targets - centers)

    def breathe(self, added: int, stride: float) -> np.ndarray:
        """Add centres near costly points, let them settle, and merge as many away (Fritzke)."""
        steps, centers = self.steps, self.best.centers
        rows = steps.draw(self.costs, added, self.rng)
        # In many dimensions a centre placed right on a point wins only that point, so stop short.
        homes = centers[self.best.labels[rows]]
        more = np.concatenate([centers, homes + stride * (steps.points(rows) - homes)])
        if _by_transfers(steps, len(centers)):
            more, labels = steps.hartigan(more, 1)
            # Without noise, the cheapest merges would nearly always just undo the additions.
            noise = self.rng.lognormal(0, 0.4, len(more))
        else:
            (more, labels, _, _), noise = steps.lloyd(more, 4), np.ones(len(more))
        self.passes += 4
        return self.merge(more, noise * steps.sizes(labels, len(more)))

    def merge(self, centers: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        # An empty cluster costs nothing to merge, but must not be divided by.
        return self.steps.ward(centers, np.maximum(sizes, 1e-150), len(self.best.centers))

    def descend(
        self, centers: np.ndarray, to_beat: float | None = None, watch: Callable = ignore
    ) -> Clustering:
        """Go down only as far as is needed to judge the trial."""
        steps, k, to_beat = self.steps, len(centers), to_beat or self.cost
        if _by_transfers(steps, k):
            moved, labels = steps.hartigan(centers, _PASSES)
            self.passes += 10
            if watch is not ignore:
                watch("move", centers, first := steps.assign(steps.X, centers))
                moved = steps.means(steps.X, labels, k)
                watch("update" if np.array_equal(first, labels) else "transfer", moved, labels)
            return Clustering(moved, labels, 0, False)

        before, sizes, enough = centers, np.empty(0), _ROUGHLY

        def has_slowed(step: str, centers: np.ndarray, labels: np.ndarray) -> bool:
            nonlocal before, sizes, enough
            if len(sizes) == 0:
                sizes = steps.sizes(labels, k)
                return watch("move", centers, labels)
            watch(step, centers, labels)
            if step == "update":
                return False
            # About what the update gained, without a pass over the points.
            before, gain = centers, float(np.square(centers - before).sum(axis=1) @ sizes)
            if enough == _ROUGHLY and gain < enough * to_beat:
                enough = _CLOSELY if steps.costs(centers, labels).sum() - 30 * gain < to_beat else 1
            return gain < enough * to_beat

        run = steps.lloyd(centers, self.max_iter, has_slowed)
        self.passes += run.iterations + 2
        return run
