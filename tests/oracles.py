"""Slow, obvious NumPy versions of everything, and the data that the tests share."""

import itertools
import math

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

S = np.array([[0.0], [1], [2], [10], [11], [12]])
S_LABELS = [0, 0, 0, 1, 1, 1]
TEN = np.array([[2, 6], [3, 4], [3, 8], [4, 7], [6, 2], [6, 4], [7, 3], [7, 4], [8, 5], [7, 6]])
TEN_LABELS = [0] * 4 + [1] * 6
SEEDS = st.integers(0, 2**32 - 1)


def column(*values):
    return np.array(values, float)[:, None]


def blobs(n, d, k, seed=0, spread=1.0):
    rng = np.random.default_rng(seed)
    return rng.uniform(-10, 10, (k, d))[rng.integers(k, size=n)] + rng.normal(0, spread, (n, d))


def awkward(kind, n, d, seed):
    """Data on which shortcuts go wrong."""
    rng, X = np.random.default_rng(seed), blobs(n, d, 6, seed, 2.0)
    if kind == "ties":
        return rng.integers(0, 7, (n, d)).astype(float)
    if kind == "far":
        return X + 1.7e9
    if kind == "outliers":
        X[rng.integers(n, size=3)] *= 1e9
    if kind == "two scales":
        X[: n // 2] += 1e8
    if kind == "heavy tails":
        return rng.standard_cauchy((n, d))
    return {"tiny": X * 1e-100, "float32": X.astype(np.float32)}.get(kind, X)


AWKWARD = ["plain", "ties", "far", "outliers", "two scales", "heavy tails", "tiny", "float32"]


def squared_table(X, centers):
    return sum((X[:, j, None].astype(float) - centers[:, j]) ** 2 for j in range(X.shape[1]))


def table(X, Y, metric, **options):
    return cdist(X, Y, "cityblock" if metric == "manhattan" else metric, **options)


def mean(values):
    """Rounded once, as if worked out in fractions."""
    rough = math.fsum(values) / len(values)
    return rough + math.fsum([*values, *[-rough] * len(values)]) / len(values)


def means(X, labels, k):
    groups = [X[labels == label] for label in range(k)]
    return np.array([[mean(values) for values in group.T.tolist()] for group in groups])


def lloyd(X, centers):
    """Yield (centres, labels) after every assignment."""
    centers, before = np.array(centers, float), None
    while True:
        while True:
            squared = squared_table(X, centers)
            labels = squared.argmin(axis=1)
            counts = np.bincount(labels, minlength=len(centers))
            if counts.all():
                break
            centers[counts.argmin()], before = X[squared.min(axis=1).argmax()], None
        yield centers, labels
        if np.array_equal(labels, before):
            return
        centers, before = means(X, labels, len(centers)), labels


def sse(X, labels):
    labels = np.asarray(labels)
    return sum(((X[labels == k] - X[labels == k].mean(axis=0)) ** 2).sum() for k in set(labels))


def least_sse(X, k):
    splits = itertools.product(range(k), repeat=len(X) - 1)
    return min(sse(X, (0, *labels)) for labels in splits)


def medoid_cost(D, medoids, weights=1.0):
    return (D[:, list(medoids)].min(axis=1) * weights).sum()


def least_medoid_cost(D, k, weights=1.0):
    return min(medoid_cost(D, rows, weights) for rows in itertools.combinations(range(len(D)), k))


def swap_prices(D, medoids):
    now = D[:, medoids].min(axis=1, keepdims=True)
    rests = [D[:, np.delete(medoids, k)].min(axis=1, initial=np.inf) for k in range(len(medoids))]
    return np.array([(np.minimum(rest[:, None], D) - now).sum(axis=0) for rest in rests])


def q_over_pairs(D, labels):
    same = np.equal.outer(labels, labels)
    return len(set(labels)) * D[same & ~np.eye(len(D), dtype=bool)].mean() / D[~same].mean()


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))
