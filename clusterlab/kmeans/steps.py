"""K-means with every step recorded."""

from numbers import Integral
from typing import Any

import numpy as np

from clusterlab.checks import (
    as_centers,
    as_generator,
    as_points,
    as_weights,
    check_choice,
    check_count,
    check_k,
)
from clusterlab.distances import Metric, MetricLike, feature_metric
from clusterlab.kmeans.lloyd import Lloyd, Problem
from clusterlab.kmeans.search import improve
from clusterlab.kmeans.starts import seeds, starting_centers
from clusterlab.recording import Recording, metric_name
from clusterlab.rows import require_distinct
from clusterlab.trace import Kind, Stop, Trace


class _AnyMetric(Lloyd):
    """The same loop with another distance, where the mean may raise the cost."""

    def __init__(self, problem: Problem, centers: np.ndarray, metric: Metric) -> None:
        super().__init__(problem, centers)
        self.metric, self._seen = metric, set[bytes]()

    def relabel(self) -> tuple[bool, bool]:
        self.metric.check(self.centers, "the centres")
        before, self.labels = self.labels, self.metric.nearest(self.problem.X, self.centers)[0]
        rows = np.flatnonzero(before != self.labels)
        return len(rows) > 0, self.account_for(
            np.column_stack([rows, before[rows]]).astype(np.int32)
        )

    def errors(self) -> np.ndarray:
        return self.metric.to_own_center(self.problem.X, self.centers, self.labels)

    def measured(self) -> None:
        return None

    def been_here(self) -> bool:
        state = self.centers.tobytes()
        self.cycling = state in self._seen
        self._seen.add(state)
        return self.cycling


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

    problem, recording = Problem(points, as_weights(None, len(points))), Recording(points)
    if centers is None and start == "k-means++":
        centers = problem.centers_at(recording.add_seeds(seeds(problem, k, rng)))
    elif centers is None:
        centers = starting_centers(problem, k, start, rng)
    recording.add("start", centers)

    def record(kind: Kind, run: Lloyd) -> None:
        measured = run.measured() if kind == "assign" else None
        recording.add(kind, run.centers, run.labels, run.cost(), measured=measured)

    run = Lloyd(problem, centers) if euclidean else _AnyMetric(problem, centers, chosen)
    run.watcher = record
    run.assign()
    run.descend(max_iter, getattr(run, "been_here", None))
    if search != "none" and run.converged:
        run = improve(run, search, max_iter, rng)
    stop: Stop = "cycle" if getattr(run, "cycling", False) else "max_iter"
    stop = "converged" if run.converged else stop
    return Trace(recording.X, "kmeans", metric_name(metric, chosen), p, recording.steps, stop)
