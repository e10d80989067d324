"""Collects the steps of a trace."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from clusterlab.distances import Metric, MetricLike
from clusterlab.machine.compiled import read_only
from clusterlab.machine.memory import require_memory
from clusterlab.trace import Kind, Step


class Recording:
    """Copies each state it is shown, sharing the arrays that did not change."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = read_only(X.astype(np.float64))
        self._steps: list[Step] = []
        self._labels = np.full(len(X), -1, np.int32)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._steps)

    def add(
        self,
        kind: Kind,
        centers: np.ndarray,
        labels: np.ndarray | None = None,
        cost: float = np.inf,
        **details: Any,
    ) -> None:
        if labels is not None and not np.array_equal(labels, self._labels):
            require_memory(400.0 * len(labels), "The next 100 steps", "Trace a sample of the rows.")
            self._labels = labels.copy()
        self._steps.append(Step(kind, centers, self._labels, cost, **details))

    def add_seeds(self, seeds: Iterable[tuple[int, np.ndarray]]) -> np.ndarray:
        """Record k-means++ drawing its rows, and return them."""
        rows, chances = [], np.full(len(self.X), 1 / len(self.X))
        for row, odds in seeds:
            rows.append(row)
            self.add("seed", self.X[rows], chances=chances)
            chances = odds / (odds.sum() or 1.0)
        return np.array(rows)


def metric_name(given: MetricLike, chosen: Metric) -> str:
    """The name to show: an alias gives way to the usual name, but Minkowski's keeps its p."""
    if callable(chosen.name):
        return getattr(chosen.name, "__name__", "custom")
    return "minkowski" if given == "minkowski" else chosen.name
