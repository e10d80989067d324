"""The same work, side by side."""

import os
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.metrics import pairwise_distances_argmin_min

from benchmarks.contenders import (
    DEFAULT,
    FROM_A_START,
    SCIKIT_LEARNS,
    TEN_RESTARTS,
    fasterpam,
    kmeans,
    kmedoids,
)
from benchmarks.data import LARGE, blobs
from benchmarks.harness import OURS, Race, Result, race

ROUNDS = 30


def sse(answer: Any, X: np.ndarray, *_: Any) -> float:
    """Every library's centres are scored by the same float64 code."""
    centers = np.asarray(getattr(answer, "cluster_centers_", answer), float)
    return float(np.square(pairwise_distances_argmin_min(X.astype(float), centers)[1]).sum())


def mean(answer: Any, *_: Any) -> float:
    return float(np.mean(answer))


def from_a_start() -> Iterator[Race]:
    for name, (make, k) in LARGE.items():
        X = make()
        different = np.unique(X, axis=0)
        start = np.random.default_rng(0).choice(different, k, replace=False)
        with warnings.catch_warnings(action="ignore"):
            rounds = DEFAULT(X, k, init=start, max_iter=ROUNDS).n_iter_
        for dtype in "float32", "float64":
            inputs = X.astype(dtype), start.astype(dtype), rounds
            yield race(f"{name}, {dtype}", FROM_A_START, sse, *inputs)


def _ten_seeds(module: str, X: np.ndarray, k: int, **settings: Any) -> list[float]:
    """One seed would only show whose start happened to need fewer rounds."""
    return [kmeans(module, X, k, seed, **settings).inertia_ for seed in range(10)]


def small_data() -> Iterator[Race]:
    for name, k in ("iris", 3), ("digits", 10):
        X = getattr(datasets, f"load_{name}")().data
        for runs in 1, 100:
            calls = {OURS: partial(_ten_seeds, OURS, n_init=runs, search="none")}
            for peer, module in SCIKIT_LEARNS.items():
                calls[peer] = partial(_ten_seeds, module, n_init=runs)
            yield race(f"{name}, K {k}, n_init={runs}", calls, mean, X, k)


def default_on_large() -> Iterator[Race]:
    for name, (make, k) in LARGE.items():
        yield race(name, {OURS: DEFAULT, "n_init=10": TEN_RESTARTS}, sse, make(), k)


def _seeds(function: Any, X: np.ndarray, k: int, metric: str) -> list[float]:
    return [function(X, k, metric, seed) for seed in range(3)]


def medoids() -> Iterator[Race]:
    ours = partial(kmedoids, search="none", n_init=1)
    both = {OURS: partial(_seeds, ours), "FasterPAM": partial(_seeds, fasterpam)}
    for n, d, k in (
        (2000, 8, 10),
        (2000, 8, 100),
        (5000, 2, 50),
        (5000, 64, 30),
        (20_000, 8, 10),
        (20_000, 8, 100),
    ):
        for metric in "manhattan", "euclidean":
            work = f"{n // 1000}k × {d}, K {k}, {metric}"
            yield race(work, both, mean, blobs(n, d, 30), k, metric)


def large_medoids() -> Iterator[Race]:
    both = {OURS: partial(kmedoids, sample_size=5000), "FasterPAM": fasterpam}
    yield race("20k × 8, K 20, sample forced", both, mean, blobs(20_000, 8, 30), 20, "manhattan")
    for n in 100_000, 1_000_000:
        yield race(f"{n:,} × 8, K 20", {OURS: kmedoids}, mean, blobs(n, 8, 30), 20, "manhattan")


def _call(module: str, function: str, *inputs: Any) -> Any:
    return getattr(import_module(module), function)(*inputs)


def scores() -> Iterator[Race]:
    peer = partial(_call, "sklearn.metrics", "silhouette_score")
    for score in "silhouette", "q_index":
        for d in 8, 64:
            X, labels = datasets.make_blobs(20_000, d, centers=10, random_state=0)
            both = {OURS: partial(_call, OURS, score), "scikit-learn's silhouette": peer}
            yield race(f"{score}, 20k × {d}", both, mean, X, labels)


def _our_seeds(X: np.ndarray, k: int) -> np.ndarray:
    """k-means++ has no public call of its own, so this also pays for one round."""
    return DEFAULT(X, k, search="none", n_init=1, max_iter=1).restarts_[0].start


def _their_seeds(X: np.ndarray, k: int) -> np.ndarray:
    return import_module("sklearn.cluster").kmeans_plusplus(X, k, random_state=0)[0]


def _apply(model: Any, method: str, X: np.ndarray) -> np.ndarray:
    return getattr(model, method)(X)


def parts() -> Iterator[Race]:
    for name in list(LARGE)[1:4]:
        make, k = LARGE[name]
        X = make()
        yield race(
            f"k-means++, {name}", {OURS: _our_seeds, "scikit-learn": _their_seeds}, sse, X, k
        )
        modules = {OURS: OURS, "scikit-learn": "sklearn.cluster"}
        models = {who: kmeans(path, X[:k], k, init=X[:k]) for who, path in modules.items()}
        for method in "predict", "transform":
            calls = {who: partial(_apply, model, method) for who, model in models.items()}
            yield race(f"{method}, {name}", dict(calls), mean, X)


def growth() -> Iterator[Race]:
    for n in 200_000, 2_000_000:
        X = blobs(n, 16, 64)
        yield race(f"default KMeans, {n:,} × 16, K 64", {OURS: DEFAULT}, sse, X, 64)
    for n in 20_000, 200_000:
        X, labels = datasets.make_blobs(n, 8, centers=10, random_state=0)
        yield race(
            f"silhouette, {n:,} × 8", {OURS: partial(_call, OURS, "silhouette")}, mean, X, labels
        )


def start_up() -> Iterator[Race]:
    with TemporaryDirectory() as cache:
        # An installed package has its bytecode, whatever the shell says.
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONDONTWRITEBYTECODE": ""}

        def process(module: str, estimator: str = "KMeans") -> float:
            data = "numpy.random.default_rng(0).random((150, 4))"
            code = f"import numpy, {module}; {module}.{estimator}(3).fit({data})"
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", code], env=environment, check=True)
            return time.perf_counter() - start

        for estimator in "KMeans", "KMedoids":
            first = Result(OURS, process(OURS, estimator), None)
            yield Race(f"first {estimator} fit after installing", [first])
        pairs = [(process(OURS), process("sklearn.cluster")) for _ in range(21)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    results = [Result(OURS, ours, None), Result("scikit-learn", theirs, None)]
    yield Race("a later process: import and fit", results)
