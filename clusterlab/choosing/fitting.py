"""The fits behind a sweep: full ones that are reported, and quick ones that are only averaged."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from clusterlab.fitting.kmeans.estimator import KMeans
from clusterlab.fitting.kmedoids.estimator import KMedoids

SAMPLE_ROWS = {"kmeans": 5_000, "kmedoids": 2_000}
QUICK_ITERATIONS, QUICK_ROWS = 12, 2_000


@dataclass(frozen=True)
class Method:
    """``"kmeans"`` or ``"kmedoids"``, its distance, and the seed of every random choice."""

    name: str
    metric: Any
    random_state: Any

    def fit(self, X: np.ndarray, k: int, **options: Any) -> Any:
        options = {"random_state": self.random_state, **options}
        if self.name == "kmeans":
            return KMeans(k, **options).fit(X)
        return KMedoids(k, self.metric, **options).fit(X)

    def quick_fit(self, X: np.ndarray, k: int, init: Any = "k-means++") -> Any:
        """One short descent, with no search."""
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return self.fit(X, k, init=init, search="none", n_init=1, max_iter=QUICK_ITERATIONS)

    def subset(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return X[np.ix_(rows, rows)] if self.metric == "precomputed" else X[rows]
