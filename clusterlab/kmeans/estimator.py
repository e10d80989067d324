"""The K-means estimator."""

from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import clone

from clusterlab.checks import as_centers, as_generator, check_choice, check_k, is_dask_array
from clusterlab.distances import Metric
from clusterlab.estimator import Outcome, Partitioner, Restart, Solver
from clusterlab.kmeans.lloyd import Lloyd, Problem
from clusterlab.kmeans.nearest import nearest_centers, squared_errors
from clusterlab.kmeans.search import improve
from clusterlab.kmeans.starts import starting_centers
from clusterlab.machine.compiled import read_only
from clusterlab.progress import Progress
from clusterlab.rows import count_distinct, require_distinct

if TYPE_CHECKING:
    from clusterlab.kmeans.blocks import Blocks


class KMeans(Partitioner):
    """K-means that runs until no label changes, then searches for a better optimum.

    X may be a Dask array, which is never gathered: starts and restarts use a sample, the winner
    descends on all the blocks, and ``labels_`` is a Dask array.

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
        The rounds in the longest descent on the way to the result, and whether the last round
        changed nothing.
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
            init: Any = as_centers(self.init, X.shape[1], "init", k)
        else:
            init = check_choice(self.init, "init", ("k-means++", "random", "range"))
        kept = slice(None) if weights.all() else weights > 0
        problem = Problem(read_only(X[kept]), read_only(weights[kept]))
        require_distinct(problem.X, k)
        settings = k, init, self._effort, self.max_iter
        return Metric("euclidean"), partial(_solve, X, problem, *settings), None

    def _nearest(self, X: np.ndarray) -> np.ndarray:
        return nearest_centers(X, self._fitted_centers())

    def _costs(self, X: np.ndarray) -> np.ndarray:
        return squared_errors(X, self._fitted_centers())

    def _fit(self, X: Any, sample_weight: Any) -> None:
        if not is_dask_array(X):
            super()._fit(X, sample_weight)
            return
        from clusterlab.kmeans.blocks import BlockLloyd, Blocks

        blocks, rng = Blocks(X, sample_weight), as_generator(self.random_state)
        self._count_restarts()
        with Progress("KMeans"):
            start, pilot = self._start_for(blocks, rng)
            run = BlockLloyd(blocks, start)
            run.assign()
            run.descend(self.max_iter)
            if not self._start_is_given:
                run.sort_clusters(self.max_iter)
            whole = Restart(
                blocks.cost(run.centers), None, run.n_iter, run.converged, start, run.centers
            )
        self.restarts_ = pilot.restarts_ if pilot else [whole]
        self.best_restart_ = pilot.best_restart_ if pilot else 0
        self.sample_size_ = len(pilot.labels_) if pilot else None
        self.q_sample_size_ = pilot and pilot.q_sample_size_
        labels = blocks.lazily(partial(nearest_centers, centers=run.centers), np.int32)
        self._finish(blocks.X, Metric("euclidean"), (whole, labels, None))

    def _start_for(
        self, blocks: "Blocks", rng: np.random.Generator
    ) -> tuple[np.ndarray, Self | None]:
        """Centres to descend from, and the fit on a sample that chose them, if any."""
        k = check_k(self._asked_k() or 8, len(blocks.X))
        if self._start_is_given and self._effort == "none":
            return as_centers(self.init, blocks.X.shape[1], "init", k), None
        points, weights = blocks.sample(max(20_000, 100 * k), int(rng.integers(2**63)))
        # If the sample has too few distinct rows, repeated centres will take far points instead.
        pilot = clone(self).set_params(n_clusters=count_distinct(points, k), random_state=rng)
        pilot.fit(points, sample_weight=weights)
        return np.resize(pilot.cluster_centers_, (k, points.shape[1])), pilot

    def predict(self, X: Any) -> Any:
        """Each row's nearest centre; the lowest-numbered, in a tie. Lazy for a Dask array."""
        if not is_dask_array(X):
            return super().predict(X)
        return self._blocks(X).lazily(
            partial(nearest_centers, centers=self._fitted_centers()), np.int32
        )

    def transform(self, X: Any) -> Any:
        """The (n, K) distances from each row to each centre. Lazy for a Dask array."""
        if not is_dask_array(X):
            return self._distances(X)
        blocks, centers = self._blocks(X), self._fitted_centers()
        return blocks.lazily(partial(self._metric.table, centers=centers), float, len(centers))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the SSE of X under the fitted centres, so that higher is better."""
        if not is_dask_array(X):
            return super().score(X, sample_weight=sample_weight)
        return -self._blocks(X, sample_weight).cost(self._fitted_centers())

    def _blocks(self, X: Any, sample_weight: Any = None) -> "Blocks":
        from clusterlab.kmeans.blocks import Blocks

        blocks = Blocks(X, sample_weight)
        self._check_columns(blocks.X)
        return blocks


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
        run.sort_clusters(max_iter)
    labels = run.labels if len(run.labels) == len(X) else nearest_centers(X, run.centers)
    return Restart(run.cost(), None, run.n_iter, run.converged, start, run.centers), labels, None
