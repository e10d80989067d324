"""The assignment step: each point goes to its nearest centre, the first one in a tie.

Every point keeps a *margin*: a lower bound on how much farther its second-nearest centre is than
its nearest (Hamerly, 2010). Moving the centres uses margins up, and only the points whose margin
is gone are measured again.
"""

from typing import NamedTuple

import numpy as np

from clusterlab.kmeans.grid import FAR, RIM, Grid, Snapped, cells_apart, score_within, screen
from clusterlab.machine.compiled import inlined, kernel
from clusterlab.machine.lanes import WIDTH, greater, if_below, lesser, load, repeated, root, store
from clusterlab.metrics import EUCLIDEAN, SQUARED, distance, fill_tile

_SAFELY = 1 - 1e-9  # Far more than rounding can take from a margin.


class Points(NamedTuple):
    """The data of a K-means problem, ready for the kernels."""

    X: np.ndarray
    weights: np.ndarray
    pairs: np.ndarray
    squares: np.ndarray
    cell: float
    slack: float


def on_grid(X: np.ndarray, weights: np.ndarray) -> tuple[Points, Grid]:
    grid = Grid(X)
    return Points(X, weights, *grid.snap(X), grid.cell, grid.slack), grid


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
    wear: np.ndarray,
    labels: np.ndarray,
    margins: np.ndarray,
    start: int,
    stop: int,
    tile: np.ndarray,
    scores: np.ndarray,
    stale: np.ndarray,
    moves: np.ndarray,
) -> tuple[int, int]:
    """Bring the labels and margins of a range of rows up to date.

    From position ``start``, ``stale`` lists the rows measured and ``moves`` each (row, old label)
    that changed. Returns where the two lists end.
    """
    _, _, pairs, squares, cell, slack = points
    measured = moved = start
    for i in range(np.uintp(start), np.uintp(stop)):
        margins[i] -= wear[labels[i]]
        stale[np.uintp(measured)] = i
        measured += not margins[i] > 0
    result = len(scores) - 3
    for first in range(start, measured, WIDTH):
        fill_tile(tile, pairs, stale, first, measured)
        screen(tile, snapped, scores)
        winner, best, second = repeated(0), repeated(FAR), repeated(FAR)
        for k in range(len(centers)):
            score = load(scores, k)
            second = lesser(second, greater(best, score))
            winner = if_below(score, best, k, winner)
            best = lesser(best, score)
        store(scores, result, winner)
        store(scores, result + 1, best)
        store(scores, result + 2, second)
        for lane in range(WIDTH if first + WIDTH < measured else measured - first):
            row, label = np.uintp(stale[first + lane]), np.intp(scores[result, lane])
            square = squares[row]
            near = cells_apart(scores[result + 1, lane], square)
            margin = (cells_apart(scores[result + 2, lane], square) - near - 2 * slack) * cell
            if margin <= 0 or square >= RIM or snapped.squares[label] >= RIM:
                label, margin = _settle(points, np.intp(row), centers, scores, lane, label)
            margins[row] = margin
            moves[moved, 0], moves[moved, 1] = row, labels[row]
            moved += label != labels[row]
            labels[row] = label
    return measured, moved


@inlined
def _settle(
    points: Points, row: int, centers: np.ndarray, scores: np.ndarray, lane: int, guess: int
) -> tuple[int, float]:
    """Decide a close call in float64, among the centres that the grid cannot rule out."""
    label, best, second, limit = guess, np.inf, np.inf, np.inf
    runner_up = scores[len(scores) - 1, lane]
    for likely in (True, False):
        for k in range(len(centers)):
            score = scores[k, lane]
            if (score <= runner_up) == likely and score <= limit:
                squared = distance(SQUARED, points.X, row, centers, k)
                second = lesser(second, greater(best, squared))
                if squared < best or (squared == best and k < label):
                    label, best = k, squared
        limit = score_within(second, points.squares[row], points.cell, points.slack)
    return label, root(second) * _SAFELY - root(best)
