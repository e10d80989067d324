"""Where K-means starts."""

from collections.abc import Iterator

import numpy as np

from clusterlab.distances import paired_distances
from clusterlab.draws import draw_different, plus_plus
from clusterlab.kmeans.assignment import Points
from clusterlab.kmeans.grid import Snapped, score_within, screen, screen_space
from clusterlab.kmeans.lloyd import Problem
from clusterlab.machine.compiled import kernel
from clusterlab.machine.lanes import WIDTH
from clusterlab.machine.threads import spread
from clusterlab.metrics import SQUARED, distance, fill_tile
from clusterlab.progress import heartbeat

_BLOCK = 1024  # Gains are summed block by block, so that threads do not change them.


def starting_centers(problem: Problem, k: int, how: str, rng: np.random.Generator) -> np.ndarray:
    """K centres: by ``"k-means++"``, anywhere in the data's ``"range"``, or on random rows."""
    X = problem.X
    if how == "range":
        return rng.uniform(X.min(axis=0), X.max(axis=0), (k, X.shape[1]))
    if how == "k-means++":
        return problem.centers_at([row for row, _ in seeds(problem, k, rng)])
    return problem.centers_at(draw_different(rng, problem.weights, k))


def seeds(problem: Problem, k: int, rng: np.random.Generator) -> Iterator[tuple[int, np.ndarray]]:
    """Greedy k-means++: each time draw a few rows, and keep the one that lowers SSE most."""
    tries = 2 + int(np.log(k))
    return plus_plus(rng, problem.weights, k, tries, lambda *args: keep_best(problem, *args))


def keep_best(problem: Problem, rows: np.ndarray, errors: np.ndarray) -> int:
    """The row that would gain most as an added centre. Lowers ``errors`` to match."""
    winner = 0
    closer: slice | np.ndarray = slice(None)
    if errors[0] < np.inf:
        gains, bits = price_centers(problem, rows, errors)
        winner = int(gains.argmax())
        closer = np.flatnonzero(bits & (1 << winner) != 0)
    won, center = problem.rows(closer), problem.centers_at(rows[winner : winner + 1])
    errors[closer] = paired_distances(SQUARED, won, center, np.zeros(len(won), np.int32))
    heartbeat()
    return int(rows[winner])


def price_centers(
    problem: Problem, rows: np.ndarray, errors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What each of up to 16 rows would gain as an added centre, and as bits, whom it would win."""
    n, d = problem.X.shape
    centers = problem.centers_at(rows)
    snapped = problem.grid.snap(centers, -1.0)
    gains, bits = np.zeros((n // _BLOCK + 1, len(rows))), np.empty(n, np.uint16)
    state = problem.points, centers, snapped, errors, problem.every_row

    def job(start: int, stop: int) -> None:
        _price(*state, start, stop, *screen_space(snapped), gains, bits)

    spread(job, n, n * (25 + 2 * d), _BLOCK)
    return gains.sum(axis=0), bits


@kernel
def _price(
    points: Points,
    centers: np.ndarray,
    snapped: Snapped,
    errors: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    tile: np.ndarray,
    scores: np.ndarray,
    gains: np.ndarray,
    bits: np.ndarray,
) -> None:
    X, weights, pairs, squares, cell, slack = points
    for first in range(start, stop, WIDTH):
        fill_tile(tile, pairs, rows, first, stop)
        screen(tile, snapped, scores)
        for lane in range(WIDTH if first + WIDTH < stop else stop - first):
            i, won = first + lane, 0
            limit = score_within(errors[i], squares[i], cell, slack)
            for k in range(len(centers)):
                if scores[k, lane] <= limit:
                    gain = errors[i] - distance(SQUARED, X, i, centers, k)
                    if gain > 0:
                        gains[i // _BLOCK, k] += weights[i] * gain
                        won |= 1 << k
            bits[i] = won
