"""Beyond a local optimum: put a few medoids elsewhere, descend again, and keep the better."""

import numpy as np

from clusterlab.draws import draw
from clusterlab.kmedoids.run import Run
from clusterlab.progress import Progress

# Trials for a small problem, the fewest for any, and the work (in rough cycles) that caps them.
_EFFORT = {"standard": (100, 3, 4e9), "thorough": (2000, 20, 1e11)}


def improve(run: Run, effort: str, max_iter: int, rng: np.random.Generator) -> Run:
    """The best run found. The effort depends on the problem's size alone."""
    n, k = len(run.space.data), len(run.medoids)
    most, fewest, work = _EFFORT[effort]
    trials = int(np.clip(work / (run.tiles * run.tile_work), fewest, most))
    with Progress("Searching", trials) as progress:
        for _ in range(trials if 1 < k < n else 0):
            if run.cost == 0:
                break
            trial = run.fork()
            for slot in rng.choice(k, min(k, rng.integers(2, 5)), replace=False):
                trial.swap(slot, int(draw(rng, trial.state.first * run.space.weights, 1)[0]))
            trial.descend(max_iter, rng.permutation(run.tiles))
            if trial.converged and trial.cost <= run.cost:
                run = trial
            progress.advance()
    return run
