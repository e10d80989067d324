"""How good the clusterings are: against proven optima, and on data that tuning never saw."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks import data
from benchmarks.contenders import DEFAULT, TEN_RESTARTS, breathing, fasterpam, kmedoids
from benchmarks.harness import OURS, Race, race
from benchmarks.speed import sse

Cases = list[tuple[np.ndarray, int, int, Any]]  # data, K, seed, the right answer


def _solve_all(solve: Callable[..., Any], cases: Cases) -> list[Any]:
    return [solve(X, k, seed=seed) for X, k, seed, _ in cases]


def _suite(work: str, judge: Callable[..., Any], cases: Cases, **solvers: Any) -> Race:
    calls = {name: partial(_solve_all, solve) for name, solve in solvers.items()}
    return race(work, calls, judge, cases)


def _hits(answers: list[Any], cases: Cases) -> str:
    costs = [getattr(answer, "inertia_", answer) for answer in answers]
    gaps = np.array(costs) / [optimum for *_, optimum in cases] - 1
    return f"{(gaps < 2e-5).sum()} of {len(gaps)}, mean gap {max(0, gaps.mean()):.3%}"


def _all_found(models: list[Any], cases: Cases) -> str:
    found = 0
    for model, (_, k, _, truth) in zip(models, cases, strict=True):
        apart = cdist(model.cluster_centers_, truth)
        found += len(set(apart.argmin(axis=0))) == len(set(apart.argmin(axis=1))) == k
    return f"{found} of {len(cases)}"


def optima(folder: Path, first_seed: int = 0) -> Iterator[Race]:
    seeds = range(first_seed, first_seed + 10)
    cases: Cases = [
        (X, k, seed, best) for _, X, k, best in data.sse_optima(folder) for seed in seeds[:5]
    ]
    yield _suite("SSE optima", _hits, cases, clusterlab=DEFAULT, **{"n_init=10": TEN_RESTARTS})

    cases = [(X, len(truth), seed, truth) for _, X, truth in data.sipu(folder) for seed in seeds]
    yield _suite("every cluster found", _all_found, cases, clusterlab=DEFAULT, bkmeans=breathing)

    cases = [(D, k, first_seed, best) for _, D, k, best in data.p_medians(folder)]
    ours = partial(kmedoids, metric="precomputed")
    peer = {"100 × FasterPAM": partial(fasterpam, metric="precomputed", runs=100)}
    yield _suite("p-median optima", _hits, cases, clusterlab=ours, **peer)


def thorough(folder: Path) -> Iterator[Race]:
    cases: Cases = [(X, k, 0, best) for _, X, k, best in data.sse_optima(folder)]
    yield _suite(
        "SSE optima, one seed", _hits, cases, clusterlab=partial(DEFAULT, search="thorough")
    )
    cases = [(D, k, 0, best) for _, D, k, best in data.p_medians(folder)]
    ours = partial(kmedoids, metric="precomputed", search="thorough")
    yield _suite("p-median optima", _hits, cases, clusterlab=ours)


def _mean_sse(models: list[Any], cases: Cases) -> float:
    return float(np.mean([sse(model, X) for model, (X, *_) in zip(models, cases, strict=True)]))


def unseen() -> Iterator[Race]:
    solvers = {OURS: DEFAULT, "n_init=10": TEN_RESTARTS, "bkmeans": breathing}
    for name, X, ks in data.unseen():
        for k in ks:
            cases = [(X, k, seed, None) for seed in range(3)]
            yield _suite(f"{name}, K {k}", _mean_sse, cases, **solvers)
