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

    def __init__(self, scenes: list[Scene], swaps: Json) -> None:
        self.scenes, self._views, self._swaps = scenes[:1], scenes, swaps

    def recorded(self) -> Json:
        return {"swaps": self._swaps, "views": [Player([each]).encode() for each in self._views]}

    def __repr__(self) -> str:
        return f"<Swap picker: S = {', '.join(self._swaps['prices'])}>"


def swap_picker(
    X: Any,
    medoids: Any,
    names: Sequence[Any] | None = None,
    *,
    metric: str = "manhattan",
    p: float | None = None,
) -> SwapPicker:
    """A table of every swap for the medoids at these rows. Picking one draws it and gives its S."""
    X = as_points(X)
    rows, names = as_row_numbers(medoids, len(X), "medoids").tolist(), checked_names(names, len(X))
    others = [row for row in range(len(X)) if row not in rows]
    if not 0 < (total := len(rows) * len(others)) <= MOST_SWAPS:
        raise ValueError(
            f"swap_picker shows 1 to {MOST_SWAPS} swaps, not {total:,}. Use swap_table."
        )
    runs = [
        kmedoids_steps(X, rows, metric, p=p, proposals=[swap]) for swap in product(rows, others)
    ]
    cut = [replace(runs[0], steps=runs[0].steps[:2])]
    cut += [replace(run, steps=run.steps[:3]) for run in runs]
    scenes = [
        Scene(run, names=names, paths=True, frames=Story(run, names).frames(ending=False))
        for run in cut
    ]
    story = scenes[0].story
    swaps = {"medoids": [*map(story.name, rows)], "candidates": [*map(story.name, others)]}
    return SwapPicker(scenes, swaps | {"prices": [story.price(run.steps[2]) for run in runs]})
