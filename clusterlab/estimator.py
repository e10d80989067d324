"""What the two estimators share: scikit-learn's conventions, restarts and choosing among them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from clusterlab.checks import (
    as_centers,
    as_generator,
    as_points,
    as_weights,
    check_choice,
    check_count,
    check_k,
)
from clusterlab.distances import Metric
from clusterlab.draws import weighted_sample
from clusterlab.progress import Progress
from clusterlab.rows import count_distinct
from clusterlab.scores import Q_READINGS, Partition, q_over_centers, q_over_pairs

Q_SAMPLE = 10_000


@dataclass(frozen=True, eq=False)
class Restart:
    """One run of a fit.

    ``cost`` covers every row, and ``q`` is None unless ``select="q"``. ``start`` and ``centers``
    are the first and last centres; under ``metric="precomputed"``, row numbers.
    """

    cost: float
    q: float | None
    n_iter: int
    converged: bool
    start: np.ndarray = field(repr=False)
    centers: np.ndarray = field(repr=False)


# A run, its labels and, for K-medoids, its medoids' rows.
Outcome = tuple[Restart, Any, np.ndarray | None]
Solver = Callable[[np.random.Generator], Outcome]


class Partitioner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """A subclass says how to make one run, and how to find nearest centres."""

    n_clusters: int | None
    init: Any
    n_init: int | str
    select: str
    q_over: str
    search: str
    max_iter: int
    n_jobs: int | None
    random_state: Any
    _searches: tuple[str, ...] = ("auto", "none", "standard", "thorough")
    _metric: Metric
    n_features_in_: int

    def _solver(
        self, X: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
    ) -> tuple[Metric, Solver, int | None]:
        """The metric, a function that makes one run, and the size of its sample, if any."""
        raise NotImplementedError

    def _nearest(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _costs(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    @property
    def _start_is_given(self) -> bool:
        return not isinstance(self.init, str)

    @property
    def _effort(self) -> str:
        if self.search == "auto":
            return "none" if self._start_is_given else "standard"
        return self.search

    def _asked_k(self) -> int | None:
        if self.n_clusters is not None:
            return check_count(self.n_clusters, "K (n_clusters)")
        return len(self.init) if self._start_is_given and np.ndim(self.init) else None

    def _count_restarts(self) -> int:
        check_choice(self.select, "select", ("cost", "q"))
        check_choice(self.q_over, "q_over", Q_READINGS)
        check_choice(self.search, "search", self._searches)
        check_count(self.max_iter, "max_iter")
        if self.select == "q" and self.n_clusters == 1:
            raise ValueError("select='q' needs K of 2 or more: Q is undefined for one cluster.")
        drawn = not self._start_is_given and self.init != "build"
        if self.n_init == "auto":
            return 10 if drawn and (self._effort == "none" or self.select == "q") else 1
        count = check_count(self.n_init, "n_init")
        return count if drawn or self._effort != "none" else 1

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. A row of weight w counts as w rows; ``y`` is ignored."""
        self._fit(X, sample_weight)
        if not self.converged_:
            message = f"The fit was still changing at max_iter={self.max_iter}. Raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _fit(self, X: Any, sample_weight: Any) -> None:
        points, rng = as_points(X), as_generator(self.random_state)
        weights = as_weights(sample_weight, len(points))
        k = check_k(self._asked_k() or count_distinct(points[weights > 0], 8), len(points))
        with Progress(type(self).__name__, count := self._count_restarts()) as progress:
            metric, solve, sample_size = self._solver(points, weights, k, rng)
            q_sample_size = None
            if self.select == "q":
                solve, q_sample_size = _with_q(solve, self.q_over, metric, points, weights, rng)
            best = self._best_restart(solve, count, rng, progress)
        self.sample_size_, self.q_sample_size_ = sample_size, q_sample_size
        self._finish(X if hasattr(X, "columns") else points, metric, best)

    def _best_restart(
        self, solve: Solver, count: int, rng: np.random.Generator, progress: Progress
    ) -> Outcome:
        # Each restart has its own seed, so it does not matter where or when it runs.
        generators = map(np.random.default_rng, rng.integers(2**63, size=count))
        outcomes: Any = map(solve, generators)
        if count > 1 and effective_n_jobs(self.n_jobs) > 1:
            progress.appear()
            outcomes = Parallel(self.n_jobs, return_as="generator")(map(delayed(solve), generators))
        restarts, least = list[Restart](), np.inf
        for outcome in outcomes:
            if (score := getattr(outcome[0], self.select)) < least * (1 - 1e-12):
                least, position, best = score, len(restarts), outcome
            restarts.append(outcome[0])
            progress.advance()
        self.restarts_, self.best_restart_ = restarts, position
        return best

    def _finish(self, X: Any, metric: Metric, best: Outcome) -> None:
        validate_data(self, X, skip_check_array=True)
        self._metric, (winner, self.labels_, medoids) = metric, best
        self.cluster_centers_ = winner.centers.copy() if winner.centers.ndim == 2 else None
        self.inertia_, self.n_iter_, self.converged_ = winner.cost, winner.n_iter, winner.converged
        if medoids is not None:
            self.medoid_indices_ = medoids

    def _check_columns(self, X: Any) -> None:
        check_is_fitted(self)
        validate_data(self, X, reset=False, skip_check_array=True)

    def _checked(self, X: Any) -> np.ndarray:
        points = as_points(X)
        self._check_columns(X if hasattr(X, "columns") else points)
        self._metric.check(points)
        return points

    def _distances(self, X: Any) -> np.ndarray:
        points = self._checked(X)
        return self._metric.table(points, self._fitted_centers())

    def _fitted_centers(self) -> np.ndarray:
        """People do edit ``cluster_centers_``, to reorder the clusters."""
        if self.cluster_centers_ is None:
            return self.medoid_indices_
        return as_centers(self.cluster_centers_, self.n_features_in_, "cluster_centers_")

    def predict(self, X: Any) -> np.ndarray:
        """Each row's nearest centre; the lowest-numbered, in a tie."""
        return self._nearest(self._checked(X))

    def transform(self, X: Any) -> np.ndarray:
        """The (n, K) distances from each row to each centre, in float64."""
        return self._distances(X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the cost of X under the fitted centres, so that higher is better."""
        points = self._checked(X)
        return -float((self._costs(points) * as_weights(sample_weight, len(points))).sum())

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return ``labels_``."""
        return self.fit(X, sample_weight=sample_weight).labels_

    @property
    def _n_features_out(self) -> int:
        return len(self._fitted_centers())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_metric")


def _with_q(
    solve: Solver,
    over: str,
    metric: Metric,
    X: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> tuple[Solver, int | None]:
    """Make each run report its Q. Over pairs of many rows, all runs are judged on one sample."""
    rows = np.flatnonzero(weights) if over == "pairs" else np.arange(len(X))
    weights, size = weights[rows], None
    if over == "pairs" and len(rows) > Q_SAMPLE:
        chosen, weights = weighted_sample(rng, weights, Q_SAMPLE)
        rows, size, weights = rows[chosen], len(chosen), weights / weights.max()
    judged = metric.subset(X, rows)

    def solve_with_q(generator: np.random.Generator) -> Outcome:
        restart, labels, medoids = solve(generator)
        split = Partition.checked(judged, labels[rows], weights)
        if over == "pairs":
            parts = q_over_pairs(split, metric)
        else:
            parts = q_over_centers(split, metric, restart.centers)
        return replace(restart, q=parts.q), labels, medoids

    return solve_with_q, size
