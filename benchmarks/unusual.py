"""Wide, sparse and awkward data."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks import texts
from benchmarks.contenders import DEFAULT, ONE_START, WIDE_FROM_A_START, fasterpam, kmedoids
from benchmarks.data import blobs, sparse_with_years, with_fill_values
from benchmarks.harness import OURS, Race, race, race_after_installing
from benchmarks.speed import mean, race_from_a_start, race_of_scores, three_seeds

_DEFAULTS = {OURS: DEFAULT, "scikit-learn": ONE_START}


def _inertia(answer: Any, *_: Any) -> float:
    return float(np.mean([model.inertia_ for model in np.ravel(answer)]))


def wide() -> Iterator[Race]:
    X, peer = texts.embeddings(), {"one FasterPAM run": partial(three_seeds, fasterpam)}
    for name, fit in ("one run", partial(kmedoids, search="none", n_init=1)), ("default", kmedoids):
        ours = {OURS: partial(three_seeds, fit)}
        for n, k, metric in (
            (1500, 10, "cosine"),
            (1500, 50, "euclidean"),
            (5000, 50, "cosine"),
            (5000, 10, "euclidean"),
        ):
            yield race(
                f"K-medoids, {name}, {n:,} rows, K {k}, {metric}",
                ours | peer,
                mean,
                X[:n],
                k,
                metric,
            )
    yield race_of_scores(
        "silhouette, 10,000 rows", "silhouette", X[:10_000], np.arange(10_000) % 20
    )
    for k in 100, 1000:
        yield race_from_a_start(f"20 iterations, K {k:,}", WIDE_FROM_A_START, X, k, 20)


def _each(fit: Any, tables: list[np.ndarray], k: int) -> list[Any]:
    return [fit(X, k) for X in tables]


def awkward() -> Iterator[Race]:
    for k in 20, 100:
        yield race(f"TF-IDF 40k × 20k, K {k}", _DEFAULTS, _inertia, texts.tf_idf(), k)
    column = np.random.default_rng(0).lognormal(size=(500_000, 1))
    yield race("one column of 500k, K 20", _DEFAULTS, _inertia, column, 20)
    yield race("2,000 × 8, K 1,900", _DEFAULTS, _inertia, blobs(2000, 8, 30), 1900)
    yield race(
        "200k × 8 with 15% of 999999, K 50", _DEFAULTS, _inertia, with_fill_values(200_000, 8), 50
    )
    tiny = [blobs(50, 2, 5, seed) for seed in range(200)]
    calls = {name: partial(_each, fit) for name, fit in _DEFAULTS.items()}
    yield race("200 fits of 50 × 2, K 3", calls, _inertia, tiny, 3)
    both: Any = {OURS: kmedoids, "one FasterPAM run": fasterpam}
    yield race("K-medoids, 1,000 × 8, K 300", both, mean, blobs(1000, 8, 30), 300, "manhattan")


def _five_seeds(fit: Any, X: Any, k: int) -> list[Any]:
    return [fit(X, k, seed) for seed in range(5)]


def waits() -> Iterator[Race]:
    """The cases in which users have waited longest."""
    rng = np.random.default_rng(0)
    calls = {name: partial(_five_seeds, fit) for name, fit in _DEFAULTS.items()}
    yield race(
        "sparse 4k × 40k with years, K 8", calls, _inertia, sparse_with_years(4000, 40_000), 8
    )
    both = {
        OURS: partial(three_seeds, kmedoids),
        "one FasterPAM run": partial(three_seeds, fasterpam),
    }
    yield race("K-medoids, 1,200 × 6, K 250", both, mean, blobs(1200, 6, 30), 250, "euclidean")
    yield race_after_installing(
        "first KMeans fit after installing", "KMeans(3).fit(X)", "sklearn.cluster"
    )
    yield race(
        "one skewed column of 300k, K 7", calls, _inertia, rng.lognormal(size=(300_000, 1)), 7
    )
    X = rng.normal(size=(8000, 507)).astype(np.float32)
    yield race_of_scores("silhouette, 8,000 × 507, float32", "silhouette", X, np.arange(8000) % 10)
