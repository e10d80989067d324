"""Where K-means starts."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from clusterlab.draws import draw_different, plus_plus, plus_plus_tries
from clusterlab.kmeans.assignment import Workspaces
from clusterlab.kmeans.grid import FAR, RIM, Points, Snapped, score_within, screen
from clusterlab.kmeans.lloyd import Problem
from clusterlab.machine.compiled import kernel
from clusterlab.machine.lanes import WIDTH, bits_below, greater, lesser, load, lowest_bit
from clusterlab.machine.threads import spread
from clusterlab.metrics import SQUARED, distance, fill_tile
from clusterlab.progress import heartbeat

_BLOCK = 4096  # Gains are summed block by block, so that threads do not change them.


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
    (n, d), tries, points = problem.X.shape, plus_plus_tries(k), problem.points
    costs = np.full(n, np.inf)
    # No centre that scores at or above a point's limit can lower its cost.
    limits = np.full((-(-n // WIDTH), WIDTH), -FAR, np.int32)
    limits.reshape(-1)[:n] = FAR
    wins = np.empty((tries, len(limits)), np.int64)
    spaces = Workspaces()

    def keep_best(rows: np.ndarray) -> tuple[int, np.ndarray]:
        centers, gains = problem.centers_at(rows), np.zeros((n // _BLOCK + 1, len(rows)))
        snapped = problem.grid.snap(centers, -1.0)
        state = points, centers, costs, limits, wins

        def job(start: int, stop: int) -> None:
            space = spaces[start, *snapped.pairs.shape]
            _try_centers(
                *state,
                snapped,
                problem.every_row,
                space.tile,
                space.nearby,
                space.scores,
                gains,
                start,
                stop,
            )

        spread(job, n, n * (8 + 2 * d), _BLOCK)
        winner = int(gains.sum(axis=0).argmax())
        spread(partial(_add_center, *state, winner), n, n * (2 + d / 4))
        heartbeat()
        return rows[winner], costs

    return plus_plus(rng, problem.weights, k, keep_best)


@kernel
def _try_centers(
    points: Points,
    centers: np.ndarray,
    costs: np.ndarray,
    limits: np.ndarray,
    wins: np.ndarray,
    snapped: Snapped,
    every_row: np.ndarray,
    tile: np.ndarray,
    every_center: np.ndarray,
    scores: np.ndarray,
    gains: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Add up what each centre would gain, and mark in ``wins`` the points it might take."""
    for first in range(start, stop, WIDTH):
        fill_tile(tile, points.pairs, every_row, first, stop)
        screen(tile, snapped, every_center, len(centers), scores)
        for k in range(len(centers)):
            maybe = wins[k, first // WIDTH] = bits_below(
                load(scores, k), load(limits, first // WIDTH)
            )
            total = 0.0
            while maybe and len(centers) > 1:
                lane, maybe = lowest_bit(maybe), maybe & (maybe - 1)
                i = np.uintp(first + lane)
                # The grid is close enough for ranking, except where it pulled a point in.
                squared = (2.0 * scores[k, np.uintp(lane)] + points.squares[i]) * points.cell**2
                if points.squares[i] >= RIM or snapped.squares[k] >= RIM:
                    squared = distance(SQUARED, points.X, first + lane, centers, k)
                total += greater(costs[i] - points.weights[i] * squared, 0.0)
            gains[first // _BLOCK, k] += total


@kernel
def _add_center(
    points: Points,
    centers: np.ndarray,
    costs: np.ndarray,
    limits: np.ndarray,
    wins: np.ndarray,
    k: int,
    start: int,
    stop: int,
) -> None:
    for first in range(start, stop, WIDTH):
        maybe = wins[k, first // WIDTH]
        while maybe:
            lane, maybe = lowest_bit(maybe), maybe & (maybe - 1)
            i = first + lane
            squared = distance(SQUARED, points.X, i, centers, k)
            if points.weights[i] * squared < costs[i]:
                costs[i] = points.weights[i] * squared
                limit = score_within(squared, points.squares[i], points.cell, points.slack)
                limits[first // WIDTH, lane] = lesser(limit + 2, FAR)
