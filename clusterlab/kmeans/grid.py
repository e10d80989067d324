"""Cheap, provable bounds on Euclidean distances, from points snapped to a 16-bit grid.

Between snapped points a distance is exact integer arithmetic, twice as fast as float32, and it is
within ``slack`` cells of the true one. That settles most comparisons; close calls are measured in
float64. So the grid changes how long an answer takes, and never the answer.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from clusterlab.machine.compiled import inlined, kernel, read_only
from clusterlab.machine.lanes import (
    add_pair_products,
    greater,
    if_below,
    lesser,
    load,
    magnitude,
    repeated,
    root,
    store,
)
from clusterlab.machine.threads import spread
from clusterlab.metrics import EUCLIDEAN, distance

# Points beyond RADIUS cells are pulled in to it. That only shortens distances, so lower bounds
# still hold; upper bounds hold for squared lengths below RIM.
RADIUS = 32_000.0
RIM = 31_000**2
FAR = 2**31 - 1  # Above any score.
GROUP = 4  # Centres screened together, to reuse each load.


class Snapped(NamedTuple):
    pairs: np.ndarray  # (n, ceil(d / 2)) int32, each holding two int16 coordinates
    squares: np.ndarray  # (n,) int32 squared lengths


class Points(NamedTuple):
    """Weighted points with their snapped copies, ready for the kernels."""

    X: np.ndarray
    weights: np.ndarray
    pairs: np.ndarray
    squares: np.ndarray
    cell: float
    slack: float


class Grid:
    """A grid laid over the bulk of X, so that a few outliers do not make it coarse."""

    def __init__(self, X: np.ndarray) -> None:
        sample = X[:: len(X) // 256 | 1].astype(np.float64)
        self.origin = read_only(np.sort(sample, axis=0)[None, len(sample) // 2])
        lengths = np.sort(np.sqrt(np.square(sample - self.origin).sum(axis=1)))
        reach = min(1.1 * lengths[-1], 16 * lengths[len(lengths) * 9 // 10]) or lengths[-1]
        self.cell = float(reach or 1.0) / 30_000
        # Rounding moves each end by up to half a cell along every axis.
        self.slack = X.shape[1] ** 0.5 + 2

    def points(self, X: np.ndarray, weights: np.ndarray) -> Points:
        return Points(X, weights, *self.snap(X), self.cell, self.slack)

    def snap(self, X: np.ndarray, sign: float = 1.0) -> Snapped:
        """Snap rows, padded with zeros to whole groups. Centres are snapped with sign -1."""
        n, d = X.shape
        cells = np.zeros((-(-n // GROUP) * GROUP, d + d % 2), np.int16)
        squares, scale = np.zeros(len(cells), np.int32), sign / self.cell
        spread(partial(_snap, X, self.origin, scale, cells, squares), n, n * (2 * d + 9))
        return Snapped(cells.view(np.int32), squares)


@kernel
def _snap(
    X: np.ndarray,
    origin: np.ndarray,
    scale: float,
    cells: np.ndarray,
    squares: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for i in range(start, stop):
        square = _snap_row(X, i, origin, scale, cells)
        if square >= RIM:
            length = distance(EUCLIDEAN, X, i, origin, 0) * magnitude(scale)
            square = _snap_row(X, i, origin, scale * lesser(1.0, RADIUS / length), cells)
        squares[i] = square


@inlined
def _snap_row(X: np.ndarray, i: int, origin: np.ndarray, scale: float, cells: np.ndarray) -> int:
    square = np.int64(0)
    for j in range(X.shape[1]):
        exact = lesser(greater((X[i, j] - origin[0, j]) * scale, -RADIUS), RADIUS)
        cell = np.int32(np.rint(exact))
        cells[i, j] = cell
        square += np.int32(cell * cell)
    return int(square)


@inlined
def screen(
    tile: np.ndarray, centers: Snapped, which: np.ndarray, count: int, scores: np.ndarray
) -> tuple[Any, Any, Any]:
    """Score the first ``count`` of ``which``: |c|² / 2 − x·c, which orders centres by distance.

    Returns each lane's winning place in ``which``, its best score and its second best.
    """
    pairs, squares = centers
    ranks = repeated(0), repeated(FAR), repeated(FAR)
    for k in range(0, count, GROUP):
        p, q = np.uintp(which[k]), np.uintp(which[k + 1])
        r, s = np.uintp(which[k + 2]), np.uintp(which[k + 3])
        a, b = repeated(squares[p] >> 1), repeated(squares[q] >> 1)
        c, d = repeated(squares[r] >> 1), repeated(squares[s] >> 1)
        for j in range(len(tile)):
            x = load(tile, j)
            a = add_pair_products(a, x, pairs[p, j])
            b = add_pair_products(b, x, pairs[q, j])
            c = add_pair_products(c, x, pairs[r, j])
            d = add_pair_products(d, x, pairs[s, j])
        ranks = _rank(ranks, a, k, count, scores)
        ranks = _rank(ranks, b, k + 1, count, scores)
        ranks = _rank(ranks, c, k + 2, count, scores)
        ranks = _rank(ranks, d, k + 3, count, scores)
    return ranks


@inlined
def _rank(ranks: Any, score: Any, place: int, count: int, scores: np.ndarray) -> Any:
    if place >= count:
        return ranks
    store(scores, place, score)
    winner, best, second = ranks
    second = lesser(second, greater(best, score))
    return if_below(score, best, place, winner), lesser(best, score), second


@inlined
def cells_apart(score: Any, square: Any) -> Any:
    """The distance on the grid that a score stands for, given the point's squared length."""
    return root(greater(2.0 * score + square, 0.0))


@inlined
def score_within(squared_distance: float, square: int, cell: float, slack: float) -> float:
    """A centre that scores above this is provably farther away than that distance."""
    cells = root(squared_distance) / cell + slack
    return (cells * cells - square) / 2
