"""Beyond a local optimum: put a few medoids elsewhere, descend again, and keep the better."""

import numpy as np

from clusterlab.core import weighted
from clusterlab.engine.distances import table
from clusterlab.engine.formulas import in_tiles
from clusterlab.engine.matrix import Matrix
from clusterlab.engine.seeding import draw
from clusterlab.engine.swaps import Swaps
from clusterlab.fitting import tuning
from clusterlab.support.progress import Progress


def improve(
    run: Swaps, effort: str, briefly: bool, max_iter: int, rng: np.random.Generator
) -> Swaps:
    """The best run found. The effort depends on the problem's size alone."""
    D, k = run.D, len(run.nearest.medoids)
    if k == 1:  # The descent has already tried every row.
        return run
    trials = _count_trials(D, k, briefly) * tuning.EFFORT[effort]
    with Progress("Searching", trials) as progress:
        for _ in range(trials):
            if run.cost == 0:
                break
            tiles = D.tiles[rng.permutation(len(D.tiles))]
            trial = run.copy().descend(_shaken(run, rng), tiles, max_iter, run.cost)
            # Taking equals lets the search cross plateaus, which whole-number distances have.
            if trial.cost <= run.cost:
                run = trial
            progress.advance()
    return run.descend(run.nearest.medoids, D.tiles, max_iter)


def _count_trials(D: Matrix, k: int, briefly: bool) -> int:
    if len(D) <= tuning.FEW_ROWS:
        return tuning.medoid_trials(len(D), k)
    if briefly:
        return tuning.BRIEF_TRIALS if D.metric else tuning.BRIEF_TRIALS_WITH_MATRIX
    affordable = int(tuning.MOST_WORK / (len(D.tiles) * D.tile_work))
    return min(tuning.medoid_trials(len(D), k), max(tuning.LEAST_TRIALS, affordable))


def _shaken(run: Swaps, rng: np.random.Generator) -> np.ndarray:
    """The medoids, of which a few, neighbours or not, have gone to poorly served rows."""
    medoids, D = run.nearest.medoids.copy(), run.D
    count = min(len(medoids), int(rng.integers(2, tuning.most_moved(len(medoids)) + 1)))
    if rng.random() < 0.5:
        clusters = rng.permutation(len(medoids))
    else:
        clusters = D[medoids, rng.integers(len(D), size=1)][:, 0].argsort(kind="stable")
    medoids[clusters[:count]] = draw(run.nearest.first * D.weights, count, rng)
    return medoids


def polish(D: Matrix, medoids: np.ndarray, max_passes: int) -> np.ndarray:
    """From the medoids of a sample to better ones among all the rows, by the likeliest swaps.

    Those are the rows served worst, and the rows nearest to each cluster's mean and to its medoid.
    """
    run, X = Swaps(D, len(medoids)), D.storage.data
    run.follow(medoids)
    for _ in range(max_passes):
        before, near = run.cost, run.nearest
        lists = [_least(np.arange(len(D)), -near.first * D.weights)]
        for rows in filter(len, np.split(near.members, near.starts[1:-1])):
            middle = weighted.mean(X[rows], D.weights[rows])
            to_middle = table(str(D.metric), X[rows], middle[None])[:, 0]
            lists += [_least(rows, to_middle), _least(rows, near.first[rows])]
        run.descend(near.medoids, in_tiles(np.concatenate(lists)), 1)
        if run.cost >= before * (1 - tuning.WORTH_A_PASS):
            break
    return run.nearest.medoids


def _least(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Those with the least values, repeated if need be, so that a tile holds neighbours."""
    count = tuning.SHORTLIST
    if len(rows) > count:
        rows = rows[values <= np.partition(values, count - 1)[count - 1]]
    return np.resize(rows, count)
