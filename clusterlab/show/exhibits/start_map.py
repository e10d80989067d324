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

MAP_CELL = 24  # In the picture's units: 42 × 30 starts.
MAP_RECORDED_EVERY = 6
MAP_OPTIMA = 5
SAME_OPTIMUM = 0.01  # Endings this close in SSE differ by a few border points.


def _run(plane: Plane, fixed: Any, pixels: Any) -> Trace:
    return kmeans_steps(plane.points, np.vstack([fixed, plane.position(pixels)]))


def _player(plane: Plane, fixed: Any, pixels: Any) -> Player:
    x, y = (number(value, WIDTH * plane.unit) for value in plane.position(pixels))
    title = f"The run from ({x}, {y})"
    return Player([Scene(_run(plane, fixed, pixels), title=title, plane=plane)])


def answer(request: Json) -> Json:
    """The run from one spot. The request holds everything, so any Python can answer it."""
    plane = plane_of(request["window"], np.array(request["X"], dtype=float))
    player = _player(plane, request["fixed"], request["pixels"])
    return {"view": player.encode(), "cost": player.scenes[0].trace.cost}


class StartMap(LiveExhibit):
    """As :func:`start_map` returns it.

    Attributes
    ----------
    optima, shares
        The final SSEs, best first, and the share of the map that leads to each. Endings up to
        1% above one of them count with it.
    """

    kind, scripts, styles = (
        "start-map",
        ("python.js", "live.js", "start_map.js"),
        ("start_map.css",),
    )

    def __init__(self, X: Any, fixed_centers: Any) -> None:
        X = flat_points(X, "start_map")
        self._fixed = as_centers(fixed_centers, X.shape[1], "fixed_centers")
        self._plane = plane = Plane(X, self._fixed)
        rows, columns = np.mgrid[: plane.height // MAP_CELL, : -(-WIDTH // MAP_CELL)]
        self._columns = columns.shape[1]
        self._cells = (np.column_stack([columns.flat, rows.flat]) + 0.5) * MAP_CELL
        costs = np.empty(len(self._cells))
        with Progress("Trying every start", len(self._cells)) as progress:
            for index, cell in enumerate(self._cells):
                costs[index] = _run(plane, self._fixed, cell).cost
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
        self._color_of, self._colors = colors.tolist(), colors[ranks]
        lattice = (np.stack([rows, columns]) % MAP_RECORDED_EVERY == MAP_RECORDED_EVERY // 2).all(0)
        self._recorded = np.flatnonzero(lattice).tolist()
        for color in np.setdiff1d(self._colors, self._colors[self._recorded]):
            cells = np.flatnonzero(self._colors == color)
            self._recorded.append(int(cells[len(cells) // 2]))
        self._first = int(self._colors[self._recorded].argmin())
        self.scenes = self._player_at(self._recorded[self._first]).scenes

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
            # For each optimum, the SSEs that count as it, and its colour.
            "endings": [
                [float(f"{low * (1 - 1e-5):.6g}"), float(f"{high * (1 + 1e-5):.6g}"), color]
                for low, high, color in zip(self.optima, self._highest, self._color_of, strict=True)
            ],
        }

    def _player_at(self, cell: int) -> Player:
        return _player(self._plane, self._fixed, self._cells[cell])

    def recorded(self) -> Json:
        X, window = self._plane.points.tolist(), self._plane.window
        return {
            "map": self._board(),
            "views": [self._player_at(cell).encode() for cell in self._recorded],
            "function": f"{__name__}:answer",
            "request": {"X": X, "fixed": self._fixed.tolist(), "window": window},
        }

    def answer(self, request: Json) -> Json:
        return answer(request)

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
