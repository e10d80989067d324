"""The assignment step: each point goes to its nearest centre, the first one in a tie.

Every point keeps a *margin*: a lower bound on how much farther its second-nearest centre is than
its nearest (Hamerly, 2010). Moving the centres uses margins up, and only the points whose margin
is gone are measured again: 32 of one cluster at a time, against the centres near that cluster.
"""

from typing import NamedTuple

import numpy as np

from clusterlab.kmeans.grid import RIM, Points, Snapped, cells_apart, score_within, screen
from clusterlab.machine.compiled import inlined, kernel
from clusterlab.machine.lanes import WIDTH, as_floats, greater, lesser, load, prefetch, root, store
from clusterlab.metrics import EUCLIDEAN, SQUARED, distance, fill_tile, new_tile

_SAFELY = 1 - 1e-9  # Far more than rounding can take from a margin.
# A centre over twice a point's distance from its own cannot be nearer. The rest is for the margin.
_NEARBY = 2.05
_SQUARE, _WINNER, _RUNNER_UP = range(3)
NO_GAPS = np.empty((0, 0))


class Workspace(NamedTuple):
    """One thread's scratch space."""

    tile: np.ndarray  # the points in hand
    nearby: np.ndarray  # the centres that they are compared with
    scores: np.ndarray  # one row for each of those
    found: np.ndarray  # rows _SQUARE, _WINNER and _RUNNER_UP
    margins: np.ndarray
    queues: np.ndarray  # each cluster's points waiting to be measured
    waiting: np.ndarray


class Workspaces(dict[tuple[int, ...], Workspace]):
    """Made on first use, for each (owner, snapped centres' rows, their columns)."""

    def __missing__(self, key: tuple[int, ...]) -> Workspace:
        _, k, pairs = key
        rows = new_tile(pairs + 2 * k + 3, np.int32)
        tile, scores, queues = rows[:pairs], rows[pairs : pairs + k], rows[pairs + k : -3]
        space = Workspace(
            tile, np.arange(k), scores, rows[-3:], new_tile(1), queues, np.zeros(k, int)
        )
        return self.setdefault(key, space)


def work_a_row(d: int, k: int) -> float:
    """Rough cycles to measure one row."""
    return 30 + d + k * (0.3 + d / 32)


@kernel
def add_wear(before: np.ndarray, after: np.ndarray, wear: np.ndarray) -> None:
    """Add the most that a move of the centres can take from a margin in each cluster."""
    farthest, most, next_most = -1, 0.0, 0.0
    for k in range(len(after)):
        drift = distance(EUCLIDEAN, before, k, after, k)
        wear[k] += drift
        next_most = greater(next_most, lesser(most, drift))
        if drift > most:
            farthest, most = k, drift
    for k in range(len(after)):
        wear[k] += next_most if k == farthest else most


@kernel
def assign_rows(
    points: Points,
    centers: np.ndarray,
    snapped: Snapped,
    gaps: np.ndarray,
    wear: np.ndarray,
    labels: np.ndarray,
    margins: np.ndarray,
    stale: np.ndarray,
    moves: np.ndarray,
    space: Workspace,
    start: int,
    stop: int,
) -> tuple[int, int, int]:
    """Bring the labels and margins of a range of rows up to date.

    ``gaps`` holds the distances between centres, or is NO_GAPS to compare with every centre. From
    position ``start``, ``stale`` lists the rows measured and ``moves`` each (row, old label) that
    changed. Returns where the two lists end, and how many comparisons the gaps saved.
    """
    measured = moved = start
    for i in range(np.uintp(start), np.uintp(stop)):
        margins[i] -= wear[labels[i]]
        stale[np.uintp(measured)] = i
        measured += not margins[i] > 0
    queues, waiting, position, left, saved = space.queues, space.waiting, start, len(gaps), 0
    for k in range(len(centers)):
        space.nearby[k] = k
    while position < measured or left:
        home = -1
        if not len(gaps):
            rows = stale[position : position + WIDTH if position + WIDTH < measured else measured]
            position += WIDTH
        else:  # Queue rows by cluster until a queue fills; at the end, take what is left in them.
            while position < measured and (home < 0 or waiting[home] < WIDTH):
                home = labels[stale[position]]
                queues[home, waiting[home]] = stale[position]
                prefetch(points.pairs, stale[position])
                waiting[home] += 1
                position += 1
            if home < 0:
                home = left = left - 1
            rows, waiting[home] = queues[home, : waiting[home]], 0
        count = len(rows)
        if count == 0:
            continue
        compared, beyond = _screen_tile(points, len(centers), snapped, gaps, space, home, rows)
        saved += count * (len(centers) - compared)
        for lane in range(count):
            row, margin = np.uintp(rows[lane]), space.margins[0, lane]
            label = space.nearby[np.uintp(space.found[_WINNER, lane])]
            if (
                margin <= 0
                or space.found[_SQUARE, lane] >= RIM
                or snapped.squares[np.uintp(label)] >= RIM
            ):
                label, margin = _settle(
                    points, np.intp(row), centers, space, lane, compared, beyond
                )
            margins[row] = margin
            moves[np.uintp(moved), 0], moves[np.uintp(moved), 1] = row, labels[row]
            moved += label != labels[row]
            labels[row] = label
    return measured, moved, saved


@inlined
def _screen_tile(
    points: Points,
    k: int,
    snapped: Snapped,
    gaps: np.ndarray,
    space: Workspace,
    home: int,
    rows: np.ndarray,
) -> tuple[int, float]:
    """Find the winners and margins of up to 32 rows on the grid.

    Returns how many centres were compared, and a distance that all the others are beyond.
    """
    tile, nearby, scores, found, margins, _, _ = space
    fill_tile(tile, points.pairs, rows, np.intp(0), len(rows))
    for lane in range(len(rows)):
        found[_SQUARE, lane] = points.squares[np.uintp(rows[lane])]
    compared, beyond = k, np.inf
    if home >= 0:  # A first look, at their own centre alone, tells which others are near.
        nearby[0], compared = home, 1
    while True:
        winner, best, second = screen(tile, snapped, nearby, compared, scores)
        if home < 0:
            break
        widest, farthest_out = 0.0, snapped.squares[home]
        for lane in range(len(rows)):
            widest = greater(widest, 2.0 * scores[0, lane] + found[_SQUARE, lane])
            farthest_out = max(farthest_out, found[_SQUARE, lane])
        radius = (root(widest) + points.slack) * points.cell if farthest_out < RIM else np.inf
        compared = 0
        for other in range(k):
            nearby[compared], near = other, gaps[home, other] < _NEARBY * radius
            beyond = lesser(beyond, np.inf if near else gaps[home, other] - radius)
            compared += near
        home = -1
    store(found, _WINNER, winner)
    store(found, _RUNNER_UP, second)
    square = as_floats(load(found, _SQUARE))
    farther = lesser(cells_apart(as_floats(second), square) - points.slack, beyond / points.cell)
    store(margins, 0, (farther - cells_apart(as_floats(best), square) - points.slack) * points.cell)
    return compared, beyond


@inlined
def _settle(
    points: Points,
    row: int,
    centers: np.ndarray,
    space: Workspace,
    lane: int,
    compared: int,
    beyond: float,
) -> tuple[int, float]:
    """Decide a close call in float64, among the centres that the grid cannot rule out."""
    label, best, second, limit = 0, np.inf, np.inf, np.inf
    for likely in (True, False):
        for place in range(compared):
            k, score = space.nearby[place], space.scores[place, lane]
            if score <= limit and (score <= space.found[_RUNNER_UP, lane]) == likely:
                squared = distance(SQUARED, points.X, row, centers, k)
                second = lesser(second, greater(best, squared))
                if squared < best or (squared == best and k < label):
                    label, best = k, squared
        limit = score_within(second, points.squares[row], points.cell, points.slack)
    return label, lesser(root(second), beyond) * _SAFELY - root(best)
