"""Tables and sums of distances under the compiled formulas."""

from typing import Any

import numpy as np

from clusterlab.engine.compiler import aligned, kernel, own_copy
from clusterlab.engine.formulas import CODES, fill_tile, in_tiles, points_to_tile, squared_distance
from clusterlab.engine.simd import LANES, doubles, greater, lesser, load, store
from clusterlab.engine.threads import Part, Parts
from clusterlab.engine.tuning import TEAM, WIDE
from clusterlab.support.checks import read_only
from clusterlab.support.progress import Progress


def _parts(tiles: int, others: float, d: int, dtype: Any) -> Parts:
    """For measuring tiles against points. A thread holds a tile, and its distances to 32."""
    work = tiles * LANES * (others * (1 + d / 8) + d)
    return Parts(tiles, work, lambda: (aligned((d, LANES), dtype), aligned((LANES, LANES), dtype)))


def in_working_precision(X: np.ndarray, given: np.dtype) -> np.ndarray:
    """float64, except for wide rows that came as float32 and whose squares stay in its range."""
    is_tame = given == np.float32 and X.shape[1] >= WIDE and 1e-6 < max(X.max(), -X.min()) < 1e12
    return X.astype(np.float32 if is_tame else np.float64, copy=False)


def table(metric: str, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The (n, K) distances from each row to each centre."""
    (n, d), k = X.shape, len(centers)
    rows, out = in_tiles(np.arange(n, dtype=np.int32)), np.empty((n, k))
    given = (
        CODES[metric],
        read_only(X),
        rows,
        read_only(own_copy(centers)),
        np.arange(k, dtype=np.int32),
    )
    _parts(len(rows), 2 * k, d, np.float64).run(
        _fill_table, given, out
    )  # Writing is half the work.
    return out


@kernel
def _fill_table(given: tuple, out: np.ndarray, scratch: tuple, part: Part) -> None:
    (code, X, rows, centers, every_center), (tile, found) = given, scratch
    for t in range(*part):
        fill_tile(tile, X, rows[t])
        for first in range(0, len(centers), LANES):
            batch = every_center[first : first + LANES]
            points_to_tile(code, centers, batch, tile, found)
            for lane in range(lesser(LANES, len(X) - t * LANES)):
                for place in range(len(batch)):
                    out[np.uintp(t * LANES + lane), np.uintp(first + place)] = found[place, lane]


def squared_errors(X: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """``core.kmeans.squared_errors``, without a copy of X."""
    out, labels = np.empty(len(X)), labels.astype(np.int32, copy=False)
    Parts(len(X), X.size + 5 * len(X)).run(
        _fill_errors, read_only(X), own_copy(centers), labels, out
    )
    return out


@kernel
def _fill_errors(
    X: np.ndarray, centers: np.ndarray, labels: np.ndarray, out: np.ndarray, part: Part
) -> None:
    for i in range(*part):
        out[i] = squared_distance(X, i, centers, np.intp(labels[i]))


class ClusterTotals:
    """Each row's weighted total distance to each cluster, for a block that starts on a tile.

    No distance is stored, and a pair inside the block is measured once for both of its rows.
    """

    def __init__(self, metric: str, X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
        self.X, self.rows, self.k = X, in_tiles(np.arange(len(X))), labels.max() + 1
        once = weights[self.rows]
        once.reshape(-1)[len(X) :] = 0
        self.points = (
            CODES[metric],
            read_only(X),
            self.rows,
            labels[self.rows].astype(np.uintp),
            once,
        )

    def __call__(self, block: slice) -> np.ndarray:
        first, end = block.start // LANES, -(-block.stop // LANES)
        totals = np.zeros((end - first, self.k, LANES))
        teams = [[at, min(at + TEAM, end)] for at in range(first, end, TEAM)]
        # As in a tournament, each team of tiles meets one other a round, so no two threads add to
        # one total. In a last round each tile meets those outside the block, wrapping around.
        rounds = [
            [a + b for i, a in enumerate(teams) if a <= (b := teams[turn - i])]
            for turn in range(len(teams))
        ]
        rounds.append([[t, t + 1, end, first + len(self.rows)] for t in range(first, end)])
        with Progress("Rounds", len(rounds)) as progress:
            for meetings in map(np.array, rounds):
                others = LANES * np.diff(meetings)[:, ::2].prod(axis=1).mean()
                parts = _parts(len(meetings), others, self.X.shape[1], self.X.dtype)
                parts.run(_add_totals, self.points, first, meetings, totals)
                progress.advance()
        return totals.transpose(0, 2, 1).reshape(-1, self.k)[: block.stop - block.start]


@kernel
def _add_totals(
    points: tuple, first: int, meetings: np.ndarray, totals: np.ndarray, scratch: tuple, part: Part
) -> None:
    (code, X, rows, labels, weights), (tile, found) = points, scratch
    for meeting in meetings[part[0] : part[1]]:
        for t in range(meeting[0], meeting[1]):
            fill_tile(tile, X, rows[t])
            for other in range(greater(meeting[2], t), meeting[3]):
                u = other % len(rows)
                points_to_tile(code, X, rows[u], tile, found)
                for p in range(LANES):
                    at = t - first, labels[u, p]
                    store(totals, at, load(totals, at) + doubles(load(found, p)) * weights[u, p])
                for p in range(LANES if t < u < first + len(totals) else 0):
                    total, weight = totals[u - first, labels[t, p]], weights[t, p]
                    for lane in range(LANES):
                        total[lane] += found[lane, p] * weight


def matrix(metric: str, X: np.ndarray) -> np.ndarray:
    """All the distances, in X's precision: ``[t, i, lane]`` is from point i to 32 t + lane."""
    rows = in_tiles(np.arange(len(X)))
    out = aligned((len(rows), rows.size, LANES), X.dtype)
    parts = _parts(len(rows), len(X), X.shape[1], X.dtype)
    parts.run(_fill_matrix, CODES[metric], read_only(X), rows, out)
    return out


@kernel
def _fill_matrix(
    code: int, X: np.ndarray, rows: np.ndarray, out: np.ndarray, scratch: tuple, part: Part
) -> None:
    tile = scratch[0]
    for t in range(*part):
        fill_tile(tile, X, rows[t])
        for u in range(t, len(rows)):
            block, mirror = out[t, u * LANES :], out[u, t * LANES :]
            points_to_tile(code, X, rows[u], tile, block)
            for i in range(LANES if u > t else 0):
                for lane in range(LANES):
                    mirror[i, lane] = block[lane, i]
