"""A run whose points, starts and settings the reader changes.

The browser holds the state and sends all of it with each request. So :func:`answer` keeps none,
and serves a kernel and Python in the browser alike.
"""

from itertools import product
from typing import Any

import numpy as np

from clusterlab.distances import distance_table
from clusterlab.show.exhibit import Json, LiveExhibit
from clusterlab.show.exhibits.shapes import SHAPES, draw_shape
from clusterlab.show.plane import MOST_POINTS, Plane, flat_points, plane_of
from clusterlab.show.player import Player
from clusterlab.show.scene import Scene
from clusterlab.show.story import Frame
from clusterlab.show.wording import count
from clusterlab.support.checks import check_k
from clusterlab.support.rows import count_distinct, require_distinct
from clusterlab.trace import Step, Trace
from clusterlab.tracing.kmeans import kmeans_steps
from clusterlab.tracing.kmedoids import kmedoids_steps

# Every combination of these is recorded.
CHOICES = {
    "method": ["K-means", "K-medoids"],
    "metric": ["Euclidean", "Manhattan", "Chebyshev"],
    "start": ["huddled", "Forgy", "k-means++"],
}


def _draw_starts(X: np.ndarray, k: int, start: str, seed: int) -> np.ndarray:
    if start == "huddled":  # Close together in one corner, which is a poor start.
        corner = X[[X.sum(axis=1).argmin()]]
        from_corner = X[np.argsort(distance_table(X, corner)[:, 0], kind="stable")]
        return from_corner[np.arange(k) * max(1, len(X) // k**2)]
    rule = "points" if start == "Forgy" else start
    steps = kmeans_steps(X, k, start=rule, max_iter=1, random_state=seed).steps
    return next(step.centers for step in steps if step.kind == "start")


def _nearest_rows(X: np.ndarray, starts: np.ndarray) -> list[int]:
    """A different row for each start, since a medoid must be a point."""
    rows: list[int] = []
    for distances in distance_table(X, starts).T.copy():
        distances[rows] = np.inf
        rows.append(int(distances.argmin()))
    return rows


def _waiting_scene(plane: Plane, k: int) -> Scene:
    """The points alone, while they are too few to cluster."""
    step = Step("start", plane.points[:0], np.full(len(plane.points), -1), np.inf)
    caption = f"K = {k} needs at least {count(k, 'point')}. Use the brush to draw some."
    frames = [Frame("start", "Too few points", caption, step.centers, step.labels, np.inf)]
    trace = Trace(plane.points, "kmeans", "euclidean", None, (step,), "max_iter")
    scene = Scene(trace, title="Your own data", plane=plane, frames=frames)
    scene.first_with_regions = len(frames)
    return scene


def _scene(request: Json) -> tuple[Scene, Json]:
    """The run that is asked for, and the points and starts that had to be drawn for it."""
    plane, k, drawn = plane_of(request["window"], np.empty((0, 2))), request["k"], {}
    if request["X"] is None:
        drawn["X"] = plane.position(np.vstack(draw_shape(request["data"]))).tolist()
    X = np.array(drawn.get("X", request["X"]), dtype=float).reshape(-1, 2)
    plane = plane.holding(X)
    if len(X) < k or count_distinct(X, k) < k:
        return _waiting_scene(plane, k), drawn | {"starts": None}
    if request["starts"] is None:
        drawn["starts"] = _draw_starts(X, k, request["start"], request["seed"]).tolist()
    starts, metric = np.array(drawn.get("starts", request["starts"])), request["metric"].lower()
    if request["method"] == "K-means":
        trace = kmeans_steps(X, starts, metric)
    else:
        trace = kmedoids_steps(X, _nearest_rows(X, starts), metric, random_state=0)
    scene = Scene(trace, plane=plane)
    if request.get("preview"):  # Only the last frame is seen, and regions cost the most time.
        scene.first_with_regions = len(scene.frames) - 1
    return scene, drawn


def _encode(scene: Scene, drawn: Json) -> Json:
    return {"view": Player([scene]).encode(), "drawn": drawn}


def answer(request: Json) -> Json:
    """The run for one state of the playground."""
    return _encode(*_scene(request))


class Playground(LiveExhibit):
    """As :func:`playground` returns it.

    Attributes
    ----------
    trace
        The run on show, with the reader's edits.
    """

    kind, scripts, styles = (
        "playground",
        ("python.js", "live.js", "playground.js"),
        ("playground.css",),
    )

    def __init__(self, X: Any, k: int, random_state: Any) -> None:
        X = flat_points(X, "playground")
        require_distinct(X, k := check_k(k, len(X)))
        self._state = {name: choices[0] for name, choices in CHOICES.items()} | {
            "data": "given",
            "X": X.tolist(),
            "k": k,
            "starts": None,
            "seed": int(np.random.default_rng(random_state).integers(2**31)),
            "window": Plane(X, margin=0.12).window,
        }
        self.scenes = [_scene(self._state)[0]]
        self.trace = self.scenes[0].trace

    def recorded(self) -> Json:
        settings = [dict(zip(CHOICES, each, strict=True)) for each in product(*CHOICES.values())]
        return {
            "state": self._state,
            "choices": CHOICES,
            "answers": {" ".join(each.values()): answer(self._state | each) for each in settings},
            "shapes": {name: len(groups) for name, groups in SHAPES.items()},
            "mostPoints": MOST_POINTS,
            "function": f"{__name__}:answer",
        }

    def answer(self, request: Json) -> Json:
        scene, drawn = _scene(request)
        self.trace = scene.trace
        return _encode(scene, drawn)

    def __repr__(self) -> str:
        return f"<Playground: {self.scenes[0].summary()}>"


def playground(X: Any, k: int, *, random_state: Any = 0) -> Playground:
    """Drag centres and points, draw data, and change K, the method, the metric and the start.

    The library runs again after each change: in the kernel, or on the course's site in the
    browser. With neither, the method, the metric and the start switch among recorded runs.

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
