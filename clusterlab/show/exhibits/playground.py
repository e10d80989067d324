"""A run whose points, starts and settings the reader changes. Each request holds all of them."""

from itertools import product
from typing import Any
from zlib import crc32

import numpy as np

from clusterlab.distances import distance_table
from clusterlab.show.exhibit import Json, LiveExhibit
from clusterlab.show.exhibits.challenges import GOALS, JUDGES, best_restart
from clusterlab.show.exhibits.own_numbers import read_points
from clusterlab.show.plane import MOST_POINTS, Plane, flat_points, plane_of
from clusterlab.show.player import Player
from clusterlab.show.scene import Scene
from clusterlab.show.story import Frame
from clusterlab.show.wording import count
from clusterlab.support.checks import check_choice, check_k
from clusterlab.support.rows import count_distinct, require_distinct
from clusterlab.trace import Step, Trace
from clusterlab.tracing.kmeans import kmeans_steps
from clusterlab.tracing.kmedoids import kmedoids_steps

# Free space on each side, as a share of the data's extent.
ROOM, ROOM_FOR_AN_OUTLIER = 0.12, 1.0
# Every combination of these is recorded.
CHOICES = {
    "method": ["K-means", "K-medoids"],
    "metric": ["Euclidean", "Manhattan", "Chebyshev"],
    "start": ["huddled", "Forgy", "k-means++"],
}


def _arc(x: float, y: float, radius: float, turns: tuple[float, float], n: int) -> np.ndarray:
    angles = 2 * np.pi * np.linspace(*turns, n)
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


# Groups that a person sees at once and K-means does not find. Each has the places of its points in
# the picture before noise, and the noise's standard deviation.
SHAPES: dict[str, list[tuple[np.ndarray, float]]] = {
    "rings": [(_arc(500, 360, 280, (0, 1), 200), 14), (_arc(500, 360, 100, (0, 1), 100), 14)],
    "moons": [(_arc(380, 430, 240, (0.5, 1), 150), 18), (_arc(620, 300, 240, (0, 0.5), 150), 18)],
    "stripes": [(np.linspace((90, y), (910, y), 100), 14) for y in (220, 360, 500)],
    "unequal": [
        (np.full((260, 2), (400, 360)), 90),
        *((np.full((20, 2), (760, y)), 15) for y in (290, 430)),
    ],
}


def draw_shape(name: str) -> list[np.ndarray]:
    """The points of each group."""
    rng = np.random.default_rng(0)
    return [rng.normal(places, noise).round() for places, noise in SHAPES[name]]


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
    caption = f"K = {k} needs at least {count(k, 'point')}. Draw or paste some."
    frames = [Frame("start", "Too few points", caption, step.centers, step.labels, np.inf)]
    trace = Trace(plane.points, "kmeans", "euclidean", None, (step,), "max_iter")
    return Scene(trace, title="Your own data", plane=plane, frames=frames)


def _play(request: Json) -> tuple[list[Scene], Json]:
    """The runs that are asked for, and the reply: their view, what was drawn, and any verdict."""
    plane, k, drawn = plane_of(request["window"], np.empty((0, 2))), request["k"], {}
    if request["X"] is None:
        drawn["X"] = plane.position(np.vstack(draw_shape(request["data"]))).tolist()
    X = np.array(drawn.get("X", request["X"]), dtype=float).reshape(-1, 2)
    plane, reply = plane.holding(X), dict[str, Any](drawn=drawn)
    if len(X) < k or count_distinct(X, k) < k:
        scenes = [_waiting_scene(plane, k)]
        return scenes, reply | {"view": Player(scenes).encode()}
    if request["starts"] is None:
        drawn["starts"] = _draw_starts(X, k, request["start"], request["seed"]).tolist()
    starts, metric = np.array(drawn.get("starts", request["starts"])), request["metric"].lower()

    def run(points: np.ndarray, method: str) -> Trace:
        if method == "K-means":
            return kmeans_steps(points, starts, metric)
        return kmedoids_steps(points, _nearest_rows(points, starts), metric, random_state=0)

    if request["challenge"]:
        met, why, runs = JUDGES[request["challenge"]](X, run)
        reply["verdict"] = {"met": bool(met), "why": why}
        scenes = [Scene(trace, title=title, plane=plane) for title, trace in runs.items()]
    else:
        scenes = [Scene(run(X, request["method"]), plane=plane)]
    # A preview is seen at its last frame only, and regions cost the most time.
    for scene in scenes if request.get("preview") else []:
        scene.first_with_regions = len(scene.frames) - 1
    return scenes, reply | {"view": Player(scenes).encode()}


def answer(request: Json) -> Json:
    """The run for one state of the playground, or the points in a reader's table."""
    if "text" not in request:
        return _play(request)[1]
    found = read_points(**request)
    return found | {"window": Plane(np.array(found["X"]), margin=ROOM).window}


class Playground(LiveExhibit):
    """As :func:`playground` returns it. Its `trace` is the run on show, with the reader's edits."""

    kind, styles = "playground", ("playground.css",)
    scripts = ("python.js", "live.js", "own_numbers.js", "playground.js")

    def __init__(self, X: Any, k: int, challenge: str | None, random_state: Any) -> None:
        X = flat_points(X, "playground")
        require_distinct(X, k := check_k(k, len(X)))
        self._choices = {name: each[:1] for name, each in CHOICES.items()} if challenge else CHOICES
        self._goal = challenge and GOALS[check_choice(challenge, "challenge", GOALS)]
        # A challenge begins with a sound run: from the points nearest to the best centres.
        starts = X[_nearest_rows(X, best_restart(X, k).centers)].tolist() if challenge else None
        room = ROOM_FOR_AN_OUTLIER if challenge == "outlier" else ROOM
        self._state = {name: choices[0] for name, choices in CHOICES.items()} | {
            "data": "given",
            "X": X.tolist(),
            "k": k,
            "challenge": challenge,
            "starts": starts,
            "seed": int(np.random.default_rng(random_state).integers(2**31)),
            "window": Plane(X, margin=room).window,
        }
        # The reader's work is kept under this name, so it must not change between releases.
        self._key = f"playground:{k}:{challenge}:{crc32(X.astype('<f4').tobytes())}"
        self.scenes = _play(self._state)[0]
        self.trace = self.scenes[0].trace

    def recorded(self) -> Json:
        return {
            "state": self._state,
            "choices": self._choices,
            "answers": {
                " ".join(each): answer(self._state | dict(zip(CHOICES, each, strict=True)))
                for each in product(*self._choices.values())
            },
            "goal": self._goal,
            "key": self._key,
            "shapes": {name: len(groups) for name, groups in SHAPES.items()},
            "mostPoints": MOST_POINTS,
            "function": f"{__name__}:answer",
        }

    def answer(self, request: Json) -> Json:
        if "text" in request:
            return answer(request)
        scenes, reply = _play(request)
        self.trace = scenes[0].trace
        return reply


def playground(
    X: Any, k: int, *, challenge: str | None = None, random_state: Any = 0
) -> Playground:
    """Drag centres and points, draw or paste data, and change K, method, metric and start.

    `X` has two columns and at most 2,000 rows, and `random_state` seeds the drawn starts. A
    `challenge` is a way to break K-means, which the playground states and verifies:
    ``"local optimum"``, ``"empty cluster"``, ``"Q against SSE"`` or ``"outlier"``.
    """
    return Playground(X, k, challenge, random_state)
