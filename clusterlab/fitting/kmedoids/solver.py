"""One K-medoids fit, from all the rows or a sample to labels for every row."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clusterlab.engine.formulas import WIDE, neighbours_together
from clusterlab.engine.matrix import Matrix
from clusterlab.engine.swaps import Swaps
from clusterlab.fitting import tuning
from clusterlab.fitting.estimator import Restart, Solution
from clusterlab.fitting.kmedoids.search import improve, polish
from clusterlab.fitting.kmedoids.starts import draw_start, plus_plus_rows
from clusterlab.fitting.sampling import weighted_sample
from clusterlab.measures.metrics import Metric, row_blocks
from clusterlab.support.checks import too_few_distinct
from clusterlab.support.rows import merge_equal_rows


class Settings(NamedTuple):
    k: int
    init: str | np.ndarray
    effort: str
    max_iter: int
    sample_size: int | str | None


class MedoidSolver:
    def __init__(
        self,
        metric: Metric,
        X: np.ndarray,
        weights: np.ndarray,
        settings: Settings,
        rng: np.random.Generator,
    ) -> None:
        self.metric, self.X, self.weights, self.settings = metric, X, weights, settings
        self.prepared = metric.prepare(X)
        # Merging equal rows makes the result independent of row order, and weights exact.
        if metric.precomputed or X.ndim == 1:
            self.distinct, self.masses = np.flatnonzero(weights), weights[weights > 0]
        else:
            self.distinct, self.masses = merge_equal_rows(self.prepared, weights)
        n = len(self.distinct)
        if n < settings.k:
            raise too_few_distinct(settings.k, n)
        if settings.effort == "exact" and n > tuning.EXACT_ROWS:
            raise ValueError(
                f"search='exact' takes at most {tuning.EXACT_ROWS} distinct rows, and X has "
                f"{n:,}. Use search='thorough'."
            )
        if settings.effort == "none" and not isinstance(settings.init, str):
            rng = np.random.default_rng(0)  # The start alone decides such a run.
        rows, masses, self.sample_size = self.distinct, self.masses, None
        if (size := self._rows_to_search()) < n:
            chosen, masses = weighted_sample(rng, masses, size, self._rough_clusters(rng))
            rows, self.sample_size = rows[chosen], len(chosen)
        if metric.compiled:
            order = neighbours_together(self.prepared, rows)
            rows, masses = rows[order], masses[order]
        self.rows, self.D = rows, self._matrix(rows, masses)

    def _rows_to_search(self) -> int:
        n, (k, _, effort, _, asked) = len(self.distinct), self.settings
        if asked is None or effort == "exact":
            return n
        if not isinstance(asked, str):
            return max(asked, tuning.LEAST_ROWS_PER_MEDOID * k)
        limit = tuning.ALL_ROWS if self.metric.compiled else tuning.ALL_ROWS_WITH_MATRIX
        return n if n <= limit or self.metric.precomputed else tuning.medoids_sample(k)

    def _rough_clusters(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each distinct row's label and distance, under medoids drawn from a small sample."""
        metric, X, k = self.metric, self.X, self.settings.k + tuning.MORE_STRATA
        chosen, masses = weighted_sample(rng, self.masses, tuning.rough_rows(self.settings.k))
        rows = self.distinct[chosen]
        few, centers = X[rows], metric.centers_at(X, rows)
        seeds = plus_plus_rows(lambda at: metric.table(few, centers[at]), masses, k, rng)
        labels, distances = self._nearest(rows[seeds])
        return labels[self.distinct], distances[self.distinct]

    def _matrix(self, rows: np.ndarray, masses: np.ndarray) -> Matrix:
        metric = self.metric
        if metric.compiled:
            # Reading a distance beats computing it if rows are wide, or if it stays in the cache.
            effort, is_wide = self.settings.effort, self.X.shape[1] >= WIDE
            is_reread = effort != "none" and len(rows) <= tuning.stored_rows(self.settings.k)
            pays = effort != "exact" and (is_wide or is_reread)
            store = self.X.dtype if pays else None
            return Matrix.of_points(metric.compiled, self.prepared[rows], masses, store)
        advice = "Lower sample_size, or use a metric that needs no matrix, such as 'manhattan'."
        metric.check_pairs(self.X, rows)
        D = metric.matrix(metric.subset(self.X, rows), advice)
        return Matrix.of_distances(D, masses, self.settings.effort != "none")

    def __call__(self, rng: np.random.Generator) -> Solution:
        metric, X, D, (k, _, effort, max_iter, _) = self.metric, self.X, self.D, self.settings
        start = self._start(rng)
        # Neighbouring tiles in turn would drag a medoid along in many small swaps. The order is
        # fixed so that the start alone decides a plain run.
        tiles = D.tiles[np.random.default_rng(0).permutation(len(D.tiles))]
        run = Swaps(D, k).descend(start, tiles, max_iter)
        if effort != "none" and run.converged:
            # On wide rows trials gain next to nothing, and on a sample their last gains are noise.
            briefly = bool(metric.compiled and (self.sample_size or X.shape[1] >= WIDE))
            run = improve(run, effort, briefly, max_iter, rng)
        if effort == "exact" and run.converged:
            from clusterlab.fitting.kmedoids.exact import prove

            run = prove(run, max_iter)
        medoids = self.rows[run.nearest.medoids]
        if self.sample_size and metric.compiled and run.converged:
            medoids = self._polish(medoids)
        medoids, labels, costs = self._label(medoids, run.converged)
        cost = float((costs * self.weights).sum())
        ends = metric.centers_at(X, self.rows[start]), metric.centers_at(X, medoids)
        return Solution(Restart(cost, None, run.passes, run.converged, *ends), labels, medoids)

    def _start(self, rng: np.random.Generator) -> np.ndarray:
        D, (k, init, *_) = self.D, self.settings
        if not isinstance(init, str):
            # The searched rows nearest to the start: itself, unless it was merged or left out.
            centers = self.metric.centers_at(self.X, init) if init.ndim == 1 else init
            return self.metric.table(self.X[self.rows], centers).argmin(axis=0)
        if init == "heuristic":
            totals = [D.weights @ D[:, np.arange(len(D))[at]] for at in row_blocks(len(D), 256)]
            return np.concatenate(totals).argsort(kind="stable")[:k]
        return draw_start(D, D.weights, k, init, rng)

    def _polish(self, medoids: np.ndarray) -> np.ndarray:
        # Rows that lie cluster by cluster in memory are read several times faster.
        labels = self._nearest(medoids)[0][self.distinct]
        order = labels.astype(np.min_scalar_type(len(medoids))).argsort(kind="stable")
        rows, position = self.distinct[order], np.empty(len(self.X), int)
        position[rows] = np.arange(len(rows))
        D = Matrix.of_points(self.metric.compiled, self.prepared[rows], self.masses[order])
        return rows[polish(D, position[medoids], self.settings.max_iter)]

    def _nearest(self, medoids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        metric = replace(self.metric, is_prepared=True)
        return metric.nearest(self.prepared, metric.centers_at(self.prepared, medoids))

    def _label(self, medoids: np.ndarray, converged: bool) -> tuple[np.ndarray, ...]:
        """Label every row. Drawn starts are numbered in the order of their first sorted rows."""
        k, places = len(medoids), np.arange(len(self.distinct))
        for tries_left in reversed(range(2 * k + 1)):
            labels, costs = self._nearest(medoids)
            firsts = np.full(k, len(labels))
            np.minimum.at(firsts, labels[self.distinct], places)
            order, idle = firsts.argsort(kind="stable"), firsts == len(labels)
            if converged and idle.any():
                # No swap gave this medoid work: none is left, or its weighted gain underflows.
                farthest = self.distinct[costs[self.distinct].argmax()]
                if costs[farthest] == 0 or not tries_left:
                    raise too_few_distinct(k, k - idle.sum())
                medoids[idle.argmax()] = farthest
            elif tries_left and isinstance(self.settings.init, str) and (np.diff(order) != 1).any():
                medoids = medoids[order]  # A tied row may now change sides, so label again.
            else:
                break
        return medoids, labels, costs
