"""One K-medoids run: hold the medoids, price swaps, make them. A fit and a trace both use it."""

from copy import copy
from typing import Self

import numpy as np

from clusterlab.distances import Metric, compiled_table
from clusterlab.kmedoids.swaps import Space, State, assign_rows, regroup, scan
from clusterlab.machine.compiled import read_only
from clusterlab.machine.lanes import WIDTH
from clusterlab.machine.memory import require_memory
from clusterlab.machine.threads import WORTH_A_THREAD, spread
from clusterlab.metrics import MATRIX, new_tile
from clusterlab.progress import heartbeat


def make_space(metric: Metric, X: np.ndarray, weights: np.ndarray) -> Space:
    """The points as the kernels read them. Only an uncompiled metric needs its matrix."""
    weights, everyone = read_only(weights), np.arange(len(X))
    if metric.code is not None:
        return Space(metric.code, metric.prepare(np.asarray(X, np.float64)), weights, everyone)
    if not metric.precomputed:
        advice = "Lower sample_size, or use a metric that needs no matrix, such as 'manhattan'."
        require_memory(8.0 * len(X) ** 2, f"The matrix of distances for {len(X):,} rows", advice)
        X = metric.table(X, metric.centers_at(X, everyone))
    return Space(MATRIX, read_only(X), weights, everyone)


def distances_to(space: Space, rows: np.ndarray, points: np.ndarray | None = None) -> np.ndarray:
    """From those points, by default all, to each of those rows."""
    if space.code == MATRIX:
        table = space.data[:, rows] if points is None else space.data[points[:, None], rows]
        return table.astype(np.float64, copy=False)
    X = space.data if points is None else read_only(space.data[points])
    return compiled_table(space.code, X, read_only(space.data[rows]))


class Run:
    """Medoids, with every point assigned."""

    n_iter = 0
    converged = False

    def __init__(self, space: Space, medoids: np.ndarray) -> None:
        n, k = len(space.data), len(medoids)
        self.space = space
        self.state = State(
            medoids=np.array(medoids, np.intp),
            labels=np.empty(n, np.int32),
            runners_up=np.empty(n, np.int32),
            first=np.empty(n),
            second=np.empty(n),
            members=np.empty(n, np.intp),
            starts=np.zeros(k + 1, np.intp),
            reach=np.empty(k),
            removal=np.empty(k),
        )
        self._depth = 1 if space.code == MATRIX else space.data.shape[1]
        self._scratch = self._new_scratch()
        self.tile_work = n * (12 + 4 * self._depth)
        self._assign(-1)

    @property
    def medoids(self) -> np.ndarray:
        return self.state.medoids

    @property
    def tiles(self) -> int:
        return -(-len(self.space.candidates) // WIDTH)

    def fork(self) -> Self:
        """An independent run in the same state."""
        twin = copy(self)
        twin.state = State(*[array.copy() for array in self.state])
        return twin

    def _new_scratch(self) -> tuple[np.ndarray, np.ndarray]:
        return new_tile(self._depth), new_tile(len(self.medoids))

    def _assign(self, changed: int) -> None:
        space, state, n = self.space, self.state, len(self.space.data)
        work = n * (4 + 2 * self._depth) * (len(self.medoids) if changed < 0 else 3)
        spread(lambda start, stop: assign_rows(space, state, changed, start, stop), n, work)
        self.cost: float = regroup(space, state)

    def swap(self, slot: int, row: int) -> None:
        """Put ``row`` in the place of medoid number ``slot``."""
        self.medoids[slot] = row
        self._assign(slot)

    def prices(self, tile: int) -> np.ndarray:
        """S for each medoid (rows) and each candidate of one tile (columns)."""
        scan(self.space, self.state, np.array([tile]), 0, 1, *self._scratch)
        return self._scratch[1][:, : len(self.space.candidates) - tile * WIDTH].copy()

    def descend(self, max_iter: int, order: np.ndarray, known: float = -1.0) -> None:
        """Go round the tiles in ``order``, making each one's best swap, until none has S < 0.

        A descent that lands on the ``known`` cost of an earlier optimum stops there, unfinished.
        """
        position, quiet_since, limit = 0, 0, max_iter * len(order)
        while position < (stop := min(quiet_since + len(order), limit)):
            position, swap = self._next_swap(order, position, stop, position - quiet_since)
            if swap:
                self.swap(*swap)
                position = quiet_since = position + 1
                if self.cost == known:
                    break
            heartbeat()
        self.converged = position == quiet_since + len(order)
        self.n_iter = max(self.n_iter, -(-position // len(order)))

    def _next_swap(
        self, order: np.ndarray, start: int, stop: int, quiet: int
    ) -> tuple[int, tuple[int, int] | None]:
        """Look ahead on all threads, but answer as one thread would: with the first swap."""
        # Work past the first swap is wasted, so look ahead only as far as it has been quiet.
        alone = 8 * WORTH_A_THREAD // self.tile_work + 1
        ahead = min(stop - start, max(alone, min(quiet, 10**9 // self.tile_work)))

        def job(first: int, last: int) -> tuple[int, int, int] | None:
            scratch = self._new_scratch() if first else self._scratch
            found = scan(self.space, self.state, order, start + first, start + last, *scratch)
            return found if found[0] < start + last else None

        for found in spread(job, ahead, ahead * self.tile_work if ahead > alone else 0, 1):
            if found:
                position, slot, lane = found
                candidate = self.space.candidates[order[position % len(order)] * WIDTH + lane]
                return position, (slot, int(candidate))
        return start + ahead, None
