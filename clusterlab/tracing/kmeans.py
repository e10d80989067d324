"""K-means with every step recorded."""

from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from clusterlab import engine
from clusterlab.core import initialization, kmeans
from clusterlab.core.bounds import BoundedAssign
from clusterlab.fitting.kmeans.plain import Primitives
from clusterlab.fitting.kmeans.search import improve, polish
from clusterlab.measures.metrics import Metric, MetricLike, feature_metric
from clusterlab.measures.partition import cluster_means
from clusterlab.support.checks import (
    as_centers,
    as_generator,
    as_points,
    check_choice,
    check_count,
    check_k,
)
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
    """Run K-means and record every step.

    The steps are "start", then "assign" and "update" in turn, until an assignment changes nothing.

    Parameters
    ----------
    X
        Points, shape (n, d).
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
    random_state
        A seed repeats the run.

    Examples
    --------
    >>> trace = kmeans_steps([[0], [1], [2], [10]], init=[[0], [1]])
    >>> [step.cost for step in trace.steps if step.kind == "assign"]
    [82.0, 37.111111111111114, 2.0]
    """
    points, rng = as_points(X), as_generator(random_state)
    chosen = feature_metric(metric, points, p)
    euclidean = chosen.name in ("euclidean", "sqeuclidean") and not chosen.options
    check_choice(start, "start", ("points", "range", "k-means++"))
    check_count(max_iter, "max_iter")
    if check_choice(search, "search", ("none", "standard", "thorough")) != "none" and not euclidean:
        raise ValueError("search= lowers SSE, so it needs metric='euclidean'.")
    centers = (
        None if isinstance(init, Integral | float) else as_centers(init, points.shape[1], "init")
    )
    k = check_k(init if centers is None else len(centers), len(points))
    require_distinct(points, k)

    recording = Recording(points)
    steps = Primitives(X := recording.X, weights := np.ones(len(X)))
    if centers is None and start == "k-means++":
        best = partial(initialization.best_candidate, distance=_SQUARED.table)
        watched: Any = {"best_candidate": best, "watch": recording.add_seed}
        centers = X[initialization.kmeans_plus_plus(X, weights, k, rng, True, **watched)]
    elif centers is None:
        centers = steps.start(k, start, rng)
    recording.add("start", centers)

    recorder = _Recorder(recording, _SQUARED if euclidean else chosen, centers)
    steps.assign, steps.means = recorder.assign, partial(cluster_means, weights=weights)
    run = steps.lloyd(centers, max_iter, recorder)
    if search != "none" and run.converged:
        recorder.searching = True
        run = _search(steps, run, search, max_iter, rng, recorder)
    stop: Stop = "converged" if run.converged else "cycle" if recorder.cycling else "max_iter"
    return Trace(X, "kmeans", metric_name(metric, chosen), p, tuple(recording.steps), stop)


def _search(
    watched: Primitives,
    run: kmeans.Clustering,
    effort: str,
    max_iter: int,
    rng: np.random.Generator,
    recorder: "_Recorder",
) -> kmeans.Clustering:
    X, k = watched.X, len(run.centers)
    steps = Primitives(X, watched.weights)
    if engine.is_worthwhile(30 * X.size * k):  # Each trial takes about so many passes.
        from clusterlab.fitting.kmeans.fast import fast_primitives

        steps = fast_primitives(X, watched.weights, k).for_one_run()
    watch = partial(recorder, bounded=False)
    improve(steps, run, effort, max_iter, rng, watch=watch)
    descend = partial(watched.lloyd, max_iter=max_iter, watch=recorder)
    return polish(steps, descend(recorder.recording.steps[-1].centers), descend, watch)


class _Recorder:
    """The ``assign`` and the ``watch`` of a recorded run."""

    def __init__(self, recording: Recording, metric: Metric, start: np.ndarray) -> None:
        self.recording, self.metric = recording, metric
        self.bounds = BoundedAssign(len(recording.X), start, Metric("euclidean").table)
        self.searching, self.cycling, self._seen = False, False, set[bytes]()

    def assign(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        if self.metric is _SQUARED:
            return self.bounds(X, centers)
        self.metric.check(centers, "the centres")
        return kmeans.assign(X, centers, self.metric.table)

    def __call__(
        self, kind: Kind, centers: np.ndarray, labels: np.ndarray, bounded: bool = True
    ) -> bool:
        """Record a step. Returns whether the run has been at these centres before."""
        last = self.recording.steps[-1]
        # Each descent of the search would begin by confirming where the last one ended.
        idle = self.searching and (kind == "update" or last.kind == "assign")
        if idle and np.allclose(centers, last.centers, 1e-14, 0) and (labels == last.labels).all():
            return False
        cost = float(self.metric.to_own_center(self.recording.X, centers, labels).sum())
        bounded = bounded and kind == "assign" and self.metric is _SQUARED
        measured = self.bounds.measured if bounded else None
        self.recording.add(kind, centers, labels, cost, measured=measured)
        if kind == "assign" and not self.searching:
            self.cycling = centers.tobytes() in self._seen
            self._seen.add(centers.tobytes())
        return self.cycling
