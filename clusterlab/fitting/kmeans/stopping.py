"""The ``watch`` of a fit: scikit-learn's ``tol`` and ``verbose``."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterlab.core.kmeans import Clustering
from clusterlab.support.progress import heartbeat


def mean_variance(X: Any) -> float:
    """What ``tol`` is a share of."""
    if hasattr(X, "indptr"):
        return float((X.power(2).mean(axis=0) - X.mean(axis=0) ** 2).mean())
    return float(X.var(axis=0, dtype=np.float64).mean())


@dataclass(frozen=True)
class Stopping:
    max_iter: int
    tolerance: float  # on the sum of the centres' squared moves in one update
    verbose: bool

    def descend(
        self, lloyd: Callable[..., Clustering], start: np.ndarray, cost: Callable[..., float]
    ) -> Clustering:
        """``iterations`` counts as scikit-learn does: the one that changes nothing is included."""
        before, shift, count = start, np.inf, 0

        def watch(step: str, centers: np.ndarray, labels: Any) -> bool:
            nonlocal before, shift, count
            if step == "update":
                heartbeat()
                if self.tolerance:
                    before, shift = centers, float(np.square(centers - before).sum())
            elif self.verbose:
                print(f"Iteration {count}, inertia {cost(centers, labels)}.")
                count += 1
            return shift <= self.tolerance

        if self.verbose:
            print("Initialization complete.")
        run = lloyd(start, self.max_iter, watch)
        if self.verbose and run.converged:
            print("No label changed: strict convergence.")
        elif self.verbose and shift <= self.tolerance:
            print(f"The center shift {shift} is within tolerance {self.tolerance}.")
        iterations = min(run.iterations + run.converged, self.max_iter)
        return Clustering(*run[:2], iterations, run.converged or shift <= self.tolerance)
