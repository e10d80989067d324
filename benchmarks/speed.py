"""The same work, side by side."""

import statistics
import warnings
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.metrics import pairwise_distances_argmin_min

from benchmarks import texts
from benchmarks.contenders import (
    DEFAULT,
    FROM_A_START,
    ONE_START,
    SCIKIT_LEARNS,
    TEN_RESTARTS,
    USUAL_FROM_A_START,
    Contenders,
    fasterpam,
    kmeans,
    kmedoids,
    one_batch,
)
from benchmarks.data import LARGE, blobs, untuned
from benchmarks.harness import OURS, Race, Result, race, race_after_installing, whole_process

ITERATIONS = 30


def sse(answer: Any, X: np.ndarray, *_: Any) -> float:
    """Every library's centres are scored by the same float64 code."""
    centers = np.asarray(getattr(answer, "cluster_centers_", answer), float)
    return float(np.square(pairwise_distances_argmin_min(X.astype(float), centers)[1]).sum())


def mean(answer: Any, *_: Any) -> float:
    return float(np.mean(answer))


def race_from_a_start(
    work: str, contenders: Contenders, X: np.ndarray, k: int, most: int = ITERATIONS
) -> Race:
    rng = np.random.default_rng(0)
    start = rng.choice(np.unique(X[rng.permutation(len(X))[: 20 * k]], axis=0), k, replace=False)
    with warnings.catch_warnings(action="ignore"):
        iterations = DEFAULT(X, k, init=start, max_iter=most).n_iter_
    return race(work, contenders, sse, X, start, iterations)


def from_a_start() -> Iterator[Race]:
    for name, (make, k) in LARGE.items():
        yield race_from_a_start(name, FROM_A_START, make().astype(np.float32), k)


def untuned_from_a_start() -> Iterator[Race]:
    for name, X, k in untuned():
        yield race_from_a_start(f"{name}, K {k}", USUAL_FROM_A_START, X, k)


def _ten_seeds(module: str, X: np.ndarray, k: int, **settings: Any) -> list[float]:
    """One seed would only show whose start happened to need fewer iterations."""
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
    sets = {name: LARGE[name] for name in list(LARGE)[:3]} | {
        "blobs 1M × 8, K 20": (lambda: blobs(1_000_000, 8, 100), 20),
        "blobs 20k × 8, K 1,000": (lambda: blobs(20_000, 8, 30), 1000),
        "Gaussian noise 200k × 8, K 10": (
            lambda: np.random.default_rng(0).normal(size=(200_000, 8)),
            10,
        ),
        "embeddings 40k × 384, K 50": (texts.embeddings, 50),
    }
    peers = {"scikit-learn": ONE_START, "n_init=10": TEN_RESTARTS}
    for name, (make, k) in sets.items():
        yield race(name, {OURS: DEFAULT, **peers}, sse, make(), k)


def three_seeds(function: Any, X: np.ndarray, k: int, metric: str) -> list[Any]:
    return [function(X, k, metric, seed) for seed in range(3)]


def medoids() -> Iterator[Race]:
    ours = partial(kmedoids, search="none", n_init=1)
    both = {OURS: partial(three_seeds, ours), "FasterPAM": partial(three_seeds, fasterpam)}
    for n, d, k, metric in (
        (2000, 8, 10, "manhattan"),
        (2000, 8, 100, "euclidean"),
        (5000, 2, 50, "manhattan"),
        (5000, 64, 30, "euclidean"),
        (10_000, 8, 10, "euclidean"),
    ):
        yield race(f"{n // 1000}k × {d}, K {k}, {metric}", both, mean, blobs(n, d, 30), k, metric)


def _medoid_cost(answers: Any, X: np.ndarray, _: int, metric: str) -> float:
    """The mean of costs, or of the costs of sets of medoids."""
    if np.ndim(answers) > 1:
        answers = [
            pairwise_distances_argmin_min(X, each, metric=metric)[1].sum() for each in answers
        ]
    return mean(answers)


def large_medoids() -> Iterator[Race]:
    both = {OURS: partial(three_seeds, kmedoids), "OneBatchPAM": partial(three_seeds, one_batch)}
    yield race(
        "100k × 8, K 20, three seeds", both, _medoid_cost, blobs(100_000, 8, 30), 20, "manhattan"
    )
    yield race("1M × 8, K 20", {OURS: kmedoids}, mean, blobs(1_000_000, 8, 30), 20, "manhattan")


def _call(module: str, function: str, *inputs: Any) -> Any:
    return getattr(import_module(module), function)(*inputs)


def race_of_scores(work: str, score: str, X: np.ndarray, labels: np.ndarray) -> Race:
    peer = partial(_call, "sklearn.metrics", "silhouette_score")
    both = {OURS: partial(_call, OURS, score), "scikit-learn's silhouette": peer}
    return race(work, both, mean, X, labels)


def scores() -> Iterator[Race]:
    for score, d in ("silhouette", 8), ("q_index", 64):
        X, labels = datasets.make_blobs(20_000, d, centers=10, random_state=0)
        yield race_of_scores(f"{score}, 20k × {d}", score, X, labels)


def _our_seeds(X: np.ndarray, k: int) -> np.ndarray:
    """k-means++ has no public call of its own, so this also pays for one iteration."""
    return DEFAULT(X, k, search="none", n_init=1, max_iter=1).restarts_[0].start


def _their_seeds(X: np.ndarray, k: int) -> np.ndarray:
    return import_module("sklearn.cluster").kmeans_plusplus(X, k, random_state=0)[0]


_MODELS: dict[str, Any] = {}


def _apply(module: str, method: str, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    if module not in _MODELS:  # This happens in the warm-up.
        _MODELS[module] = kmeans(module, centers, len(centers), init=centers)
    return getattr(_MODELS[module], method)(X)


def parts() -> Iterator[Race]:
    for name in list(LARGE)[1:4]:
        make, k = LARGE[name]
        X = make()
        yield race(
            f"k-means++, {name}", {OURS: _our_seeds, "scikit-learn": _their_seeds}, sse, X, k
        )
        for method in "predict", "transform":
            modules = {OURS: OURS, "scikit-learn": "sklearn.cluster"}
            calls = {who: partial(_apply, module, method) for who, module in modules.items()}
            yield race(f"{method}, {name}", calls, mean, X, X[:k])


def growth() -> Iterator[Race]:
    for n in 200_000, 2_000_000:
        X = blobs(n, 16, 64)
        yield race(f"default KMeans, {n:,} × 16, K 64", {OURS: DEFAULT}, sse, X, 64)
    for n in 10_000, 100_000:
        X, labels = datasets.make_blobs(n, 8, centers=10, random_state=0)
        yield race(
            f"silhouette, {n:,} × 8", {OURS: partial(_call, OURS, "silhouette")}, mean, X, labels
        )


def start_up() -> Iterator[Race]:
    yield race_after_installing("first trace after installing", "kmeans_steps(X, 3)")
    yield race_after_installing("first KMedoids fit after installing", "KMedoids(3).fit(X)")
    with TemporaryDirectory() as cache:
        fit = partial(whole_process, call="KMeans(3).fit(X)", cache=cache)
        pairs = [(fit(OURS), fit("sklearn.cluster")) for _ in range(6)][1:]  # The first compiles.
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    results = [Result(OURS, ours, None), Result("scikit-learn", theirs, None)]
    yield Race("a later process: import and fit", results)
