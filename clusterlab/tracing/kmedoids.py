"""K-medoids with every swap recorded."""

from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np

from clusterlab.core import initialization, kmedoids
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
    """Run K-medoids and record every swap, made or refused.

    After "start" and "assign" come the scripted proposals. Then candidates are drawn at random,
    each against the medoid that it would best replace, until no swap has S < 0.

    Parameters
    ----------
    X
        Points, shape (n, d).
    init
        The starting medoids' row numbers, or K to draw them.
    metric, p
        As in :func:`distance_table`. The cost is the sum of these distances.
    proposals
        Pairs (medoid's row, candidate's row) to try first.
    start
        How to draw the medoids: ``"points"`` at random, ``"k-means++"`` or ``"build"``.
    random_state
        A seed repeats the run.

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

    recording, weights = Recording(points), np.ones(n)
    D, swap_costs, best_addition = _primitives(chosen, recording.X, k)
    if rows is None:
        rows = draw_start(D, weights, k, start, rng, best_addition, watch=recording.add_seed)
    recording.add("start", recording.X[rows], medoids=rows)

    def record_assignment(kind: Kind, medoids: np.ndarray, **details: Any) -> None:
        state = recording.X[medoids], kmedoids.assign(D, medoids), kmedoids.cost(D, medoids)
        recording.add(kind, *state, medoids=medoids, **details)

    def record(kind: Kind, medoids: np.ndarray, cluster: int, candidate: int, S: float) -> None:
        swap: dict[str, Any] = {"removed": int(medoids[cluster]), "candidate": int(candidate)}
        swap |= {"delta": float(S), "accepted": bool(S < 0)}
        if S < 0:
            record_assignment(kind, np.where(np.arange(k) == cluster, candidate, medoids), **swap)
        else:
            last = recording.steps[-1]
            recording.add(kind, last.centers, last.labels, last.cost, medoids=last.medoids, **swap)

    scripted = iter(proposals)

    def swaps(D: Any, medoids: np.ndarray, rng: np.random.Generator) -> Iterator[Any]:
        for proposal in scripted:
            candidate, cluster = _checked_proposal(proposal, medoids.tolist(), n)
            yield cluster, candidate, swap_costs(D, medoids, np.array([candidate]))[cluster, 0]
        yield from kmedoids.swaps(D, medoids, rng, swap_costs)

    record_assignment("assign", rows)
    kmedoids.pam(D, rows, rng, swaps, record)
    name = metric_name(metric, chosen)
    return Trace(recording.X, "kmedoids", name, p, tuple(recording.steps), "converged")


def _primitives(metric: Metric, X: np.ndarray, k: int) -> tuple[Any, Callable, Callable]:
    """``D``, ``swap_costs`` and ``best_addition``: from the engine where NumPy would be slow."""
    n = len(X)
    # Recording a candidate takes as long as NumPy takes to price it against a thousand points.
    if n > 1000 and metric.uses_engine(n * X.size):
        from clusterlab.engine.matrix import LazyAddition, Matrix
        from clusterlab.engine.swaps import Swaps

        D = Matrix.of_points(metric.compiled, metric.prepare(X), np.ones(n))
        return D, Swaps(D, k).swap_costs, LazyAddition()
    return metric.matrix(X, "Use fewer rows."), kmedoids.swap_costs, initialization.best_addition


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

    Examples
    --------
    >>> swap_table([[0], [1], [2], [10]], medoids=[0, 3]).tolist()
    [[nan, -1.0, 0.0, nan], [nan, 7.0, 6.0, nan]]
    """
    points = as_points(X, metric=metric).astype(np.float64, copy=False)
    rows, everyone = as_row_numbers(medoids, len(points), "medoids"), np.arange(len(points))
    D, swap_costs, _ = _primitives(choose_metric(metric, points, p), points, len(rows))
    table = np.hstack([swap_costs(D, rows, everyone[at]) for at in row_blocks(len(points), 256)])
    table[:, rows] = np.nan
    return table
