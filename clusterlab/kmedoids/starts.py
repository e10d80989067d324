"""Where K-medoids starts."""

from collections.abc import Iterator

import numpy as np

from clusterlab.draws import draw_different, plus_plus
from clusterlab.kmedoids.run import distances_to
from clusterlab.kmedoids.swaps import Space
from clusterlab.progress import heartbeat


def starting_medoids(space: Space, k: int, how: str, rng: np.random.Generator) -> np.ndarray:
    """K rows: by ``"k-means++"``, by ``"build"``, or at random."""
    if how == "build":
        return build(space, k)
    if how == "k-means++":
        return np.array([row for row, _ in seeds(space, k, rng)])
    return draw_different(rng, space.weights, k)


def seeds(space: Space, k: int, rng: np.random.Generator) -> Iterator[tuple[int, np.ndarray]]:
    """k-means++ with the run's own cost: odds grow with distance, not with its square."""
    costs = np.full(len(space.data), np.inf)

    def keep(rows: np.ndarray) -> tuple[int, np.ndarray]:
        lowered = np.minimum(distances_to(space, rows).T * space.weights, costs, order="C")
        winner = lowered.sum(axis=1).argmin()
        costs[:] = lowered[winner]
        return int(rows[winner]), costs

    return plus_plus(rng, space.weights, k, keep)


def build(space: Space, k: int) -> np.ndarray:
    """PAM's BUILD: add, K times, the row that lowers the cost most."""
    n = len(space.data)
    batch = max(1, min(256, 2**21 // n))

    def totals(rows: np.ndarray, costs: np.ndarray | None) -> np.ndarray:
        table = distances_to(space, rows)
        heartbeat()
        gains = -table if costs is None else np.maximum(costs[:, None] - table, 0.0)
        return np.einsum("i,ij->j", space.weights, gains)

    everyone = np.array_split(np.arange(n), -(-n // batch))
    medoids = [np.concatenate([totals(rows, None) for rows in everyone]).argmax()]
    costs, gains = np.full(n, np.inf), np.full(n, np.inf)
    while len(medoids) < k:
        np.minimum(costs, distances_to(space, np.array(medoids[-1:]))[:, 0], out=costs)
        fresh = np.zeros(n, bool)
        fresh[medoids], gains[medoids] = True, -1.0
        # A gain can only shrink, so old gains are bounds and only the leaders need pricing.
        while not fresh[gains.argmax()]:
            stale = np.flatnonzero(~fresh)
            leaders = stale[np.argsort(-gains[stale], kind="stable")[:batch]]
            gains[leaders], fresh[leaders] = totals(leaders, costs), True
        medoids.append(gains.argmax())
    return np.array(medoids)
