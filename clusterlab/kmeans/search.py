"""Beyond a local optimum: move centres from where they matter least to where they help most."""

import numpy as np

from clusterlab.draws import draw
from clusterlab.kmeans.lloyd import Lloyd
from clusterlab.kmeans.transfers import transfer_points
from clusterlab.progress import Progress

_EFFORT = {"standard": (60, 5, 1e9), "thorough": (1000, 50, 2e10)}


def improve(run: Lloyd, effort: str, max_iter: int, rng: np.random.Generator) -> Lloyd:
    """The best run found. The effort depends on the problem's size alone."""
    problem, k = run.problem, len(run.centers)
    most, fewest, work = _EFFORT[effort]
    trials = int(np.clip(work / (20 * problem.X.size * k), fewest, most))
    watcher, cost = run.watcher, run.cost()
    with Progress("Searching", trials) as progress:
        for _ in range(trials if k > 1 else 0):
            centers = run.centers.copy()
            centers[rng.integers(k)] = problem.X[draw(rng, run.errors() * problem.weights, 1)[0]]
            trial = _attempt(run, centers, max_iter, None)
            if trial.converged and trial.cost() < cost * (1 - 1e-12):
                run = _attempt(run, centers, max_iter, watcher) if watcher else trial
                cost = run.cost()
            progress.advance()
    return run


def _attempt(run, centers, max_iter, watcher):
    trial = run.fork()
    trial.watcher = watcher
    trial.place(centers)
    trial.assign("move")
    trial.descend(max_iter)
    if len(run.labels) < 5000 and transfer_points(trial, run.problem.every_row):
        trial.report("transfer")
        trial.descend(max_iter)
    return trial
