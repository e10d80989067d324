"""K-means itself: assign, update, repeat. A fit and a trace both run this loop."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clusterlab.checks import too_few_distinct
from clusterlab.kmeans.means import Sums
from clusterlab.machine.compiled import read_only
from clusterlab.progress import heartbeat
from clusterlab.rows import sorted_order
from clusterlab.trace import Kind

Watcher = Callable[[Kind, Any], None]


class Descent:
    """The loop, whatever holds the data and however the nearest centre is found."""

    centers: np.ndarray
    sums: Sums
    n_iter = 0
    converged = False
    watcher: Watcher | None = None

    def relabel(self) -> tuple[bool, bool]:
        """Update labels and sums. Returns whether a label changed, and if a cluster is empty."""
        raise NotImplementedError

    def farthest_point(self) -> tuple[np.ndarray, float]:
        """The point farthest from its centre, and that distance."""
        raise NotImplementedError

    def place(self, centers: np.ndarray) -> None:
        self.centers = read_only(centers)

    def report(self, kind: Kind) -> None:
        if self.watcher:
            self.watcher(kind, self)

    def assign(self, kind: Kind = "assign") -> bool:
        """Send points to their nearest centres. A centre left empty takes the farthest point."""
        changed, empty = self.relabel()
        while empty:
            point, gap = self.farthest_point()
            if gap == 0:
                raise too_few_distinct(len(self.centers), np.count_nonzero(self.sums.counts))
            centers = self.centers.copy()
            centers[self.sums.counts.argmin()] = point
            self.place(centers)
            changed, empty = True, self.relabel()[1]
        self.report(kind)
        return changed

    def update(self, kind: Kind = "update") -> None:
        """Move centres to their means."""
        self.place(self.sums.means)
        self.report(kind)

    def descend(self, max_iter: int, enough: Callable[[], bool] | None = None) -> None:
        """From assigned points, alternate the steps until no label changes."""
        for rounds in range(1, max_iter + 1):
            self.n_iter = max(self.n_iter, rounds)
            self.update()
            self.converged = not self.assign()
            if self.converged or (enough and enough()):
                return
            heartbeat()

    def renumber(self, order: np.ndarray) -> None:
        """Give number k to the cluster that had ``order[k]``."""
        self.centers = read_only(self.centers[order])
        self.sums.slabs = self.sums.slabs.take(order, axis=1)

    def sort_clusters(self, max_iter: int) -> None:
        """Number the clusters by their centres. If a tied point changes sides, descend again."""
        while (order := sorted_order(self.centers)).tolist() != list(range(len(order))):
            self.renumber(order)
            if self.assign() and self.converged:
                self.descend(max_iter)
