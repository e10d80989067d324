"""``core.local_search``, compiled: Hartigan's transfers and Ward's merges."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clusterlab.engine.assignment import compare_all, new_ranks
from clusterlab.engine.compiler import aligned, inlined, kernel
from clusterlab.engine.formulas import squared_distance, squares_to_tile
from clusterlab.engine.pruning import TiledPoints
from clusterlab.engine.screening import Tiles, make_centers
from clusterlab.engine.simd import (
    LANES,
    bits_below,
    doubles,
    if_below,
    if_equal,
    least,
    lesser,
    load,
    lowest_bit,
    most,
    store,
)
from clusterlab.progress import heartbeat

_ROUNDS = 6  # On large data. Later ones gain little, and the search has better uses for the time.
_WORK_A_CALL = 200_000_000  # Python sees Ctrl-C only between calls.


class _Clusters(NamedTuple):
    centers: np.ndarray
    sizes: np.ndarray
    numbers: np.ndarray  # 0 to K − 1
    squares: np.ndarray  # (K, 32) scratch
    targets: np.ndarray  # (32,) scratch


class Transfers:
    """``core.local_search.hartigan`` on small data. Each tile is measured just before its moves."""

    def __init__(self, tiles: Tiles, count: int, weights: np.ndarray) -> None:
        self.count, self._scratch = count, (np.arange(0), np.empty((0, LANES)))
        self.points = tiles.X, tiles.rows, tiles.coordinates, weights[tiles.rows]
        self._targets = np.empty(LANES, np.int32)

    def __call__(self, centers: np.ndarray, passes: int) -> tuple[np.ndarray, np.ndarray]:
        if len(self._scratch[0]) < (k := len(centers)):
            self._scratch = np.arange(k), aligned((k, LANES))
        clusters = _Clusters(centers.copy(), np.zeros(k), *self._scratch, self._targets)
        labels = np.empty(self.points[1].shape, np.int32)
        _partition(self.points, self.count, clusters, labels, np.zeros(centers.shape))
        _transfer(self.points, self.count, clusters, labels, passes)
        return clusters.centers, labels.reshape(-1)[: self.count]


def transfer_at_borders(
    points: TiledPoints, weights: np.ndarray, means: Callable, centers: np.ndarray, passes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Hartigan's method on large data, where comparing with every centre is the costly part.

    Each round does that once, to find the points near a border and each one's best other cluster.
    Those points then go back and forth between their two clusters until none gains.
    """
    X, tiles, grid, k = points.X, points.in_order, points.grid, len(centers)
    discounts = np.ones(k)
    for _ in range(min(passes, _ROUNDS)):
        found, ranks = (
            np.empty(tiles.rows.shape, np.int32),
            new_ranks(len(tiles.rows), grid, discounts),
        )
        compare_all(tiles, make_centers(centers, grid), grid, found, ranks)
        labels, others, closeness = (each.reshape(-1)[: len(X)] for each in (found, *ranks[1:]))
        settled, sizes = means(X, labels.copy(), k), np.bincount(labels, weights, k)
        centers, moves = np.where(np.isnan(settled), centers, settled), 0
        # Six times what leaving can make up for, so as to allow for the moves of others.
        border = np.flatnonzero(closeness >= 1 - 3 * weights / sizes[labels])
        for _ in range(passes):
            moves += (moved := _trade(X, weights, border, labels, others, centers, sizes))
            heartbeat()
            if not moved:
                break
        if not moves and discounts.min() < 1:
            break
        discounts = sizes / (sizes + weights.mean())
    return centers, labels


@kernel
def _trade(
    X: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    others: np.ndarray,
    centers: np.ndarray,
    sizes: np.ndarray,
) -> int:
    moves = 0
    for row in rows:
        home, other = np.intp(labels[row]), np.intp(others[row])
        if home != other and _move(X, row, weights[row], (home, other), centers, sizes):
            labels[row], others[row], moves = other, home, moves + 1
    return moves


@kernel
def _partition(
    points: tuple, count: int, clusters: _Clusters, labels: np.ndarray, shifts: np.ndarray
) -> None:
    """Assign the points, and move the centres to their means."""
    (X, _, tiles, weights), (centers, sizes, numbers, squares, _) = points, clusters
    for t in range(len(tiles)):
        squares_to_tile(centers, numbers[: len(centers)], tiles[t], squares)
        best, label = doubles(np.inf), load(labels, t)
        for k in range(len(centers)):
            label, best = if_below(load(squares, k), best, k, label), lesser(load(squares, k), best)
        store(labels, t, label)
        for lane in range(min(LANES, count - t * LANES)):
            own, weight = np.uintp(labels[t, lane]), weights[t, lane]
            sizes[own] += weight
            for j in range(X.shape[1]):
                shifts[own, j] += weight * (tiles[t, j, lane] - centers[own, j])
    for k in range(len(centers)):
        for j in range(X.shape[1] if sizes[k] > 0 else 0):
            centers[k, j] += shifts[k, j] / sizes[k]


@kernel
def _transfer(
    points: tuple, count: int, clusters: _Clusters, labels: np.ndarray, passes: int
) -> None:
    """Go round the tiles until none has a move, or for so many passes."""
    (X, rows, tiles, weights), (centers, sizes, numbers, squares, targets) = points, clusters
    quiet, t = 0, -1
    for _ in range(passes * len(tiles)):
        if quiet == len(tiles):
            break
        quiet, t = quiet + 1, t + 1 if t + 1 < len(tiles) else 0
        squares_to_tile(centers, numbers[: len(centers)], tiles[t], squares)
        own, weight = load(labels, t), load(weights, t)
        target, paid, saved, own_size = own, doubles(np.inf), doubles(0.0), doubles(0.0)
        alike = least(weight) == most(weight)  # Then one division serves all the lanes.
        for k in range(len(centers)):
            size, square = sizes[k], load(squares, k)
            share = doubles(size / (size + weights[t, 0])) if alike else size / (weight + size)
            price = if_equal(own, k, np.inf, square * share)
            target, paid = if_below(price, paid, k, target), lesser(price, paid)
            saved, own_size = if_equal(own, k, square, saved), if_equal(own, k, size, own_size)
        store(targets, 0, target)
        movers = bits_below(paid * (own_size - weight), saved * own_size)
        while movers:
            lane, movers = lowest_bit(movers), movers & (movers - 1)
            pair = np.intp(labels[t, lane]), np.intp(targets[lane])
            row = np.intp(rows[t, lane])
            if t * LANES + lane < count and _move(X, row, weights[t, lane], pair, centers, sizes):
                labels[t, lane], quiet = targets[lane], 0


@inlined
def _move(
    X: np.ndarray,
    row: int,
    weight: float,
    pair: tuple[int, int],
    centers: np.ndarray,
    sizes: np.ndarray,
) -> bool:
    """Move a point between two clusters, if that still lowers SSE."""
    home, target = pair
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
    centers, sizes, count = centers.copy(), sizes.copy(), len(centers)
    partners, rises = np.full(count, -1), np.empty(count)
    while (count := _merge(centers, sizes, partners, rises, count, k)) > k:
        heartbeat()
    return centers[:k]


@kernel
def _merge(
    centers: np.ndarray,
    sizes: np.ndarray,
    partners: np.ndarray,
    rises: np.ndarray,
    count: int,
    k: int,
) -> int:
    """Returns how many clusters are left, which is more than K if it paused for Ctrl-C."""
    work = 0
    while count > k:
        cheapest = 0
        for a in range(count):
            if partners[a] < 0:
                if work > _WORK_A_CALL:
                    return count
                partners[a], rises[a], work = a == 0, np.inf, work + centers.size
                for b in range(count):
                    rise = squared_distance(centers, a, centers, b) * (sizes[a] * sizes[b])
                    if b != a and rise < rises[a] * (sizes[a] + sizes[b]):
                        partners[a], rises[a] = b, rise / (sizes[a] + sizes[b])
            if rises[a] < rises[cheapest]:
                cheapest = a
        a, b = min(cheapest, partners[cheapest]), max(cheapest, partners[cheapest])
        count -= 1
        sizes[a] += sizes[b]
        for j in range(centers.shape[1]):
            centers[a, j] += (centers[b, j] - centers[a, j]) * (sizes[b] / sizes[a])
            centers[b, j] = centers[count, j]
        sizes[b], rises[b], partners[b], partners[a] = (
            sizes[count],
            rises[count],
            partners[count],
            -1,
        )
        for other in range(count):
            if partners[other] == a or partners[other] == b:
                partners[other] = -1
            elif partners[other] == count:
                partners[other] = b
    return count
