"""A weighted sample that stands for all the rows."""

import numpy as np

from clusterlab.fitting.tuning import ENOUGH_IN_STRATUM, WORST_SERVED_ONE_IN


def weighted_sample(
    rng: np.random.Generator,
    weights: np.ndarray,
    size: int,
    rough: tuple[np.ndarray, np.ndarray] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """At most ``size`` sorted rows, and weights under which their cost estimates that of all.

    ``rough`` is each row's label and error under some rough centres. The sample then favours costly
    rows and small clusters, and always holds the worst served, so a rare, far group is not missed.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    if rough is None:
        # Only half the odds go by weight, so that a few heavy rows cannot fill the sample.
        return _draw(rng, weights, weights / weights.sum() + 1 / len(weights), size)
    labels, costs = rough[0], weights * rough[1]
    count = size // WORST_SERVED_ONE_IN
    worst, rest = np.argpartition(-costs, count)[:count], weights.copy()
    rest[worst] = costs[worst] = 0
    totals = np.bincount(labels, rest)
    odds = rest / rest.sum() + costs / (costs.sum() or 1.0)
    odds += rest / np.where(totals > 0, totals, 1)[labels] / (2 * len(totals))
    rows, standing = _draw(rng, rest, odds, size - len(worst))
    # Chance would make clusters a few percent too heavy or light, which is enough to change where
    # centres go. So each gets its true weight (post-stratification).
    drawn = labels[rows]
    shares = standing / np.bincount(drawn, standing)[drawn]
    enough = np.bincount(drawn)[drawn] >= ENOUGH_IN_STRATUM
    standing = np.where(enough, shares * totals[drawn], standing)
    order = np.argsort(rows := np.append(rows, worst))
    return rows[order], np.append(standing, weights[worst])[order]


def _draw(
    rng: np.random.Generator, weights: np.ndarray, odds: np.ndarray, draws: int
) -> tuple[np.ndarray, np.ndarray]:
    running = odds.cumsum()
    # One draw from each equal stretch of the odds varies less than independent draws do.
    spots = (np.arange(draws) + rng.random(draws)) * (running[-1] / draws)
    rows, times = np.unique(running[:-1].searchsorted(spots, side="right"), return_counts=True)
    rows, times = rows[odds[rows] > 0], times[odds[rows] > 0]
    return rows, times * (weights[rows] / odds[rows]) * (running[-1] / draws)
