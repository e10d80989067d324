"""Beyond a local optimum: move centres from where they matter least to where they help most.

Each trial proposes new centres, descends from them, and is kept if it ends lower.
"""

from collections.abc import Callable

import numpy as np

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
    rng: np.random.Generator,
    share: float = 1.0,
    on_kept: Callable[[np.ndarray, Descent], None] | None = None,
) -> Descent:
    """The best run found, which may need a last descent. ``share`` of the rows are in ``steps``.

    ``on_kept`` is told where each successful trial began and ended.
    """
    k = len(run.centers)
    most_added = count_distinct(steps.X, k + tuning.most_added(k)) - k
    if k == 1 or most_added == 0:
        return run
    search = Search(steps, k, most_added, max_iter, rng, on_kept)
    search.keep(run)
    free = tuning.FREE_WORK / tuning.pass_work(steps.X.size, len(steps.weights), k)
    rivals = 0 if effort == "standard" else tuning.THOROUGH
    allowance = max(free, tuning.FULL_PASSES / share) * (2 if rivals else 1)
    with Progress("Searching", 1 + 2 * rivals) as progress:
        search.climb(allowance)
        for _ in range(rivals):
            progress.advance()
            rival = search.climbed_from(steps.start(k, "k-means++", rng), allowance)
            progress.advance()
            # Pooling two optima and merging back down keeps what each does well.
            pooled = np.concatenate([search.best.centers, rival.centers])
            sizes = np.concatenate([steps.sizes(each.labels, k) for each in (search.best, rival)])
            search.offer(rival.centers)
            search.offer(search.climbed_from(search.merge(pooled, sizes), allowance).centers)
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
        self,
        steps: Primitives,
        k: int,
        most_added: int,
        max_iter: int,
        rng: np.random.Generator,
        on_kept: Callable[[np.ndarray, Descent], None] | None = None,
    ) -> None:
        self.steps, self.k, self.most_added, self.max_iter = steps, k, most_added, max_iter
        self.rng, self.on_kept, self.cost, self.passes = rng, on_kept, np.inf, 0
        self.n, self.d = steps.X.shape
        self.by_transfers = steps.has_hartigan and tuning.transfers_win(self.n, self.d, k)

    def keep(self, run: Descent) -> bool:
        costs = self.steps.costs(run.centers, run.labels)
        if not (cost := costs.sum()) < self.cost * (1 - 1e-12):  # Rounding is no gain.
            return False
        self.best, self.costs, self.cost = run, costs, cost
        return True

    def climb(self, allowance: float) -> None:
        """Make trials until many fail in a row, or the allowance of passes is spent."""
        patience = tuning.PATIENCE
        if self.by_transfers:
            patience = tuning.transfer_patience(self.d, self.k)
        failures, self.passes = 0, 0
        with Progress("Trials", allowance) as progress:
            while failures < patience and self.passes < allowance and self.cost > 0:
                before = self.cost
                self.offer(self.propose())
                failures = 0 if self.cost < before * (1 - tuning.ROUGHLY) else failures + 1
                progress.advance(self.passes - progress.done)

    def climbed_from(self, centers: np.ndarray, allowance: float) -> Descent:
        """The result of a separate search."""
        search = Search(self.steps, self.k, self.most_added, self.max_iter, self.rng)
        if not search.keep(self.descend(centers)):
            return self.best
        search.climb(allowance)
        return search.best

    def offer(self, centers: np.ndarray) -> None:
        """Descend from these centres, and keep the result if it is the best."""
        if self.keep(self.descend(centers)) and self.on_kept:
            self.on_kept(centers, self.best)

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
        return self.merge(more, noise * steps.sizes(labels, len(more)))

    def merge(self, centers: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        # An empty cluster costs nothing to merge, but must not be divided by.
        return self.steps.ward(centers, np.maximum(sizes, 1e-150), self.k)

    def descend(self, centers: np.ndarray) -> Descent:
        """Go down only as far as is needed to judge the trial. Transfers count no iterations."""
        if self.by_transfers:
            self.passes += tuning.TRANSFER_WORK
            return Descent(*self.steps.hartigan(centers, tuning.TRANSFER_PASSES), 0, False)
        run = self.steps.lloyd(centers, self.max_iter, _HasSlowed(self.steps, self.cost))
        self.passes += run.iterations + 2
        return run


class _HasSlowed:
    """Stops a trial once an update gains little, or very little if the trial may yet win."""

    def __init__(self, steps: Primitives, to_beat: float) -> None:
        self.steps, self.to_beat, self.is_close = steps, to_beat, False
        self.before: np.ndarray | None = None

    def __call__(self, centers: np.ndarray, labels: np.ndarray) -> bool:
        before, self.before = self.before, centers
        if before is None:
            self.sizes = self.steps.sizes(labels, len(centers))
            return False
        # About what the update gained, without a pass over the points.
        gain = float(np.square(centers - before).sum(axis=1) @ self.sizes)
        if not self.is_close and gain < tuning.ROUGHLY * self.to_beat:
            hoped = self.steps.costs(centers, labels).sum() - tuning.UPDATES_AHEAD * gain
            if not hoped < self.to_beat:
                return True
            self.is_close = True
        return gain < tuning.CLOSELY * self.to_beat
