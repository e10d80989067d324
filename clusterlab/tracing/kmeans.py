"""K-means with every step recorded."""

from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from clusterlab import engine
from clusterlab.core import kmeans, weighted
from clusterlab.core.bounds import BoundedAssign
from clusterlab.fitting.kmeans.plain import Primitives
from clusterlab.fitting.kmeans.search import finish_with_transfers, improve
from clusterlab.fitting.kmeans.stopping import Descent
from clusterlab.measures.metrics import Metric, MetricLike, feature_metric
from clusterlab.measures.partition import cluster_means
from clusterlab.support import checks
from clusterlab.support.rows import require_distinct
from clusterlab.trace import Kind, Stop, Trace
from clusterlab.tracing.recording import Recording, metric_name

_SQUARED = Metric("sqeuclidean")


def kmeans_steps(
    X: Any,
    init: Any,
    metric: MetricLike = "euclidean",
    *,
    p: float | None = None,
    start: str = "points",
    search: str = "none",
    max_iter: int = 1000,
    random_state: Any = None,
) -> Trace:
    """Run K-means on the (n, d) points X, and record every step. A seed repeats the run.

    The steps are "start", then "assign" and "update" in turn, until an assignment changes nothing.

    Parameters
    ----------
    init
        The starting centres, or K to draw them.
    metric, p
        As in :func:`distance_table`. Under Euclidean distance the cost is SSE and never rises.
        Under any other it is the sum of distances, which the mean does not minimise: the cost may
        rise, and the run stops if it meets a cycle.
    start
        Where drawn centres go: on data ``"points"``, anywhere in the data's ``"range"``, or by
        ``"k-means++"``, which draws a few rows for each centre and keeps the one that helps most.
    search
        ``"standard"`` or ``"thorough"`` goes on as :class:`KMeans` does, and records the attempts
        that succeeded.
    max_iter
        The most updates in one descent.

    Examples
    --------
    >>> trace = kmeans_steps([[0], [1], [2], [10]], init=[[0], [1]])
    >>> [step.cost for step in trace.steps if step.kind == "assign"]
    [82.0, 37.111111111111114, 2.0]
    """
    points, rng = checks.as_points(X), checks.as_generator(random_state)
    chosen = feature_metric(metric, points, p)
    euclidean = chosen.name in ("euclidean", "sqeuclidean") and not chosen.options
    checks.check_choice(start, "start", ("points", "range", "k-means++"))
    checks.check_count(max_iter, "max_iter")
    if (
        checks.check_choice(search, "search", ("none", "standard", "thorough")) != "none"
        and not euclidean
    ):
        raise ValueError("search= lowers SSE, so it needs metric='euclidean'.")
    centers = (
        None
        if isinstance(init, Integral | float)
        else checks.as_centers(init, points.shape[1], "init")
    )
    k = checks.check_k(init if centers is None else len(centers), len(points))
    require_distinct(points, k)

    recording = Recording(points)
    steps = Primitives(X := recording.X, weights := np.ones(len(X)))
    if centers is None and start == "k-means++":
        best = partial(weighted.best_candidate, distance=_SQUARED.table)
        rows = weighted.kmeans_plus_plus(X, weights, k, rng, best_candidate=best)
        recording.add_seeds(rows, _SQUARED)
        centers = X[rows]
    elif centers is None:
        centers = steps.start(k, start, rng)
    recording.add("start", centers)

    recorder = _Recorder(recording, _SQUARED if euclidean else chosen, steps, centers)
    run = recorder.descend(centers, max_iter)
    if search != "none" and run.converged:
        run = recorder.search(run, search, max_iter, rng)
    stop: Stop = "converged" if run.converged else "cycle" if recorder.cycling else "max_iter"
    return Trace(X, "kmeans", metric_name(metric, chosen), p, tuple(recording.steps), stop)


class _Recorder:
    """Runs Lloyd's algorithm and the search, and records their steps."""

    def __init__(
        self, recording: Recording, metric: Metric, steps: Primitives, start: np.ndarray
    ) -> None:
        self.recording, self.metric, self.steps = recording, metric, steps
        self.bounds = BoundedAssign(len(steps.X), start, Metric("euclidean").table)
        self.searching, self.cycling = False, False
        steps.assign, steps.means = self._assign, partial(cluster_means, weights=steps.weights)

    def descend(self, start: np.ndarray, max_iter: int, first: Kind = "assign") -> Descent:
        seen = set[bytes]()

        def record(centers: np.ndarray, labels: np.ndarray) -> bool:
            if seen:
                self._add("update", centers, self.recording.steps[-1].labels)
            self._add("assign" if seen else first, centers, labels)
            self.cycling = centers.tobytes() in seen
            seen.add(centers.tobytes())
            return self.cycling

        return self.steps.lloyd(start, max_iter, record)

    def search(self, run: Descent, effort: str, max_iter: int, rng: np.random.Generator) -> Descent:
        X, weights, k = self.steps.X, self.steps.weights, len(run.centers)
        unseen, self.searching = Primitives(X, weights), True
        if engine.is_worthwhile(30 * X.size * k):  # Each trial takes about so many passes.
            from clusterlab.fitting.kmeans.fast import fast_primitives

            unseen = fast_primitives(X, weights, k).for_one_run()
        improve(unseen, run, effort, max_iter, rng, on_kept=self._replay)
        descend = partial(self.descend, max_iter=max_iter)
        run = descend(self.recording.steps[-1].centers)
        return finish_with_transfers(unseen, run, descend, partial(self._add, "transfer"))

    def _replay(self, start: np.ndarray, trial: Descent) -> None:
        moved = self.descend(start, trial.iterations, "move")
        if trial.iterations == 0:
            kind: Kind = "update" if np.array_equal(moved.labels, trial.labels) else "transfer"
            self._add(kind, self.steps.means(self.steps.X, trial.labels, len(start)), trial.labels)

    def _assign(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        if self.metric is _SQUARED:
            return self.bounds(X, centers)
        self.metric.check(centers, "the centres")
        return kmeans.assign(X, centers, self.metric.table)

    def _add(self, kind: Kind, centers: np.ndarray, labels: np.ndarray) -> None:
        last = self.recording.steps[-1]
        # Each descent of the search would begin by confirming where the last one ended.
        idle = self.searching and (kind == "update" or last.kind == "assign")
        if idle and np.allclose(centers, last.centers, 1e-14, 0) and (labels == last.labels).all():
            return
        cost = float(self.metric.to_own_center(self.recording.X, centers, labels).sum())
        measured = self.bounds.measured if kind == "assign" and self.metric is _SQUARED else None
        self.recording.add(kind, centers, labels, cost, measured=measured)
