"""Clustering every row of a prepared table, including the rows that lack some values."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer
from sklearn.metrics.cluster import contingency_matrix

from clusterlab.choosing.fitting import Method
from clusterlab.choosing.sweep import refit_on_part
from clusterlab.distances import distance_table
from clusterlab.support.checks import as_generator

MAX_REFITS = 20
RESAMPLES = 10


def filled_sample(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows on which K is judged, each missing value copied from the most similar row.

    An average of several rows would fall between the clusters, and fill their valleys.
    """
    sample = X[rows]
    if np.isnan(sample).any():
        return KNNImputer(n_neighbors=1, keep_empty_features=True).fit_transform(sample)
    return sample


def cluster_all(X: np.ndarray, method: Method, model: Any) -> tuple[np.ndarray, ...]:
    """Carry a model of the sample over to all of X, and number its clusters from the largest down.

    Return the centres, the labels, and each cluster's most complete row nearest to its centre.
    A missing value takes its own centre's value, and so pulls on no centre (k-POD).
    """
    centers, gaps = model.cluster_centers_, np.isnan(X)
    labels, has_gaps = model.labels_, gaps.any()
    if has_gaps:
        labels = nearest(X, centers, method)[0]
        for _ in range(MAX_REFITS):
            filled = np.where(gaps, centers[labels], X)
            centers = method.fit(filled, len(centers), init=centers).cluster_centers_
            previous, labels = labels, nearest(X, centers, method)[0]
            if np.mean(labels != previous) < 1e-4:
                break
    elif len(labels) < len(X):
        model = method.fit(X, len(centers), init=centers)
        centers, labels = model.cluster_centers_, model.labels_
    sizes = np.bincount(labels)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    # Numbered anew before the last assignment, so that ties fall as they will for new rows.
    labels, costs = nearest(X, centers[order], method)
    best_first = np.lexsort([costs, gaps.sum(axis=1)])
    present, firsts = np.unique(labels[best_first], return_index=True)
    return centers[order][present], present.searchsorted(labels), best_first[firsts]


def nearest(X: np.ndarray, centers: np.ndarray, method: Method) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre and its cost there, over the coordinates that the row has."""
    labels, least = np.empty(len(X), int), np.empty(len(X))
    cost = np.square if method.name == "kmeans" else np.abs
    step = max(1, 2**18 // centers.size)
    for start in range(0, len(X), step):
        block = slice(start, start + step)
        costs = np.fmax(cost(X[block, None] - centers), 0).sum(axis=2)  # fmax turns NaN into 0
        labels[block], least[block] = costs.argmin(axis=1), costs.min(axis=1)
    return labels, least


def stabilities(X: np.ndarray, labels: np.ndarray, model: Any, method: Method) -> pd.Series:
    """Each cluster's mean Jaccard index with its best match in refits on part of X (Hennig's)."""
    rng, matches = as_generator(method.random_state), []
    for _ in range(RESAMPLES):
        rows, refit = refit_on_part(X, model, method, rng)
        both = contingency_matrix(labels[rows], refit)
        either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
        matches.append(pd.Series((both / either).max(axis=1), np.unique(labels[rows])))
    return pd.DataFrame(matches).mean()


def silhouettes_against(
    X: np.ndarray, labels: np.ndarray, sample: np.ndarray, sample_labels: np.ndarray, metric: str
) -> np.ndarray:
    """The silhouettes of rows outside the sample, from their mean distances to its clusters."""
    members = sample_labels[:, None] == np.arange(max(labels.max(), sample_labels.max()) + 1)
    shares = members / members.sum(axis=0).clip(1)
    blocks = np.array_split(X, 1 + len(X) // 500)
    means = np.vstack([distance_table(block, sample, metric) @ shares for block in blocks])
    means[:, ~members.any(axis=0)] = np.nan
    own = means[np.arange(len(X)), labels]
    means[np.arange(len(X)), labels] = np.nan
    other = np.fmin.reduce(means, axis=1)
    return (other - own) / np.maximum(own, other)
