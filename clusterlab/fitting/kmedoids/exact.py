"""The proven optimum, from SciPy's MILP solver.

Let y[j] say whether row j is a medoid, and t[i] be point i's cost. For any radius r,

    t[i] ≥ r − Σ_j max(0, r − D[i, j]) · y[j]

since a point pays at least r unless a medoid is nearer. Only the inequalities that a solution
breaks are added (Benders cuts; Duran-Mateluna, Ales and Elloumi, 2023), so the model stays far
smaller than the textbook one with its n² variables.
"""

from collections.abc import Callable
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import LinearConstraint, milp

from clusterlab.engine.swaps import Swaps
from clusterlab.support.progress import heartbeat

_SCALE = 1e4  # The known cost, in the solver's units: its tolerances are absolute.
_TOLERANCE = 1e-9
# The solver fails on coefficients this small, so distances this close count as the lowest of them.
_SAME = 1e-7 * _SCALE


def prove(run: Swaps, max_iter: int) -> Swaps:
    """A run whose cost is the least possible, but for the near ties described above."""
    n, k = len(run.D), len(run.nearest.medoids)
    if run.cost == 0 or k == 1:  # With one medoid, the swaps have already tried every row.
        return run
    D = run.D[:, np.arange(n)] * (run.D.weights * _SCALE / run.cost)[:, None]
    D = np.minimum(D, 2 * _SCALE)  # No better solution uses a longer link.
    by_distance, known = D.argsort(axis=1, kind="stable"), run.cost
    ranked = np.take_along_axis(D, by_distance, axis=1)
    ranked = np.maximum.accumulate(ranked * (np.diff(ranked, prepend=0) > _SAME), axis=1)
    np.put_along_axis(D, by_distance, ranked, axis=1)
    is_y = np.repeat([1.0, 0.0], n)
    constraints, added = [LinearConstraint(is_y, k, k)], set[tuple[Any, float]]()
    y, t, whole = np.bincount(run.nearest.medoids, minlength=n).astype(float), np.zeros(n), False
    while True:
        served = (y[by_distance].cumsum(axis=1) >= 1 - 1e-6).argmax(axis=1)
        radii = D[np.arange(n), by_distance[np.arange(n), served]]
        savings = np.maximum(radii[:, None] - D, 0.0)
        broken = [i for i in np.flatnonzero(t < radii - savings @ y) if (i, radii[i]) not in added]
        if broken:
            added.update(zip(broken, radii[broken], strict=True))
            rows = sparse.csr_array(np.hstack([savings[broken], np.eye(n)[broken]]))
            constraints.append(LinearConstraint(rows, radii[broken], np.inf))
        elif whole:
            return run
        else:
            whole = True  # The relaxation can say no more.
        result = _interruptibly(
            milp,
            1 - is_y,
            constraints=constraints,
            integrality=is_y * whole,
            bounds=(0, np.where(is_y, 1, np.inf)),
            options={"mip_rel_gap": 0},
        )
        if not result.success:
            raise RuntimeError(f"The MILP solver failed: {result.message}")
        y, t = result.x[:n], result.x[n:]
        rounded = run.copy().descend(np.argsort(-y, kind="stable")[:k], run.D.tiles, max_iter)
        if rounded.converged and rounded.cost < run.cost:
            run = rounded
        if result.fun >= _SCALE * run.cost / known * (1 - _TOLERANCE):
            return run


def _interruptibly(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """The solver never checks for Ctrl-C, so wait for it from outside."""
    with ThreadPool(1) as pool:  # Unlike an executor's, its thread does not hold up Python's exit.
        outcome = pool.apply_async(function, args, options)
        while not outcome.ready():
            outcome.wait(0.2)
            heartbeat()
        return outcome.get()
