"""One K-medoids fit, from all the rows or a sample to labels for every row."""

import numpy as np

from clusterlab.checks import too_few_distinct
from clusterlab.distances import Metric
from clusterlab.draws import weighted_sample
from clusterlab.estimator import Outcome, Restart
from clusterlab.kmedoids.run import Run, make_space
from clusterlab.kmedoids.search import improve
from clusterlab.kmedoids.starts import starting_medoids
from clusterlab.machine.lanes import WIDTH
from clusterlab.rows import merge_equal_rows

EXACT_LIMIT = 500
# Distinct rows searched in full, and the sample taken from more.
ALL_ROWS, ALL_ROWS_WITH_MATRIX, SAMPLE = 20_000, 10_000, 5_000


class MedoidSolver:
    """Prepares the rows once, then makes a run from each generator that it is called with."""

    def __init__(
        self,
        metric: Metric,
        X: np.ndarray,
        weights: np.ndarray,
        k: int,
        init: str | np.ndarray,
        effort: str,
        max_iter: int,
        sample_size: int | str | None,
        rng: np.random.Generator,
    ) -> None:
        self.metric, self.X, self.weights = metric, X, weights
        self.k, self.init, self.effort, self.max_iter = k, init, effort, max_iter
        # Merging equal rows makes the result independent of row order, and weights exact.
        if metric.precomputed:
            self.distinct, self.masses = np.flatnonzero(weights), weights[weights > 0]
        else:
            self.distinct, self.masses = merge_equal_rows(metric.prepare(X), weights)
        n = len(self.distinct)
        if n < k:
            raise too_few_distinct(k, n)
        if effort == "exact" and n > EXACT_LIMIT:
            raise ValueError(
                f"search='exact' takes at most {EXACT_LIMIT} distinct rows, and X has {n:,}. "
                "Use search='thorough'."
            )
        if effort == "none" and not isinstance(init, str):
            rng = np.random.default_rng(0)
        chosen, masses = weighted_sample(rng, self.masses, self._rows_to_search(sample_size))
        self.sample_size = len(chosen) if len(chosen) < n else None
        rows = self.distinct[chosen]
        if metric.code is not None:
            order = _neighbours_together(metric.prepare(X[rows]), np.arange(len(rows)))
            rows, masses = rows[order], masses[order]
        self.rows, self.space = rows, make_space(metric, metric.subset(X, rows), masses)

    def _rows_to_search(self, asked: int | str | None) -> int:
        n = len(self.distinct)
        if asked is None or self.effort == "exact":
            return n
        if not isinstance(asked, str):
            return max(asked, 4 * self.k)
        limit = ALL_ROWS_WITH_MATRIX if self.metric.code is None else ALL_ROWS
        return n if n <= limit or self.metric.precomputed else max(SAMPLE, 40 * self.k)

    def __call__(self, rng: np.random.Generator) -> Outcome:
        metric, X = self.metric, self.X
        if isinstance(self.init, str):
            run = Run(self.space, starting_medoids(self.space, self.k, self.init, rng))
        else:
            run = Run(self.space, self._stand_ins(self.init))
        start = metric.centers_at(X, self.rows[run.medoids])
        # Neighbouring tiles in turn would drag a medoid along in many small swaps. The order is
        # fixed so that the start alone decides a plain run.
        run.descend(self.max_iter, np.random.default_rng(0).permutation(run.tiles))
        if self.effort != "none" and run.converged:
            run = improve(run, self.effort.replace("exact", "standard"), self.max_iter, rng)
        if self.effort == "exact":
            from clusterlab.kmedoids.exact import prove

            run = prove(run, self.max_iter)
        medoids = self.rows[run.medoids]
        if self.sample_size and metric.code is not None and run.converged:
            medoids = self._polish(run)
        medoids, labels, costs = self._label(medoids, run.converged)
        cost, centers = float((costs * self.weights).sum()), metric.centers_at(X, medoids)
        return Restart(cost, None, run.n_iter, run.converged, start, centers), labels, medoids

    def _stand_ins(self, given: np.ndarray) -> np.ndarray:
        """The searched rows nearest to a given start: itself, unless it was merged or left out."""
        centers = self.metric.centers_at(self.X, given) if given.ndim == 1 else given
        return self.metric.table(self.X, centers)[self.rows].argmin(axis=0)

    def _polish(self, sampled: Run) -> np.ndarray:
        """Price a short list of candidates against every row, and return the medoids' rows."""
        metric, X = self.metric, self.X
        medoids = self.rows[sampled.medoids]
        # Rows that lie cluster by cluster in memory are read several times faster.
        order = metric.nearest(X, metric.centers_at(X, medoids))[0][self.distinct].argsort(
            kind="stable"
        )
        rows, position = self.distinct[order], np.empty(len(X), np.intp)
        position[rows] = np.arange(len(rows))
        run = Run(make_space(metric, X[rows], self.masses[order]), position[medoids])
        # Each region's best candidate on the sample may be the better choice on all the rows.
        best = [
            tile * WIDTH + sampled.prices(tile).min(axis=0).argmin()
            for tile in range(sampled.tiles)
        ]
        for _ in range(self.max_iter):
            before, shortlist = run.cost, np.append(_shortlist(run), position[self.rows[best]])
            run.space = run.space._replace(candidates=shortlist)
            run.descend(self.max_iter, np.arange(run.tiles))
            if run.cost > before * (1 - 1e-4):
                break
        sampled.converged, sampled.n_iter = run.converged, max(sampled.n_iter, run.n_iter)
        return rows[run.medoids]

    def _label(
        self, medoids: np.ndarray, converged: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Label every row. Drawn starts are numbered in the order of their first sorted rows."""
        while True:
            labels, costs = self.metric.nearest(self.X, self.metric.centers_at(self.X, medoids))
            firsts = np.full(self.k, len(labels))
            np.minimum.at(firsts, labels[self.distinct], np.arange(len(self.distinct)))
            # Swaps would have found work for an idle medoid, if there were any.
            if (found := np.count_nonzero(firsts < len(labels))) < self.k and converged:
                raise too_few_distinct(self.k, found)
            order = firsts.argsort(kind="stable")
            if not isinstance(self.init, str) or (np.diff(order) == 1).all():
                return medoids, labels, costs
            medoids = medoids[order]  # A tied row may now change sides, so label again.


def _shortlist(run: Run) -> np.ndarray:
    """The rows nearest to each medoid, and those served worst."""
    state, tiles = run.state, []
    for members in np.split(state.members, state.starts[1:-1]):
        tiles.append(np.resize(members[_least(state.first[members], 2 * WIDTH)], 2 * WIDTH))
    return np.concatenate([*tiles, _least(-state.first * run.space.weights, 2 * WIDTH)])


def _least(values: np.ndarray, count: int) -> np.ndarray:
    """Positions of the smallest values, smallest first."""
    if len(values) <= count:
        return values.argsort(kind="stable")
    within = np.flatnonzero(values <= np.partition(values, count)[count])
    return within[values[within].argsort(kind="stable")[:count]]


def _neighbours_together(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Order rows as a k-d tree would, so that a tile of candidates can skip the same points."""
    if len(rows) <= WIDTH:
        return rows
    probe = X[rows[:: len(rows) // WIDTH]]
    widest = (probe.max(axis=0) - probe.min(axis=0)).argmax()
    rows = rows[X[rows, widest].argsort(kind="stable")]
    half = -(-len(rows) // (2 * WIDTH)) * WIDTH
    return np.concatenate(
        [_neighbours_together(X, rows[:half]), _neighbours_together(X, rows[half:])]
    )
