"""Beyond a local optimum: put a few medoids elsewhere, descend again, and keep the better."""

import numpy as np

from clusterlab.core.kmedoids import pam
from clusterlab.engine.matrix import Matrix
from clusterlab.engine.seeding import draw
from clusterlab.engine.swaps import Swaps
from clusterlab.support.progress import Progress

_EFFORT = {"standard": 1, "thorough": 20}  # times the standard number of trials
_MOST_WORK = 4e9  # rough cycles for one pass of every trial: about a second


def descend(
    run: Swaps, medoids: np.ndarray, tiles: np.ndarray, max_iter: int, known_cost: float = -1.0
) -> Swaps:
    """PAM from these medoids, with those tiles of candidates in turn."""
    pam(run.D, medoids, None, run.in_turn(tiles, max_iter, known_cost))  # type: ignore[arg-type]
    return run


def improve(
    run: Swaps, effort: str, briefly: bool, max_iter: int, rng: np.random.Generator
) -> Swaps:
    """The best run found. The effort depends on the problem's size alone."""
    D, k = run.D, len(run.nearest.medoids)
    if k == 1:  # The descent has already tried every row.
        return run
    trials = _EFFORT[effort] * _count_trials(D, k, briefly)
    with Progress("Searching", trials) as progress:
        for _ in range(trials):
            if run.cost == 0:
                break
            tiles = D.tiles[rng.permutation(len(D.tiles))]
            trial = descend(run.copy(), _shaken(run, rng), tiles, max_iter, run.cost)
            # Taking equals lets the search cross plateaus, which whole-number distances have.
            if trial.cost <= run.cost:
                run = trial
            progress.advance()
    return descend(run, run.nearest.medoids, D.tiles, max_iter)


def _count_trials(D: Matrix, k: int, briefly: bool) -> int:
    if len(D) <= 1000:  # Enough to reach nearly all the proven optima of the p-median benchmark.
        return 40 + 3 * min(k, 100)
    if briefly:  # About as long as the rest of the fit. On narrow rows most pairs are skipped.
        return 20 if D.metric else 8
    affordable = int(_MOST_WORK / (len(D.tiles) * D.tile_work))
    return min(20 + 2 * min(k, 100), max(4, affordable))


def _shaken(run: Swaps, rng: np.random.Generator) -> np.ndarray:
    """The medoids, of which a few, neighbours or not, have gone to poorly served rows."""
    medoids, D = run.nearest.medoids.copy(), run.D
    count = min(len(medoids), int(rng.integers(2, 6 + len(medoids) // 16)))
    if rng.random() < 0.5:
        clusters = rng.permutation(len(medoids))
    else:
        clusters = D[medoids, rng.integers(len(D), size=1)][:, 0].argsort(kind="stable")
    medoids[clusters[:count]] = draw(run.nearest.first * D.weights, count, rng)
    return medoids
