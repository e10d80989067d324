"""Tell a trace as frames, each with a caption made of that step's own numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np

from clusterlab.distances import distance_table
from clusterlab.show.plane import PLAIN_METRICS
from clusterlab.show.wording import FEW, count, equation, listing, number
from clusterlab.trace import Step, Trace

SWAPS_IN_FULL = 3  # After these, refused swaps that follow each other share one frame.
METHODS = {"kmeans": "K-means", "kmedoids": "K-medoids"}


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture. Its kind is a step's, "try" for what a refused swap would give, or "restart"."""

    kind: str
    heading: str
    caption: str
    centers: np.ndarray
    labels: np.ndarray
    cost: float
    refused: list[int] = field(default_factory=list)
    disputed: list[int] = field(default_factory=list)  # Rows on which two runs disagree.
    chances: np.ndarray | None = None
    measured: np.ndarray | None = None


class Story:
    """The frames of one trace."""

    def __init__(self, trace: Trace, names: Sequence[str] | None, bounds: bool = False) -> None:
        self.trace, self.names, self.bounds = trace, names, bounds
        self.center = "centre" if trace.method == "kmeans" else "medoid"
        squared = trace.metric in ("euclidean", "sqeuclidean") or trace.p == 2
        self.is_sse = trace.method == "kmeans" and squared
        self.cost_name = "SSE" if self.is_sse else "Cost"
        self._cost = "SSE" if self.is_sse else "cost"
        power = f" (p = {trace.p:g})" if trace.p is not None else ""
        metric = {"sqeuclidean": "squared Euclidean"}.get(trace.metric, trace.metric.capitalize())
        self.subtitle = f"{METHODS[trace.method]}, {metric}{power} distance"
        self._iteration = self._swaps = 0

    def frames(self, ending: bool = True) -> list[Frame]:
        steps = self.trace.steps
        in_full = [step for step in steps if step.kind == "swap"][:SWAPS_IN_FULL]
        self._iteration = self._swaps = 0
        frames: list[Frame] = []
        before = steps[0]
        for condensed, run in groupby(steps, lambda s: s.accepted is False and s not in in_full):
            if condensed:
                frames.append(self._refusals(list(run)))
                continue
            for step in run:
                frames.extend(self.tell(step, before))
                before = step
        if ending:
            heading, sentence = self._ending()
            last = frames[-1]
            frames[-1] = replace(last, heading=heading, caption=f"{last.caption} {sentence}")
        return frames

    def tell(self, step: Step, before: Step) -> list[Frame]:
        """The frames of the step that comes next."""
        return list(getattr(self, f"_{step.kind}")(step, before))

    def name(self, row: Any) -> str:
        return f"row {row}" if self.names is None else self.names[row]

    def _frame(self, step: Step, heading: str, caption: str, **more: Any) -> Frame:
        return Frame(step.kind, heading, caption, step.centers, step.labels, step.cost, **more)

    def _seed(self, step: Step, before: Step) -> Iterator[Frame]:
        X, drawn, k = self.trace.X, len(step.centers), len(self.trace.centers)
        caption = f"The first {self.center} is a point drawn at random."
        if drawn > 1 and step.chances is not None:
            row = np.flatnonzero((step.centers[-1] == X).all(axis=1))[0]
            caption = (
                f"This point had a {number(100 * step.chances[row])}% chance in each draw. That is "
                f"{number(len(X) * step.chances[row])} times its chance in a uniform draw."
            )
        # Show the odds of the coming draw, so that the reader can guess where it will land.
        chances = self.trace.steps[drawn].chances if drawn < k else None
        if chances is not None:
            caption += " A larger point is more likely to be drawn next."
        yield self._frame(step, f"k-means++: draw {drawn} of {k}", caption, chances=chances)

    def _start(self, step: Step, before: Step) -> Iterator[Frame]:
        placed = f"The run starts from {count(len(step.centers), self.center)}"
        if step.medoids is not None and len(step.medoids) <= FEW // 2:
            placed += f": {listing([self.name(row) for row in step.medoids])}"
        yield self._frame(step, "Initialisation", f"{placed}. No point has a cluster yet.")

    def _assign(self, step: Step, before: Step) -> Iterator[Frame]:
        self._iteration += 1
        if before.labels.max() < 0:
            caption = (
                f"Each point joins its nearest {self.center}. "
                f"The {self._cost} is {self._terms(step.centers, step.labels, step.cost)}."
            )
        elif (step.labels == before.labels).all():
            caption = f"No point changes cluster. {self._cost_change(step, before)}"
        else:
            caption = f"{self._migrants(step, before)} {self._cost_change(step, before)}"
        measured = step.measured if self.bounds else None
        if measured is not None:
            share = f"{measured.sum():,} of {count(len(measured), 'point')}"
            caption += f" Distances were measured for {share}."
            if not measured.all():
                caption += " Hamerly's bounds prove that the faded points keep their centres."
        heading = "Assign" if step.medoids is not None else f"Iteration {self._iteration}: assign"
        yield self._frame(step, heading, caption, measured=measured)

    def _update(self, step: Step, before: Step) -> Iterator[Frame]:
        shifts = np.linalg.norm(step.centers - before.centers, axis=1)
        caption = (
            "Each centre moves to the mean of its points. "
            f"The longest move is {number(shifts.max())}."
        )
        if np.allclose(step.centers, before.centers, rtol=1e-15, atol=0):
            caption = "Each centre is already at the mean of its points."
        if empty := len(step.centers) - int((np.bincount(before.labels) > 0).sum()):
            caption = (
                f"An empty cluster has no mean, so {count(empty, 'centre')} must jump to the point "
                "that is farthest from its own mean. The others move to their means."
            )
        # An update belongs to the assignment before it. After a transfer it has none.
        heading = "Update" if before.kind == "transfer" else f"Iteration {self._iteration}: update"
        yield self._frame(step, heading, f"{caption} {self._cost_change(step, before)}")

    def _move(self, step: Step, before: Step) -> Iterator[Frame]:
        self._iteration += 1
        # A centre has jumped if it keeps none of its points.
        jumped = len(step.centers) - len(np.unique(step.labels[step.labels == before.labels]))
        action = f"moves {count(jumped, 'centre')} to a new place" if jumped else "shifts centres"
        caption = (
            f"The run is at a local optimum, so the search {action}. "
            f"{self._migrants(step, before)} {self._cost_change(step, before)}"
        )
        yield self._frame(step, "Local search", caption)

    def _transfer(self, step: Step, before: Step) -> Iterator[Frame]:
        caption = (
            f"{self._migrants(step, before)} The means move with the points (Hartigan's method). "
            f"{self._cost_change(step, before)}"
        )
        yield self._frame(step, "Transfer", caption)

    def _swap(self, step: Step, before: Step) -> Iterator[Frame]:
        assert step.medoids is not None and step.delta is not None and step.candidate is not None
        self._swaps += 1
        heading, cost = f"Swap {self._swaps}", before.cost + step.delta
        centers, labels = step.centers, step.labels
        if not step.accepted:
            centers = self.trace.X[
                np.where(step.medoids == step.removed, step.candidate, step.medoids)
            ]
            if self.trace.metric in PLAIN_METRICS:
                labels = self._distances(centers).argmin(axis=1)
        price = (
            f"With {self.name(step.candidate)} in place of {self.name(step.removed)}, the cost is "
            f"{self._terms(centers, labels, cost)}. "
            f"S = {equation([cost, -before.cost], step.delta, '+')}."
        )
        if step.accepted:
            caption = f"{price} S is negative, so PAM makes the swap."
            if (step.labels != before.labels).any():
                caption += f" {self._migrants(step, before)}"
            yield self._frame(step, f"{heading}: accepted", caption)
            return
        yield Frame("try", f"{heading}: try", price, centers, labels, cost)
        caption = (
            "S is not negative, so PAM refuses the swap. The medoid is still "
            f"{self.name(step.removed)}, and the cost is still {number(step.cost)}."
        )
        yield self._frame(step, f"{heading}: refused", caption, refused=[step.candidate])

    def _refusals(self, run: list[Step]) -> Frame:
        first, self._swaps = self._swaps + 1, self._swaps + len(run)
        heading = f"Swaps {first:,}–{self._swaps:,}" if len(run) > 1 else f"Swap {first:,}"
        best = min(run, key=lambda step: float(f"{step.delta:.9g}"))
        caption = (
            f"PAM refuses {count(len(run), 'swap')}. The lowest S is {self.price(best)}, with "
            f"{self.name(best.candidate)} in place of {self.name(best.removed)}."
        )
        refused = [s.candidate for s in run if s.candidate is not None and len(run) <= FEW]
        return self._frame(run[-1], f"{heading}: refused", caption, refused=refused)

    def _ending(self) -> tuple[str, str]:
        if self.trace.stop == "cycle":
            return "Stopped: a cycle", "The run was here before, so it would repeat for ever."
        if self.trace.stop == "max_iter":
            return "Stopped: max_iter", "The run reached max_iter before it converged."
        if self.trace.method == "kmedoids":
            return "Converged", f"No swap has S < 0, so the run ends at {number(self.trace.cost)}."
        return "Converged", "Another iteration would change nothing."

    def price(self, step: Step) -> str:
        """A swap's S."""
        return number(step.delta or 0, step.cost, "+")

    def _migrants(self, step: Step, before: Step) -> str:
        rows = np.flatnonzero(step.labels != before.labels)
        who = count(len(rows), "point")
        if self.names is not None and 0 < len(rows) <= FEW // 2:
            who = listing([self.name(row) for row in rows])
        return f"{who} change{'s' * (len(rows) == 1)} cluster."

    def _cost_change(self, step: Step, before: Step) -> str:
        old, new = number(before.cost), number(step.cost)
        if abs(step.cost - before.cost) <= 1e-12 * before.cost:
            return f"The {self._cost} stays at {new}."
        verb = "falls" if step.cost < before.cost else "rises"
        if old == new:
            return f"The {self._cost} {verb} by {number(abs(step.cost - before.cost))}."
        return f"The {self._cost} {verb} from {old} to {new}."

    def _distances(self, centers: np.ndarray) -> np.ndarray:
        return distance_table(self.trace.X, centers, self.trace.metric, p=self.trace.p)

    def _terms(self, centers: np.ndarray, labels: np.ndarray, cost: float) -> str:
        """A small sum of distances written out, cluster by cluster."""
        if len(labels) > FEW or self.is_sse or self.trace.metric not in PLAIN_METRICS:
            return number(cost)
        own = self._distances(centers)[np.arange(len(labels)), labels]
        terms = [term for term in own[np.argsort(labels, kind="stable")].tolist() if term]
        return equation(terms, cost) if len(terms) > 1 else number(cost)
