"""What the two estimators share: scikit-learn's conventions, and choosing among restarts."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn import base
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from clusterlab.core.restarts import best_of
from clusterlab.fitting import tuning
from clusterlab.fitting.sampling import weighted_sample
from clusterlab.measures.metrics import Metric
from clusterlab.measures.partition import Q_READINGS, Partition
from clusterlab.support import checks
from clusterlab.support.progress import Progress
from clusterlab.support.rows import count_distinct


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


class Solution(NamedTuple):
    restart: Restart
    labels: Any
    medoids: np.ndarray | None = None


class Partitioner(
    base.ClassNamePrefixFeaturesOutMixin,
    base.TransformerMixin,
    base.ClusterMixin,
    base.BaseEstimator,
):
    """A subclass says how to read X, how to make one run, and how to find nearest centres."""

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
    _as_points: Callable[..., Any]
    _solver: Callable[..., Any]  # It prepares the rows once, and then makes a run from a generator.
    _costs: Callable[..., np.ndarray]
    _fitted_centers: Callable[..., np.ndarray]

    @property
    def _start_is_given(self) -> bool:
        return not (isinstance(self.init, str) or callable(self.init))

    @property
    def _effort(self) -> str:
        if self.search == "auto":
            return "standard" if isinstance(self.init, str) else "none"
        return self.search

    def _check_settings(self) -> None:
        checks.check_choice(self.select, "select", ("cost", "q"))
        checks.check_choice(self.q_over, "q_over", Q_READINGS)
        checks.check_choice(self.search, "search", self._searches)
        if self.n_init != "auto":
            checks.check_count(self.n_init, "n_init")
        if self.select == "q" and self.n_clusters == 1:
            raise ValueError("select='q' needs K of 2 or more: Q is undefined for one cluster.")

    def _asked_k(self) -> int | None:
        if self.n_clusters is not None:
            return checks.check_count(self.n_clusters, "K (n_clusters)")
        return np.shape(self.init)[0] if self._start_is_given and np.ndim(self.init) else None

    def _count_restarts(self) -> int:
        drawn = not self._start_is_given and self.init not in ("build", "heuristic")
        if self.n_init == "auto":
            compares = self._effort == "none" or self.select == "q"
            return tuning.RESTARTS if drawn and compares else 1
        if drawn or self._effort != "none":
            return int(self.n_init)
        if self._start_is_given and self.n_init != 1:
            message = "Explicit initial center position passed: performing only one init."
            warnings.warn(message, RuntimeWarning, stacklevel=4)
        return 1

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. A row of weight w counts as w rows; ``y`` is ignored."""
        self._check_settings()
        self._fit(X, sample_weight)
        if not self.converged_ and self.max_iter > 0:
            message = f"The fit was still changing at max_iter={self.max_iter}. Raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _fit(self, X: Any, sample_weight: Any) -> None:
        points, rng = self._as_points(X, fitting=True), checks.as_generator(self.random_state)
        n = points.shape[0]
        weights = checks.as_weights(sample_weight, n)
        k = self._asked_k() or (
            count_distinct(points[weights > 0], 8) if points.ndim == 2 else min(n, 8)
        )
        with Progress(type(self).__name__, count := self._count_restarts()) as progress:
            solver = self._solver(points, weights, checks.check_k(k, n), rng)
            solve: Callable[..., Solution] = solver
            q_sample_size = None
            if self.select == "q":
                solve = with_q = _WithQ(solver, self.q_over, points, weights, rng)
                q_sample_size = with_q.sample_size
            restarts: list[Restart] = []

            def runs() -> Iterator[Solution]:
                for solution in self._solve_all(solve, rng.integers(2**63, size=count), progress):
                    restarts.append(solution.restart)
                    progress.advance()
                    yield solution

            # Scores that differ only by rounding are equal, and the first of equals wins.
            best = best_of(runs(), lambda run: float(f"{getattr(run.restart, self.select):.11e}"))
        self.restarts_, self.best_restart_ = restarts, restarts.index(best.restart)
        self.sample_size_, self.q_sample_size_ = solver.sample_size, q_sample_size
        self._finish(X if hasattr(X, "columns") else points, solver.metric, best)

    def _solve_all(self, solve: Any, seeds: np.ndarray, progress: Progress) -> Iterator[Solution]:
        """Each run has a generator of its own, so that ``n_jobs`` cannot change it."""
        generators = [np.random.default_rng(seed) for seed in seeds]
        if len(generators) == 1 or effective_n_jobs(self.n_jobs) == 1:
            return map(solve, generators)
        progress.appear()
        streams = get_active_backend()[0].supports_return_generator
        parallel = Parallel(self.n_jobs, return_as="generator" if streams else "list")
        return parallel(map(delayed(solve), generators))

    def _finish(self, X: Any, metric: Metric, best: Solution) -> None:
        for stale in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        if len(X.shape) == 2:
            validate_data(self, X, skip_check_array=True)
        self._metric, (winner, self.labels_, medoids) = metric, best
        self.cluster_centers_ = None if metric.precomputed else winner.centers.copy()
        self.inertia_, self.n_iter_, self.converged_ = winner.cost, winner.n_iter, winner.converged
        if medoids is not None:
            self.medoid_indices_ = medoids

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        points = self._as_points(X, fitting=False)
        if points.ndim == 2:
            named = X if hasattr(X, "columns") else points
            validate_data(self, named, reset=False, skip_check_array=True)
        self._metric.check(points)
        return points

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the cost of X under the fitted centres, so that higher is better."""
        costs = self._costs(self._checked(X))
        return -float((costs * checks.as_weights(sample_weight, len(costs))).sum())

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return ``labels_``."""
        return self.fit(X, sample_weight=sample_weight).labels_

    @property
    def _n_features_out(self) -> int:
        return len(self._fitted_centers())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_metric")

    def __getstate__(self) -> dict[str, Any]:
        """Plain data alone, so that a stored model names none of the package's inner classes."""
        state = dict(super().__getstate__())
        if "_metric" in state:
            state["_metric"] = {"name": self._metric.name, "options": self._metric.options}
            state["restarts_"] = [vars(restart) for restart in self.restarts_]
        if checks.is_dask_array(state.get("labels_")):
            del state["labels_"]  # Lazy labels hold all of X. ``predict`` gives them again.
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A parameter that is newer than a stored model takes its default."""
        parameters = inspect.signature(type(self)).parameters
        state = {name: each.default for name, each in parameters.items()} | state
        if "_metric" in state:
            stored = state["_metric"], *state["restarts_"]  # Up to 0.2.0, objects and not dicts.
            metric, *restarts = (each if isinstance(each, dict) else vars(each) for each in stored)
            state["_metric"] = Metric(metric["name"], metric["options"], always_compile=True)
            state["restarts_"] = [Restart(**restart) for restart in restarts]
        super().__setstate__(state)


class _WithQ:
    """Makes each run report its Q. Over pairs of many rows, all runs are judged on one sample."""

    def __init__(
        self, solver: Any, over: str, X: Any, weights: np.ndarray, rng: np.random.Generator
    ) -> None:
        if not isinstance(X, np.ndarray):
            raise TypeError("select='q' needs a dense X. Use select='cost' on a sparse one.")
        rows = np.flatnonzero(weights) if over == "pairs" else np.arange(len(X))
        weights, self.sample_size = weights[rows], None
        if over == "pairs" and len(rows) > tuning.Q_SAMPLE:
            chosen, weights = weighted_sample(rng, weights, tuning.Q_SAMPLE)
            rows, self.sample_size, weights = rows[chosen], len(chosen), weights / weights.max()
        self.solver, self.over, self.rows = solver, over, rows
        self.judged = partial(Partition, solver.metric.subset(X, rows), weights)

    def __call__(self, rng: np.random.Generator) -> Solution:
        (restart, labels, medoids), metric = self.solver(rng), self.solver.metric
        split = self.judged(*checks.as_labels(labels[self.rows], len(self.rows)))
        if self.over == "pairs":
            q = split.q_over_pairs(metric)[0].q
        else:
            q = split.q_over_centers(metric, restart.centers[split.clusters])[0].q
        return Solution(replace(restart, q=q), labels, medoids)
