"""The two primitives of ``core.weighted.kmeans_plus_plus``."""

import numpy as np

from clusterlab.core import weighted
from clusterlab.engine.compiler import aligned, kernel
from clusterlab.engine.formulas import squared_distance
from clusterlab.engine.pruning import TiledPoints
from clusterlab.engine.screening import CLIPPED, Tiles, make_centers, screen
from clusterlab.engine.simd import LANES, bits_below, greater, lesser, load, lowest_bit, root
from clusterlab.engine.threads import Part, Parts
from clusterlab.engine.tuning import DRAW_BLOCK, GAIN_TILES


def draw(odds: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Draw a block and then a row in it, which spares a running total of every row."""
    n, block = len(odds), DRAW_BLOCK
    if n <= block**2:
        return weighted.draw(odds, size, rng)
    totals = np.add.reduceat(odds, np.arange(0, n, block))
    rows = block * weighted.draw(totals, size, rng)[:, None] + np.arange(block)
    running = (odds.take(rows, mode="clip") * (rows < n)).cumsum(axis=1)
    passed = running[:, :-1] <= rng.random((size, 1)) * running[:, -1:]
    return np.minimum(rows[:, 0] + passed.sum(axis=1), n - 1)


class BestCandidate:
    """``best_candidate`` for one seeding. It updates ``costs`` in place."""

    def __init__(self, points: TiledPoints) -> None:
        self.tiles, self.grid = points.in_order, points.grid
        # A centre that is screened at or above a point's limit cannot lower its cost.
        self._limits = np.full(self.tiles.rows.shape, self.tiles.far)
        self._limits.reshape(-1)[len(points.X) :] = -self.tiles.far
        self._work = len(points.X) * (6 + points.X.shape[1])

    def __call__(
        self, X: np.ndarray, candidates: np.ndarray, costs: np.ndarray, weights: np.ndarray
    ) -> tuple[int, np.ndarray]:
        tiles, count = self.tiles, len(candidates)
        centers, which = make_centers(X[candidates], self.grid), np.arange(count)
        wins = np.empty((len(tiles.rows), count), np.int64)  # a bit for each point that may change
        state = costs, weights, self._limits, wins
        gains, kind = np.zeros((-(-len(tiles.rows) // GAIN_TILES), count)), self._limits.dtype
        parts = Parts(len(gains), self._work, lambda: aligned((count, LANES), kind))
        parts.run(_add_gains, (tiles, centers, which), state, gains)
        best = int(gains.sum(axis=0).argmax())
        Parts(len(tiles.rows), self._work / 4).run(_add_center, tiles, centers.exact, best, state)
        return candidates[best], costs


@kernel
def _add_gains(
    given: tuple, state: tuple, gains: np.ndarray, squares: np.ndarray, part: Part
) -> None:
    (tiles, centers, which), (costs, weights, limits, wins) = given, state
    for t in range(part[0] * GAIN_TILES, lesser(part[1] * GAIN_TILES, len(wins))):
        screen(tiles, t, centers, which, squares)
        for k in range(len(which)):
            maybe = wins[t, k] = bits_below(load(squares, k), load(limits, t))
            total = 0.0
            while maybe and len(which) > 1:
                lane, maybe = np.uintp(lowest_bit(maybe)), maybe & (maybe - 1)
                i = np.uintp(t * LANES) + lane
                # Screening is close enough for ranking, except where it pulled a point in.
                square = squares[k, lane] * (tiles.unit * tiles.unit)
                if tiles.norms[t, lane] >= CLIPPED or centers.norms[k] >= CLIPPED:
                    square = squared_distance(tiles.X, np.intp(i), centers.exact, k)
                total += greater(costs[i] - weights[i] * square, 0.0)
            gains[t // GAIN_TILES, k] += total


@kernel
def _add_center(tiles: Tiles, centers: np.ndarray, k: int, state: tuple, part: Part) -> None:
    costs, weights, limits, wins = state
    for t in range(*part):
        maybe = wins[t, k]
        while maybe:
            lane, maybe = lowest_bit(maybe), maybe & (maybe - 1)
            i = t * LANES + lane
            square = squared_distance(tiles.X, i, centers, k)
            if weights[i] * square < costs[i]:
                costs[i] = weights[i] * square
                reach = root(square) / tiles.unit * (1 + 1e-9) + tiles.slack
                limits[t, lane] = lesser(reach * reach, tiles.far)
