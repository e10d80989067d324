"""The record of a run: what a reader watches, one step at a time."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

Kind = Literal["seed", "start", "assign", "update", "swap", "move", "transfer"]
Stop = Literal["converged", "cycle", "max_iter"]


@dataclass(frozen=True, eq=False)
class Step:
    """The state of a run just after one step. Its arrays are read-only.

    Attributes
    ----------
    kind
        ``"seed"``: k-means++ drew one more centre. ``"start"``: all K centres are placed.
        ``"assign"``: points went to their nearest centre. ``"update"``: centres went to their
        means, after any empty cluster took the point farthest from its own.
        ``"swap"``: a medoid swap was priced, then made or refused. ``"move"``: the search
        lifted centres out of a local optimum and put them elsewhere. ``"transfer"``: single
        points changed cluster because that lowers SSE once the means follow them.
    centers
        Shape (K, d); a seed step has only the centres drawn so far.
    labels
        Shape (n,); -1 before the first assignment.
    cost
        SSE for Euclidean K-means, otherwise the sum of distances. Infinite before the first
        assignment.
    medoids
        The medoids' row numbers, in K-medoids.
    removed, candidate
        In a swap, the medoid's row and the row proposed in its place.
    delta, accepted
        In a swap, S and whether it was made. A refused swap leaves the state as it was.
    chances
        In a seed step, the probability that each row had of being drawn.
    measured
        In a Euclidean assignment, which rows had their distances computed. Bounds proved that
        the others keep their centre.
    """

    kind: Kind
    centers: np.ndarray = field(repr=False)
    labels: np.ndarray = field(repr=False)
    cost: float
    medoids: np.ndarray | None = field(default=None, repr=False)
    removed: int | None = None
    candidate: int | None = None
    delta: float | None = None
    accepted: bool | None = None
    chances: np.ndarray | None = field(default=None, repr=False)
    measured: np.ndarray | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """The :class:`Step` records of one run on the points ``X``, in order.

    ``p`` is the power of Minkowski's ``metric``, and ``stop`` says why the run ended.
    """

    X: np.ndarray
    method: Literal["kmeans", "kmedoids"]
    metric: str
    p: float | None
    steps: tuple[Step, ...]
    stop: Stop

    @property
    def centers(self) -> np.ndarray:
        """The final centres."""
        return self.steps[-1].centers

    @property
    def labels(self) -> np.ndarray:
        """The final labels."""
        return self.steps[-1].labels

    @property
    def cost(self) -> float:
        """The final cost."""
        return self.steps[-1].cost

    def __repr__(self) -> str:
        ending = {"cycle": "stopped on a cycle", "max_iter": "stopped at max_iter"}
        return (
            f"<Trace: {self.method}, {self.metric}, {len(self.X)} points, K = {len(self.centers)}, "
            f"{len(self.steps)} steps, {ending.get(self.stop, self.stop)}, cost {self.cost:.6g}>"
        )
