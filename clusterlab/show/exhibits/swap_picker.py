"""A table of every medoid swap, in which the reader picks one to see."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from clusterlab.show.exhibit import Exhibit, Json
from clusterlab.show.player import Player
from clusterlab.show.scene import Scene, checked_names
from clusterlab.show.story import Story
from clusterlab.support.checks import as_points, as_row_numbers
from clusterlab.tracing.kmedoids import kmedoids_steps

MOST_SWAPS = 200


class SwapPicker(Exhibit):
    """As :func:`swap_picker` returns it."""

    kind, scripts, styles = "swap-picker", ("swap_picker.js",), ("swap_picker.css",)

    def __init__(
        self, X: Any, medoids: Any, names: Sequence[Any] | None, metric: str, p: float | None
    ) -> None:
        X = as_points(X)
        self._medoids = as_row_numbers(medoids, len(X), "medoids").tolist()
        self._candidates = [row for row in range(len(X)) if row not in self._medoids]
        swaps = list(product(self._medoids, self._candidates))
        if not 0 < len(swaps) <= MOST_SWAPS:
            raise ValueError(
                f"swap_picker shows 1 to {MOST_SWAPS} swaps, but there are {len(swaps):,}. "
                "swap_table prices any number."
            )
        runs = [kmedoids_steps(X, self._medoids, metric, p=p, proposals=[swap]) for swap in swaps]
        cut = [replace(runs[0], steps=runs[0].steps[:2])]
        cut += [replace(run, steps=run.steps[:3]) for run in runs]
        names = checked_names(names, len(X))
        self._scenes = [
            Scene(run, names=names, paths=True, frames=Story(run, names).frames(ending=False))
            for run in cut
        ]
        self.scenes = self._scenes[:1]
        self._prices = [scene.story.price(scene.trace.steps[2]) for scene in self._scenes[1:]]

    def recorded(self) -> Json:
        name = self._scenes[0].story.name
        return {
            "swaps": {
                "medoids": [name(row) for row in self._medoids],
                "candidates": [name(row) for row in self._candidates],
                "prices": self._prices,
            },
            "views": [Player([scene]).encode() for scene in self._scenes],
        }

    def __repr__(self) -> str:
        return f"<Swap picker: S = {', '.join(self._prices)}>"


def swap_picker(
    X: Any,
    medoids: Any,
    names: Sequence[Any] | None = None,
    *,
    metric: str = "manhattan",
    p: float | None = None,
) -> SwapPicker:
    """A table of every swap. Picking one draws it and reveals its S.

    Parameters
    ----------
    X, medoids
        The points and the medoids' row numbers; at most 200 swaps.
    names
        A name for each point.
    metric, p
        As in :func:`~clusterlab.distance_table`.

    Examples
    --------
    >>> swap_picker([[0], [1], [2], [10]], [0, 3])
    <Swap picker: S = −1, 0, +7, +6>
    """
    return SwapPicker(X, medoids, names, metric, p)
