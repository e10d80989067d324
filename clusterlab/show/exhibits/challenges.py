"""Ways to break K-means. Each judges the reader's run, and gives the runs that show why."""

from collections.abc import Callable

import numpy as np

from clusterlab.scores import q_index
from clusterlab.show.wording import number
from clusterlab.trace import Trace
from clusterlab.tracing.kmeans import kmeans_steps

RESTARTS = 10
MARGIN = 1.01  # Scores closer than 1% count as level.

Run = Callable[[np.ndarray, str], Trace]  # On these points and by this method, from the starts.
Judgement = tuple[bool, str, dict[str, Trace]]  # Met or not, why, and the runs under their titles.


def best_restart(X: np.ndarray, k: int) -> Trace:
    runs = (kmeans_steps(X, k, start="k-means++", random_state=seed) for seed in range(RESTARTS))
    return min(runs, key=lambda run: run.cost)


def _beside_best_restart(yours: Trace) -> dict[str, Trace]:
    best = best_restart(yours.X, len(yours.centers))
    return {"Your run": yours, f"The lowest SSE of {RESTARTS} restarts": best}


def _local_optimum(X: np.ndarray, run: Run) -> Judgement:
    runs = _beside_best_restart(run(X, "K-means"))
    yours, best = (each.cost for each in runs.values())
    why = f"Your run ends at SSE {number(yours)}, and the best restart at {number(best)}."
    return yours > MARGIN * best, why, runs


def _empty_cluster(X: np.ndarray, run: Run) -> Judgement:
    yours = run(X, "K-means")
    assignments = [step.labels for step in yours.steps if step.kind == "assign"]
    sizes = [np.bincount(labels, minlength=len(yours.centers)).min() for labels in assignments]
    why = f"Iteration {np.argmin(sizes) + 1} has the smallest cluster, of size {min(sizes)}."
    if not sizes[0]:
        why += " Harder: let every centre win a point at first, and one lose them all later."
    return not min(sizes), why, {"Your run": yours}


def _q_against_sse(X: np.ndarray, run: Run) -> Judgement:
    runs = _beside_best_restart(run(X, "K-means"))
    if not 1 < len(runs["Your run"].centers) < len(X):
        return False, "Q needs at least two clusters, and more points than clusters.", runs
    scores = [(each.cost, q_index(X, each.labels)) for each in runs.values()]
    yours, best = (f"SSE {number(sse)} and Q {number(q, extra_places=1)}" for sse, q in scores)
    (sse, q), (rival_sse, rival_q) = sorted(scores)
    met = rival_sse > MARGIN * sse and q > MARGIN * rival_q
    return met, f"Your run has {yours}. The best restart has {best}.", runs


def _outlier(X: np.ndarray, run: Run) -> Judgement:
    runs = {method: run(X, method) for method in ("K-means", "K-medoids")}
    farthest = np.linalg.norm(X - X.mean(axis=0), axis=1).argmax()
    others = np.delete(X, farthest, axis=0)
    if len(np.unique(others, axis=0)) < len(runs["K-means"].centers):
        return False, "Without the outlier there would be fewer points than clusters.", runs
    moved = []
    for method, trace in runs.items():
        pairs = set(zip(np.delete(trace.labels, farthest), run(others, method).labels, strict=True))
        # Two labellings make the same clusters if their labels pair off one to one.
        moved.append(any(len(set(labels)) != len(pairs) for labels in zip(*pairs, strict=True)))
    means, medoids = ("changes" if each else "does not change" for each in moved)
    place = ", ".join(map(number, X[farthest]))
    why = f"The farthest point, ({place}), {means} K-means' clusters, and {medoids} K-medoids'."
    return moved == [True, False], why, runs


GOALS = {
    "local optimum": "Trap K-means: make your run end over 1% above the best restart's SSE.",
    "empty cluster": "Make a cluster empty at some step of the run.",
    "Q against SSE": "Make SSE prefer one of these runs and Q the other, each by over 1%.",
    "outlier": "Place one outlier so that it changes the clusters of K-means, but not those of "
    "K-medoids. The outlier is the point farthest from the mean of all.",
}
JUDGES = dict(zip(GOALS, (_local_optimum, _empty_cluster, _q_against_sse, _outlier), strict=True))
