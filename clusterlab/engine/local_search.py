"""``core.local_search``, compiled: Hartigan's transfers and Ward's merges."""

from collections.abc import Callable

import numpy as np

from clusterlab.engine import simd
from clusterlab.engine.assignment import ranked
from clusterlab.engine.compiler import aligned, inlined, kernel, own_copy
from clusterlab.engine.formulas import in_tiles, squared_distance, squares_to_tile
from clusterlab.engine.pruning import TiledPoints
from clusterlab.engine.screening import NO_GRID, make_tiles
from clusterlab.engine.simd import LANES, greater, lesser, load, store
from clusterlab.engine.tuning import BORDER_ROUNDS
from clusterlab.support.progress import heartbeat


class Transfers:
    """``core.local_search.hartigan`` on small data. Each tile is measured just before its moves."""

    def __init__(self, X: np.ndarray, weights: np.ndarray) -> None:
        rows, self._scratch = in_tiles(np.arange(len(X))), (np.arange(0), np.empty((0, LANES)))
        self.points = X, rows, make_tiles(X, rows, NO_GRID).coordinates, weights[rows]

    def __call__(self, centers: np.ndarray, passes: int) -> tuple[np.ndarray, np.ndarray]:
        if len(self._scratch[0]) < (k := len(centers)):
            self._scratch = np.arange(k), aligned((k, LANES))
        # Numba takes longer to read a named tuple than to make a pass over a small table.
        clusters = own_copy(centers), np.zeros(k), *self._scratch
        labels = np.empty(self.points[1].shape, np.int32)
        _transfer(self.points, clusters, labels, np.zeros(centers.shape), passes)
        return clusters[0], labels.reshape(-1)[: len(self.points[0])]


def transfer_at_borders(
    points: TiledPoints, weights: np.ndarray, means: Callable, centers: np.ndarray, passes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Hartigan's method on large data, where comparing with every centre is the costly part.

    Each round does that once, to find the points near a border and each one's best other cluster.
    Those points then go back and forth between their two clusters until none gains.
    """
    X, k = points.X, len(centers)
    discounts = np.ones(k)
    for _ in range(min(passes, BORDER_ROUNDS)):
        labels, others, closeness = ranked(points.in_order, centers, points.grid, discounts)
        settled, sizes = means(X, labels.copy(), k), np.bincount(labels, weights, k)
        centers, moves = np.where(np.isnan(settled), centers, settled), 0
        # Six times what leaving can make up for, so as to allow for the moves of others.
        border = np.flatnonzero(closeness >= 1 - 3 * weights / sizes[labels])
        for _ in range(passes):
            moves += (moved := _trade((X, weights, labels, others), border, (centers, sizes)))
            heartbeat()
            if not moved:
                break
        if not moves and discounts.min() < 1:
            break
        discounts = sizes / (sizes + weights.mean())
    return centers, labels


@kernel
def _trade(points: tuple, rows: np.ndarray, clusters: tuple) -> int:
    X, weights, labels, others = points
    moves = 0
    for row in rows:
        home, other = np.intp(labels[row]), np.intp(others[row])
        if home != other and _move(X, row, weights[row], (home, other), clusters):
            labels[row], others[row], moves = other, home, moves + 1
    return moves


@inlined
def _partition(points: tuple, clusters: tuple, labels: np.ndarray, shifts: np.ndarray) -> None:
    """Assign the points, and move the centres to their means."""
    (X, _, tiles, weights), (centers, sizes, numbers, squares) = points, clusters
    for t in range(len(tiles)):
        squares_to_tile(centers, numbers[: len(centers)], tiles[t], squares)
        best, label = simd.doubles(np.inf), load(labels, t)
        for k in range(len(centers)):
            label, best = (
                simd.if_below(load(squares, k), best, k, label),
                lesser(load(squares, k), best),
            )
        store(labels, t, label)
        for lane in range(lesser(LANES, len(X) - t * LANES)):
            own, weight = np.uintp(labels[t, lane]), weights[t, lane]
            sizes[own] += weight
            for j in range(X.shape[1]):
                shifts[own, j] += weight * (tiles[t, j, lane] - centers[own, j])
    for k in range(len(centers)):
        for j in range(X.shape[1] if sizes[k] > 0 else 0):
            centers[k, j] += shifts[k, j] / sizes[k]


@kernel
def _transfer(
    points: tuple, clusters: tuple, labels: np.ndarray, shifts: np.ndarray, passes: int
) -> None:
    """Go round the tiles until none has a move, or for so many passes."""
    (X, rows, tiles, weights), (centers, sizes, numbers, squares) = points, clusters
    _partition(points, clusters, labels, shifts)
    quiet, t = 0, -1
    for _ in range(passes * len(tiles)):
        if quiet == len(tiles):
            break
        quiet, t = quiet + 1, t + 1 if t + 1 < len(tiles) else 0
        squares_to_tile(centers, numbers[: len(centers)], tiles[t], squares)
        own, weight = load(labels, t), load(weights, t)
        target, paid, saved, own_size = (
            own,
            simd.doubles(np.inf),
            simd.doubles(0.0),
            simd.doubles(0.0),
        )
        alike = simd.least(weight) == simd.most(weight)  # Then one division serves all the lanes.
        for k in range(len(centers)):
            size, square = sizes[k], load(squares, k)
            share = simd.doubles(size / (size + weights[t, 0])) if alike else size / (weight + size)
            price = simd.if_equal(own, k, np.inf, square * share)
            target, paid = simd.if_below(price, paid, k, target), lesser(price, paid)
            saved, own_size = (
                simd.if_equal(own, k, square, saved),
                simd.if_equal(own, k, size, own_size),
            )
        movers = simd.bits_below(paid * (own_size - weight), saved * own_size)
        while movers:
            lane, movers = simd.lowest_bit(movers), movers & (movers - 1)
            pair = np.intp(labels[t, lane]), np.intp(simd.in_lane(target, lane))
            row = np.intp(rows[t, lane])
            if t * LANES + lane < len(X) and _move(
                X, row, weights[t, lane], pair, (centers, sizes)
            ):
                labels[t, lane], quiet = pair[1], 0


@inlined
def _move(X: np.ndarray, row: int, weight: float, pair: tuple, clusters: tuple) -> bool:
    """Move a point between two clusters, if that still lowers SSE."""
    (home, target), (centers, sizes) = pair, clusters
    saved = squared_distance(X, row, centers, home) * sizes[home] / (sizes[home] - weight)
    paid = squared_distance(X, row, centers, target) * sizes[target] / (sizes[target] + weight)
    if not (sizes[home] > weight and paid < saved * (1 - 1e-10)):
        return False
    for side in range(2):
        k, change = pair[side], weight if side else -weight
        sizes[k] += change
        share = change / sizes[k]
        for j in range(X.shape[1]):
            centers[k, j] += (X[row, j] - centers[k, j]) * share
    return True


def ward(centers: np.ndarray, sizes: np.ndarray, k: int) -> np.ndarray:
    """``core.local_search.ward``, where each cluster remembers its cheapest partner."""
    count, d = centers.shape
    # The centres lie column by column, then their sizes, with room to read 32 at a time.
    table = np.ones((d + 1, count + LANES))
    table[:d, :count], table[d, :count] = centers.T, sizes
    _merge(table, np.full(count, -1), np.empty((2, count + LANES)), k)
    return table[:d, :k].T.copy()


@kernel
def _merge(table: np.ndarray, partners: np.ndarray, scratch: np.ndarray, k: int) -> None:
    columns, sizes, rises, count = table[:-1], table[-1], scratch[0], len(partners)
    while count > k:
        cheapest = 0
        for a in range(count):
            if partners[a] < 0:
                partners[a], rises[a] = _cheapest_partner(columns, sizes, a, count, scratch[1])
            if rises[a] < rises[cheapest]:
                cheapest = a
        a, b = lesser(cheapest, partners[cheapest]), greater(cheapest, partners[cheapest])
        count -= 1
        sizes[a] += sizes[b]
        for j in range(len(columns)):
            columns[j, a] += (columns[j, b] - columns[j, a]) * (sizes[b] / sizes[a])
            columns[j, b] = columns[j, count]
        sizes[b], rises[b], partners[b] = sizes[count], rises[count], partners[count]
        partners[a] = -1
        for other in range(count):
            if partners[other] == a or partners[other] == b:
                partners[other] = -1
            elif partners[other] == count:
                partners[other] = b


@inlined
def _cheapest_partner(
    columns: np.ndarray, sizes: np.ndarray, a: int, count: int, rises: np.ndarray
) -> tuple[int, float]:
    for first in range(0, count, LANES):
        squares, size = simd.doubles(0.0), load(sizes, first)
        for j in range(len(columns)):
            difference = load(columns, (j, first)) - columns[j, a]
            squares = squares + difference * difference
        store(rises, first, squares * (size * sizes[a] / (size + sizes[a])))
    store(rises, count, simd.doubles(np.inf))
    partner, cheapest, rises[a] = 1 if a == 0 else 0, np.inf, np.inf
    for first in range(0, count, LANES):
        if simd.bits_below(load(rises, first), cheapest):
            cheapest = simd.least(load(rises, first))
            partner = first + simd.lowest_bit(simd.bits_equal(load(rises, first), cheapest))
    return partner, cheapest
