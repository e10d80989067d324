"""Beyond a local optimum: put a few medoids elsewhere, descend again, and keep the better."""

import numpy as np

from clusterlab.draws import draw
from clusterlab.kmedoids.run import Run, distances_to
from clusterlab.progress import Progress

# How many times the standard number of trials.
_EFFORT = {"standard": 1, "thorough": 20}
# Large problems get as many trials as fit in this many rough cycles, but always a few.
_WORK, _FEWEST = 4e9, 4


def improve(run: Run, effort: str, max_iter: int, rng: np.random.Generator) -> Run:
    """The best run found. The effort depends on the problem's size alone."""
    k = len(run.medoids)
    if k == 1:  # The descent has already tried every row.
        return run
    affordable = max(_FEWEST, int(_WORK / (run.tiles * run.tile_work)))
    trials = _EFFORT[effort] * min(20 + 2 * min(k, 100), affordable)
    with Progress("Searching", trials) as progress:
        for _ in range(trials):
            if run.cost == 0:
                break
            trial = _shaken(run, rng)
            trial.descend(max_iter, rng.permutation(run.tiles), known=run.cost)
            # Taking equals lets the search cross plateaus, which whole-number distances have.
            if trial.cost <= run.cost:
                run = trial
            progress.advance()
    run.descend(max_iter, np.arange(run.tiles))
    return run


def _shaken(run: Run, rng: np.random.Generator) -> Run:
    """A copy in which a few medoids, neighbours or not, have gone to poorly served rows."""
    k, trial = len(run.medoids), run.fork()
    count = min(k, int(rng.integers(2, 6 + k // 16)))
    if rng.random() < 0.5:
        slots = rng.permutation(k)
    else:
        around = rng.integers(len(run.space.data), size=1)
        slots = distances_to(run.space, around, run.medoids)[:, 0].argsort(kind="stable")
    rows = draw(rng, run.state.first * run.space.weights, count)
    for slot, row in zip(slots[:count].tolist(), rows.tolist(), strict=True):
        trial.swap(slot, row)
    return trial
