"""Hartigan's rule: move one point if SSE falls once both means have followed it.

A point of weight w that leaves a cluster of weight m saves m / (m − w) times its squared distance,
and costs m / (m + w) times the new one where it arrives. So it can pay to join a centre that is
not quite the nearest, which the assignment step never does.
"""

import numpy as np

from clusterlab.kmeans.lloyd import Lloyd
from clusterlab.machine.compiled import kernel
from clusterlab.machine.lanes import WIDTH, bits_below, load, store
from clusterlab.metrics import SQUARED, new_tile, tile_distances

_SWEEPS = 30
_WORK_A_CALL = 1e9  # Python sees Ctrl-C only between calls.


def transfer_points(run: Lloyd, rows: np.ndarray) -> bool:
    """Apply the rule to ``rows`` until none moves. Returns whether any label changed."""
    (k, d), problem = run.centers.shape, run.problem
    groups = -(-k // WIDTH)
    # One lane a cluster: its mean, then its weight. Spare lanes are infinitely far away.
    columns = np.full((groups * WIDTH, d + 1), np.inf)
    columns[:k, :d], columns[:k, d] = run.sums.means(), run.sums.masses
    space = new_tile(groups * (d + 2))
    tiles, squared = space[groups:].reshape(groups, d + 1, WIDTH), space[:groups]
    tiles[:] = columns.reshape(groups, WIDTH, d + 1).transpose(0, 2, 1)
    before, counts = run.labels[rows], run.sums.counts.copy()
    size = max(1, int(_WORK_A_CALL / (_SWEEPS * 6 * space.shape[0])))
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        _sweep(problem.X, problem.weights, part, run.labels, counts, tiles, squared)
    changed = (run.labels[rows] != before).nonzero()[0]
    if len(changed):
        moves = np.empty((len(changed), 2), np.int32)
        moves[:, 0], moves[:, 1] = rows[changed], before[changed]
        run.margins[moves[:, 0]] = 0.0
        run.account_for(moves)
    return len(changed) > 0


@kernel
def _sweep(
    X: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
    tiles: np.ndarray,
    squared: np.ndarray,
) -> None:
    d, quiet, at = X.shape[1], 0, 0
    for _ in range(_SWEEPS * len(rows)):
        if quiet == len(rows):
            return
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
            masses = load(tiles[group], d)
            cheaper = bits_below(load(squared, group) * masses, (masses + weight) * least)
            if group == home // WIDTH:
                cheaper &= ~(1 << home % WIDTH)
            for lane in range(WIDTH if cheaper else 0):
                if cheaper >> lane & 1:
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
