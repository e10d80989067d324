"""The catalogue of likely mistakes, for answers by hand and in code alike.

Each function takes one step with one thing wrong at a time, and yields what to tell the reader
with the answer that results. `old` is what the step before worked with.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from clusterlab.core import kmeans, kmedoids
from clusterlab.core.distances import Distance, euclidean, manhattan, squared_euclidean

Mistakes = Iterator[tuple[str, Any]]

EUCLIDEAN = "You measured Euclidean distance; this problem uses Manhattan."
MANHATTAN = "You measured Manhattan distance; this problem uses Euclidean."
OTHER_DISTANCE: dict = {manhattan: (EUCLIDEAN, euclidean), euclidean: (MANHATTAN, manhattan)}
OLD_CENTERS = "You measured to the old centres. They have moved since."
NOT_SQUARED = "You did not square the distances."
SIGN = "You have the sign of S the wrong way round. S is the new cost minus the old cost."
STILL_MOVING = "You stopped too soon. K-means goes on until an assignment changes no point."
FIRST_REFUSAL = "You stopped at the first refusal. Another swap may still lower the cost."
SWAPS_LEFT = "You stopped too soon. PAM goes on until no swap at all has S < 0."
HIGHEST_Q = "You chose the highest Q. Tight clusters that lie far apart give a low Q."


def assign(X: Any, centers: Any, distance: Distance = euclidean, old: Any = None) -> Mistakes:
    message, other = OTHER_DISTANCE[distance]
    yield message, kmeans.assign(X, centers, other)
    yield "You chose the farthest, not the nearest.", distance(X, centers).argmax(axis=1)
    for column in range(X.shape[1]):
        labels = kmeans.assign(X[:, [column]], centers[:, [column]])
        yield "You compared one coordinate alone. A distance uses them all.", labels
    if old is not None:
        yield OLD_CENTERS, kmeans.assign(X, old, distance)


def update(X: Any, labels: Any, centers: Any = None, old: Any = None) -> Mistakes:
    groups = [X[labels == k] for k in range(labels.max() + 1)]
    sums, sizes = np.array([group.sum(axis=0) for group in groups]), np.bincount(labels)[:, None]
    yield "You took the median, not the mean.", [np.median(group, axis=0) for group in groups]
    central = [group[squared_euclidean(group, group).sum(axis=0).argmin()] for group in groups]
    yield "You chose a member of the cluster. A mean need not be one of the points.", central
    for count in (len(X), len(groups), 1):
        yield "You have the wrong count. Divide each sum by its own cluster's size.", sums / count
    if centers is not None:
        yield "You counted the old centre as a point.", (sums + centers) / (sizes + 1)
    if old is not None:
        yield "You averaged the old clusters, not the new ones.", kmeans.means(X, old, len(groups))


def errors(X: Any, centers: Any, labels: Any, old: Any = None) -> Mistakes:
    steps = np.abs(X - centers[labels]).sum(axis=1)
    yield NOT_SQUARED, np.sqrt(kmeans.squared_errors(X, centers, labels))
    yield MANHATTAN, steps
    yield "You added the differences, then squared. Square each of them first.", steps**2
    if old is not None:
        yield OLD_CENTERS, kmeans.squared_errors(X, old, labels)


def sse(X: Any, centers: Any, labels: Any, old: Any = None) -> Mistakes:
    yield from ((message, terms.sum()) for message, terms in errors(X, centers, labels, old))
    yield "You took a mean. SSE is a sum.", kmeans.squared_errors(X, centers, labels).mean()


def cost(X: Any, medoids: Any, old: Any = None) -> Mistakes:
    D = manhattan(X, X)
    yield EUCLIDEAN, kmedoids.cost(euclidean(X, X), medoids)
    yield "You squared the distances. K-medoids does not.", kmedoids.cost(D**2, medoids)
    if old is not None:
        message = "You did not reassign the points. After a swap, each goes to its nearest medoid."
        yield message, D[range(len(X)), np.array(medoids)[kmedoids.assign(D, old)]].sum()
        message = "You forgot the old medoid. It is now an ordinary point, with a cost of its own."
        yield message, kmedoids.cost(np.delete(D, old, axis=0), medoids)


def pair_lengths(D: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distances within clusters and those between clusters, each pair once."""
    once, together = np.tri(len(D), k=-1, dtype=bool).T, labels[:, None] == labels
    return D[once & together], D[once & ~together]


def mean_distances(X: Any, labels: Any, distance: Distance = euclidean) -> Mistakes:
    inside, across = pair_lengths(distance(X, X), labels)
    within, between = inside.mean(), across.mean()
    message, other = OTHER_DISTANCE[distance]
    yield message, [lengths.mean() for lengths in pair_lengths(other(X, X), labels)]
    yield "You exchanged dᵢ and dₒ. dᵢ is within clusters, and goes on top.", (between, within)
    yield "You added the distances, but took no mean.", (inside.sum(), across.sum())
    for times in (1, 2):
        yield "You added pairs twice, but counted them once.", (2 * within, times * between)
        with_itself = times * inside.sum() / (times * len(inside) + len(X))
        yield "You paired each point with itself. A pair is two points.", (with_itself, between)


def q(X: Any, labels: Any, distance: Distance = euclidean) -> Mistakes:
    inside, across = pair_lengths(distance(X, X), labels)
    yield "You left out c, the number of clusters.", inside.mean() / across.mean()
    for message, (within, between) in mean_distances(X, labels, distance):
        yield message, (labels.max() + 1) * within / between


def chances(X: Any, centers: Any) -> Mistakes:
    squared = squared_euclidean(X, centers)
    nearest = squared.min(axis=1)
    for message, odds in {
        "": nearest,  # no mistake: the chances of k-means++ itself
        NOT_SQUARED: np.sqrt(nearest),
        "You measured to the last centre alone, not to the nearest so far.": squared[:, -1],
        "You always took the farthest point. It is only the likeliest.": nearest == nearest.max(),
        "You gave the points equal chances. A far point must be likelier.": nearest > 0,
    }.items():
        yield message, odds / odds.sum()
