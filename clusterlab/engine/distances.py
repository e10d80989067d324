"""Tables and sums of distances under the compiled formulas."""

import numpy as np

from clusterlab.engine.compiler import aligned
from clusterlab.engine.formulas import (
    CODES,
    WIDE,
    fill_tile,
    in_tiles,
    points_to_tile,
    squared_distance,
)
from clusterlab.engine.handover import Part, parallel
from clusterlab.engine.simd import LANES, doubles, load, store
from clusterlab.engine.threads import Parts
from clusterlab.support.checks import read_only

_BATCH = 64  # Points measured against a tile at once; the results stay in the first-level cache.


def _work(pairs: int, d: int) -> float:
    return pairs * (1 + d / 8)


def in_working_precision(X: np.ndarray, given: np.dtype) -> np.ndarray:
    """float64, except for wide rows that came as float32 and whose squares stay in its range."""
    is_tame = given == np.float32 and X.shape[1] >= WIDE and 1e-6 < max(X.max(), -X.min()) < 1e12
    return X.astype(np.float32 if is_tame else np.float64, copy=False)


def table(metric: str, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The (n, K) distances from each row to each centre."""
    (n, d), k = X.shape, len(centers)
    X, centers, out = read_only(X), read_only(centers.astype(float, copy=False)), np.empty((n, k))
    # Which of its own rows a tile holds: all 32, or those of the last tile.
    rows = np.minimum(np.arange(LANES), [[LANES - 1], [(n - 1) % LANES]]).astype(np.int32)
    parts = Parts(-(-n // LANES), _work(n * k, d) + n * (d + 3 * k))
    scratch = parts.scratch((d + _BATCH, LANES))
    parts.run(_fill_table, CODES[metric], X, rows, centers, np.arange(k), scratch, out)
    return out


@parallel
def _fill_table(
    code: int,
    X: np.ndarray,
    rows: np.ndarray,
    centers: np.ndarray,
    every_center: np.ndarray,
    scratch: np.ndarray,
    out: np.ndarray,
    part: Part,
) -> None:
    tile, found = scratch[part.thread][_BATCH : _BATCH + X.shape[1]], scratch[part.thread]
    for t in range(part.start, part.stop):
        points, block = X[t * LANES : (t + 1) * LANES], out[t * LANES :]
        fill_tile(tile, points, rows[int(len(points) < LANES)])
        for first in range(0, len(centers), _BATCH):
            batch = every_center[first : first + _BATCH]
            points_to_tile(code, centers, batch, tile, found)
            for lane in range(len(points)):
                for place in range(len(batch)):
                    block[lane, np.uintp(first + place)] = found[place, lane]


def squared_errors(X: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """``core.kmeans.squared_errors``, without a copy of X."""
    out, labels = np.empty(len(X)), labels.astype(np.int32, copy=False)
    Parts(len(X), X.size + 5 * len(X)).run(
        _fill_errors, read_only(X), read_only(centers), labels, out
    )
    return out


@parallel
def _fill_errors(
    X: np.ndarray, centers: np.ndarray, labels: np.ndarray, out: np.ndarray, part: Part
) -> None:
    for i in range(part.start, part.stop):
        out[i] = squared_distance(X, i, centers, np.intp(labels[i]))


class ClusterTotals:
    """``core.scores.cluster_totals`` for any block of rows. No distance is stored."""

    def __init__(self, metric: str, X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
        self.code, self.X, order = CODES[metric], read_only(X), labels.argsort(kind="stable")
        self.starts = labels[order].searchsorted(np.arange(labels.max() + 2))
        self.points = X[order], weights[order], np.arange(len(X)), self.starts
        self.positions = order.argsort()

    def __call__(self, block: slice) -> np.ndarray:
        (n, d), rows = self.X.shape, in_tiles(self.positions[block])
        totals = np.empty((len(rows), len(self.starts) - 1, LANES))
        parts = Parts(len(rows), _work(rows.size * n, d))
        scratch = parts.scratch((d + _BATCH, LANES), self.X.dtype)
        parts.run(_add_totals, self.code, self.points, rows, scratch, totals)
        return totals.transpose(0, 2, 1).reshape(rows.size, -1)[: block.stop - block.start]


@parallel
def _add_totals(
    code: int, points: tuple, rows: np.ndarray, scratch: np.ndarray, totals: np.ndarray, part: Part
) -> None:
    X, weights, every_row, starts = points
    tile, found = scratch[part.thread][_BATCH : _BATCH + X.shape[1]], scratch[part.thread]
    for t in range(part.start, part.stop):
        fill_tile(tile, X, rows[t])
        for k in range(len(starts) - 1):
            total = doubles(0.0)
            for first in range(starts[k], starts[k + 1], _BATCH):
                batch = every_row[first : min(first + _BATCH, starts[k + 1])]
                points_to_tile(code, X, batch, tile, found)
                for place in range(len(batch)):
                    total = total + doubles(load(found, place)) * weights[first + place]
            store(totals, (t, k), total)


def matrix(metric: str, X: np.ndarray) -> np.ndarray:
    """All the distances, in X's precision: ``[t, i, lane]`` is from point i to 32 t + lane."""
    rows = in_tiles(np.arange(len(X)))
    out = aligned((len(rows), rows.size, LANES), X.dtype)
    parts = Parts(len(rows), _work(len(X) ** 2, X.shape[1]))
    scratch = parts.scratch((X.shape[1], LANES), X.dtype)
    parts.run(_fill_matrix, CODES[metric], read_only(X), rows, scratch, out)
    return out


@parallel
def _fill_matrix(
    code: int, X: np.ndarray, rows: np.ndarray, scratch: np.ndarray, out: np.ndarray, part: Part
) -> None:
    tile = scratch[part.thread][: X.shape[1]]
    for t in range(part.start, part.stop):
        fill_tile(tile, X, rows[t])
        for u in range(t, len(rows)):
            block, mirror = out[t, u * LANES :], out[u, t * LANES :]
            points_to_tile(code, X, rows[u], tile, block)
            for i in range(LANES if u > t else 0):
                for lane in range(LANES):
                    mirror[i, lane] = block[lane, i]
