"""The compiled distance formulas, between two points or from points to a tile.

A *tile* holds 32 points column by column, shape (d, 32), so that one vector is one column of all
of them. Every formula subtracts first, so the origin does not matter.
"""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np

from clusterlab.engine import simd
from clusterlab.engine.compiler import inlined
from clusterlab.engine.simd import LANES, greater, lesser, load, load_eight, load_strip, store
from clusterlab.engine.tuning import WIDE

# These are NumPy integers because Numba would compile anew for each Python constant.
# The first three obey the triangle inequality. COSINE expects rows of length 1.
MANHATTAN, CHEBYSHEV, EUCLIDEAN, SQUARED, COSINE, _FUSED = cast(Iterable[int], np.arange(6))
CODES = {
    "manhattan": MANHATTAN,
    "chebyshev": CHEBYSHEV,
    "euclidean": EUCLIDEAN,
    "sqeuclidean": SQUARED,
    "cosine": COSINE,
}


@inlined
def two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    """``a + b``, and exactly what rounding lost from it (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@inlined
def _include(code: int, total: Any, difference: Any) -> Any:
    if code == _FUSED:
        return simd.multiply_add(difference, difference, total)
    if code >= EUCLIDEAN:
        return total + difference * difference
    if code == MANHATTAN:
        return total + simd.magnitude(difference)
    return greater(total, simd.magnitude(difference))


@inlined
def _finish(code: int, total: Any) -> Any:
    if code == EUCLIDEAN:
        return simd.root(total)
    return total * 0.5 if code == COSINE else total


@inlined
def distance(code: int, A: np.ndarray, a: int, B: np.ndarray, b: int) -> float:
    """From ``A[a]`` to ``B[b]``, with the same bits as :func:`point_to_tile`."""
    total = 0.0
    for j in range(A.shape[1]):
        total = _include(code, total, np.float64(A[np.uintp(a), j]) - B[np.uintp(b), j])
    return _finish(code, total)


@inlined
def squared_distance(A: np.ndarray, a: int, B: np.ndarray, b: int) -> float:
    """From ``A[a]`` to ``B[b]``; if they are wide, eight columns at a time."""
    total, whole = 0.0, A.shape[1] // 8 * 8 if A.shape[1] >= WIDE else 0
    if whole:
        sums = simd.filled(load_eight(A, a), 0.0)
        for j in range(0, whole, 8):
            difference = load_eight(A, (a, j)) - load_eight(B, (b, j))
            sums = sums + difference * difference
        total = simd.total_of(sums)
    for j in range(np.uintp(whole), np.uintp(A.shape[1])):
        step = np.float64(A[np.uintp(a), j]) - B[np.uintp(b), j]
        total += step * step
    return total


@inlined
def _sum_to_tile(code: int, A: np.ndarray, a: int, tile: np.ndarray) -> Any:
    total = simd.filled(load(tile, 0), 0.0)
    for j in range(A.shape[1]):
        total = _include(code, total, load(tile, j) - A[np.uintp(a), j])
    return total


@inlined
def point_to_tile(code: int, A: np.ndarray, a: int, tile: np.ndarray) -> Any:
    """From ``A[a]`` to each point of a tile, as a vector."""
    # A constant code lets the compiler take the choice of formula out of the inner loop.
    if code == MANHATTAN:
        return _sum_to_tile(MANHATTAN, A, a, tile)
    if code == CHEBYSHEV:
        return _sum_to_tile(CHEBYSHEV, A, a, tile)
    return _finish(code, _sum_to_tile(SQUARED, A, a, tile))


@inlined
def four_places(first: int, last: int) -> tuple[Any, Any, Any, Any]:
    """``first`` and the next three, with ``last`` repeated where they run out."""
    q, r, s = lesser(first + 1, last), lesser(first + 2, last), lesser(first + 3, last)
    return np.uintp(first), np.uintp(q), np.uintp(r), np.uintp(s)


@inlined
def _sum_columns(
    code: int, A: np.ndarray, rows: np.ndarray, tile: np.ndarray, out: np.ndarray
) -> None:
    """Four rows at a time, so that each load from the tile is used four times."""
    for first in range(0, len(rows), 4):
        p, q, r, s = four_places(first, len(rows) - 1)
        P, Q, R, S = np.uintp(rows[p]), np.uintp(rows[q]), np.uintp(rows[r]), np.uintp(rows[s])
        for lane in range(0, LANES, simd.strip_lanes(tile)):
            a = b = c = d = simd.filled(load_strip(tile, 0), 0.0)
            for j in range(len(tile)):
                x = load_strip(tile, (j, lane))
                a = _include(code, a, x - A[P, j])
                b = _include(code, b, x - A[Q, j])
                c = _include(code, c, x - A[R, j])
                d = _include(code, d, x - A[S, j])
            store(out, (p, lane), a)
            store(out, (q, lane), b)
            store(out, (r, lane), c)
            store(out, (s, lane), d)


@inlined
def squares_to_tile(A: np.ndarray, rows: np.ndarray, tile: np.ndarray, out: np.ndarray) -> None:
    """Set ``out[p]`` to the squared distances from ``A[rows[p]]`` to a tile."""
    if len(tile) < WIDE:
        _sum_columns(SQUARED, A, rows, tile, out)
    else:
        _sum_columns(_FUSED, A, rows, tile, out)


@inlined
def points_to_tile(
    code: int, A: np.ndarray, rows: np.ndarray, tile: np.ndarray, out: np.ndarray
) -> None:
    """Set ``out[p]`` to the distances from ``A[rows[p]]`` to a tile, in the tile's precision."""
    if len(tile) < WIDE:  # One point's root then overlaps with the next one's sum.
        for p in range(len(rows)):
            store(out, p, point_to_tile(code, A, np.intp(rows[p]), tile))
    elif code == MANHATTAN:
        _sum_columns(MANHATTAN, A, rows, tile, out)
    elif code == CHEBYSHEV:
        _sum_columns(CHEBYSHEV, A, rows, tile, out)
    else:
        _sum_columns(_FUSED, A, rows, tile, out)
        for p in range(len(rows)):
            store(out, p, _finish(code, load(out, p)))


@inlined
def prefetch_row(A: np.ndarray, row: int) -> None:
    """The processor cannot foresee rows that are read out of order."""
    simd.prefetch(A, (row, A.shape[1] - 1))
    for j in range(0, A.shape[1] - 2, 8):
        simd.prefetch(A, (row, j))


@inlined
def fill_tile(tile: np.ndarray, A: np.ndarray, rows: np.ndarray) -> None:
    """Lay the 32 points ``A[rows]`` out one a lane."""
    d = A.shape[1]
    for first in range(0, d, 64):  # The part being filled stays in the first-level cache.
        for lane in range(LANES):
            row = np.uintp(rows[lane])
            if d <= 2:  # Setting up the loop would take longer than copying.
                tile[0, lane], tile[d - 1, lane] = A[row, 0], A[row, d - 1]
                continue
            for j in range(np.uintp(first), np.uintp(lesser(first + 64, d))):
                tile[j, lane] = A[row, j]


def in_tiles(rows: np.ndarray) -> np.ndarray:
    """Row numbers as (tiles, 32). The last row is repeated to fill the last tile."""
    padded = np.empty(-(-len(rows) // LANES) * LANES, np.int32)
    padded[: len(rows)], padded[len(rows) :] = rows, rows[-1]
    return padded.reshape(-1, LANES)


def neighbours_together(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """An order for ``rows`` as in a k-d tree, so that the points of a tile lie close together."""
    order, pending = np.arange(len(rows)), [(0, len(rows))]
    while pending:
        start, stop = pending.pop()
        if stop - start > LANES:
            part = order[start:stop]
            probe = X[rows[part[:: len(part) // LANES]]]
            widest = (probe.max(axis=0) - probe.min(axis=0)).argmax()
            part[:] = part[X[rows[part], widest].argsort(kind="stable")]
            middle = start + -(-len(part) // (2 * LANES)) * LANES
            pending += [(start, middle), (middle, stop)]
    return order
