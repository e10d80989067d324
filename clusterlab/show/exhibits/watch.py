"""The reader's own steps beside the library's, up to the first on which they differ."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from clusterlab.datasets import blobs, ten_points
from clusterlab.distances import distance_table
from clusterlab.show.exhibit import Json
from clusterlab.show.plane import Plane
from clusterlab.show.player import Player
from clusterlab.show.scene import Scene, checked_names
from clusterlab.show.story import Frame, Story
from clusterlab.show.wording import count, equation, number
from clusterlab.support.attempts import call, is_unwritten
from clusterlab.trace import Step, Trace
from clusterlab.tracing.kmeans import kmeans_steps
from clusterlab.tracing.kmedoids import kmedoids_steps

Function = Callable[..., Any]
TOLERANCE = 1e-6  # As a share of the data's extent, or of the cost.


class _Unwritten(Exception):
    """The reader has not begun the function that this names."""


class _NoAnswer(Exception):
    """A function gave nothing that can be drawn. The text says why."""


def _numbers(kind: str, function: Function, shape: tuple[int, ...], *given: Any) -> np.ndarray:
    """What the function returns, which must be numbers of this shape."""
    with np.errstate(all="ignore"):  # The verdict tells of a NaN better than NumPy's warning.
        answer, _, fault = call(function, given)
    if is_unwritten(function, answer):
        raise _Unwritten(getattr(function, "__name__", kind))
    if fault:
        raise _NoAnswer(f"Your {kind}{fault.removeprefix('yours')}")
    wanted = {
        "assign": f"one label for each point: shape {shape}",
        "update": f"one row for each centre: shape {shape}",
        "swap": "one number, S",
    }[kind]
    try:
        numbers = np.array(answer, dtype=float)
    except (TypeError, ValueError):
        got = f"a {type(answer).__name__} that is not an array of numbers"
        raise _NoAnswer(f"Your {kind} returns {got}. It should return {wanted}.") from None
    if numbers.shape != shape:
        got = f"shape {numbers.shape}" if numbers.ndim else "one number"
        raise _NoAnswer(f"Your {kind} returns {got}. It should return {wanted}.")
    return numbers


def _place(point: np.ndarray) -> str:
    return f"({', '.join(number(v, extra_places=1) if np.isfinite(v) else str(v) for v in point)})"


def _assign(function: Function, story: Story, step: Step, before: Step) -> Json:
    X, k = story.trace.X, len(step.centers)
    labels = _numbers("assign", function, step.labels.shape, X.copy(), step.centers.copy())
    rows, valid = np.flatnonzero(labels != step.labels), np.isin(labels, range(k))
    if not len(rows):
        return {}
    row = rows[0] if valid.all() else valid.argmin()
    caption = (
        f"Your assign differs on {count(len(rows), 'point')}, ringed in red. "
        f"It gives {story.name(row)} the label {labels[row]:g}"
    )
    drawn, distances = np.where(valid, labels, -1).astype(int), distance_table(X, step.centers)
    if not valid.all():
        caption += f", but a label is the number of a centre, from 0 to {k - 1}."
        return {"caption": caption, "labels": drawn, "cost": np.inf, "disputed": rows.tolist()}
    theirs, ours = distances[row, [drawn[row], step.labels[row]]]
    if np.isclose(theirs, ours, rtol=1e-12, atol=0):
        caption += f". Centre {step.labels[row]} is just as near, and a tie goes to the first."
    else:
        caption += (
            f". That centre is {number(theirs, extra_places=1)} away, but centre "
            f"{step.labels[row]} is only {number(ours, extra_places=1)} away."
        )
    cost = np.square(distances[np.arange(len(X)), drawn]).sum()
    return {"caption": caption, "labels": drawn, "cost": cost, "disputed": rows.tolist()}


def _update(function: Function, story: Story, step: Step, before: Step) -> Json:
    X, extent = story.trace.X, np.ptp(story.trace.X, axis=0).max()
    sizes = np.bincount(before.labels, minlength=len(step.centers))
    if not sizes.all():  # An empty cluster has no mean, and the exercise does not ask for a repair.
        return {}
    centers = _numbers("update", function, step.centers.shape, X.copy(), before.labels.copy())
    right = np.isclose(centers, step.centers, rtol=1e-12, atol=TOLERANCE * extent).all(axis=1)
    if right.all():
        return {}
    k, finite = right.argmin(), np.isfinite(centers).all(axis=1)
    caption = (
        f"Your update puts centre {k} at {_place(centers[k])}, but the mean of its "
        f"{count(sizes[k], 'point')}, ringed in red, is {_place(step.centers[k])}."
    )
    with np.errstate(all="ignore"):
        cost = np.square(X - centers[before.labels]).sum()
    # A centre that is nowhere stays where it was. A very far one goes just out of the picture.
    drawn = np.where(finite[:, None], centers, before.centers)
    reach = np.abs(drawn - step.centers).max(axis=1, keepdims=True) / (20 * extent or 1)
    drawn = step.centers + (drawn - step.centers) / np.maximum(reach, 1)
    disputed = np.flatnonzero(before.labels == k).tolist()
    return {"caption": caption, "centers": drawn, "cost": cost, "disputed": disputed}


def _swap(function: Function, story: Story, step: Step, before: Step) -> Json:
    assert before.medoids is not None and step.delta is not None
    given = story.trace.X.copy(), before.medoids.tolist(), step.removed, step.candidate
    S = float(_numbers("swap", function, (), *given))
    if abs(S - step.delta) <= TOLERANCE * before.cost:
        return {}
    theirs = number(S, sign="+", extra_places=1) if np.isfinite(S) else str(S)
    caption = (
        f"With {story.name(step.candidate)} in place of {story.name(step.removed)}, your swap "
        f"gives S = {theirs}. But S is the new cost minus the old: "
        f"{equation([before.cost + step.delta, -before.cost], step.delta, '+')}."
    )
    changes: Json = {"kind": "swap", "disputed": [step.candidate]}
    if not S < 0:
        changes |= {"centers": before.centers, "labels": before.labels, "cost": before.cost}
    return changes | {"caption": caption}


# Each gives what must change in the library's frame to show the reader's step: nothing, if equal.
_DIFFERENCES = {"assign": _assign, "update": _update, "swap": _swap}


class Comparison(Player):
    """As :func:`watch` returns it: `agrees`, the `verdict`, and the first `difference`."""

    scripts = ("watch.js",)

    def __init__(
        self, trace: Trace, functions: dict[str, Function], names: Sequence[Any] | None
    ) -> None:
        self._trace, self._names = trace, checked_names(names, len(trace.X))
        self.agrees, self.difference = False, ""
        try:
            lanes = self._compare(functions)
        except _Unwritten as name:
            self.verdict = f"Write {name} first. Then run this cell again, to watch it work."
            lanes = [Story(trace, self._names).frames()[:1]] * 2
        # The view takes in the reader's centres only if that leaves the data large enough to read.
        plane = Plane(trace.X, *(frame.centers for frame in lanes[1]))
        wider = Plane(trace.X, *(frame.centers for frame in [*lanes[1], lanes[0][-1]]))
        plane = wider if wider.unit < 2 * plane.unit else plane
        paths = len(trace.X) <= 100
        scenes = [
            Scene(trace, title=title, names=names, paths=paths, plane=plane, frames=frames)
            for title, frames in zip(["Your code", "clusterlab"], lanes, strict=True)
        ]
        for scene in scenes if trace.method == "kmeans" else []:
            scene.center_names = [f"centre {k}" for k in range(len(trace.centers))]
        super().__init__(scenes)

    def _compare(self, functions: dict[str, Function]) -> list[list[Frame]]:
        """The reader's frames and the library's. Until they differ, both have the same state."""
        steps, story = self._trace.steps, Story(self._trace, self._names)
        for index, (before, step) in enumerate(pairwise(steps), start=1):
            if step.kind not in functions:
                continue
            try:
                changes = _DIFFERENCES[step.kind](functions[step.kind], story, step, before)
            except _NoAnswer as why:
                stuck = {"centers": before.centers, "labels": before.labels, "cost": before.cost}
                changes = stuck | {"kind": before.kind, "caption": str(why)}
            if changes:
                return self._ending_at(index, changes)
        self.agrees = True
        checked = count(sum(step.kind in functions for step in steps), "step")
        self.verdict = f"Your code agrees with clusterlab on {checked}, to the end of the run."
        return [story.frames()] * 2

    def _ending_at(self, index: int, changes: Json) -> list[list[Frame]]:
        steps = self._trace.steps
        story = Story(replace(self._trace, steps=steps[:index]), self._names)
        shared = story.frames(ending=False)
        ours = story.tell(steps[index], steps[index - 1])[0]
        ours = replace(ours, disputed=changes.get("disputed", []))
        where = ours.heading if ours.kind in ("assign", "update") else ours.heading.split(":")[0]
        self.verdict = f"The runs first differ at step {len(shared)} ({where}), and stop there."
        self.difference = changes["caption"]
        return [[*shared, replace(ours, heading="First difference", **changes)], [*shared, ours]]

    def recorded(self) -> Json:
        return {"view": self.encode(), "verdict": self.verdict, "agrees": self.agrees}

    def __repr__(self) -> str:
        return f"{self.verdict} {self.difference}".strip()


def watch(
    X: Any = None,
    init: Any = None,
    *,
    assign: Function | None = None,
    update: Function | None = None,
    swap: Function | None = None,
    names: Sequence[Any] | None = None,
) -> Comparison:
    """Play your own steps beside the library's, and stop at the first on which they differ.

    Pass the steps of K-means, ``assign(X, centers)`` for the labels and ``update(X, labels)`` for
    the centres, or one of them. Or pass that of K-medoids, ``swap(X, medoids, removed, candidate)``
    for S under Manhattan distance. `init` is the starting centres, the medoids' rows or K. Without
    `X` and `init`, a small example is used.
    """
    given = {"assign": assign, "update": update, "swap": swap}
    functions = {kind: function for kind, function in given.items() if function is not None}
    if not functions or (swap is not None and len(functions) > 1):
        raise TypeError("Pass assign= and update=, or one of them, or swap= alone.")
    if not all(map(callable, functions.values())):
        raise TypeError("Pass each function itself, without calling it: watch(assign=assign).")
    if (X is None) != (init is None):
        raise TypeError("Pass both the points and the start, or neither.")
    if X is None and swap is not None:
        X, example_names, init = ten_points()
        names = names or example_names
    elif X is None:
        X, init = blobs(45, 3, spread=1.8)[0].round(1), [[2, 14], [6, 9], [9, 12]]
    run = kmeans_steps if swap is None else kmedoids_steps
    return Comparison(run(X, init, random_state=0), functions, names)
