"""Ending Lloyd's algorithm early: ``max_iter``, and scikit-learn's ``tol`` and ``verbose``."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clusterlab.support.progress import heartbeat

StopRule = Callable[[np.ndarray, np.ndarray], bool]  # from the centres and labels of an assignment


class Descent(NamedTuple):
    centers: np.ndarray
    labels: np.ndarray
    iterations: int
    converged: bool


def run_until(states: Iterator[Any], max_iter: int, stop: StopRule | None) -> Descent:
    """The last state that ``lloyd_steps`` yields before it ends or is stopped."""
    previous = np.array([])
    for updates, (centers, labels) in enumerate(states):
        if (stop and stop(centers, labels)) or updates == max_iter:
            return Descent(centers, labels, updates, np.array_equal(labels, previous))
        previous = labels
    return Descent(centers, labels, updates, True)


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
        self, lloyd: Callable[..., Descent], start: np.ndarray, cost: Callable[..., float]
    ) -> Descent:
        """``iterations`` counts as scikit-learn does: the one that changes nothing is included."""
        before, shift, count = start, np.inf, 0

        def stop(centers: np.ndarray, labels: Any) -> bool:
            nonlocal before, shift, count
            heartbeat()
            if self.tolerance and count:
                before, shift = centers, float(np.square(centers - before).sum())
            if self.verbose:
                print(f"Iteration {count}, inertia {cost(centers, labels)}.")
            count += 1
            return shift <= self.tolerance

        if self.verbose:
            print("Initialization complete.")
        run = lloyd(start, self.max_iter, stop)
        if self.verbose and run.converged:
            print("No label changed: strict convergence.")
        elif self.verbose and shift <= self.tolerance:
            print(f"The center shift {shift} is within tolerance {self.tolerance}.")
        if shift <= self.tolerance:
            return run._replace(converged=True)
        return run._replace(iterations=min(run.iterations + run.converged, self.max_iter))
