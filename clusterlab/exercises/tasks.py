"""The right answer to each exercise, and the cases on which a reader's function is tried."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from clusterlab.core.distances import manhattan
from clusterlab.core.kmeans import lloyd, lloyd_steps
from clusterlab.core.kmedoids import cost, pam
from clusterlab.distances import distance_table
from clusterlab.scores import q_index, silhouette, sse, sse_parts
from clusterlab.tracing.kmedoids import swap_table

Case = dict[str, Any]
# Points, clusters and columns. The first cases can be worked by hand.
_SIZES = [(5, 2, 1), (5, 2, 2), (7, 2, 2), (7, 3, 2), (11, 3, 3), (25, 4, 2), (61, 5, 4)]


def _swap(X: np.ndarray, medoids: list[int], removed: int, candidate: int) -> float:
    return swap_table(X, medoids)[medoids.index(removed), candidate]


def restarts(X: np.ndarray, starts: list, score: Callable = q_index) -> np.ndarray:
    return min((lloyd(X, start).labels for start in starts), key=partial(score, X))


def _rand(labels: np.ndarray, classes: np.ndarray) -> float:
    a, b = np.triu_indices(len(labels), k=1)
    return np.mean((labels[a] == labels[b]) == (classes[a] == classes[b]))


def chances(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    squared = distance_table(X, centers, "sqeuclidean").min(axis=1)
    return squared / squared.sum()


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
    "restarts": lambda X, starts: restarts(X, starts),
    "sse": lambda X, labels: sse(X, labels),
    "between": lambda X, labels: sse(X, np.zeros_like(labels)) - sse(X, labels),
    "medoid_cost": lambda X, medoids: cost(manhattan(X, X), medoids),
    "swap": _swap,
    "q": lambda X, labels: q_index(X, labels),
    "q_centers": lambda X, labels: q_index(X, labels, over="centers"),
    "rand": _rand,
    "chances": chances,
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


def _has_one_answer(X: np.ndarray, centers: np.ndarray) -> bool:
    """Whether no tie or empty cluster lets two right functions differ."""
    totals = np.sort(manhattan(X, X).sum(axis=0))
    if totals[0] == totals[1] or len(np.unique(X, axis=0)) < len(X):
        return False
    run = lloyd_steps(X, centers)
    return all(_margins(X, C).min() > 1e-6 and len({*labels}) == len(C) for C, labels in run)


def _draw_case(rng: np.random.Generator, n: int, k: int, d: int) -> Case:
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
def cases() -> list[Case]:
    """The same cases on every call, the smallest first."""
    rng = np.random.default_rng(0)
    return [_draw_case(rng, *size) for size in _SIZES for _ in range(3)]
