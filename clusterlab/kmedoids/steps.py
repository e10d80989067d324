"""K-medoids with every swap recorded."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from clusterlab.checks import (
    as_generator,
    as_points,
    as_row_numbers,
    as_weights,
    check_choice,
    check_k,
)
from clusterlab.distances import MetricLike, choose_metric, feature_metric
from clusterlab.kmedoids.run import Run, make_space
from clusterlab.kmedoids.starts import seeds, starting_medoids
from clusterlab.machine.lanes import WIDTH
from clusterlab.progress import heartbeat
from clusterlab.recording import Recording, metric_name
from clusterlab.rows import require_distinct
from clusterlab.trace import Kind, Trace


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

    space, recording = make_space(chosen, points, as_weights(None, n)), Recording(points)
    if rows is None and start == "k-means++":
        rows = recording.add_seeds(seeds(space, k, rng))
    elif rows is None:
        rows = starting_medoids(space, k, start, rng)
    run, priced = Run(space, rows), dict[int, np.ndarray]()
    recording.add("start", recording.X[rows], medoids=rows)

    def record(kind: Kind, **details: Any) -> None:
        medoids = run.medoids.copy()
        recording.add(
            kind, recording.X[medoids], run.state.labels, run.cost, medoids=medoids, **details
        )

    def propose(candidate: int, slot: int | None = None) -> bool:
        tile, lane = divmod(candidate, WIDTH)
        if tile not in priced:
            priced[tile] = run.prices(tile)
        slot = int(priced[tile][:, lane].argmin()) if slot is None else slot
        delta, removed = float(priced[tile][slot, lane]), int(run.medoids[slot])
        if delta < 0:
            run.swap(slot, candidate)
            priced.clear()
        record("swap", removed=removed, candidate=candidate, delta=delta, accepted=delta < 0)
        heartbeat()
        return delta < 0

    record("assign")
    for proposal in proposals:
        propose(*_checked_proposal(proposal, run.medoids.tolist(), n))
    while any(propose(int(row)) for row in rng.permutation(np.delete(np.arange(n), run.medoids))):
        pass
    name = metric_name(metric, chosen)
    return Trace(recording.X, "kmedoids", name, p, recording.steps, "converged")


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
    points = as_points(X)
    rows = as_row_numbers(medoids, len(points), "medoids")
    space = make_space(choose_metric(metric, points, p), points, as_weights(None, len(points)))
    run = Run(space, rows)
    table = np.hstack([run.prices(tile) for tile in range(run.tiles)])
    table[:, rows] = np.nan
    return table
