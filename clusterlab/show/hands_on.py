"""Exhibits that the reader works by pointing: a playground, a map of starts, a table of swaps."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from clusterlab.checks import as_centers, as_points, as_row_numbers, check_k
from clusterlab.distances import distance_table
from clusterlab.kmeans.steps import kmeans_steps
from clusterlab.kmedoids.steps import kmedoids_steps
from clusterlab.progress import Progress
from clusterlab.show.page import Control, Document, Exhibit, LiveExhibit
from clusterlab.show.pictures import Picture
from clusterlab.show.plane import MOST_POINTS, WIDTH, Plane
from clusterlab.show.player import Player
from clusterlab.show.scene import Scene, coordinates, encode_plane, sparse_letters
from clusterlab.show.story import count, number
from clusterlab.trace import Trace

MAP_CELL = 24  # In the picture's units: 42 × 30 starts.
MAP_RECORDED_EVERY = 6
MAP_OPTIMA = 5
SAME_OPTIMUM = 0.01  # Endings this close in SSE differ by a few border points.
MOST_SWAPS = 200


def _flat_points(X: Any, user: str) -> np.ndarray:
    points = as_points(X).astype(float)
    if points.shape[1] != 2 or len(points) > MOST_POINTS:
        raise ValueError(
            f"{user} needs two columns and at most {MOST_POINTS:,} rows, got shape {points.shape}."
        )
    return points


class Playground(LiveExhibit):
    """As :func:`playground` returns it.

    Attributes
    ----------
    trace
        The run on show, with the reader's edits.
    """

    kind = "playground"

    def __init__(self, X: Any, k: int, random_state: Any) -> None:
        self._original = X = _flat_points(X, "playground")
        k, rng = check_k(k, len(X)), np.random.default_rng(random_state)
        corner = X[[X.sum(axis=1).argmin()]]
        from_corner = X[np.argsort(distance_table(X, corner)[:, 0], kind="stable")]
        self._presets = {
            "huddled": from_corner[np.arange(k) * max(1, len(X) // k**2)],
            "random": kmeans_steps(X, k, random_state=rng).steps[0].centers,
            "k-means++": kmeans_steps(X, k, start="k-means++", random_state=rng).steps[k].centers,
        }
        self.controls = [
            Control("method", ["K-means", "K-medoids"]),
            Control("metric", ["Euclidean", "Manhattan", "Chebyshev"]),
            Control("start", self._presets),
        ]
        self._plane = Plane(X, margin=0.12)
        self._preset, self._starts = "huddled", self._presets["huddled"]
        self._first = self._scene(X, self._starts, "K-means", "Euclidean")
        self.trace = self._first.trace

    def _scene(self, X: np.ndarray, starts: np.ndarray, method: str, metric: str) -> Scene:
        check_k(len(starts), len(X))
        if method == "K-means":
            trace = kmeans_steps(X, starts, metric.lower())
        else:  # Medoids must be points, and different ones.
            rows = linear_sum_assignment(distance_table(X, starts).T)[1]
            trace = kmedoids_steps(X, rows, metric.lower(), random_state=0)
        return Scene(trace, plane=self._plane.holding(X))

    def recorded(self) -> Document:
        scenes = [
            self._scene(self._original, self._presets[start], method, metric)
            for method, metric, start in product(*(control.values for control in self.controls))
        ]
        return {
            "controls": [control.encode() for control in self.controls],
            "views": [Player([scene]).encode() for scene in scenes],
            "hint": "These runs are recorded. Run the notebook in Jupyter to drag the starts and "
            "to add, move and remove points.",
        }

    def still(self) -> Picture:
        return Player([self._first]).still()

    def answer(self, picks: tuple[int, ...], requests: list[Any]) -> Document:
        method, metric, preset = (c.values[at] for c, at in zip(self.controls, picks, strict=True))
        X, starts = self.trace.X, self._starts if preset == self._preset else self._presets[preset]
        for request in requests:
            if request["action"] == "reset":
                X, starts = self._original, self._presets[preset]
            elif request["action"] != "release":
                X, starts = self._edit(X, starts, **request)
        scene = self._scene(X, starts, method, metric)
        # Only now, so that an edit that the library refuses changes nothing.
        self.trace, self._starts, self._preset = scene.trace, starts, preset
        if requests and "at" in requests[-1]:  # In mid-drag only the last frame is seen.
            scene.first_with_regions = len(scene.frames) - 1
        return {"views": [Player([scene]).encode()], "starts": coordinates(scene.plane, starts)}

    def _edit(
        self,
        X: np.ndarray,
        starts: np.ndarray,
        action: str,
        at: list[float],
        index: int = 0,
        reach: float = 0,
    ) -> tuple[np.ndarray, np.ndarray]:
        place, X, starts = self._plane.position(at), X.copy(), starts.copy()
        if action == "add":
            X = _flat_points(np.vstack([X, place]), "playground")
        elif action == "remove":
            X = X[distance_table(X, [place])[:, 0] > reach * self._plane.unit]
        else:
            (starts if action == "start" else X)[index] = place
        return X, starts

    def __repr__(self) -> str:
        return f"<Playground: {self._first.summary()}>"


def playground(X: Any, k: int, *, random_state: Any = 0) -> Playground:
    """Drag the starts, add, move and remove points, and switch the method and the metric.

    The library runs again after each change. Without a kernel, the controls switch among
    recorded runs.

    Parameters
    ----------
    X
        At most 2,000 points in two dimensions.
    k
        The number of clusters.
    random_state
        The seed of the drawn starts.

    Examples
    --------
    >>> playground([[0, 0], [0, 1], [5, 0], [5, 1]], 2).trace.centers.shape
    (2, 2)
    """
    return Playground(X, k, random_state)


class StartMap(LiveExhibit):
    """As :func:`start_map` returns it.

    Attributes
    ----------
    optima, shares
        The final SSEs, best first, and the share of the map that leads to each. Endings up to
        1% above one of them count with it.
    """

    kind, scripts = "start-map", ("boards.js",)

    def __init__(self, X: Any, fixed_centers: Any) -> None:
        self._X = X = _flat_points(X, "start_map")
        self._fixed = as_centers(fixed_centers, X.shape[1], "fixed_centers")
        self._plane = plane = Plane(X, self._fixed)
        rows, columns = np.mgrid[: plane.height // MAP_CELL, : -(-WIDTH // MAP_CELL)]
        self._columns = columns.shape[1]
        self._cells = (np.column_stack([columns.flat, rows.flat]) + 0.5) * MAP_CELL
        costs = np.empty(len(self._cells))
        with Progress("Trying every start", len(self._cells)) as progress:
            for index, cell in enumerate(self._cells):
                costs[index] = self._run(cell).cost
                progress.advance()
        self.optima = costs.min(keepdims=True)
        while (worse := costs[costs > (1 + SAME_OPTIMUM) * self.optima[-1]]).size:
            self.optima = np.append(self.optima, worse.min())
        ranks = np.searchsorted(self.optima, costs, side="right") - 1
        counts = np.bincount(ranks)
        self.shares = counts / len(costs)
        self._highest = [costs[ranks == rank].max() for rank in range(len(counts))]
        # The best optimum and the commonest others have their own colours; the rest share one.
        self._named = np.sort(
            np.r_[0, 1 + np.argsort(-counts[1:], kind="stable")[: MAP_OPTIMA - 1]]
        )
        colors = np.full(len(counts), len(self._named))
        colors[self._named] = np.arange(len(self._named))
        self._colors = colors[ranks]
        lattice = (np.stack([rows, columns]) % MAP_RECORDED_EVERY == MAP_RECORDED_EVERY // 2).all(0)
        self._recorded = np.flatnonzero(lattice).tolist()
        for color in np.setdiff1d(self._colors, self._colors[self._recorded]):
            cells = np.flatnonzero(self._colors == color)
            self._recorded.append(int(cells[len(cells) // 2]))
        self._first = int(self._colors[self._recorded].argmin())

    def _run(self, pixels: Any) -> Trace:
        return kmeans_steps(self._X, np.vstack([self._fixed, self._plane.position(pixels)]))

    def _player(self, pixels: Any) -> Player:
        x, y = (number(value, WIDTH * self._plane.unit) for value in self._plane.position(pixels))
        return Player(
            [Scene(self._run(pixels), title=f"The run from ({x}, {y})", plane=self._plane)]
        )

    def _board(self) -> dict[str, Any]:
        spans = [map(number, (self.optima[rank], self._highest[rank])) for rank in self._named]
        texts = [f"SSE {'–'.join(dict.fromkeys(span))}" for span in spans]
        if others := len(self.optima) - len(self._named):
            texts.append(count(others, "rarer ending"))
        shares = np.bincount(self._colors) / len(self._colors)
        return encode_plane(self._plane) | {
            "cell": MAP_CELL,
            "columns": self._columns,
            "colors": sparse_letters(self._colors, self._colors >= 0),
            "legend": [
                f"{text} ({share:.0%})" if share >= 0.01 else f"{text} (under 1%)"
                for text, share in zip(texts, shares, strict=True)
            ],
            "fixed": coordinates(self._plane, self._fixed),
            "recorded": self._recorded,
            "first": self._first,
        }

    def recorded(self) -> Document:
        return {
            "map": self._board(),
            "opening": self._first,
            "views": [self._player(self._cells[cell]).encode() for cell in self._recorded],
            "hint": "Click the map to play the nearest recorded start, marked by a dot. "
            "In Jupyter, every spot can be played.",
        }

    def still(self) -> Picture:
        return self._player(self._cells[self._recorded[self._first]]).still()

    def answer(self, picks: tuple[int, ...], requests: list[Any]) -> Document:
        pixels = requests[-1] if requests else self._cells[self._recorded[self._first]]
        hint = "Click the map to play the run from there."
        return {"map": self._board(), "views": [self._player(pixels).encode()], "hint": hint}

    def __repr__(self) -> str:
        return f"<Map of {len(self._cells):,} starts: {'; '.join(self._board()['legend'])}>"


def start_map(X: Any, fixed_centers: Any) -> StartMap:
    """Colour each place where K-means' last centre could start by the optimum that it reaches.

    A click plays the run from there.

    Parameters
    ----------
    X
        At most 2,000 points in two dimensions.
    fixed_centers
        Where the other K − 1 centres start.

    Examples
    --------
    >>> start_map([[0, 0], [0, 2], [3, 0], [3, 2]], [[1.5, 0]]).optima.tolist()
    [4.0, 9.0]
    """
    return StartMap(X, fixed_centers)


class SwapPicker(Exhibit):
    """As :func:`swap_picker` returns it."""

    kind, scripts = "swap-picker", ("boards.js",)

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
        self._scenes = [Scene(run, names=names, paths=True, ending=False) for run in cut]
        self._prices = [scene.story.price(scene.trace.steps[2]) for scene in self._scenes[1:]]

    def recorded(self) -> Document:
        name = self._scenes[0].story.name
        return {
            "swaps": {
                "medoids": [name(row) for row in self._medoids],
                "candidates": [name(row) for row in self._candidates],
                "prices": self._prices,
            },
            "views": [Player([scene]).encode() for scene in self._scenes],
        }

    def still(self) -> Picture:
        return Player(self._scenes[:1]).still()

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
