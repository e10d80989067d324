"""What one run of a fit gives."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True, eq=False)
class Restart:
    """One run of a fit.

    ``cost`` covers every row, and ``q`` is None unless ``select="q"``. ``start`` and ``centers``
    are the first and last centres; under ``metric="precomputed"``, row numbers.
    """

    cost: float
    q: float | None
    n_iter: int
    converged: bool
    start: np.ndarray = field(repr=False)
    centers: np.ndarray = field(repr=False)


class Solution(NamedTuple):
    restart: Restart
    labels: Any
    medoids: np.ndarray | None = None
