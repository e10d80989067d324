"""The assignment step for one tile of 32 points: find each point's nearest centre."""

from typing import Any, NamedTuple

import numpy as np

from clusterlab.engine import screening, simd, tuning
from clusterlab.engine.compiler import aligned, inlined, kernel
from clusterlab.engine.formulas import in_tiles, squared_distance
from clusterlab.engine.screening import CLIPPED, Centers, Grid, Tiles
from clusterlab.engine.simd import ALL_LANES, LANES, greater, lesser, load, load_eight, store
from clusterlab.engine.threads import Part, Parts

_ROUNDING = 1e-9  # Far more than float64 can lose from a distance.


class Scratch(NamedTuple):
    """One thread's working space."""

    rivals: np.ndarray  # the centres that a tile is compared with
    squares: np.ndarray  # (K, 32): their screened squared distances
    reach: np.ndarray  # (32,): no centre screened beyond this can be the nearest
    excess: np.ndarray  # for each rival, the least by which its square exceeds a point's best


class Bounds(NamedTuple):
    """For each tile and centre, the least margin by which any of its points prefers its own.

    Like Elkan's bounds (2003), a margin shrinks by no more than the two centres have moved. Only
    the centres whose margin is used up are compared again.
    """

    margins: np.ndarray  # (tiles, K), padded to a multiple of 32 columns
    owners: np.ndarray  # (tiles, K / 32): a bit for each centre that has a point in the tile
    moved: np.ndarray  # (K,) how far each centre has gone since the last assignment
    labels: np.ndarray  # (n,) in X's own order


class Ranks(NamedTuple):
    """What else an assignment can find, shape (tiles, 32)."""

    discounts: np.ndarray  # (K,) given: what each other centre's squared distance is multiplied by
    runners_up: np.ndarray
    closeness: np.ndarray  # about the distance to the nearest centre over that to the runner-up


def real_type(grid: Grid) -> Any:
    return np.float32 if grid.slack else np.float64


def new_parts(tiles: int, shape: tuple, grid: Grid) -> Parts:
    k, d = shape  # of the centres

    def scratch() -> Scratch:
        squares = aligned((k, LANES), np.int32 if grid.slack else np.float64)
        reach, excess = aligned((LANES,), real_type(grid)), aligned((k + 8,))
        return Scratch(aligned((k,), np.intp), squares, reach, excess)

    return Parts(tiles, tiles * (100 + k * comparison_work(d, grid)), scratch)


def new_bounds(tiles: int, k: int, n: int, grid: Grid) -> Bounds:
    moved = np.zeros(-(-k // LANES) * LANES, real_type(grid))
    margins = np.zeros((tiles, len(moved)), moved.dtype)
    owners = np.zeros((tiles, len(moved) // LANES), np.uint32)
    return Bounds(margins, owners, moved, np.zeros(n, np.int32))


def comparison_work(d: int, grid: Grid) -> float:
    """Rough cycles to compare one tile with one centre."""
    return 10 + d * (0.6 if grid.slack else 3)


def nearest_centers(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """``core.kmeans.assign``, for rows that are seen only once: a block at a time."""
    (n, d), grid = X.shape, screening.choose_grid(X, len(centers), centers)
    size = max(1, tuning.BLOCK_BYTES // (LANES * (24 + d * (2 if grid.slack else 8))))
    rows = in_tiles(np.arange(min(n, size * LANES)))
    labels = np.empty((-(-n // LANES), LANES), np.int32)
    screened = screening.make_centers(centers, grid)
    for first in range(0, len(labels), size):
        block, found = X[first * LANES : (first + size) * LANES], labels[first : first + size]
        tiles = screening.make_tiles(block, np.minimum(rows[: len(found)], len(block) - 1), grid)
        parts = new_parts(len(found), centers.shape, grid)
        parts.run(assign_tiles, tiles, screened, found, None, None)
    return labels.reshape(-1)[:n]


def ranked(
    tiles: Tiles, centers: np.ndarray, grid: Grid, discounts: np.ndarray
) -> list[np.ndarray]:
    """Each row's label, runner-up and closeness, for tiles that hold X in order."""
    labels, runners_up = np.zeros((2, *tiles.rows.shape), np.int32)
    ranks = Ranks(discounts, runners_up, np.zeros(labels.shape, real_type(grid)))
    parts = new_parts(len(labels), centers.shape, grid)
    parts.run(assign_tiles, tiles, screening.make_centers(centers, grid), labels, None, ranks)
    return [each.reshape(-1)[: len(tiles.X)] for each in (labels, runners_up, ranks.closeness)]


@kernel
def assign_tiles(
    tiles: Tiles,
    centers: Centers,
    labels: np.ndarray,
    bounds: Bounds | None,
    ranks: Ranks | None,
    scratch: Scratch,
    part: Part,
) -> int:
    """Bring a range of tiles up to date. Returns how many comparisons with a centre it made.

    Numba leaves out the code for an argument that is None, so small fits compile less.
    """
    k, compared, squares = len(centers.exact), 0, scratch.squares
    any_clipped = False
    for center in range(k):
        scratch.rivals[center] = center
        any_clipped |= centers.norms[center] >= CLIPPED
    for t in range(*part):
        count = k if bounds is None else _list_rivals(bounds, t, k, scratch.rivals)
        if count == 0:
            continue
        rivals, compared = scratch.rivals[:count], compared + count
        screening.screen(tiles, t, centers, rivals, squares)
        winner = before = load(labels, t)
        best = second = simd.filled(load(squares, 0), tiles.far)
        for place in range(count):
            square = load(squares, place)
            winner = simd.if_below(square, best, rivals[place], winner)
            best, second = lesser(best, square), lesser(second, greater(best, square))
        store(labels, t, winner)

        nearest = simd.root(greater(simd.floats(best), 0.0)) * (1 + _ROUNDING)
        reach = (nearest + 2 * tiles.slack) * (nearest + 2 * tiles.slack)
        reach = simd.if_below(load(tiles.norms, t), CLIPPED, reach, np.inf)
        for center in rivals[: count * any_clipped]:
            if centers.norms[np.uintp(center)] >= CLIPPED:
                reach = simd.if_equal(winner, center, np.inf, reach)
        store(scratch.reach, 0, reach)
        unsure = ALL_LANES ^ simd.bits_below(reach, simd.floats(second))
        while unsure:
            lane, unsure = simd.lowest_bit(unsure), unsure & (unsure - 1)
            row = np.intp(tiles.rows[t, lane])
            labels[t, lane] = _settle(tiles.X, row, centers.exact, scratch, count, lane)
        winner = load(labels, t)

        if ranks is not None:
            _rank(ranks, t, rivals, squares, winner, reach)
        if bounds is not None:
            farthest = np.float64(simd.most(nearest))
            on_grid = simd.most(reach) < np.inf
            error = 2 * tiles.slack + 2 * _ROUNDING * farthest if on_grid else np.inf
            _find_excesses(bounds.owners[t], scratch, count, winner, best, tiles.far)
            _renew_margins(bounds.margins[t], scratch, count, farthest, error)
            changed = ALL_LANES ^ simd.bits_equal(winner, before)
            while changed:
                lane, changed = simd.lowest_bit(changed), changed & (changed - 1)
                bounds.labels[np.uintp(tiles.rows[t, lane])] = labels[t, lane]
    return compared


@inlined
def _rank(
    ranks: Ranks, t: int, rivals: np.ndarray, squares: np.ndarray, winner: Any, reach: Any
) -> None:
    runner_up, lowest = winner, simd.filled(reach, np.inf)
    for place in range(len(rivals)):
        center = rivals[place]
        price = greater(simd.floats(load(squares, place)), 0.0) * ranks.discounts[center]
        price = simd.if_equal(winner, center, np.inf, price)
        runner_up = simd.if_below(price, lowest, center, runner_up)
        lowest = lesser(price, lowest)
    store(ranks.runners_up, t, runner_up)
    store(ranks.closeness, t, lesser(simd.root(reach / lowest), 1.0))


@inlined
def _find_excesses(
    owners: np.ndarray, scratch: Scratch, count: int, winner: Any, best: Any, far: Any
) -> None:
    """Fill ``scratch.excess``, and mark the centres that have a point in the tile."""
    for group in range(len(owners)):
        owners[group] = 0
    for place in range(count):
        center, excess = scratch.rivals[place], load(scratch.squares, place) - best
        if simd.bits_equal(winner, center):
            owners[np.uintp(center >> 5)] |= 1 << (center & 31)
            excess = simd.if_equal(winner, center, far, excess)
        scratch.excess[place] = simd.least(excess)


@inlined
def _renew_margins(
    margins: np.ndarray, scratch: Scratch, count: int, farthest: float, error: float
) -> None:
    # For a given difference of squares, the margin is least for the farthest point.
    for first in range(0, count, 8):
        margin = simd.root(load_eight(scratch.excess, first) + farthest**2) - (farthest + error)
        store(scratch.excess, first, greater(margin, 0.0))
    for place in range(count):
        margins[np.uintp(scratch.rivals[place])] = scratch.excess[place]


@inlined
def _list_rivals(bounds: Bounds, t: int, k: int, rivals: np.ndarray) -> int:
    """List the centres whose margin is used up and, if there are any, the points' own centres."""
    margins, owners, moved, _ = bounds
    own = 0.0
    for group in range(owners.shape[1]):
        bits = np.int64(owners[t, group])
        while bits:
            own = greater(own, moved[np.uintp(group * LANES + simd.lowest_bit(bits))])
            bits &= bits - 1
    count = any_used_up = 0
    for first in range(0, k, LANES):
        # The factor makes up for rounding in float32.
        left = load(margins, (t, first)) * (1 - 3e-7) - (load(moved, first) + own)
        store(margins, (t, first), left)
        present = (1 << lesser(k - first, LANES)) - 1
        used_up = simd.bits_below(left, 0.0) & present
        any_used_up |= used_up
        bits = used_up | owners[t, first // LANES] & present
        while bits:
            rivals[np.uintp(count)], bits = first + simd.lowest_bit(bits), bits & (bits - 1)
            count += 1
    return count if any_used_up else 0


@inlined
def _settle(
    X: np.ndarray, row: int, centers: np.ndarray, scratch: Scratch, count: int, lane: int
) -> int:
    """Decide a close call in float64, among the centres that screening cannot rule out."""
    label, best = 0, np.inf
    for place in range(count):
        if scratch.squares[place, lane] <= scratch.reach[lane]:
            square = squared_distance(X, row, centers, scratch.rivals[place])
            if square < best:
                label, best = scratch.rivals[place], square
    return label
