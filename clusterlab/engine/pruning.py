"""``core.kmeans.assign`` for many calls on the same points, skipping what cannot have changed."""

from functools import cached_property

import numpy as np

from clusterlab.engine.assignment import (
    Bounds,
    assign_tiles,
    comparison_work,
    new_bounds,
    new_ranks,
    new_scratch,
)
from clusterlab.engine.compiler import kernel
from clusterlab.engine.formulas import in_tiles, squared_distance
from clusterlab.engine.screening import NO_GRID, Tiles, choose_grid, make_centers, make_tiles
from clusterlab.engine.simd import LANES, root
from clusterlab.engine.threads import Parts

# Work is counted in rough processor cycles.
_WORTH_BOUNDS = 100_000  # in a full pass, times the first patience. With less, bounds do not pay.
_MOST_BOUNDS = 2**28  # one for each tile and centre
_MOST_CENTERS = 2**12  # The keys that points are sorted by have 16 bits.


def _first_patience(d: int) -> float:
    """Points are first sorted once the comparisons have taken this many times as long as a sort.

    Nobody knows how long a run will last, but bounds save most in few columns. Each later sort
    waits twice as long.
    """
    return min(max(d / 8, 0.5), 2.0)


class TiledPoints:
    """The tiles of one data set, which all the runs on it share."""

    def __init__(self, X: np.ndarray, k: int) -> None:
        self.X, self.grid = X, choose_grid(X, k)
        self.rows = in_tiles(np.arange(len(X), dtype=np.int32))
        self.no_bounds, self.no_ranks = new_bounds(0, 0, 0, self.grid), new_ranks(0, self.grid)

    @cached_property
    def in_order(self) -> Tiles:
        return make_tiles(self.X, self.rows, self.grid)

    @cached_property
    def exact(self) -> Tiles:
        return make_tiles(self.X, self.rows, NO_GRID) if self.grid.slack else self.in_order


class PrunedAssign:
    """The ``assign`` of one run. It takes any centres, and is fastest when few have moved.

    At first it compares every tile with every centre. If the run goes on, it sorts the points into
    tiles of neighbours, and keeps bounds for those.
    """

    def __init__(self, points: TiledPoints) -> None:
        self.points, self.grid, self._count = points, points.grid, len(points.rows)
        self._comparison = comparison_work(points.X.shape[1], self.grid)
        self._bounds, self._k = points.no_bounds, 0
        self._patience, self._since_sorting = _first_patience(points.X.shape[1]), 0.0
        self.sorted: Tiles | None = None
        self.comparisons = 0  # of a tile with a centre, in the last call

    def __call__(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        if len(centers) != self._k:
            self._prepare(len(centers))
        sorts = self._bounds_pay and self._since_sorting > self._patience * self._sorting
        if self.sorted and self._bounds_pay:
            tiles, bounds, found = self.sorted, self._moved_bounds(centers), self._labels
        else:
            tiles, bounds = self.points.in_order, self.points.no_bounds
            found = np.empty((self._count, LANES), np.int32)
        ranks = (
            new_ranks(self._count, self.grid, np.ones(self._k)) if sorts else self.points.no_ranks
        )
        state = make_centers(centers, self.grid), bounds, found, ranks, self._scratch
        self.comparisons = self._parts.run(assign_tiles, tiles, *state)
        self._since_sorting += self.comparisons * self._comparison
        if sorts:
            self._sort(tiles.rows, found, ranks.closeness)
        return bounds.labels.copy() if len(bounds.labels) else found.reshape(-1)[: len(X)]

    def _prepare(self, k: int) -> None:
        (n, d), full_pass = self.points.X.shape, self._count * k * self._comparison
        self._k, self._parts = k, Parts(self._count, full_pass + 100 * self._count)
        self._scratch = new_scratch(self._parts, k, self.grid)
        fits = k <= _MOST_CENTERS and k * self._count <= _MOST_BOUNDS
        self._bounds_pay = fits and full_pass > _WORTH_BOUNDS * _first_patience(d)
        self._sorting = n * (100 + 1.5 * d) + full_pass / 2  # New bounds begin with a full pass.

    def _moved_bounds(self, centers: np.ndarray) -> Bounds:
        if self._k > len(self._bounds.moved):
            self._bounds = new_bounds(self._count, self._k, len(self.points.X), self.grid)
            self._labels = np.zeros((self._count, LANES), np.int32)
            self._centers = centers[:0].copy()
        self._bounds.moved.fill(np.inf)  # A centre that has come or gone has moved infinitely far.
        before, self._centers = self._centers, centers.copy()
        _measure_moves(before, self._centers, self.grid.unit, self._bounds.moved)
        return self._bounds

    def _sort(self, rows: np.ndarray, labels: np.ndarray, closeness: np.ndarray) -> None:
        """Put points in one tile that have the same centre, and are as close to leaving it."""
        X, levels = self.points.X, min(256, 2**16 // self._k)
        keys = labels.astype(np.uint16) * np.uint16(levels)
        keys += (closeness * (levels - 1)).astype(np.uint16)
        order = keys.reshape(-1)[: len(X)].argsort(kind="stable")
        self.sorted, self._bounds = None, self.points.no_bounds  # Free them first.
        self.sorted = make_tiles(X, in_tiles(rows.take(order)), self.grid)
        self._patience, self._since_sorting = 2 * self._patience, 0.0


@kernel
def _measure_moves(before: np.ndarray, after: np.ndarray, unit: float, moved: np.ndarray) -> None:
    for k in range(min(len(before), len(after))):
        step = root(squared_distance(before, k, after, k)) / unit
        moved[k] = step * (1 + 1e-6)  # Rounding to float32 must not shorten it.
        if moved[k] < step:
            moved[k] = 1e-37
