"""Hartigan's rule: move one point if SSE falls once both means have followed it.

A point of weight w that leaves a cluster of weight m saves m / (m − w) times its squared distance,
and costs m / (m + w) times the new one where it arrives. So it can pay to join a centre that is
not quite the nearest, which the assignment step never does.
"""

import numpy as np

from clusterlab.kmeans.lloyd import Lloyd
from clusterlab.machine.compiled import kernel
from clusterlab.machine.lanes import WIDTH, bits_below, load, lowest_bit, store
from clusterlab.metrics import SQUARED, new_tile, tile_distances
from clusterlab.progress import heartbeat

_SWEEPS = 30
_WORK_A_CALL = 1e9  # Python sees Ctrl-C only between calls.


def border_rows(run: Lloyd) -> np.ndarray:
    """The rows so near a border that the rule might move them."""
    run.measure_everything()  # The choice must not depend on past pruning.
    pull = run.problem.weights / run.sums.masses.min()
    return np.flatnonzero(run.margins < 2 * pull * np.sqrt(run.errors())).astype(np.int32)


def transfer_points(run: Lloyd, rows: np.ndarray) -> bool:
    """Apply the rule to ``rows`` until none moves, and update. Returns whether any moved."""
    (k, d), problem = run.centers.shape, run.problem
    groups = -(-k // WIDTH)
    space, moves = new_tile(groups * (d + 2)), np.empty((len(rows), 2), np.int32)
    squared, tiles = space[:groups], space[groups:].reshape(groups, d + 1, WIDTH)
    size, moved = max(1, int(_WORK_A_CALL / (_SWEEPS * 6 * groups * (d + 1)))), 0
    for start in range(0, len(rows), size):
        part, sums = rows[start : start + size], run.sums
        state = problem.X, problem.weights, sums.means, sums.masses, sums.counts.copy()
        count = _sweep(*state, part, run.labels, run.margins, tiles, squared, moves)
        run.account_for(moves[:count])
        moved += count
        heartbeat()
    if moved:
        run.update("transfer")
    return moved > 0


@kernel
def _sweep(
    X: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    masses: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    margins: np.ndarray,
    tiles: np.ndarray,
    squared: np.ndarray,
    moves: np.ndarray,
) -> int:
    """List each (row, old label) that the rule moves, and return how many."""
    d, quiet, at = X.shape[1], 0, 0
    # One lane a cluster: its mean, then its weight. Spare lanes are infinitely far away.
    for spot in range(len(tiles) * WIDTH):
        for j in range(d + 1):
            value = np.inf if spot >= len(means) else means[spot, j] if j < d else masses[spot]
            tiles[spot // WIDTH, j, spot % WIDTH] = value
    for position in range(len(rows)):
        moves[position, 1] = labels[rows[position]]
    for _ in range(_SWEEPS * len(rows)):
        if quiet == len(rows):
            break
        i = np.intp(rows[at])
        quiet, at = quiet + 1, at + 1 if at + 1 < len(rows) else 0
        home, weight = np.intp(labels[i]), weights[i]
        mass = tiles[home // WIDTH, d, home % WIDTH]
        if counts[home] == 1 or mass <= weight:
            continue
        for group in range(len(tiles)):
            store(squared, group, tile_distances(SQUARED, X, i, tiles[group]))
        target, least = home, squared[home // WIDTH, home % WIDTH] * mass / (mass - weight)
        least *= 1 - 1e-10
        for group in range(len(tiles)):
            sizes = load(tiles[group], d)
            cheaper = bits_below(load(squared, group) * sizes, (sizes + weight) * least)
            if group == home // WIDTH:
                cheaper &= ~(1 << home % WIDTH)
            while cheaper:
                lane, cheaper = lowest_bit(cheaper), cheaper & (cheaper - 1)
                cost = squared[group, lane] / (1 + weight / tiles[group, d, lane])
                if cost < least:
                    target, least = group * WIDTH + lane, cost
        if target != home:
            labels[i], quiet = target, 0
            for side in range(2):
                k, sign = (target, 1) if side else (home, -1)
                tile, lane = tiles[k // WIDTH], k % WIDTH
                counts[k] += sign
                tile[d, lane] += sign * weight
                share = sign * weight / tile[d, lane]
                for j in range(d):
                    tile[j, lane] += share * (X[i, j] - tile[j, lane])
    moved = 0
    for position in range(len(rows)):
        row, before = rows[position], moves[position, 1]
        if labels[row] != before:
            moves[moved, 0], moves[moved, 1], margins[row] = row, before, 0.0
            moved += 1
    return moved
