"""Restarts: the result depends on the start, so run several times and keep the best."""

from collections.abc import Callable, Iterable
from typing import Any


def best_of(runs: Iterable[Any], score: Callable[[Any], float]) -> Any:
    """The run with the lowest score, such as its cost or its Q."""
    return min(runs, key=score)
