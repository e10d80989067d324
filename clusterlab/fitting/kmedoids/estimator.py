"""The K-medoids estimator."""

from dataclasses import replace
from typing import Any

import numpy as np

from clusterlab.fitting.estimator import Partitioner
from clusterlab.fitting.kmedoids.solver import MedoidSolver, Settings
from clusterlab.measures.metrics import MetricLike, choose_metric
from clusterlab.support import checks

_INITS = ("k-means++", "k-medoids++", "random", "build", "heuristic")


class KMedoids(Partitioner):
    """K-medoids that swaps until no swap helps, then searches for a better optimum.

    Parameters and attributes not listed here are those of :class:`KMeans`.

    Parameters
    ----------
    metric, p, metric_params
        As in :func:`distance_table`, with further keywords for SciPy or the function. Under
        ``"precomputed"``, ``X[i, j]`` is the distance from point i to medoid j. With a function,
        X may be any sequence of objects, such as words or series of unequal length.
    method
        ``"pam"``, ``"fasterpam"`` or ``"alternate"``, with no effect: a fit always swaps, which
        can make any move that alternating can, and many more.
    init
        ``"k-means++"`` or its other name ``"k-medoids++"``, ``"random"``, PAM's ``"build"``, the K
        most central rows (``"heuristic"``), K row numbers, or (K, d) points whose nearest rows are
        taken. Given medoids keep their order. Otherwise the rows are sorted (a matrix and objects
        are left in order) and clusters are numbered as they first appear.
    search
        Also ``"exact"``, which proves the optimum for up to 500 distinct rows.
    max_iter
        The most passes over the candidates in one descent. At 0 the start is the result.
    sample_size
        How many rows to search; None for all. ``"auto"`` takes all up to 20,000 distinct rows
        (10,000 if the metric needs a matrix), and otherwise the larger of 5,000 and 40 × K.

    Attributes
    ----------
    medoid_indices_
        The medoids' row numbers in X.
    cluster_centers_
        Those rows or objects; None under ``"precomputed"``.
    inertia_
        The sum of distances over all rows, sample or not.

    Examples
    --------
    >>> model = KMedoids(2, random_state=0).fit([[0], [1], [2], [10], [11], [12]])
    >>> model.medoid_indices_.tolist(), model.inertia_
    ([1, 4], 4.0)
    """

    __module__ = "clusterlab"  # Pickles name the public class, wherever this file moves.
    _searches = (*Partitioner._searches, "exact")

    def __init__(
        self,
        n_clusters: int | None = None,
        metric: MetricLike = "manhattan",
        *,
        p: float | None = None,
        metric_params: dict[str, Any] | None = None,
        method: str = "pam",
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
        self.method = method
        self.init = init
        self.n_init = n_init
        self.select = select
        self.q_over = q_over
        self.search = search
        self.max_iter = max_iter
        self.sample_size = sample_size
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.check_count(self.max_iter, "max_iter", least=0)
        checks.check_choice(self.method, "method", ("pam", "fasterpam", "alternate"))
        if not self._start_is_given:
            checks.check_choice(self.init, "init", _INITS)
        if self.sample_size not in ("auto", None):
            checks.check_count(self.sample_size, "sample_size")

    def _as_points(self, X: Any, fitting: bool) -> np.ndarray:
        objects = not hasattr(self, "n_features_in_")
        if fitting:
            objects = callable(self.metric) and not checks.is_sparse(X)
            objects = objects and not checks.is_table_of_numbers(X)
        metric = self.metric if fitting else self._metric.name
        return checks.as_objects(X) if objects else checks.as_points(X, metric=metric)

    def _solver(
        self, X: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
    ) -> MedoidSolver:
        metric = choose_metric(self.metric, X, self.p, self.metric_params, weights)
        init = self.init
        if np.ndim(init) == X.ndim == 2 and not metric.precomputed:
            init = checks.as_centers(init, X.shape[1], "init", k, metric.name)
            metric.check(init, "init")
        elif self._start_is_given:
            init = checks.as_row_numbers(init, len(X), "init", k)
        settings = Settings(k, init, self._effort, self.max_iter, self.sample_size)
        return MedoidSolver(replace(metric, always_compile=True), X, weights, settings, rng)

    def _fitted_centers(self) -> np.ndarray:
        """People do edit ``cluster_centers_``, to reorder the clusters."""
        centers = self.cluster_centers_
        if centers is None:
            return self.medoid_indices_
        if not hasattr(self, "n_features_in_"):
            return checks.as_objects(centers)
        d, metric = self.n_features_in_, self._metric.name
        return checks.as_centers(centers, d, "cluster_centers_", None, metric)

    def _costs(self, X: np.ndarray) -> np.ndarray:
        return self._metric.nearest(X, self._fitted_centers())[1]

    def predict(self, X: Any) -> np.ndarray:
        """Each row's nearest medoid; the lowest-numbered, in a tie."""
        points = self._checked(X)
        return self._metric.nearest(points, self._fitted_centers())[0]

    def transform(self, X: Any) -> np.ndarray:
        """The (n, K) distances from each row to each medoid, in float64."""
        points = self._checked(X)
        return self._metric.table(points, self._fitted_centers())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = callable(self.metric) or self.metric == "nan_euclidean"
        return tags
