"""One K-means fit in memory: start, descend, search, and number the clusters."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clusterlab.fitting import tuning
from clusterlab.fitting.estimator import Restart, Solution
from clusterlab.fitting.kmeans import fast
from clusterlab.fitting.kmeans.plain import Primitives
from clusterlab.fitting.kmeans.search import finish_with_transfers, improve
from clusterlab.fitting.kmeans.stopping import Descent, Stopping
from clusterlab.fitting.sampling import weighted_sample
from clusterlab.support.checks import as_centers
from clusterlab.support.rows import count_distinct, require_distinct, sorted_order


def rough_centers(X: Any, weights: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Centres that are good enough to tell which rows a sample must not miss."""
    rows, standing = weighted_sample(rng, weights, tuning.rough_rows(k))
    k += tuning.MORE_STRATA
    return fast.fast_primitives(X[rows], standing, k).start(k, "k-means++", rng)


class MeansSolver:
    metric = fast.EUCLIDEAN

    def __init__(
        self,
        X: Any,
        weights: np.ndarray,
        k: int,
        init: Any,
        effort: str,
        stopping: Stopping,
        rng: np.random.Generator,
    ) -> None:
        self.X, self.k, self.init, self.effort, self.stopping = X, k, init, effort, stopping
        if not weights.all():
            X, weights = X[weights > 0], weights[weights > 0]
        require_distinct(X, k)
        self.everything = self.searched = fast.fast_primitives(X, weights, k)
        self.sample_size = None
        size = tuning.means_sample(k)
        if effort == "standard" and isinstance(init, str) and len(weights) > 2 * size:
            rough = fast.labels_and_errors(X, rough_centers(X, weights, k, rng))
            rows, standing = weighted_sample(rng, weights, size, rough)
            if count_distinct(sample := X[rows], k) == k:
                self.searched, self.sample_size = (
                    fast.fast_primitives(sample, standing, k),
                    len(rows),
                )

    def __call__(self, rng: np.random.Generator) -> Solution:
        steps, max_iter = self.searched.for_one_run(), self.stopping.max_iter
        start = self._start(steps, rng)
        run = self._descend(steps, start)
        longest, searches = run.iterations, self.effort != "none" and run.converged
        if searches:
            share = len(steps.weights) / len(self.everything.weights)
            run = improve(steps, run, self.effort, max_iter, rng, share)
        if self.sample_size:
            steps = self.everything.for_one_run()
        descend = partial(self._descend, steps)
        if searches or self.sample_size:
            run = descend(run.centers)
            longest = max(longest, run.iterations)
        if searches and run.converged:
            run = finish_with_transfers(steps, run, descend)
        if isinstance(self.init, str):
            run = in_sorted_order(run, partial(steps.assign, steps.X), descend)
        cost, labels = float(steps.costs(run.centers, run.labels).sum()), run.labels
        if len(labels) < self.X.shape[0]:
            labels = fast.nearest_centers(self.X, run.centers)
        return Solution(Restart(cost, None, longest, run.converged, start, run.centers), labels)

    def _start(self, steps: Primitives, rng: np.random.Generator) -> np.ndarray:
        if isinstance(self.init, str):
            return steps.start(self.k, self.init, rng)
        if not callable(self.init):
            return self.init
        drawn = self.init(self.X, self.k, random_state=np.random.RandomState(rng.integers(2**32)))
        return as_centers(drawn, self.X.shape[1], "init", self.k)

    def _descend(self, steps: Primitives, centers: np.ndarray) -> Descent:
        return self.stopping.descend(steps.lloyd, centers, lambda *at: steps.costs(*at).sum())


def in_sorted_order(
    run: Descent, assign: Callable, descend: Callable, numbered_back: Callable = np.take
) -> Descent:
    """Number the clusters by their centres. If a tied point changes sides, descend again."""
    for _ in range(10):  # Each new descent lowers SSE, and a second one is already rare.
        order = sorted_order(run.centers)
        if order.tolist() == list(range(len(order))):
            break
        centers = run.centers[order]
        labels = assign(centers)
        if not run.converged or np.array_equal(numbered_back(order, labels), run.labels):
            return run._replace(centers=centers, labels=labels)
        run = descend(centers)
    return run
