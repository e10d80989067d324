"""A problem that the reader works step by step. The page keeps the state, and Python none."""

from dataclasses import replace
from operator import index

import numpy as np

from clusterlab.practice import TITLES, deal
from clusterlab.practice.suitable import GRID
from clusterlab.show.exhibit import Json, LiveExhibit
from clusterlab.show.plane import Plane
from clusterlab.show.scene import Scene
from clusterlab.show.story import Frame
from clusterlab.trace import Trace


def _scene(topic: str, level: int, seed: int, step: int) -> Scene:
    """The pictures up to this step, and none that would give away an answer."""
    X, _, questions, end, moral = deal(topic, level, seed)
    told = [(name, " ".join(each.worked), each.shown) for name, each in questions.items()]
    told = [*told, ("Solved", moral, end)][: step + 1]
    frames = [Frame(s.kind, name, text, s.centers, s.labels, s.cost) for name, text, s in told]
    frames[-1] = frames[-1] if step == len(questions) else replace(frames[-1], caption="")
    trace = Trace(X, "kmeans", "euclidean", None, (told[-1][2],), "converged")
    if topic == "kmedoids":
        trace = replace(trace, method="kmedoids", metric="manhattan")
    names = [f"X{row + 1}" for row in range(len(X))]
    plane = Plane(np.array([(0, 0), GRID], dtype=float)).holding(X)
    scene = Scene(trace, title=TITLES[topic], names=names, plane=plane, frames=frames)
    scene.paths = topic in ("kmeans", "sse")
    scene.first_with_regions = len(questions) if topic != "sse" else len(frames)
    return scene


def answer(request: Json) -> Json:
    """The verdict on what is ``given``, if anything is, and the step to show after that."""
    number, step, reply = (request["topic"], request["level"], request["seed"]), request["step"], {}
    X, task, questions, end, moral = deal(*number)
    asked = list(questions.values())
    if "given" in request:
        reply["verdict"] = asked[step].judge(request["given"])
        step += reply["verdict"][0] == "right"
    scene, shown = _scene(*number, step), asked[step].shown if asked[step:] else end
    view = {"step": step, "scene": scene.encode(), "window": scene.plane.window, "task": task}
    view |= {"X": X.tolist(), "centers": shown.centers.tolist(), "moral": moral * (shown is end)}
    view["done"] = [[name, list(questions[name].worked)] for name in list(questions)[:step]]
    if asked[step:]:
        public = ("kind", "text", "hint", "blanks", "options")
        view["question"] = {key: getattr(asked[step], key) for key in public}
    return reply | {"view": view}


class Practice(LiveExhibit):
    """As :func:`practice` returns it."""

    kind, scripts = "practice", ("python.js", "live.js", "practice_board.js", "practice.js")
    styles, answer = ("practice.css",), staticmethod(answer)

    def __init__(self, topic: str, level: int, seed: int, pinned: list[bool]) -> None:
        self._first = {"topic": topic, "level": level, "seed": seed, "step": 0}
        self._pinned, self.scenes = pinned, [_scene(topic, level, seed, 0)]

    def recorded(self) -> Json:
        page = {"first": self._first, "pinned": self._pinned, "python": f"{__name__}:answer"}
        return page | answer(self._first) | {"grid": list(GRID)}

    def __repr__(self) -> str:
        return "<Practice: {topic}, level {level}, problem {seed}>".format(**self._first)


def practice(topic: str, *, seed: int | None = None, level: int | None = None) -> Practice:
    """Carry out an algorithm by hand, on endless problems. A wrong answer is told its mistake.

    Parameters
    ----------
    topic
        ``"kmeans"``, ``"sse"``, ``"kmedoids"`` or ``"q"``.
    seed, level
        The problem's number, and 1, 2 or 3. They give the same problem on every machine. By
        default the reader goes on where they left off, or begins with problem 1 of level 1.

    Examples
    --------
    >>> practice("kmedoids", seed=7, level=2)
    <Practice: kmedoids, level 2, problem 7>
    """
    if topic not in TITLES:
        raise ValueError(f"There is no topic {topic!r}. The topics are {', '.join(TITLES)}.")
    pinned = [level is not None, seed is not None]
    level, seed = (1 if value is None else index(value) for value in (level, seed))
    if level not in (1, 2, 3) or not 0 <= seed < 10**9:
        raise ValueError(f"level is 1, 2 or 3, and seed 0 to 999,999,999; got {level} and {seed}.")
    return Practice(topic, level, seed, pinned)
