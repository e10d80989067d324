"""The assignment step for one tile of 32 points: find each point's nearest centre."""

from typing import Any, NamedTuple

import numpy as np

from clusterlab.engine.compiler import inlined
from clusterlab.engine.formulas import in_tiles, prefetch_row, squared_distance
from clusterlab.engine.handover import Part, parallel
from clusterlab.engine.screening import (
    CLIPPED,
    Centers,
    Grid,
    Tiles,
    choose_grid,
    make_centers,
    make_tiles,
    screen,
)
from clusterlab.engine.simd import (
    ALL_LANES,
    LANES,
    bits_below,
    bits_equal,
    filled,
    floats,
    greater,
    if_below,
    if_equal,
    least,
    lesser,
    load,
    load_eight,
    lowest_bit,
    most,
    root,
    store,
)
from clusterlab.engine.threads import Parts

_ROUNDING = 1e-9  # Far more than float64 can lose from a distance.
_NO_DISCOUNTS = np.empty(0)
_BLOCK_BYTES = 1_000_000  # Tiles that are used once stay in the cache.


class Scratch(NamedTuple):
    """One thread's working space."""

    rivals: np.ndarray  # the centres that a tile is compared with
    squares: np.ndarray  # (K, 32): their screened squared distances
    reach: np.ndarray  # (32,): no centre screened beyond this can be the nearest
    excess: np.ndarray  # for each rival, the least by which its square exceeds a point's best


class Bounds(NamedTuple):
    """For each tile and centre, the least margin by which any of its points prefers its own.

    Like Elkan's bounds (2003), a margin shrinks by no more than the two centres have moved. Only
    the centres whose margin is used up are compared again. Without rows, all always are.
    """

    margins: np.ndarray  # (tiles, K), padded to a multiple of 32 columns
    owners: np.ndarray  # (tiles, K / 32): a bit for each centre that has a point in the tile
    moved: np.ndarray  # (K,) how far each centre has gone since the last assignment
    labels: np.ndarray  # (n,) in X's own order


class Ranks(NamedTuple):
    """What else an assignment can find, shape (tiles, 32). Without rows, it does not look."""

    discounts: np.ndarray  # (K,) given: what each other centre's squared distance is multiplied by
    runners_up: np.ndarray
    closeness: np.ndarray  # about the distance to the nearest centre over that to the runner-up


def real_type(grid: Grid) -> Any:
    return np.float32 if grid.slack else np.float64


def new_scratch(parts: Parts, k: int, grid: Grid) -> Scratch:
    return Scratch(
        parts.scratch((k,), np.intp),
        parts.scratch((k, LANES), np.int32 if grid.slack else np.float64),
        parts.scratch((LANES,), real_type(grid)),
        parts.scratch((k,)),
    )


def new_ranks(tiles: int, grid: Grid, discounts: np.ndarray = _NO_DISCOUNTS) -> Ranks:
    shape = tiles, LANES
    return Ranks(discounts, np.zeros(shape, np.int32), np.zeros(shape, real_type(grid)))


def new_bounds(tiles: int, k: int, n: int, grid: Grid) -> Bounds:
    moved = np.zeros(-(-k // LANES) * LANES, real_type(grid))
    margins, owners = (
        np.zeros((tiles, len(moved)), moved.dtype),
        np.zeros((tiles, -(-k // LANES)), np.uint32),
    )
    return Bounds(margins, owners, moved, np.zeros(n, np.int32))


def comparison_work(d: int, grid: Grid) -> float:
    """Rough cycles to compare one tile with one centre."""
    return 10 + d * (0.6 if grid.slack else 3)


def nearest_centers(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """``core.kmeans.assign``, for rows that are seen only once: a block at a time."""
    (n, d), grid = X.shape, choose_grid(X, len(centers), centers)
    size = max(1, _BLOCK_BYTES // (LANES * (24 + d * (2 if grid.slack else 8))))
    rows, labels = (
        in_tiles(np.arange(min(n, size * LANES))),
        np.empty((-(-n // LANES), LANES), np.int32),
    )
    screened = make_centers(centers, grid)
    for first in range(0, len(labels), size):
        block, found = X[first * LANES : (first + size) * LANES], labels[first : first + size]
        tiles = make_tiles(block, np.minimum(rows[: len(found)], len(block) - 1), grid)
        compare_all(tiles, screened, grid, found, new_ranks(0, grid))
    return labels.reshape(-1)[:n]


def compare_all(
    tiles: Tiles, centers: Centers, grid: Grid, labels: np.ndarray, ranks: Ranks
) -> None:
    k, d = centers.exact.shape
    parts = Parts(len(labels), len(labels) * (100 + k * comparison_work(d, grid)))
    scratch, no_bounds = new_scratch(parts, k, grid), new_bounds(0, 0, 0, grid)
    parts.run(assign_tiles, tiles, centers, no_bounds, labels, ranks, scratch)


@parallel
def assign_tiles(
    tiles: Tiles,
    centers: Centers,
    bounds: Bounds,
    labels: np.ndarray,
    ranks: Ranks,
    every: Scratch,
    part: Part,
) -> int:
    """Bring a range of tiles up to date. Returns how many comparisons with a centre it made."""
    start, stop, at = part
    scratch = Scratch(every[0][at], every[1][at], every[2][at], every[3][at])
    k, compared, squares = len(centers.exact), 0, scratch.squares
    any_clipped = False
    for center in range(k):
        scratch.rivals[center] = center
        any_clipped |= centers.norms[center] >= CLIPPED
    for t in range(start, stop):
        count = _list_rivals(bounds, t, k, scratch.rivals) if len(bounds[0]) else k
        if count == 0:
            continue
        rivals, compared = scratch.rivals[:count], compared + count
        screen(tiles, t, centers, rivals, squares)
        winner = before = load(labels, t)
        best = second = filled(load(squares, 0), tiles.far)
        for place in range(count):
            square = load(squares, place)
            winner = if_below(square, best, rivals[place], winner)
            best, second = lesser(best, square), lesser(second, greater(best, square))
        store(labels, t, winner)

        nearest = root(greater(floats(best), 0.0)) * (1 + _ROUNDING)
        reach = (nearest + 2 * tiles.slack) * (nearest + 2 * tiles.slack)
        reach = if_below(load(tiles.norms, t), CLIPPED, reach, np.inf)
        for center in rivals[: count * any_clipped]:
            if centers.norms[np.uintp(center)] >= CLIPPED:
                reach = if_equal(winner, center, np.inf, reach)
        store(scratch.reach, 0, reach)
        unsure = coming = ALL_LANES ^ bits_below(reach, floats(second))
        while coming:
            prefetch_row(tiles.X, tiles.rows[t, lowest_bit(coming)])
            coming &= coming - 1
        while unsure:
            lane, unsure = lowest_bit(unsure), unsure & (unsure - 1)
            row = np.intp(tiles.rows[t, lane])
            labels[t, lane] = _settle(tiles.X, row, centers.exact, scratch, count, lane)
        winner = load(labels, t)

        if len(ranks.runners_up):
            _rank(ranks, t, rivals, squares, winner, reach)
        if len(bounds.margins):
            farthest = np.float64(most(nearest))
            error = 2 * tiles.slack + 2 * _ROUNDING * farthest if most(reach) < np.inf else np.inf
            _find_excesses(bounds.owners[t], scratch, count, winner, best, tiles.far)
            _renew_margins(bounds.margins[t], scratch, count, farthest, error)
            changed = ALL_LANES ^ bits_equal(winner, before)
            while changed:
                lane, changed = lowest_bit(changed), changed & (changed - 1)
                bounds.labels[np.uintp(tiles.rows[t, lane])] = labels[t, lane]
    return compared


@inlined
def _rank(
    ranks: Ranks, t: int, rivals: np.ndarray, squares: np.ndarray, winner: Any, reach: Any
) -> None:
    runner_up, lowest = winner, filled(reach, np.inf)
    for place in range(len(rivals)):
        center = rivals[place]
        price = greater(floats(load(squares, place)), 0.0) * ranks.discounts[center]
        price = if_equal(winner, center, np.inf, price)
        runner_up = if_below(price, lowest, center, runner_up)
        lowest = lesser(price, lowest)
    store(ranks.runners_up, t, runner_up)
    store(ranks.closeness, t, lesser(root(reach / lowest), 1.0))


@inlined
def _find_excesses(
    owners: np.ndarray, scratch: Scratch, count: int, winner: Any, best: Any, far: Any
) -> None:
    """Fill ``scratch.excess``, and mark the centres that have a point in the tile."""
    for group in range(len(owners)):
        owners[group] = 0
    for place in range(count):
        center, excess = scratch.rivals[place], load(scratch.squares, place) - best
        if bits_equal(winner, center):
            owners[np.uintp(center >> 5)] |= 1 << (center & 31)
            excess = if_equal(winner, center, far, excess)
        scratch.excess[place] = least(excess)


@inlined
def _renew_margins(
    margins: np.ndarray, scratch: Scratch, count: int, farthest: float, error: float
) -> None:
    # For a given difference of squares, the margin is least for the farthest point.
    for first in range(0, count, 8):
        margin = root(load_eight(scratch.excess, first) + farthest**2) - (farthest + error)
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
            own = greater(own, moved[np.uintp(group * LANES + lowest_bit(bits))])
            bits &= bits - 1
    count = any_used_up = 0
    for first in range(0, k, LANES):
        # The factor makes up for rounding in float32.
        left = load(margins, (t, first)) * (1 - 3e-7) - (load(moved, first) + own)
        store(margins, (t, first), left)
        used_up = bits_below(left, 0.0) & _lanes_below(k - first)
        any_used_up |= used_up
        bits = used_up | owners[t, first // LANES] & _lanes_below(k - first)
        while bits:
            rivals[np.uintp(count)], bits = first + lowest_bit(bits), bits & (bits - 1)
            count += 1
    return count if any_used_up else 0


@inlined
def _lanes_below(count: int) -> int:
    return (1 << count) - 1 if count < LANES else ALL_LANES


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
