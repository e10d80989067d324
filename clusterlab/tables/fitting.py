"""The fits behind a sweep: full ones that are reported, and quick ones that are only averaged."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import clusterlab as cl
from clusterlab.checks import as_points, check_choice
from clusterlab.kmeans.lloyd import Lloyd, Problem
from clusterlab.kmeans.starts import starting_centers
from clusterlab.machine.compiled import read_only
from clusterlab.rows import count_distinct

SAMPLE_ROWS = {"kmeans": 5_000, "kmedoids": 2_000}
QUICK_ROUNDS = 12


@dataclass(frozen=True)
class Method:
    """A way to cluster: ``"kmeans"`` or ``"kmedoids"``, and the seed of every random choice."""

    name: str
    random_state: int | None

    def __post_init__(self) -> None:
        check_choice(self.name, "method", tuple(SAMPLE_ROWS))

    @property
    def metric(self) -> str:
        return "euclidean" if self.name == "kmeans" else "manhattan"

    def fit(self, X: np.ndarray, k: int, **options: Any) -> Any:
        estimator = cl.KMeans if self.name == "kmeans" else cl.KMedoids
        return estimator(k, **{"random_state": self.random_state, **options}).fit(X)


class QuickFits:
    """Single short descents on one array, for any K up to ``largest``."""

    def __init__(self, X: np.ndarray, largest: int, method: Method, rng: np.random.Generator):
        self.X, self.method, self.rng = as_points(X), method, rng
        self.most = count_distinct(X, largest)
        if method.name == "kmeans":
            # The first K centres that k-means++ draws are a start for K, so one draw serves all.
            self.problem = Problem(self.X, read_only(np.ones(len(X))))
            self.seeds = starting_centers(self.problem, self.most, "k-means++", rng)

    def fit(self, k: int, start: np.ndarray | None = None) -> tuple[float, np.ndarray]:
        """Return the cost and the labels. K is cut down to the number of distinct rows."""
        k = min(k, self.most)
        if self.method.name == "kmeans":
            run = Lloyd(self.problem, (self.seeds if start is None else start)[:k])
            run.assign()
            run.descend(QUICK_ROUNDS)
            return run.cost(), run.labels
        init = "k-means++" if start is None else start[:k]
        model = self.method.fit(
            self.X, k, init=init, search="none", n_init=1, random_state=self.rng
        )
        return model.inertia_, model.labels_
