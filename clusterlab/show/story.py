"""Tell a trace as frames, each with a caption made of that step's own numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np

from clusterlab.distances import distance_table
from clusterlab.show.plane import PLAIN_METRICS
from clusterlab.trace import Step, Trace

SWAPS_IN_FULL = 3  # After these, refused swaps that follow each other share one frame.
FEW = 12  # Up to this many things are listed one by one.
METHODS = {"kmeans": "K-means", "kmedoids": "K-medoids"}


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture. Its kind is a step's, or "try" for the state that a refused swap would give."""

    kind: str
    heading: str
    caption: str
    centers: np.ndarray
    labels: np.ndarray
    cost: float
    refused: list[int] = field(default_factory=list)
    chances: np.ndarray | None = None
    measured: np.ndarray | None = None


def number(value: float, scale: float = 0, sign: str = "") -> str:
    """A number as prose writes it, with the decimals that suit `scale` or else its own size."""
    size = abs(scale or value)
    if size and not 1e-4 <= size < 1e12:
        return f"{value:{sign}.4g}".replace("-", "−")
    places = (
        1 if size >= 1000 else 2 if size >= 1 or not size else 2 - int(np.floor(np.log10(size)))
    )
    # Ten digits first, so that last-bit noise cannot tip a half either way.
    text = f"{float(f'{value:.13g}'):{sign},.{places}f}".rstrip("0").rstrip(".")
    if value and not float(text.replace(",", "")):
        return number(value, sign=sign) if abs(value) > 1e-9 * size else "0"
    return text.replace("-", "−") if value else "0"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def listing(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _moved(step: Step, before: Step) -> int:
    return int((step.centers != before.centers).any(axis=1).sum())


class Story:
    """The frames of one trace."""

    def __init__(self, trace: Trace, names: Sequence[str] | None, bounds: bool = False) -> None:
        self.trace, self.names, self.bounds = trace, names, bounds
        self.center = "centre" if trace.method == "kmeans" else "medoid"
        squared = trace.metric in ("euclidean", "sqeuclidean") or trace.p == 2
        self.is_sse = trace.method == "kmeans" and squared
        self.cost_name = "SSE" if self.is_sse else "Cost"
        power = f" (p = {trace.p:g})" if trace.p is not None else ""
        metric = {"sqeuclidean": "squared Euclidean"}.get(trace.metric, trace.metric.capitalize())
        self.subtitle = f"{METHODS[trace.method]}, {metric}{power} distance"
        self._round = self._swaps = 0

    def frames(self, ending: bool = True) -> list[Frame]:
        steps = self.trace.steps
        in_full = [step for step in steps if step.kind == "swap"][:SWAPS_IN_FULL]
        self._round = self._swaps = 0
        frames: list[Frame] = []
        before = steps[0]
        for condensed, run in groupby(steps, lambda s: s.accepted is False and s not in in_full):
            if condensed:
                frames.append(self._refusals(list(run)))
                continue
            for step in run:
                frames.extend(getattr(self, f"_{step.kind}")(step, before))
                before = step
        if ending:
            heading, sentence = self._ending()
            last = frames[-1]
            frames[-1] = replace(last, heading=heading, caption=f"{last.caption} {sentence}")
        return frames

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
                f"This point had a {number(100 * step.chances[row])}% chance in each draw, "
                f"{number(len(X) * step.chances[row])} times an even share."
            )
        # Show the odds of the coming draw, so that the reader can guess where it will land.
        chances = self.trace.steps[drawn].chances if drawn < k else None
        if chances is not None:
            caption += " The larger a point, the likelier it is to be next."
        yield self._frame(step, f"Draw {drawn} of {k}", caption, chances=chances)

    def _start(self, step: Step, before: Step) -> Iterator[Frame]:
        placed = f"We start from {count(len(step.centers), self.center)}"
        if step.medoids is not None and len(step.medoids) <= FEW // 2:
            placed += f": {listing([self.name(row) for row in step.medoids])}"
        yield self._frame(step, "Start", f"{placed}. No point has a cluster yet.")

    def _assign(self, step: Step, before: Step) -> Iterator[Frame]:
        self._round += 1
        if before.labels.max() < 0:
            caption = (
                f"Each point joins its nearest {self.center}. "
                f"{self.cost_name} is {self._terms(step.centers, step.labels, step.cost)}."
            )
        elif (step.labels == before.labels).all():
            caption = f"No point changes cluster. {self._cost_change(step, before)}"
        else:
            caption = f"{self._migrants(step, before)} {self._cost_change(step, before)}"
        if empty := _moved(step, before):
            caption = (
                f"{count(empty, 'centre')} got no point, and so jumped onto the point farthest "
                f"from any centre. {caption}"
            )
        measured = step.measured if self.bounds else None
        if measured is not None:
            caption += (
                f" Distances were measured for {measured.sum():,} of {len(measured):,} points"
                f"{'' if measured.all() else '; bounds spared the faded ones'}."
            )
        heading = "Assign" if step.medoids is not None else f"Round {self._round}: assign"
        yield self._frame(step, heading, caption, measured=measured)

    def _update(self, step: Step, before: Step) -> Iterator[Frame]:
        farthest = np.linalg.norm(step.centers - before.centers, axis=1).max()
        moves = f"moves to the mean of its points, the farthest by {number(farthest)}"
        if farthest == 0:
            moves = "is at the mean of its points already"
        caption = f"Each centre {moves}. {self._cost_change(step, before)}"
        yield self._frame(step, f"Round {self._round}: update", caption)

    def _move(self, step: Step, before: Step) -> Iterator[Frame]:
        self._round += 1
        # A centre has jumped if it keeps none of its points.
        jumped = len(step.centers) - len(np.unique(step.labels[step.labels == before.labels]))
        action = f"shifts {count(_moved(step, before), 'centre')}"
        if jumped:
            shifted = _moved(step, before) - jumped
            action = f"lifts {count(jumped, 'centre')} to a new place"
            action += f" and shifts {count(shifted, 'other')}" if shifted > 0 else ""
        caption = (
            f"The run was stuck, so the search {action}. "
            f"{self._migrants(step, before)} {self._cost_change(step, before)}"
        )
        yield self._frame(step, "Escape", caption)

    def _transfer(self, step: Step, before: Step) -> Iterator[Frame]:
        caption = (
            f"{self._migrants(step, before)} That pays only once the means follow. "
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
            f"S = {number(cost)} − {number(before.cost)} = {self.price(step)}."
        )
        if step.accepted:
            caption = f"{price} S is negative, so we swap."
            if (step.labels != before.labels).any():
                caption += f" {self._migrants(step, before)}"
            yield self._frame(step, f"{heading}: accepted", caption)
            return
        yield Frame("try", f"{heading}: try", price, centers, labels, cost)
        caption = (
            f"S = {self.price(step)} is not negative, so {self.name(step.removed)} stays a medoid "
            f"and the cost stays {number(step.cost)}."
        )
        yield self._frame(step, f"{heading}: refused", caption, refused=[step.candidate])

    def _refusals(self, run: list[Step]) -> Frame:
        first, self._swaps = self._swaps + 1, self._swaps + len(run)
        heading = f"Swaps {first:,}–{self._swaps:,}" if len(run) > 1 else f"Swap {first:,}"
        best = min(run, key=lambda step: float(f"{step.delta:.9g}"))
        caption = (
            f"{count(len(run), 'swap')} refused. The best was {self.name(best.candidate)} in place "
            f"of {self.name(best.removed)}, with S = {self.price(best)}."
        )
        if len(run) == 1:
            caption = (
                f"With {self.name(best.candidate)} in place of {self.name(best.removed)}, "
                f"S = {self.price(best)}, which is not negative."
            )
        refused = [s.candidate for s in run if s.candidate is not None and len(run) <= FEW]
        return self._frame(run[-1], f"{heading}: refused", caption, refused=refused)

    def _ending(self) -> tuple[str, str]:
        if self.trace.stop == "cycle":
            return "Stopped: a cycle", "The run has been here before, and would repeat for ever."
        if self.trace.stop == "max_iter":
            return "Stopped: max_iter", "The run reached max_iter before it converged."
        if self.trace.method == "kmedoids":
            return "Converged", f"No swap has S < 0, so the run ends at {number(self.trace.cost)}."
        return "Converged", "Nothing can move any more."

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
            return f"{self.cost_name} stays at {new}."
        verb = "falls" if step.cost < before.cost else "rises"
        if old == new:
            return f"{self.cost_name} {verb} by {number(abs(step.cost - before.cost))}."
        return f"{self.cost_name} {verb} from {old} to {new}."

    def _distances(self, centers: np.ndarray) -> np.ndarray:
        return distance_table(self.trace.X, centers, self.trace.metric, p=self.trace.p)

    def _terms(self, centers: np.ndarray, labels: np.ndarray, cost: float) -> str:
        """A small sum of distances written out, cluster by cluster."""
        if len(labels) > FEW or self.is_sse or self.trace.metric not in PLAIN_METRICS:
            return number(cost)
        own = self._distances(centers)[np.arange(len(labels)), labels]
        terms = [number(term, cost) for term in own[np.argsort(labels, kind="stable")] if term]
        return f"{' + '.join(terms)} = {number(cost)}" if len(terms) > 1 else number(cost)
