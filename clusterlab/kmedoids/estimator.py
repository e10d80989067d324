"""The K-medoids estimator."""

from typing import Any

import numpy as np

from clusterlab.checks import as_centers, as_row_numbers, check_choice, check_count
from clusterlab.distances import Metric, MetricLike, choose_metric
from clusterlab.estimator import Partitioner, Solver
from clusterlab.kmedoids.solver import MedoidSolver


class KMedoids(Partitioner):
    """K-medoids that swaps until no swap helps, then searches for a better optimum.

    Parameters and attributes not listed here are those of :class:`KMeans`.

    Parameters
    ----------
    metric, p, metric_params
        As in :func:`distance_table`, with further keywords for SciPy or the function. Under
        ``"precomputed"``, ``X[i, j]`` is the distance from point i to medoid j.
    init
        ``"k-means++"``, ``"random"``, PAM's ``"build"``, K row numbers, or (K, d) points whose
        nearest rows are taken. Given medoids keep their order. Otherwise the rows are sorted
        (under ``"precomputed"``, left in order) and clusters are numbered as they first appear.
    search
        Also ``"exact"``, which proves the optimum for up to 500 distinct rows.
    max_iter
        The most passes over the candidates in one descent.
    sample_size
        How many rows to search; None for all. ``"auto"`` takes all up to 20,000 distinct rows
        (10,000 if the metric needs a matrix), and otherwise 5,000 or 40 K, whichever is more.

    Attributes
    ----------
    medoid_indices_
        The medoids' row numbers in X.
    cluster_centers_
        Those rows; None under ``"precomputed"``.
    inertia_
        The sum of distances over all rows, sample or not.

    Examples
    --------
    >>> model = KMedoids(2, random_state=0).fit([[0], [1], [2], [10], [11], [12]])
    >>> model.medoid_indices_.tolist(), model.inertia_
    ([1, 4], 4.0)
    """

    _searches = (*Partitioner._searches, "exact")

    def __init__(
        self,
        n_clusters: int | None = None,
        metric: MetricLike = "manhattan",
        *,
        p: float | None = None,
        metric_params: dict[str, Any] | None = None,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        select: str = "cost",
        q_over: str = "pairs",
        search: str = "auto",
        max_iter: int = 10_000,
        sample_size: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.init = init
        self.n_init = n_init
        self.select = select
        self.q_over = q_over
        self.search = search
        self.max_iter = max_iter
        self.sample_size = sample_size
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _solver(
        self, X: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
    ) -> tuple[Metric, Solver, int | None]:
        metric = choose_metric(self.metric, X, self.p, self.metric_params, weights)
        if not self._start_is_given:
            init: Any = check_choice(self.init, "init", ("k-means++", "random", "build"))
        elif np.ndim(self.init) == 2 and not metric.precomputed:
            metric.check(init := as_centers(self.init, X.shape[1], "init", k), "init")
        else:
            init = as_row_numbers(self.init, len(X), "init", k)
        if self.sample_size not in ("auto", None):
            check_count(self.sample_size, "sample_size")
        settings = k, init, self._effort, self.max_iter, self.sample_size
        solver = MedoidSolver(metric, X, weights, *settings, rng)
        return metric, solver, solver.sample_size

    def _nearest(self, X: np.ndarray) -> np.ndarray:
        return self._metric.nearest(X, self._fitted_centers())[0]

    def _costs(self, X: np.ndarray) -> np.ndarray:
        return self._metric.nearest(X, self._fitted_centers())[1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
