"""The formulas of the compiled distances, each written once for scalars and for lanes."""

from collections.abc import Iterable
from ctypes import addressof, c_char
from typing import Any, cast

import numpy as np

from clusterlab.machine.compiled import inlined
from clusterlab.machine.lanes import WIDTH, greater, load, magnitude, repeated, root

# These are NumPy integers because Numba would compile anew for each Python constant.
# The first three obey the triangle inequality. COSINE expects rows of length 1.
MANHATTAN, CHEBYSHEV, EUCLIDEAN, SQUARED, COSINE, MATRIX = cast(Iterable[int], np.arange(6))


@inlined
def _include(code: int, total: Any, gap: Any) -> Any:
    if code >= EUCLIDEAN:
        return total + gap * gap
    if code == MANHATTAN:
        return total + magnitude(gap)
    return greater(total, magnitude(gap))


@inlined
def _finish(code: int, total: Any) -> Any:
    if code == EUCLIDEAN:
        return root(total)
    return total * 0.5 if code == COSINE else total


@inlined
def distance(code: int, A: np.ndarray, a: int, B: np.ndarray, b: int) -> float:
    """From ``A[a]`` to ``B[b]``. Differences come first, so the origin does not matter."""
    total = 0.0
    for j in range(A.shape[1]):
        total = _include(code, total, np.float64(A[a, j]) - B[b, j])
    return _finish(code, total)


@inlined
def tile_distances(code: int, A: np.ndarray, a: int, tile: np.ndarray) -> Any:
    """From ``A[a]`` to each point of a tile, as lanes."""
    total = repeated(0.0)
    for j in range(A.shape[1]):
        total = _include(code, total, load(tile, j) - A[a, j])
    return _finish(code, total)


@inlined
def fill_tile(tile: np.ndarray, A: np.ndarray, rows: np.ndarray, start: int, stop: int) -> None:
    """Lay ``A[rows[start:]]`` out one point a lane. Lanes past ``stop`` repeat the last point."""
    d = A.shape[1]
    for lane in range(WIDTH):
        row = np.uintp(rows[np.uintp(start + lane if start + lane < stop else stop - 1)])
        if d <= 2:  # Setting up the loop would take longer than copying.
            tile[0, lane], tile[d - 1, lane] = A[row, 0], A[row, d - 1]
            continue
        for j in range(d):
            tile[j, lane] = A[row, j]


def new_tile(height: int, dtype: Any = np.float64) -> np.ndarray:
    """Scratch space of shape (height, WIDTH), starting on a cache line so that no load is split."""
    size = height * WIDTH * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    return np.ndarray((height, WIDTH), dtype, raw, -addressof(c_char.from_buffer(raw.data)) % 64)
