"""Each library's public call for the same job. Peers are imported only where they run."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from benchmarks.harness import OURS

Contenders = dict[str, Callable[..., Any]]
SCIKIT_LEARNS = {"scikit-learn": "sklearn.cluster"}
if find_spec("sklearnex"):
    SCIKIT_LEARNS["intelex"] = "sklearnex.cluster"


def kmeans(module: str, X: np.ndarray, k: int, seed: int = 0, **settings: Any) -> Any:
    return import_module(module).KMeans(k, random_state=seed, **settings).fit(X)


def breathing(X: np.ndarray, k: int, seed: int = 0) -> Any:
    return import_module("bkmeans").BKMeans(n_clusters=k, random_state=seed).fit(X)


def kmedoids(X: np.ndarray, k: int, metric: str, seed: int = 0, **settings: Any) -> float:
    return import_module(OURS).KMedoids(k, metric, random_state=seed, **settings).fit(X).inertia_


def fasterpam(X: np.ndarray, k: int, metric: str, seed: int = 0, runs: int = 1) -> float:
    D = (
        X
        if metric == "precomputed"
        else import_module("sklearn.metrics").pairwise_distances(X, metric=metric)
    )
    pam = import_module("kmedoids").fasterpam
    return min(pam(D, k, random_state=seed * runs + run).loss for run in range(runs))


def _rounds(module: str, X: np.ndarray, start: np.ndarray, rounds: int, **settings: Any) -> Any:
    model = kmeans(module, X, len(start), init=start, n_init=1, max_iter=rounds, **settings)
    return model.cluster_centers_


def _faiss_rounds(X: np.ndarray, start: np.ndarray, rounds: int) -> Any:
    settings = {"niter": rounds, "max_points_per_centroid": len(X), "min_points_per_centroid": 1}
    model = import_module("faiss").Kmeans(X.shape[1], len(start), **settings)
    model.train(np.asarray(X, np.float32), init_centroids=np.asarray(start, np.float32))
    return model.centroids


FROM_A_START: Contenders = {
    OURS: partial(_rounds, OURS),
    **{name: partial(_rounds, module, tol=0) for name, module in SCIKIT_LEARNS.items()},
    "Elkan": partial(_rounds, "sklearn.cluster", tol=0, algorithm="elkan"),
    "faiss": _faiss_rounds,
}
DEFAULT = partial(kmeans, OURS)
TEN_RESTARTS = partial(kmeans, "sklearn.cluster", n_init=10)
