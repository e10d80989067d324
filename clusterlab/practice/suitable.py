"""Draw points on a small grid, and turn down those that make a poor problem."""

from itertools import product
from random import Random

import numpy as np

from clusterlab.practice.problem import Problem, margin

GRID = (12, 8)  # the largest x and y
# Ways to move n numbers by at most 1 each, the smallest first.
_MOVES = {n: sorted(product((-1.0, 0, 1), repeat=n), key=np.count_nonzero) for n in (5, 6, 7)}
_NUDGES = {n: np.array(moves[:1000]) for n, moves in _MOVES.items()}


class UnsuitableError(Exception):
    """These points make a poor problem, so others must be drawn."""


def require(condition: object) -> None:
    if not condition:
        raise UnsuitableError


def draw_points(rng: Random, n: int, grid: tuple[int, int] = GRID) -> np.ndarray:
    """Different points. Of all random methods, Python promises to keep only ``random`` as it is."""
    points = [tuple(int(rng.random() * (most + 1)) for most in grid) for _ in range(n)]
    require(len(set(points)) == n)
    return np.array(points, dtype=float)


def nearest(table: np.ndarray) -> np.ndarray:
    """The labels from a table of distances, which must have no tie and leave no cluster empty."""
    is_nearest = table == table.min(axis=1, keepdims=True)
    require(np.count_nonzero(is_nearest) == len(table) and is_nearest.any(axis=0).all())
    return table.argmin(axis=1)


def with_whole_means(X: np.ndarray, partitions: list[np.ndarray]) -> np.ndarray:
    """Nudge the points until every cluster has a whole mean, which chance alone seldom gives."""
    members = np.array([labels == k for labels in partitions for k in range(labels.max() + 1)])
    options = (X.T[:, None] + _NUDGES[len(X)]).clip(0, np.reshape(GRID, (2, 1, 1)))  # x, then y
    means = options @ members.T / members.sum(axis=1)
    whole = (means == means.round()).all(axis=2)
    X = options[[0, 1], whole.argmax(axis=1)].T
    require(whole.any(axis=1).all() and len({*map(tuple, X.tolist())}) == len(X))
    return X


def require_distinct_mistakes(problem: Problem) -> None:
    """Each mistake must change some answer, and never look like another. Keep those that do."""
    listed, kept = {""}, {""}
    for question in problem.questions.values():
        messages, answers = zip(("", question.answer), *question.mistakes, strict=True)
        table = np.array(answers, dtype=float).reshape(len(answers), -1)
        gaps, margins = abs(table[:, None] - table), margin(table)
        differs = (gaps[0] > 1e-9).any(axis=1)
        alike = (gaps <= margins[:, None] + margins).all(axis=2) & differs[:, None]
        require(all(messages[i] == messages[j] for i, j in np.argwhere(alike).tolist()))
        question.mistakes = [(messages[i], table[i]) for i in np.flatnonzero(differs)]
        listed.update(messages)
        kept.update(message for message, _ in question.mistakes)
    require(listed == kept)
