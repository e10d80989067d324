"""From the medoids of a sample to better ones among all the rows."""

import numpy as np

from clusterlab.engine.formulas import WIDE, in_tiles
from clusterlab.engine.matrix import Matrix
from clusterlab.engine.swaps import Swaps
from clusterlab.fitting.tuning import SHORTLIST, WORTH_A_PASS, members_priced
from clusterlab.measures.metrics import row_blocks


def polish(
    metric: str,
    X: np.ndarray,
    sample: tuple[np.ndarray, np.ndarray],
    everything: tuple[np.ndarray, np.ndarray],
    medoids: np.ndarray,
    max_passes: int,
) -> np.ndarray:
    """Price the likeliest swaps against all the rows.

    ``sample`` and ``everything`` are each some rows of X with their weights.
    """
    (sampled, standing), (rows, weights), k = sample, everything, len(medoids)
    points, position = X[np.append(sampled, rows)].astype(float, copy=False), np.empty(len(X), int)
    position[rows] = np.arange(len(rows))
    run = Swaps(Matrix.of_points(metric, points[len(sampled) :], weights), k)
    on_sample = Swaps(Matrix.of_points(metric, points, standing), k)
    run.follow(position[medoids])
    favourites = [_best_on_sample(on_sample, run, members) for members in _clusters(run)]
    for _ in range(max_passes):
        before, distances = run.cost, run.nearest.first
        worst_served = _least(-distances * weights, SHORTLIST)
        neighbours = [_shortlist(members, distances[members]) for members in _clusters(run)]
        candidates, favourites = np.concatenate([*favourites, *neighbours, worst_served]), []
        run.descend(run.nearest.medoids, in_tiles(candidates), 1)
        if run.cost >= before * (1 - WORTH_A_PASS):
            break
    return rows[run.nearest.medoids]


def _clusters(run: Swaps) -> list[np.ndarray]:
    return np.split(run.nearest.members, run.nearest.starts[1:-1])


def _best_on_sample(on_sample: Swaps, run: Swaps, members: np.ndarray) -> np.ndarray:
    """The members of a cluster whose swaps lower the sample's cost most."""
    D, medoids = on_sample.D, run.nearest.medoids
    count = members_priced(len(members), D.layout.data.shape[1] >= WIDE)
    members = members[np.sort(_least(run.nearest.first[members], count))]
    prices = np.zeros(len(members))
    for at in row_blocks(len(members), 2**21 // len(medoids) + 1):
        # In D, all the rows come after the sample's own.
        prices[at] = on_sample.swap_costs(D, medoids + len(D), members[at] + len(D)).min(axis=0)
    return _shortlist(members, prices)


def _shortlist(members: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Those with the least values, repeated if need be, so that a tile holds neighbours."""
    return np.resize(members[_least(values, SHORTLIST)], SHORTLIST)


def _least(values: np.ndarray, count: int) -> np.ndarray:
    """Positions of the smallest values, smallest first."""
    if len(values) <= count:
        return values.argsort(kind="stable")
    within = np.flatnonzero(values <= np.partition(values, count)[count])
    return within[values[within].argsort(kind="stable")[:count]]
