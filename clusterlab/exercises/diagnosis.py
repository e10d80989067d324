"""What a reader's function would return with each mistake of the catalogue that practice uses."""

from collections import Counter
from itertools import product
from typing import Any

import numpy as np

from clusterlab.core.distances import Distance, euclidean, manhattan
from clusterlab.core.kmeans import means
from clusterlab.exercises.tasks import TASKS, chances, restarts
from clusterlab.practice import mistakes
from clusterlab.practice.kmedoids import every_swap
from clusterlab.scores import q_index, sse
from clusterlab.tracing.kmeans import kmeans_steps

MOST_MISFIT = 0.07  # of 2,000 draws of k-means++. Chance alone gives about 0.04.


def lowest_price(answer: Any, X: Any, medoids: Any, distance: Distance = manhattan) -> float:
    """The lowest S of a swap from the answer, or NaN if that is not K different row numbers."""
    rows = list(answer) if np.iterable(answer) else []
    valid = {row for row in rows if isinstance(row, int | np.integer) and 0 <= row < len(X)}
    is_valid = len(valid) == len(rows) == len(medoids)
    return round(min(every_swap(distance(X, X), rows))[0], 9) if is_valid else np.nan


def likely_mistakes(task: str, answer: Any, X: Any = None, *more: Any) -> mistakes.Mistakes:
    match task, more:
        case "assign" | "update" | "chances" | "q", _:
            yield from getattr(mistakes, task)(X, *more)
        case "sse", [labels]:
            yield from mistakes.sse(X, means(X, labels, labels.max() + 1), labels)
        case "lloyd", [centers]:
            yield mistakes.MANHATTAN, kmeans_steps(X, centers, "manhattan").labels
            yield from ((mistakes.STILL_MOVING, s.labels) for s in kmeans_steps(X, centers).steps)
        case "medoid_cost", [medoids]:
            yield from mistakes.cost(X, medoids)
        case "swap", [medoids, removed, candidate]:
            yield mistakes.SIGN, -TASKS[task](X, *more)
            swapped = [candidate if row == removed else row for row in medoids]
            before, right = dict(mistakes.cost(X, medoids)), TASKS["medoid_cost"](X, medoids)
            for message, after in mistakes.cost(X, swapped, medoids):
                yield message, after - before.get(message, right)
        case "pam", [medoids] if not np.isnan(S := lowest_price(answer, X, medoids, euclidean)):
            yield from [(mistakes.EUCLIDEAN, answer)] if S >= 0 else []
            yield mistakes.SWAPS_LEFT, answer
        case "restarts", [starts]:
            yield mistakes.HIGHEST_Q, restarts(X, starts, lambda *run: -q_index(*run))
            yield "You chose the lowest SSE. This task chooses by Q.", restarts(X, starts, sse)


def mistake_in_draws(X: np.ndarray, starts: np.ndarray) -> str:
    """What is wrong with many starts of three centres each, if k-means++ would not draw them so."""
    misfit: Any = Counter()
    for rows in map(list, product(range(len(X)), repeat=3)):
        share, drawn = (starts == X[rows]).all(axis=(1, 2)).mean(), (X[rows[:1]], X[rows[:2]])
        second, third = (dict([("", chances(X, C)), *mistakes.chances(X, C)]) for C in drawn)
        for name in second:
            misfit[name] += max(second[name][rows[1]] * third[name][rows[2]] / len(X) - share, 0)
    unknown = "Draw the first centre with equal chances, and the others by squared distance."
    return best if misfit[best := min(misfit, key=misfit.get)] < MOST_MISFIT else unknown
