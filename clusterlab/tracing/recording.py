"""Collects the steps of a trace."""

from typing import Any

import numpy as np

from clusterlab.measures.metrics import Metric, MetricLike
from clusterlab.support.checks import read_only, require_memory
from clusterlab.support.progress import heartbeat
from clusterlab.trace import Kind, Step


class Recording:
    """Copies each state it is shown, sharing the arrays that did not change."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = read_only(X.astype(np.float64))
        self.steps: list[Step] = []
        self._labels = np.full(len(X), -1, np.int32)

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
            self._labels = labels.astype(np.int32)
        self.steps.append(Step(kind, centers, self._labels, cost, **details))
        heartbeat()

    def add_seeds(self, rows: np.ndarray, metric: Metric) -> None:
        """The draws of k-means++, each with the chances that the points had."""
        odds, nearest = np.ones(len(self.X)), np.full(len(self.X), np.inf)
        for count in range(1, len(rows) + 1):
            self.add("seed", centers := self.X[rows[:count]], chances=odds / (odds.sum() or 1.0))
            odds = nearest = np.minimum(nearest, metric.table(self.X, centers[-1:])[:, 0])


def metric_name(given: MetricLike, chosen: Metric) -> str:
    """The name to show: an alias gives way to the usual name, but Minkowski's keeps its p."""
    if callable(chosen.name):
        return getattr(chosen.name, "__name__", "custom")
    return "minkowski" if given == "minkowski" else chosen.name
