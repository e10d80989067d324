"""Restarts: the result depends on the start, so run several times and keep the best."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Run = TypeVar("Run")


def best_of(runs: Iterable[Run], score: Callable[[Run], float]) -> Run:
    """The run with the lowest score, such as its cost or its Q."""
    return min(runs, key=score)
