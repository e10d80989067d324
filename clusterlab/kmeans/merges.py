"""Ward's rule: give up the centres whose clusters can be merged at the least cost in SSE."""

import numpy as np

from clusterlab.machine.compiled import kernel
from clusterlab.metrics import SQUARED, distance
from clusterlab.progress import heartbeat


def merge_down(centers: np.ndarray, masses: np.ndarray, k: int) -> np.ndarray:
    """K centres. Those of the first K that remain keep their numbers."""
    centers, masses = centers.copy(), masses.copy()
    partners, costs = np.full(len(centers), -1), np.empty(len(centers))
    while not _merge(centers, masses, k, partners, costs):
        heartbeat()
    return centers[:k]


@kernel
def _merge(
    centers: np.ndarray, masses: np.ndarray, k: int, partners: np.ndarray, costs: np.ndarray
) -> bool:
    """Returns False if it paused, so that Python can see Ctrl-C. A merged cluster has no mass."""
    count, d = centers.shape
    left = work = 0
    for a in range(count):
        left += masses[a] > 0
    for _ in range(left - k):
        kept = -1
        for a in range(count):
            if masses[a] > 0 and partners[a] < 0:
                if work > 200_000_000:
                    return False
                costs[a], work = np.inf, work + centers.size
                for b in range(count):
                    if masses[b] > 0 and b != a:
                        share = masses[a] * masses[b] / (masses[a] + masses[b])
                        cost = share * distance(SQUARED, centers, a, centers, b)
                        if cost < costs[a]:
                            partners[a], costs[a] = b, cost
            if masses[a] > 0 and (kept < 0 or costs[a] < costs[kept]):
                kept = a
        gone = partners[kept]
        total = masses[kept] + masses[gone]
        for j in range(d):
            centers[kept, j] += (centers[gone, j] - centers[kept, j]) * (masses[gone] / total)
        masses[kept], masses[gone], partners[kept] = total, 0.0, -1
        for a in range(count):
            if partners[a] == kept or partners[a] == gone:
                partners[a] = -1
    spare = k
    for a in range(k):
        if masses[a] == 0:
            while masses[spare] == 0:
                spare += 1
            for j in range(d):
                centers[a, j] = centers[spare, j]
            spare += 1
    return True
