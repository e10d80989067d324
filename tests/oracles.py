"""Checks that share no code with the library (brute force, fractions, SciPy), and test data."""

import itertools
import operator
from fractions import Fraction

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
    if kind == "fill values":
        X[rng.random(n) < 0.15, 0] = 999999
    if kind == "heavy tails":
        return rng.standard_cauchy((n, d))
    return {"tiny": X * 1e-100, "float32": X.astype(np.float32)}.get(kind, X)


AWKWARD = ["plain", "ties", "far", "outliers", "two scales", "heavy tails", "tiny", "float32"]
AWKWARD += ["fill values"]


def table(X, Y, metric, **options):
    return cdist(X, Y, "cityblock" if metric == "manhattan" else metric, **options)


def exact_means(X, labels, weights):
    """In fractions, so rounded only once."""
    rows = []
    for label in range(labels.max() + 1):
        shares = [Fraction(weight) for weight in weights[labels == label].tolist()]
        columns = X[labels == label].T.tolist()
        totals = [sum(map(operator.mul, shares, map(Fraction, values))) for values in columns]
        rows.append([float(total / sum(shares)) for total in totals])
    return np.array(rows)


def assert_are_means(centers, X, labels, weights):
    """To rounding: a part in 10¹⁴ of the members' mean size, column by column."""
    error = np.abs(centers - exact_means(X, labels, weights))
    assert (error <= 1e-14 * exact_means(np.abs(X), labels, weights)).all()


def extreme(n, d, seed):
    """Values and weights from all over the accepted range, with fill values among them."""
    rng = np.random.default_rng(seed)
    X = (blobs(n, d, 5, seed) + rng.choice([0, 1e3, 1e9])) * 10.0 ** rng.integers(-120, 120)
    for fill in rng.choice([9.96921e36, -1e30, 999999, 1e140, -1e140, 0.0], rng.integers(3)):
        X[rng.random(X.shape) < rng.choice([0.002, 0.02, 0.15])] = fill
    weights = 10.0 ** -rng.uniform(0, rng.choice([0, 3, 30, 330]), n)
    return X, weights / weights.max() * 10.0 ** rng.integers(-14, 15)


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
