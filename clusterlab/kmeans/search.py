"""Beyond a local optimum: move centres from where they matter least to where they help most.

Most trials add a few centres near poorly served points, let them settle, and merge as many
clusters away again (after Fritzke's breathing k-means). Some shake every centre, which finds optima
that differ only along their borders, and at small K some start afresh. Each trial descends, and is
kept if it ends lower. A thorough search also crosses its best run with those of rival searches.
"""

import numpy as np

from clusterlab.draws import draw
from clusterlab.kmeans.descent import Watcher
from clusterlab.kmeans.lloyd import Lloyd
from clusterlab.kmeans.merges import merge_down
from clusterlab.kmeans.starts import starting_centers
from clusterlab.kmeans.transfers import border_rows, transfer_points
from clusterlab.progress import Progress
from clusterlab.rows import count_distinct

_RIVALS = {"standard": 0, "thorough": 20}
# A trial is judged once an update gains less than this share of SSE; a close one goes on.
_ROUGHLY, _CLOSELY = 3e-5, 3e-6
_POLISHES = 10


def improve(run: Lloyd, effort: str, max_iter: int, rng: np.random.Generator) -> Lloyd:
    """The best run found, converged. The effort depends on the data alone, never on a clock."""
    k = len(run.centers)
    most_added = count_distinct(run.problem.X, k + 5 + min(k // 3, 100)) - k
    if k == 1 or most_added == 0:
        return run
    search = Search(run, most_added, max_iter, rng)
    with Progress("Searching", 2 + 2 * _RIVALS[effort]) as progress:
        search.climb()
        for _ in range(_RIVALS[effort]):
            progress.advance()
            rival = search.climbed_from(starting_centers(run.problem, k, "k-means++", rng))
            progress.advance()
            # Pooling two optima and merging back down keeps what each does well.
            both = search.best, rival
            centers = np.concatenate([each.centers for each in both])
            masses = np.concatenate([each.sums.masses for each in both])
            search.offer(rival.centers)
            search.offer(search.climbed_from(merge_down(centers, masses, k)).centers)
        progress.advance()
        _polish(search.best, max_iter)
    return search.best


class Search:
    """The best run so far, and the trials that try to beat it."""

    def __init__(
        self, run: Lloyd, most_added: int, max_iter: int, rng: np.random.Generator
    ) -> None:
        self.most_added, self.max_iter, self.rng = most_added, max_iter, rng
        self.best, self.errors = run, run.weighted_errors()
        self.cost = self.errors.sum()

    def climb(self) -> None:
        """Make trials until many fail in a row, or twice that many have been made."""
        (n, d), k = self.best.problem.X.shape, len(self.best.centers)
        patience, failures = int(min(12 + 3 * k, 70, 14 + 4e5 / (n * (d + 16)) * (1 + k / 20))), 0
        with Progress("Trials", 2 * patience) as progress:
            for _ in range(2 * patience):
                before = self.cost
                self.offer(_propose(self.best, self.errors, self.most_added, self.rng))
                failures = 0 if self.cost < before * (1 - _ROUGHLY) else failures + 1
                progress.advance()
                if failures == patience:
                    break

    def offer(self, centers: np.ndarray) -> None:
        """Descend from these centres, and keep the result if it is the best."""
        trial = _try(self.best, centers, self.cost, self.max_iter)
        errors = trial.weighted_errors()
        if (cost := errors.sum()) < self.cost * (1 - 1e-12):
            if watcher := self.best.watcher:  # Only now is it known to be worth watching.
                trial = _try(self.best, centers, self.cost, self.max_iter, watcher)
            self.best, self.errors, self.cost = trial, errors, cost

    def climbed_from(self, centers: np.ndarray) -> Lloyd:
        """The result of a separate search."""
        run = _try(self.best, centers, self.cost, self.max_iter)
        search = Search(run, self.most_added, self.max_iter, self.rng)
        search.climb()
        return search.best


def _by_transfers(run: Lloyd) -> bool:
    """Single transfers beat whole rounds where the data is tiny or the clusters are."""
    n, d = run.problem.X.shape
    return n * (d + 6) <= 20_000 or n <= 40 * len(run.centers)


def _propose(
    run: Lloyd, errors: np.ndarray, most_added: int, rng: np.random.Generator
) -> np.ndarray:
    X, k = run.problem.X, len(run.centers)
    kind, depth, stride = rng.random(3).tolist()
    if kind < 1.5 / (k + 2):
        return run.problem.centers_at(draw(rng, run.problem.weights, k))
    if kind > 0.75:
        members, rows = run.centers.copy(), rng.integers(len(X), size=8 * k)
        members[run.labels[rows]] = X[rows]
        return run.centers + (0.3 + 0.7 * stride) * (members - run.centers)
    # In many dimensions a centre placed right on a point wins only that point, so stop short.
    rows = draw(rng, errors, 1 + int(depth**1.5 * most_added))
    homes = run.centers[run.labels[rows]]
    wide = run.widened(homes + (0.05 + 0.95 * stride) * (X[rows] - homes))
    wide.assign()
    wide.descend(1 if _by_transfers(run) else 4)
    return merge_down(wide.sums.means, wide.sums.masses, k)


def _try(
    run: Lloyd, centers: np.ndarray, cost: float, max_iter: int, watcher: Watcher | None = None
) -> Lloyd:
    trial = run.fork()
    trial.watcher = watcher
    trial.place(centers)
    trial.assign("move")
    if _by_transfers(trial):
        if not transfer_points(trial, trial.problem.every_row):
            trial.update()
        return trial
    trial.descend(max_iter, lambda: trial.last_gain() < _ROUGHLY * cost)
    if not trial.converged and trial.cost() - 30 * trial.last_gain() < cost:
        trial.descend(max_iter, lambda: trial.last_gain() < _CLOSELY * cost)
    return trial


def _polish(run: Lloyd, max_iter: int) -> None:
    run.descend(max_iter)
    for _ in range(_POLISHES):
        if not (run.converged and transfer_points(run, border_rows(run))):
            return
        run.descend(max_iter)
