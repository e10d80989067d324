"""K-medoids by PAM's swaps: put a point in a medoid's place whenever that lowers the cost."""

import numpy as np


def assign(D: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """Each point takes the number of its nearest medoid."""
    return D[:, medoids].argmin(axis=1)


def cost(D: np.ndarray, medoids: np.ndarray) -> float:
    """The sum of the distances from each point to its nearest medoid."""
    return D[:, medoids].min(axis=1).sum()


def swap_cost(D: np.ndarray, medoids: np.ndarray, cluster: int, candidate: int) -> float:
    """S by its definition: the cost with the candidate as that cluster's medoid, minus the cost."""
    swapped = medoids.copy()
    swapped[cluster] = candidate
    return cost(D, swapped) - cost(D, medoids)


def non_medoids(D: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """The row numbers of the other points."""
    return np.delete(np.arange(len(D)), medoids)


def pam(D: np.ndarray, medoids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Try each candidate in every medoid's place. Swap when S < 0, until no swap is left."""
    medoids, improved = np.array(medoids), True
    while improved:
        improved = False
        for candidate in rng.permutation(non_medoids(D, medoids)):
            S = [swap_cost(D, medoids, k, candidate) for k in range(len(medoids))]
            if min(S) < 0:
                medoids[np.argmin(S)] = candidate
                improved = True
                break
    return medoids


def swap_costs(D: np.ndarray, medoids: np.ndarray, candidate: int) -> np.ndarray:
    """S for a candidate in the place of each of two or more medoids, in one pass over the points.

    A point that is nearer to the candidate gains, whichever medoid leaves. Any other point loses
    only when its own medoid leaves (Schubert and Rousseeuw, 2021).
    """
    ranked = np.sort(D[:, medoids], axis=1)
    first, second, new = ranked[:, 0], ranked[:, 1], D[:, candidate]
    gain = np.maximum(first - new, 0)
    loss = np.maximum(np.minimum(new, second) - first, 0)
    losses = np.bincount(assign(D, medoids), loss, len(medoids))  # summed for each cluster
    return losses - gain.sum()
