"""Random choices of rows, shared by both methods."""

import math
from collections.abc import Callable, Iterator

import numpy as np

_BLOCK = 512


def draw(rng: np.random.Generator, odds: np.ndarray, size: int) -> np.ndarray:
    """Rows drawn with replacement, in proportion to ``odds``; the last row if all are zero."""
    if len(odds) <= 32 * _BLOCK:
        return _pick(odds, rng.random(size))
    # A running total of every row would cost more than the rest of a k-means++ step.
    totals = np.add.reduceat(odds, np.arange(0, len(odds), _BLOCK))
    starts = _BLOCK * _pick(totals, rng.random(size))
    return np.array([at + _pick(odds[at : at + _BLOCK], rng.random(1))[0] for at in starts])


def _pick(odds: np.ndarray, shares: np.ndarray) -> np.ndarray:
    running = odds.cumsum()
    return running[:-1].searchsorted(shares * running[-1], side="right")


def draw_different(rng: np.random.Generator, weights: np.ndarray, size: int) -> np.ndarray:
    """Rows drawn without replacement, in proportion to their weights."""
    return rng.choice(len(weights), size, replace=False, p=weights / weights.sum())


def plus_plus_tries(k: int) -> int:
    """How many rows k-means++ draws for each centre, to keep the best."""
    return 2 + int(math.log(k))


def plus_plus(
    rng: np.random.Generator,
    weights: np.ndarray,
    k: int,
    keep_best: Callable[[np.ndarray], tuple[int, np.ndarray]],
) -> Iterator[tuple[int, np.ndarray]]:
    """k-means++: yield each starting row, with the odds for the next draw.

    A row's odds are its weighted cost so far. ``keep_best(rows)`` adds the most useful of the rows
    drawn, and returns it with those costs.
    """
    odds = weights
    for placed in range(k):
        row, odds = keep_best(draw(rng, odds, plus_plus_tries(k) if placed else 1))
        yield row, odds


def weighted_sample(
    rng: np.random.Generator, weights: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """At most ``size`` sorted rows, and weights under which they stand for all the rows."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    # Half the odds are equal, so that a few heavy rows cannot fill the sample.
    odds = weights / weights.sum() + 1 / len(weights)
    rows, times = np.unique(
        _pick(odds, (np.arange(size) + rng.random(size)) / size), return_counts=True
    )
    return rows, times * weights[rows] / odds[rows] * (2 / size)
