"""``core.kmeans.assign`` for many calls on the same points, skipping what cannot have changed."""

from functools import cached_property

import numpy as np

from clusterlab.engine import assignment, tuning
from clusterlab.engine.compiler import kernel, own_copy
from clusterlab.engine.formulas import in_tiles, squared_distance
from clusterlab.engine.screening import Tiles, choose_grid, make_centers, make_tiles
from clusterlab.engine.simd import LANES, greater, lesser, root

_MOST_CENTERS = 2**12  # The keys that points are sorted by have 16 bits.


class TiledPoints:
    """The tiles of one data set, which all the runs on it share."""

    def __init__(self, X: np.ndarray, k: int) -> None:
        self.X, self.grid = X, choose_grid(X, k)
        self.rows = in_tiles(np.arange(len(X), dtype=np.int32))

    @cached_property
    def in_order(self) -> Tiles:
        return make_tiles(self.X, self.rows, self.grid)


class PrunedAssign:
    """The ``assign`` of one run. It takes any centres, and is fastest when few have moved.

    At first it compares every tile with every centre. If the run goes on, it sorts the points into
    tiles of neighbours, and keeps bounds for those. Each later sort waits twice as long.
    """

    def __init__(self, points: TiledPoints) -> None:
        self.points, self.grid, self._count = points, points.grid, len(points.rows)
        self._comparison = assignment.comparison_work(points.X.shape[1], self.grid)
        self._bounds: assignment.Bounds | None = None
        patience = max(points.X.shape[1] * tuning.PATIENCE_A_COLUMN, tuning.LEAST_PATIENCE)
        self._patience = self._first_patience = min(patience, tuning.MOST_PATIENCE)
        self._k, self._since_sorting = 0, 0.0
        self.sorted: Tiles | None = None
        self._bounds_pay, self._sorting = False, 0.0
        self.comparisons = 0  # of a tile with a centre, in the last call

    def __call__(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        if len(centers) != self._k:
            self._prepare(len(centers))
        if self._bounds_pay and self._since_sorting > self._patience * self._sorting:
            return self._sort(centers)
        if self.sorted and self._bounds_pay:
            tiles, bounds, found = self.sorted, self._moved_bounds(centers), self._labels
        else:
            tiles, bounds, found = self.points.in_order, None, np.empty_like(self.points.rows)
        screened = make_centers(centers, self.grid)
        self._parts.expect(100 * self._count + self._comparison * self.comparisons)
        self.comparisons = self._parts.run(
            assignment.assign_tiles, tiles, screened, found, bounds, None
        )
        self._since_sorting += self.comparisons * self._comparison
        return bounds.labels.copy() if bounds else found.reshape(-1)[: len(X)]

    def _prepare(self, k: int) -> None:
        (n, d), full_pass = self.points.X.shape, self._count * k * self._comparison
        self._k, self._parts = k, assignment.new_parts(self._count, (k, d), self.grid)
        self.comparisons = self._count * k
        fits = k <= _MOST_CENTERS and k * self._count <= tuning.MOST_BOUNDS
        self._bounds_pay = fits and full_pass > tuning.WORTH_BOUNDS * self._first_patience
        self._sorting = n * (100 + 1.5 * d) + full_pass / 2  # New bounds begin with a full pass.

    def _moved_bounds(self, centers: np.ndarray) -> assignment.Bounds:
        if self._bounds is None or self._k > len(self._bounds.moved):
            self._bounds = assignment.new_bounds(
                self._count, self._k, len(self.points.X), self.grid
            )
            self._labels = np.zeros((self._count, LANES), np.int32)
            self._centers = own_copy(centers[:0])
        self._bounds.moved.fill(np.inf)  # A centre that has come or gone has moved infinitely far.
        before, self._centers = self._centers, own_copy(centers)
        _measure_moves(before, self._centers, self.grid.unit, self._bounds.moved)
        return self._bounds

    def _sort(self, centers: np.ndarray) -> np.ndarray:
        """Assign, and put points in one tile that share a centre and are as close to leaving it."""
        self.sorted = self._bounds = None  # Free them first.
        labels, _, closeness = assignment.ranked(
            self.points.in_order, centers, self.grid, np.ones(self._k)
        )
        levels = min(256, 2**16 // self._k)
        keys = labels.astype(np.uint16) * np.uint16(levels)
        keys += (closeness * (levels - 1)).astype(np.uint16)
        self.sorted = make_tiles(self.points.X, in_tiles(keys.argsort(kind="stable")), self.grid)
        self._patience, self._since_sorting = 2 * self._patience, 0.0
        self.comparisons = self._count * self._k
        return labels


@kernel
def _measure_moves(before: np.ndarray, after: np.ndarray, unit: float, moved: np.ndarray) -> None:
    for k in range(lesser(len(before), len(after))):
        step = root(squared_distance(before, k, after, k)) / unit
        moved[k] = step and greater(step * (1 + 1e-6), 1e-37)  # float32 must not shorten it.
