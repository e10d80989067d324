"""K-medoids with every swap recorded."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from clusterlab.core import kmedoids
from clusterlab.core.weighted import swap_costs
from clusterlab.fitting.kmedoids.starts import draw_start
from clusterlab.measures.metrics import (
    Metric,
    MetricLike,
    choose_metric,
    feature_metric,
    row_blocks,
)
from clusterlab.support.checks import as_generator, as_points, as_row_numbers, check_choice, check_k
from clusterlab.support.rows import require_distinct
from clusterlab.trace import Kind, Trace
from clusterlab.tracing.recording import Recording, metric_name

MATRIX_ROWS = 2000  # Above this, distances are measured as they are needed.


def kmedoids_steps(
    X: Any,
    init: Any,
    metric: MetricLike = "manhattan",
    *,
    p: float | None = None,
    proposals: Iterable[tuple[int, int]] = (),
    start: str = "points",
    random_state: Any = None,
) -> Trace:
    """Run K-medoids on the (n, d) points X, and record every swap. A seed repeats the run.

    After "start" and "assign" come the scripted proposals. Then candidates are drawn at random,
    each against the medoid that it would best replace, until no swap has S < 0.

    Parameters
    ----------
    init
        The starting medoids' row numbers, or K to draw them.
    metric, p
        As in :func:`distance_table`. The cost is the sum of these distances.
    proposals
        Pairs (medoid's row, candidate's row) to try first.
    start
        How to draw the medoids: ``"points"`` at random, ``"k-means++"`` or ``"build"``.

    Examples
    --------
    >>> trace = kmedoids_steps([[0], [1], [2], [10]], init=[0, 3], proposals=[(0, 1)])
    >>> trace.steps[2].delta, trace.steps[2].accepted, trace.cost
    (-1.0, True, 2.0)
    """
    points, rng = as_points(X), as_generator(random_state)
    n, chosen = len(points), feature_metric(metric, points, p)
    check_choice(start, "start", ("points", "k-means++", "build"))
    rows = None if isinstance(init, Integral | float) else as_row_numbers(init, n, "init")
    k = check_k(init if rows is None else len(rows), n)
    require_distinct(chosen.prepare(points), k)

    recording = Recording(points)
    D = _distances(chosen, recording.X)
    if rows is None:
        rows = draw_start(D, np.ones(n), k, start, rng)
        if start == "k-means++":
            recording.add_seeds(rows, chosen)
    recording.add("start", recording.X[rows], medoids=rows)

    def add_assignment(kind: Kind, medoids: np.ndarray, **swap: Any) -> None:
        state = recording.X[medoids], kmedoids.assign(D, medoids), float(kmedoids.cost(D, medoids))
        recording.add(kind, *state, medoids=medoids, **swap)

    def try_swap(cluster: int, candidate: int, S: float) -> bool:
        last: Any = recording.steps[-1]
        swap: dict[str, Any] = {"removed": int(last.medoids[cluster]), "candidate": int(candidate)}
        swap |= {"delta": float(S), "accepted": bool(S < 0)}
        if S < 0:
            swapped = np.where(np.arange(k) == cluster, candidate, last.medoids)
            add_assignment("swap", swapped, **swap)
        else:
            recording.add("swap", last.centers, None, last.cost, medoids=last.medoids, **swap)
        return S < 0

    add_assignment("assign", rows)
    for proposal in proposals:
        medoids: Any = recording.steps[-1].medoids
        candidate, cluster = _checked_proposal(proposal, medoids.tolist(), n)
        try_swap(cluster, candidate, swap_costs(D, medoids, np.array([candidate]))[cluster, 0])
    improved = True
    while improved:  # This is core.kmedoids.pam, with the candidates priced in batches.
        swaps = _best_swaps(D, recording.steps[-1].medoids, rng)
        improved = any(try_swap(*swap) for swap in swaps)
    name = metric_name(metric, chosen)
    return Trace(recording.X, "kmedoids", name, p, tuple(recording.steps), "converged")


def _best_swaps(D: Any, medoids: Any, rng: np.random.Generator) -> Iterator[Any]:
    """Each non-medoid in random order, with the medoid that it would best replace, and that S."""
    candidates = rng.permutation(kmedoids.non_medoids(D, medoids))
    for batch in row_blocks(len(candidates), 32):
        S = swap_costs(D, medoids, candidates[batch])
        yield from zip(S.argmin(axis=0), candidates[batch], S.min(axis=0), strict=True)


class _Columns:
    """Stands in for a large ``D``, of which only some columns are read at a time."""

    def __init__(self, metric: Metric, X: np.ndarray) -> None:
        self.metric, self.X = replace(metric, is_prepared=True), metric.prepare(X)

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, index: tuple[slice, Any]) -> np.ndarray:
        return np.asfortranarray(self.metric.table(self.X, self.X[index[1]]))


def _distances(metric: Metric, X: np.ndarray) -> Any:
    if len(X) > MATRIX_ROWS and metric.compiled:
        return _Columns(metric, X)
    return metric.matrix(X, "Use fewer rows.")


def _checked_proposal(proposal: Any, medoids: list[int], n: int) -> tuple[int, int]:
    if np.shape(proposal) != (2,):
        raise ValueError(f"A proposal is a pair (medoid's row, candidate's row), got {proposal!r}.")
    medoid, candidate = as_row_numbers(proposal, n, f"Proposal {proposal}").tolist()
    if medoid not in medoids or candidate in medoids:
        fault = f"{candidate} is already" if medoid in medoids else f"{medoid} is not"
        raise ValueError(
            f"In proposal {proposal}, row {fault} a medoid; by then they are {medoids}."
        )
    return candidate, medoids.index(medoid)


def swap_table(
    X: Any, medoids: Any, metric: MetricLike = "manhattan", *, p: float | None = None
) -> np.ndarray:
    """S for every possible swap.

    Entry (k, j) is the change in cost if row j takes the place of ``medoids[k]``, and NaN where
    row j is a medoid already.
    """
    points = as_points(X, metric=metric).astype(np.float64, copy=False)
    rows, everyone = as_row_numbers(medoids, len(points), "medoids"), np.arange(len(points))
    D = _distances(choose_metric(metric, points, p), points)
    table = np.hstack([swap_costs(D, rows, everyone[at]) for at in row_blocks(len(points), 256)])
    table[:, rows] = np.nan
    return table
