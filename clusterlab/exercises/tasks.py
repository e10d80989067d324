"""Each exercise's right answer, its likely wrong ones, and the cases on which it is tried."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from clusterlab.core.distances import Distance, euclidean, manhattan
from clusterlab.core.kmeans import lloyd, lloyd_steps
from clusterlab.core.kmedoids import cost, pam, swap_cost
from clusterlab.distances import distance_table
from clusterlab.practice import mistakes
from clusterlab.practice.kmedoids import every_swap
from clusterlab.scores import q_index, silhouette, sse, sse_parts

MOST_MISFIT = 0.07  # of 2,000 draws of k-means++. Chance alone gives about 0.04.
# Points, clusters and columns. The first cases can be worked by hand.
_SIZES = [(5, 2, 1), (5, 2, 2), (7, 2, 2), (7, 3, 2), (11, 3, 3), (25, 4, 2), (61, 5, 4)]


def _swap(X: np.ndarray, medoids: list[int], removed: int, candidate: int) -> float:
    return swap_cost(manhattan(X, X), np.array(medoids), medoids.index(removed), candidate)


def _restarts(X: np.ndarray, starts: list, score: Callable = q_index) -> np.ndarray:
    return min((lloyd(X, start).labels for start in starts), key=partial(score, X))


def _rand(labels: np.ndarray, classes: np.ndarray) -> float:
    a, b = np.triu_indices(len(labels), k=1)
    return np.mean((labels[a] == labels[b]) == (classes[a] == classes[b]))


def _removal_costs(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    squared = distance_table(X, centers, "sqeuclidean")
    extra = np.diff(np.sort(squared, axis=1))[:, 0]
    return np.bincount(squared.argmin(axis=1), extra, len(centers))


def _margins(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return np.diff(np.sort(distance_table(X, centers), axis=1))[:, 0]


def _merged_sse(sizes: np.ndarray, means: np.ndarray, sses: np.ndarray) -> float:
    return sses.sum() + sse(means.repeat(sizes, axis=0), np.zeros(sizes.sum(), int))


def _tfidf(counts: np.ndarray) -> np.ndarray:
    weights = counts * np.log(len(counts) / (counts > 0).sum(axis=0))
    return weights / np.linalg.norm(weights, axis=1, keepdims=True)


def _great_circle(a: np.ndarray, b: np.ndarray) -> float:
    latitude, longitude = np.radians([a, b]).T
    cosine = np.sin(latitude).prod() + np.cos(latitude).prod() * np.cos(np.ptp(longitude))
    return 6371 * np.arccos(cosine)


def _noise(X: np.ndarray, eps: float, min_samples: int) -> np.ndarray:
    near = distance_table(X, X) <= eps
    core = near.sum(axis=1) >= min_samples
    return near[:, core].sum(axis=1) == 0


def _purity(labels: np.ndarray, classes: np.ndarray) -> float:
    return sum(np.bincount(classes[labels == k]).max() for k in set(labels)) / len(labels)


# The parameters of each right answer name what the reader's function is given, in order.
TASKS: dict[str, Callable[..., Any]] = {
    "distances": lambda X, centers: distance_table(X, centers),
    "minkowski": lambda X, centers, p: distance_table(X, centers, "minkowski", p=p),
    "medoid": lambda X: manhattan(X, X).sum(axis=0).argmin(),
    "assign": lambda X, centers: distance_table(X, centers).argmin(axis=1),
    "update": lambda X, labels: sse_parts(X, labels).centers,
    "kmeans": lambda X, centers: lloyd(X, centers).centers,
    "lloyd": lambda X, centers: lloyd(X, centers).labels,
    "pam": lambda X, medoids: pam(manhattan(X, X), medoids, np.random.default_rng(0)),
    "restarts": lambda X, starts: _restarts(X, starts),
    "sse": lambda X, labels: sse(X, labels),
    "between": lambda X, labels: sse(X, np.zeros_like(labels)) - sse(X, labels),
    "medoid_cost": lambda X, medoids: cost(manhattan(X, X), medoids),
    "swap": _swap,
    "q": lambda X, labels: q_index(X, labels),
    "q_centers": lambda X, labels: q_index(X, labels, over="centers"),
    "rand": _rand,
    "chances": lambda X, centers: dict(mistakes.chances(X, centers))[""],
    "removal_costs": _removal_costs,
    "margins": _margins,
    "merged_sse": _merged_sse,
    "silhouette": lambda X, labels: silhouette(X, labels),
    "standardize": lambda X: (X - X.mean(axis=0)) / X.std(axis=0),
    "tfidf": _tfidf,
    "great_circle": _great_circle,
    "purity": _purity,
    "noise": _noise,
}


def pam_fault(answer: Any, X: Any, medoids: Any, distance: Distance = manhattan) -> str:
    """Why PAM cannot end at this answer. Any order of swaps is right, wherever it ends."""
    rows = list(answer) if np.iterable(answer) else []
    valid = {row for row in rows if isinstance(row, int | np.integer) and 0 <= row < len(X)}
    if not len(valid) == len(rows) == len(medoids):
        return f"yours gives {answer}, which are not K different row numbers"
    S = min(every_swap(distance(X, X), rows))[0]
    return f"yours gives {answer}, with S = {S:g} left. {mistakes.SWAPS_LEFT}" if S < -1e-9 else ""


def likely_mistakes(task: str, answer: Any, X: Any = None, *more: Any) -> mistakes.Mistakes:
    """What a function would return with each mistake of the catalogue that practice uses."""
    match task, more:
        case "assign" | "update" | "chances" | "q" | "medoid_cost", _:
            yield from getattr(mistakes, task.removeprefix("medoid_"))(X, *more)
        case "sse", [labels]:
            yield from mistakes.sse(X, sse_parts(X, labels).centers, labels)
        case "lloyd", [centers]:
            yield from ((mistakes.STILL_MOVING, labels) for _, labels in lloyd_steps(X, centers))
        case "swap", [medoids, removed, candidate]:
            yield mistakes.SIGN, -TASKS[task](X, *more)
            swapped = [candidate if row == removed else row for row in medoids]
            before, right = dict(mistakes.cost(X, medoids)), TASKS["medoid_cost"](X, medoids)
            for message, after in mistakes.cost(X, swapped, medoids):
                yield message, after - before.get(message, right)
        case "pam", [medoids] if not pam_fault(answer, X, medoids, euclidean):
            yield mistakes.EUCLIDEAN, answer
        case "restarts", [starts]:
            yield mistakes.HIGHEST_Q, _restarts(X, starts, lambda *run: -q_index(*run))
            yield "You chose the lowest SSE. This task chooses by Q.", _restarts(X, starts, sse)


def mistake_in_draws(X: np.ndarray, starts: np.ndarray) -> str:
    """What is wrong with many starts of three centres each, if k-means++ would not draw them so."""
    misfit: Any = Counter()
    for rows in map(list, product(range(len(X)), repeat=3)):
        share = (starts == X[rows]).all(axis=(1, 2)).mean()
        second, third = (dict(mistakes.chances(X, X[rows[:k]])) for k in (1, 2))
        for name in second:
            misfit[name] += max(second[name][rows[1]] * third[name][rows[2]] / len(X) - share, 0)
    unknown = "Draw the first centre with equal chances, and the others by squared distance."
    return best if misfit[best := min(misfit, key=misfit.get)] < MOST_MISFIT else unknown


def _has_one_answer(X: np.ndarray, centers: np.ndarray) -> bool:
    """Whether no tie or empty cluster lets two right functions differ."""
    totals = np.sort(manhattan(X, X).sum(axis=0))
    if totals[0] == totals[1] or len(np.unique(X, axis=0)) < len(X):
        return False
    run = lloyd_steps(X, centers)
    return all(_margins(X, C).min() > 1e-6 and len({*labels}) == len(C) for C, labels in run)


def _draw_case(rng: np.random.Generator, n: int, k: int, d: int) -> dict[str, Any]:
    while True:
        X, centers = np.split(rng.integers(-2, 2 * n, (n + k, d)).astype(float), [n])
        if _has_one_answer(X, centers):
            break
    candidate, *medoids = rng.choice(n, k + 1, replace=False).tolist()
    a, b = rng.integers([-89, -179], [90, 180], (2, 2)).astype(float)
    # Of the starts that end with the same Q, one is kept, so that there is no tie.
    starts = [X[i : i + k] for i in range(min(n - k, 6)) if _has_one_answer(X, X[i : i + k])]
    by_q = {round(q_index(X, lloyd(X, rows).labels), 6): rows for rows in starts}
    return {
        "X": X,
        "starts": [*by_q.values()] or [centers],
        "centers": centers,
        # Unequal sizes expose a mean of means; two members each keep every score defined.
        "labels": rng.permutation(np.r_[np.arange(2 * k) % k, rng.integers(k, size=n - 2 * k)]),
        "classes": rng.permutation(np.arange(n) % (k + 1)),
        "medoids": medoids,
        "removed": medoids[rng.integers(k)],
        "candidate": candidate,
        # A word of its own gives every document a length to divide by.
        "counts": np.c_[np.diag(rng.integers(1, 4, k)), rng.multinomial(4, [1 / k] * k, d).T],
        "a": a,
        "b": b,
        "p": d + 2,
        "sizes": rng.integers(2, n, k),
        "means": centers,
        "sses": rng.integers(0, n, k).astype(float),
        # No distance between whole-number points ends in .5, so none equals eps.
        "eps": n * d // 4 + 0.5,
        "min_samples": k + 1,
    }


@cache
def cases() -> list[dict[str, Any]]:
    """The same cases on every call, the smallest first."""
    rng = np.random.default_rng(0)
    return [_draw_case(rng, *size) for size in _SIZES for _ in range(3)]
