"""A map of the optimum that K-means reaches from each start of its last centre."""

from typing import Any

import numpy as np

from clusterlab.show.exhibit import Json, LiveExhibit
from clusterlab.show.plane import WIDTH, Plane, flat_points, plane_of
from clusterlab.show.player import Player
from clusterlab.show.scene import Scene, coordinates, encode_plane, sparse_letters
from clusterlab.show.wording import count, number
from clusterlab.support.checks import as_centers
from clusterlab.support.progress import Progress
from clusterlab.trace import Trace
from clusterlab.tracing.kmeans import kmeans_steps

MAP_CELL, MAP_COLUMNS = 24, 42  # Squares in the picture's units, which make 42 × 30 starts.
MAP_RECORDED_EVERY = 6
MAP_OPTIMA = 5
SAME_OPTIMUM = 0.01  # Endings this close in SSE differ by a few border points.


def _run(plane: Plane, fixed: Any, pixels: Any) -> Trace:
    return kmeans_steps(plane.points, np.vstack([fixed, plane.position(pixels)]))


def _scene(plane: Plane, fixed: Any, pixels: Any) -> Scene:
    x, y = (number(value, WIDTH * plane.unit) for value in plane.position(pixels))
    return Scene(_run(plane, fixed, pixels), title=f"The run from ({x}, {y})", plane=plane)


def answer(request: Json) -> Json:
    """The run from one spot. The request holds everything, so any Python can answer it."""
    plane = plane_of(request["window"], np.array(request["X"], dtype=float))
    return Player([_scene(plane, request["fixed"], request["pixels"])]).encode()


def _colors_and_legend(costs: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The best optimum and the commonest others have their own colours; the rest share one."""
    counts = np.bincount(ranks)
    named = np.sort(np.r_[0, 1 + np.argsort(-counts[1:], kind="stable")[: MAP_OPTIMA - 1]])
    colors = np.where(np.isin(ranks, named), np.searchsorted(named, ranks), len(named))
    legend = []
    for color, share in enumerate(np.bincount(colors) / len(colors)):
        span = dict.fromkeys(number(end(costs[colors == color])) for end in (np.min, np.max))
        others = count(len(counts) - len(named), "rarer ending")
        text = f"SSE {'–'.join(span)}" if color < len(named) else others
        legend.append(f"{text} ({share:.0%})" if share >= 0.01 else f"{text} (under 1%)")
    return colors, legend


class StartMap(LiveExhibit):
    """As :func:`start_map` returns it."""

    kind, styles = "start-map", ("start_map.css",)
    scripts = ("python.js", "live.js", "start_map.js")
    answer = staticmethod(answer)

    def __init__(self, X: Any, fixed_centers: Any) -> None:
        X = flat_points(X, "start_map")
        self._fixed = fixed = as_centers(fixed_centers, X.shape[1], "fixed_centers").copy()
        self._plane = plane = Plane(X, fixed)
        rows, columns = np.mgrid[: plane.height // MAP_CELL, :MAP_COLUMNS]
        cells = (np.column_stack([columns.flat, rows.flat]) + 0.5) * MAP_CELL
        costs = np.empty(len(cells))
        with Progress("Trying every start", len(cells)) as progress:
            for index, cell in enumerate(cells):
                costs[index] = _run(plane, fixed, cell).cost
                progress.advance()
        self.optima = costs.min(keepdims=True)
        while (worse := costs[costs > (1 + SAME_OPTIMUM) * self.optima[-1]]).size:
            self.optima = np.append(self.optima, worse.min())
        ranks = np.searchsorted(self.optima, costs, side="right") - 1
        self.shares = np.bincount(ranks) / len(costs)
        self._colors, self._legend = _colors_and_legend(costs, ranks)
        lattice = (np.stack([rows, columns]) % MAP_RECORDED_EVERY == MAP_RECORDED_EVERY // 2).all(0)
        self._recorded = np.flatnonzero(lattice).tolist()
        for color in np.setdiff1d(self._colors, self._colors[self._recorded]):
            alike = np.flatnonzero(self._colors == color)
            self._recorded.append(int(alike[len(alike) // 2]))
        self._recorded.sort(key=lambda cell: self._colors[cell])  # It opens on the best ending.
        self._runs = [_scene(plane, fixed, cells[cell]) for cell in self._recorded]
        self.scenes = self._runs[:1]

    def recorded(self) -> Json:
        plane = self._plane
        board = {
            "cell": MAP_CELL,
            "columns": MAP_COLUMNS,
            "spacing": MAP_RECORDED_EVERY,
            "colors": sparse_letters(self._colors, self._colors >= 0),
            "legend": self._legend,
            "fixed": coordinates(plane, self._fixed),
            "recorded": self._recorded,
        }
        request = {
            "X": plane.points.tolist(),
            "fixed": self._fixed.tolist(),
            "window": plane.window,
        }
        return {
            "map": encode_plane(plane) | board,
            "views": [Player([scene]).encode() for scene in self._runs],
            "function": f"{__name__}:answer",
            "request": request,
        }

    def __repr__(self) -> str:
        return f"<Map of {len(self._colors):,} starts: {'; '.join(self._legend)}>"


def start_map(X: Any, fixed_centers: Any) -> StartMap:
    """Colour each place where K-means' last centre could start by the optimum that it reaches.

    `X` has two columns, and the other K − 1 centres start at `fixed_centers`. A click plays the
    run from that square. The result's ``optima`` are the final SSEs, best first, each with those
    up to 1% above it; its ``shares`` are their parts of the map.
    """
    return StartMap(X, fixed_centers)
