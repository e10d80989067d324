"""Quick squared distances with a known error, which settle all but the close calls.

Points are quantised to a 16-bit grid, where a distance is exact integer arithmetic, twice as fast
as float32. Where the grid would be too coarse, tiles hold float64 instead. Close calls are always
measured again, so this changes how long an answer takes, and never the answer.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from clusterlab.engine import formulas, simd, tuning
from clusterlab.engine.compiler import INLINING, aligned, inlined, kernel, own_copy
from clusterlab.engine.simd import LANES, greater, lesser, load_strip, store
from clusterlab.engine.threads import Part, Parts

# A point more than _RADIUS cells from the origin is pulled in, or it would overflow. That only
# shortens distances, so lower bounds still hold. Upper bounds hold for norms below CLIPPED.
_RADIUS, _USED_RADIUS = 32_000.0, 30_000.0
CLIPPED = 31_000**2 // 2


class Grid(NamedTuple):
    """A screened distance, times ``unit``, is within ``slack`` units of the true one."""

    origin: np.ndarray
    unit: float
    slack: float  # 0 for float64 tiles


class Tiles(NamedTuple):
    X: np.ndarray
    rows: np.ndarray  # (tiles, 32)
    coordinates: np.ndarray  # (tiles, d, 32) float64, or (tiles, d / 2, 32) pairs of int16
    norms: np.ndarray  # (tiles, 32): half the squared length on the grid
    unit: float
    slack: float
    far: Any  # above any screened value, and of their type


class Centers(NamedTuple):
    exact: np.ndarray
    coordinates: np.ndarray
    norms: np.ndarray


NO_GRID = Grid(np.empty((1, 0)), 1.0, 0.0)


def choose_grid(X: np.ndarray, k: int, centers: np.ndarray | None = None) -> Grid:
    """A grid over the bulk of X, unless a sample shows that it would leave many close calls."""
    if X.size * k < tuning.WORTH_A_GRID or len(X) < tuning.GRID_SAMPLE:
        return NO_GRID
    sample = X[:: len(X) // tuning.GRID_SAMPLE | 1].astype(np.float64)
    origin = np.sort(sample[::4], axis=0)[None, len(sample) // 8]
    sample -= origin
    lengths = np.sort(np.sqrt(np.einsum("ij,ij->i", sample, sample)))
    median, ninth_decile, longest = lengths[[len(lengths) // 2, len(lengths) * 9 // 10, -1]]
    # Leave room for rows longer than the sample's, but let no outlier make the grid coarse.
    reach = min(2 * longest - 0.9 * median, 16 * ninth_decile)
    # Rounding moves each end by up to half a cell along every axis, and halving the norms loses
    # up to one unit. A unit is √2 cells.
    grid = Grid(origin, float(reach / _USED_RADIUS * 2**0.5), (X.shape[1] / 2) ** 0.5 + 1.05)
    rivals = sample[1::2][: max(k, 2)] if centers is None else centers[:128] - origin
    if len(rivals) < 2 or (lengths > reach).mean() > tuning.MOST_OFF_GRID or not reach > 1e-150:
        return NO_GRID
    probes = sample[::8]
    # A matrix product would wake BLAS's threads, which then hold the cores for a tenth of a second.
    products = np.einsum("ij,kj->ik", probes, rivals)
    squares = (probes**2).sum(1)[:, None] + (rivals**2).sum(1) - 2 * products
    first, second = np.sqrt(np.abs(np.sort(squares, axis=1)[:, :2])).T
    # Exact ties are close calls either way, so judge by the distance as well as by the margin.
    error = 2 * grid.slack * grid.unit
    close_calls = (second - first < error) & (second < 100 * error)
    return NO_GRID if close_calls.mean() > tuning.MOST_CLOSE_CALLS else grid


def make_tiles(X: np.ndarray, rows: np.ndarray, grid: Grid) -> Tiles:
    """Those (tiles, 32) rows, laid out for screening."""
    d, norms = X.shape[1], np.zeros(rows.shape, np.int32)
    if not grid.slack:
        coordinates = aligned((len(rows), d, LANES))
        size = 1 + tuning.BLOCK_BYTES // (8 * LANES * d)
        for at in range(0, len(rows), size):
            coordinates[at : at + size] = X.take(rows[at : at + size], 0).swapaxes(1, 2)
        return Tiles(X, rows, coordinates, norms, 1.0, 0.0, np.float64(1e300))

    def scratch() -> tuple[np.ndarray, np.ndarray]:
        cells = aligned((LANES, d + d % 2), np.int16)
        cells.fill(0)
        return cells, cells.view(np.int32)

    coordinates = aligned((len(rows), (d + 1) // 2, LANES), np.int32)
    tiles = Tiles(X, rows, coordinates, norms, grid.unit, grid.slack, np.int32(2**31 - 1))
    Parts(len(rows), rows.size * (2 * d + 15), scratch).run(_quantize_tiles, tiles, grid.origin)
    return tiles


def make_centers(centers: np.ndarray, grid: Grid) -> Centers:
    (k, d), centers = centers.shape, own_copy(centers)
    norms = np.zeros(k, np.int32)
    if not grid.slack:
        return Centers(centers, centers, norms)
    cells = np.zeros((k, d + d % 2), np.int16)
    _quantize_centers(centers, grid.origin, grid.unit, cells, norms)
    return Centers(centers, cells.view(np.int32), norms)


@kernel
def _quantize_tiles(tiles: Tiles, origin: np.ndarray, scratch: tuple, part: Part) -> None:
    X, rows, scale, (cells, pairs) = tiles.X, tiles.rows, 2**0.5 / tiles.unit, scratch
    for t in range(*part):
        for lane in range(LANES):
            formulas.prefetch_row(X, rows[lesser(t + 1, len(rows) - 1), lane])
            tiles.norms[t, lane] = _quantize(X, np.intp(rows[t, lane]), origin, scale, cells[lane])
        tile = tiles.coordinates[t]
        for j in range(pairs.shape[1]):
            for lane in range(LANES):
                tile[j, lane] = pairs[lane, j]


@kernel
def _quantize_centers(
    centers: np.ndarray, origin: np.ndarray, unit: float, cells: np.ndarray, norms: np.ndarray
) -> None:
    for k in range(len(centers)):  # Negated, so that screening can add their products.
        norms[k] = _quantize(centers, k, origin, -(2**0.5) / unit, cells[k])


@inlined
def _quantize(X: np.ndarray, i: int, origin: np.ndarray, scale: float, cells: np.ndarray) -> int:
    for pulled_in in (False, True):
        square = np.int64(0)
        for j in range(X.shape[1]):
            exact = lesser(greater((X[np.uintp(i), j] - origin[0, j]) * scale, -_RADIUS), _RADIUS)
            cells[j] = cell = np.int32(np.rint(exact))
            square += np.int32(cell * cell)
        if square < 2 * CLIPPED or pulled_in:
            break
        length = simd.root(formulas.squared_distance(X, i, origin, np.intp(0)))
        scale = scale / simd.magnitude(scale) * lesser(simd.magnitude(scale), _RADIUS / length)
    return square >> 1  # type: ignore[return-value]


def screen(tiles: Tiles, t: int, centers: Centers, which: np.ndarray, out: np.ndarray) -> None:
    """Set ``out[p]`` to the squared distances, in units, from centre ``which[p]`` to tile t."""


@overload(screen, strict=False, jit_options=INLINING)
def _choose_screen(tiles: Any, t: Any, centers: Any, which: Any, out: Any) -> Any:
    return _screen_on_grid if out.dtype == types.int32 else _screen_exactly


def _screen_exactly(tiles: Any, t: Any, centers: Any, which: Any, out: Any) -> None:
    formulas.squares_to_tile(centers.exact, which, tiles.coordinates[t], out)


def _screen_on_grid(tiles: Any, t: Any, centers: Any, which: Any, out: Any) -> None:
    """|x|² / 2 + |c|² / 2 − x · c, for four centres at a time."""
    tile, (_, pairs, norms) = tiles.coordinates[t], centers
    for first in range(0, len(which), 4):
        p, q, r, s = formulas.four_places(first, len(which) - 1)
        P, Q, R, S = np.uintp(which[p]), np.uintp(which[q]), np.uintp(which[r]), np.uintp(which[s])
        for lane in range(0, LANES, simd.strip_lanes(tile)):
            norm = load_strip(tiles.norms, (t, lane))
            a, b, c, d = norm + norms[P], norm + norms[Q], norm + norms[R], norm + norms[S]
            for j in range(len(tile)):
                x = load_strip(tile, (j, lane))
                a = simd.add_pair_products(a, x, pairs[P, j])
                b = simd.add_pair_products(b, x, pairs[Q, j])
                c = simd.add_pair_products(c, x, pairs[R, j])
                d = simd.add_pair_products(d, x, pairs[S, j])
            store(out, (p, lane), a)
            store(out, (q, lane), b)
            store(out, (r, lane), c)
            store(out, (s, lane), d)
