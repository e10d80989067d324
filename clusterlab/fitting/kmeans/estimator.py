"""The K-means estimator."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from clusterlab.fitting import tuning
from clusterlab.fitting.estimator import Partitioner, Solution
from clusterlab.fitting.kmeans import fast
from clusterlab.fitting.kmeans.solver import MeansSolver
from clusterlab.fitting.kmeans.stopping import Stopping, mean_variance
from clusterlab.support import checks
from clusterlab.support.progress import Progress
from clusterlab.support.rows import count_distinct


class KMeans(Partitioner):
    """K-means that runs until no label changes, then searches for a better optimum.

    X may be sparse, or a Dask array, which is never gathered: starts and restarts use a sample,
    the winner descends on all the blocks, and ``labels_`` is a Dask array that is not pickled.

    Parameters
    ----------
    n_clusters
        K, at most the number of distinct rows. Left out, it is the number of given starts, or
        else 8 or as many as X allows.
    init
        ``"k-means++"``, ``"random"`` rows, anywhere in the data's ``"range"``, (K, d) centres,
        or a function of ``(X, K, random_state)`` that returns them. Those two keep their order.
        Otherwise clusters are numbered by sorting their centres, column by column.
    n_init
        The number of restarts. ``"auto"`` is 10 for drawn starts with ``search="none"`` or
        ``select="q"``, and otherwise 1.
    select, q_over
        The winning restart has the lowest ``"cost"`` or ``"q"``, with Q read over ``"pairs"`` or
        ``"centers"``.
    search
        ``"none"`` stops at the first local optimum. ``"standard"`` moves centres and descends
        again, and ``"thorough"`` does more of that. ``"auto"`` is ``"none"`` from given centres
        or a function, and on sparse X; otherwise it is ``"standard"``.
    max_iter
        The most iterations in one descent.
    tol
        A descent also ends once the centres' squared moves add up to no more than this share of
        the columns' mean variance.
    verbose
        Whether to print the SSE of each iteration.
    algorithm, copy_x
        Accepted as scikit-learn's are, with no effect: bounds are always used, and X is never
        changed.
    n_jobs, random_state
        How many restarts joblib runs at once; and a seed, which alone decides the result.

    Attributes
    ----------
    labels_, cluster_centers_, inertia_
        Each row's cluster, the (K, d) centres in float64, and the SSE over all rows.
    n_iter_, converged_
        The iterations in the longest full descent, and whether the last one ended before
        ``max_iter``.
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

    __module__ = "clusterlab"  # Pickles name the public class, wherever this file moves.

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
        tol: float = 0.0,
        verbose: int = 0,
        algorithm: str = "lloyd",
        copy_x: bool = True,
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
        self.tol = tol
        self.verbose = verbose
        self.algorithm = algorithm
        self.copy_x = copy_x
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.check_count(self.max_iter, "max_iter")
        if isinstance(self.init, str):
            checks.check_choice(self.init, "init", ("k-means++", "random", "range"))
        if not isinstance(self.tol, Real) or not 0 <= float(self.tol) < np.inf:
            raise ValueError(f"tol must be a number, 0 or more, got {self.tol!r}.")
        checks.check_choice(self.algorithm, "algorithm", ("lloyd", "elkan"))

    def _as_points(self, X: Any, fitting: bool) -> Any:
        if not checks.is_sparse(X):
            return checks.as_points(X)
        X = checks.as_sparse_points(X)
        return checks.as_points(X.toarray()) if X.shape[0] * X.shape[1] <= tuning.DENSE_CELLS else X

    def _stopping(self, X: Any) -> Stopping:
        tolerance = self.tol * mean_variance(X) if self.tol else 0.0
        return Stopping(self.max_iter, tolerance, bool(self.verbose))

    def _solver(self, X: Any, weights: np.ndarray, k: int, rng: np.random.Generator) -> MeansSolver:
        init = self.init
        if self._start_is_given:
            init = checks.as_centers(init, X.shape[1], "init", k)
        # A trial on sparse rows costs as much as a whole run, so it is made only on request.
        effort = "none" if self.search == "auto" and checks.is_sparse(X) else self._effort
        return MeansSolver(X, weights, k, init, effort, self._stopping(X), rng)

    def _fitted_centers(self) -> np.ndarray:
        """People do edit ``cluster_centers_``, to reorder the clusters."""
        return checks.as_centers(self.cluster_centers_, self.n_features_in_, "cluster_centers_")

    def _costs(self, X: Any) -> np.ndarray:
        return fast.labels_and_errors(X, self._fitted_centers())[1]

    def _fit(self, X: Any, sample_weight: Any) -> None:
        if not checks.is_dask_array(X):
            super()._fit(X, sample_weight)
            return
        from clusterlab.fitting.kmeans.blocks import as_blocks, descend_on_blocks, sample_of_blocks

        (X, blocks), rng = as_blocks(X, sample_weight), checks.as_generator(self.random_state)
        k, pilot = checks.check_k(self._asked_k() or 8, len(X)), None
        with Progress("KMeans"):
            if self._start_is_given and self._effort == "none":
                start = checks.as_centers(self.init, X.shape[1], "init", k)
            else:
                points, weights = sample_of_blocks(blocks, len(X), k, rng)
                # If the sample has too few distinct rows, the spare centres will take far points.
                settings = {"n_clusters": count_distinct(points, k), "random_state": rng}
                pilot = KMeans(**self.get_params() | settings)
                pilot._fit(points, weights)
                start = np.resize(pilot._fitted_centers(), (k, X.shape[1]))
            sort = isinstance(self.init, str)
            whole = descend_on_blocks(X, blocks, start, self._stopping(X), sort)
        self.restarts_ = pilot.restarts_ if pilot else [whole]
        self.best_restart_ = pilot.best_restart_ if pilot else 0
        self.sample_size_ = len(pilot.labels_) if pilot else None
        self.q_sample_size_ = pilot.q_sample_size_ if pilot else None
        labels = blocks.lazily(fast.nearest_centers, whole.centers, np.int32)
        self._finish(X, fast.EUCLIDEAN, Solution(whole, labels))

    def predict(self, X: Any) -> Any:
        """Each row's nearest centre; the lowest-numbered, in a tie. Lazy for a Dask array."""
        if not checks.is_dask_array(X):
            return fast.nearest_centers(self._checked(X), self._fitted_centers())
        return self._blocks(X).lazily(fast.nearest_centers, self._fitted_centers(), np.int32)

    def transform(self, X: Any) -> Any:
        """The (n, K) distances from each row to each centre. Lazy for a Dask array."""
        if not checks.is_dask_array(X):
            return fast.distances_to(self._checked(X), self._fitted_centers())
        blocks, centers = self._blocks(X), self._fitted_centers()
        return blocks.lazily(fast.distances_to, centers, float, len(centers))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the cost of X under the fitted centres, so that higher is better."""
        if not checks.is_dask_array(X):
            return super().score(X, sample_weight=sample_weight)
        return -self._blocks(X, sample_weight).cost(self._fitted_centers())

    def _blocks(self, X: Any, sample_weight: Any = None) -> Any:
        from clusterlab.fitting.kmeans.blocks import as_blocks

        check_is_fitted(self)
        X, blocks = as_blocks(X, sample_weight)
        validate_data(self, X, reset=False, skip_check_array=True)
        return blocks

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
