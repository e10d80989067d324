"""Distances over all pairs of points, summed by cluster as they are made and never stored."""

import numpy as np

from clusterlab.distances import Metric, row_blocks
from clusterlab.machine.compiled import kernel, read_only
from clusterlab.machine.lanes import WIDTH, repeated, store
from clusterlab.machine.threads import spread
from clusterlab.metrics import fill_tile, new_tile, tile_distances
from clusterlab.progress import Progress


def pair_sums(
    metric: Metric, X: np.ndarray, weights: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each point's total distance to its own cluster, total to the rest, and least mean to one."""
    n, masses = len(X), np.bincount(labels, weights)
    order = labels.argsort(kind="stable")
    starts = labels[order].searchsorted(np.arange(len(masses) + 1))
    grouped, grouped_weights = metric.prepare(metric.centers_at(X, order)), weights[order]
    own, others, nearest = np.empty((3, n))
    # A block's sums stay small, and it is never so long that the bar stands still.
    size = WIDTH * max(1, min(2**13 // len(masses), 2**28 // X.size))
    with Progress("Distances between all pairs", n) as progress:
        blocks = metric.blocks(n, n) if metric.code is None else row_blocks(n, size)
        for block in blocks:
            rows = order[block]
            if metric.code is None:
                table = metric.table(X[rows], grouped) * grouped_weights
                sums = np.add.reduceat(table, starts[:-1], axis=1)
            else:
                sums = _compiled_sums(metric.code, grouped, grouped_weights, starts, block)
            home = np.arange(len(rows)), labels[rows]
            own[rows], sums[home] = sums[home], 0.0
            others[rows] = sums.sum(axis=1)
            means = np.divide(sums, masses, out=np.full_like(sums, np.inf), where=masses > 0)
            means[home] = np.inf
            nearest[rows] = means.min(axis=1)
            progress.advance(len(rows))
    return own, others, nearest


def _compiled_sums(
    code: int, X: np.ndarray, weights: np.ndarray, starts: np.ndarray, block: slice
) -> np.ndarray:
    rows, k = np.arange(block.start, block.stop), len(starts) - 1
    sums = np.empty((-(-len(rows) // WIDTH), k, WIDTH))

    def job(start: int, stop: int) -> None:
        _sum_tiles(
            code, X, read_only(weights), starts, rows, start, stop, new_tile(X.shape[1]), sums
        )

    spread(job, len(rows), len(rows) * len(X) * (1 + X.shape[1] / 5))
    return sums.transpose(0, 2, 1).reshape(-1, k)[: len(rows)]


@kernel
def _sum_tiles(
    code: int,
    X: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    tile: np.ndarray,
    sums: np.ndarray,
) -> None:
    for first in range(start, stop, WIDTH):
        fill_tile(tile, X, rows, first, stop)
        for k in range(len(starts) - 1):
            total = repeated(0.0)
            for i in range(starts[k], starts[k + 1]):
                total = total + tile_distances(code, X, i, tile) * weights[i]
            store(sums[first // WIDTH], k, total)
