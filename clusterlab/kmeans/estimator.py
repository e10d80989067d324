"""The K-means estimator."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clusterlab.checks import as_centers, check_choice
from clusterlab.distances import Metric
from clusterlab.estimator import Outcome, Partitioner, Restart, Solver
from clusterlab.kmeans.lloyd import Lloyd, Problem, nearest_centers
from clusterlab.kmeans.search import improve
from clusterlab.kmeans.starts import starting_centers
from clusterlab.machine.compiled import read_only
from clusterlab.rows import require_distinct, sorted_order


class KMeans(Partitioner):
    """K-means that runs until no label changes, then searches for a better optimum.

    Parameters
    ----------
    n_clusters
        K, at most the number of distinct rows. Left out, it is the number of given starts, or
        else 8 or as many as X allows.
    init
        ``"k-means++"``, ``"random"`` rows, anywhere in the data's ``"range"``, or (K, d) centres.
        Given centres keep their order. Otherwise clusters are numbered by sorting their centres
        on the first column, then the second, and so on.
    n_init
        The number of restarts. ``"auto"`` is 10 for drawn starts with ``search="none"`` or
        ``select="q"``, and otherwise 1.
    select, q_over
        The winning restart has the lowest ``"cost"`` or ``"q"``, with Q read over ``"pairs"`` or
        ``"centers"``.
    search
        ``"none"`` stops at the first local optimum. ``"standard"`` moves centres and descends
        again, and ``"thorough"`` does more of that. ``"auto"`` is ``"none"`` from given centres
        and otherwise ``"standard"``.
    max_iter
        The most rounds in one descent.
    n_jobs
        How many restarts joblib runs at once. It never changes the result.
    random_state
        A seed repeats the result, whatever the number of threads.

    Attributes
    ----------
    labels_, cluster_centers_, inertia_
        Each row's cluster, the (K, d) centres in float64, and the SSE over all rows.
    n_iter_, converged_
        The rounds on the way to the result, and whether the last one changed nothing.
    restarts_, best_restart_
        Every run's ``cost``, ``q``, ``n_iter``, ``converged``, ``start`` and ``centers``, and the
        winner's position in that list.
    sample_size_, q_sample_size_
        The rows used to search, and to compute Q, where that was a sample; otherwise None.

    Examples
    --------
    >>> model = KMeans(2, random_state=0).fit([[0], [1], [2], [10], [11], [12]])
    >>> model.cluster_centers_.tolist(), model.inertia_
    ([[1.0], [11.0]], 4.0)
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        select: str = "cost",
        q_over: str = "pairs",
        search: str = "auto",
        max_iter: int = 10_000,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.select = select
        self.q_over = q_over
        self.search = search
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _solver(
        self, X: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
    ) -> tuple[Metric, Solver, None]:
        if self._start_is_given:
            init: Any = as_centers(self.init, X, "init", k)
        else:
            init = check_choice(self.init, "init", ("k-means++", "random", "range"))
        kept = slice(None) if weights.all() else weights > 0
        problem = Problem(read_only(X[kept]), read_only(weights[kept]))
        require_distinct(problem.X, k)
        settings = k, init, self._effort, self.max_iter
        return Metric("euclidean"), partial(_solve, X, problem, *settings), None

    def _nearest(self, X: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
        centers = self._fitted_centers()
        labels = nearest_centers(X, centers)
        return labels, partial(Metric("sqeuclidean").to_own_center, X, centers, labels)


def _solve(
    X: np.ndarray,
    problem: Problem,
    k: int,
    init: str | np.ndarray,
    effort: str,
    max_iter: int,
    rng: np.random.Generator,
) -> Outcome:
    start = starting_centers(problem, k, init, rng) if isinstance(init, str) else init
    run = Lloyd(problem, start)
    run.assign()
    run.descend(max_iter)
    if effort != "none" and run.converged:
        run = improve(run, effort, max_iter, rng)
    if isinstance(init, str):
        _sort_clusters(run, max_iter)
    labels = run.labels if len(run.labels) == len(X) else nearest_centers(X, run.centers)
    return Restart(run.cost(), None, run.n_iter, run.converged, start, run.centers), labels, None


def _sort_clusters(run: Lloyd, max_iter: int) -> None:
    # Renumbering can hand a tied point to another cluster, and then the descent goes on.
    while (np.diff(order := sorted_order(run.centers)) != 1).any():
        run.renumber(order)
        if run.assign() and run.converged:
            run.descend(max_iter)
