"""A problem that the reader works step by step. The page keeps the state, and Python none."""

from operator import index

import numpy as np

from clusterlab.practice import TOPICS, deal
from clusterlab.practice.problem import Problem, names
from clusterlab.practice.suitable import GRID
from clusterlab.show.exhibit import Json, LiveExhibit
from clusterlab.show.plane import Plane
from clusterlab.show.scene import Scene
from clusterlab.show.story import Frame
from clusterlab.trace import Trace


def _scene(problem: Problem, step: int) -> Scene:
    """The pictures up to this step, and nothing that would give away its answer."""
    X, frames = problem.X, list[Frame]()
    for name, question in list(problem.questions.items())[: step + 1]:
        shown, caption = question.shown, " ".join(question.worked) if len(frames) < step else ""
        frames.append(Frame(shown.kind, name, caption, shown.centers, shown.labels, np.inf))
    trace = Trace(X, "kmeans", "", None, (shown,), "converged")  # With no metric, no regions show.
    plane = Plane(np.array([(0, 0), GRID], dtype=float)).holding(X)
    return Scene(trace, title="Practice", names=names(range(len(X))), plane=plane, frames=frames)


def answer(request: Json) -> Json:
    """The verdict on what is ``given``, if anything is, and the step to show after that."""
    problem, step = deal(request["topic"], request["level"], request["seed"]), request["step"]
    asked = list(problem.questions.values())
    verdict = asked[step].judge(request["given"]) if "given" in request else [None]
    step += verdict[0] == "right"
    scene, question = _scene(problem, step), asked[step]
    view = {"step": step, "scene": scene.encode(), "window": scene.plane.window, "grid": GRID}
    view |= {"X": problem.X.tolist(), "done": [each.worked for each in asked[:step]]}
    view |= {key: getattr(question, key) for key in ("kind", "text", "hint", "blanks", "options")}
    view |= {"task": problem.task, "centers": question.shown.centers.tolist()}
    return {"verdict": verdict, "view": view}


class Practice(LiveExhibit):
    kind, scripts = "practice", ("python.js", "live.js", "practice_board.js", "practice.js")
    styles, answer = ("practice.css",), staticmethod(answer)

    def __init__(self, topic: str, level: int, seed: int, pinned: Json) -> None:
        self._first = {"topic": topic, "level": level, "seed": seed, "step": 0}
        self._pinned, self.scenes = pinned, [_scene(deal(topic, level, seed), 0)]

    def recorded(self) -> Json:
        page = {"first": self._first, "pinned": self._pinned, "python": f"{__name__}:answer"}
        return page | answer(self._first)

    def __repr__(self) -> str:
        return "<Practice: {topic}, level {level}, problem {seed}>".format(**self._first)


def practice(topic: str, *, seed: int | None = None, level: int | None = None) -> Practice:
    """Carry out an algorithm by hand, on endless problems. A wrong answer is told its mistake.

    `topic` is "kmeans", "sse", "kmedoids" or "q". A `seed` and a `level` (1, 2 or 3) give the same
    problem on every machine. Without them, the reader goes on where they left off.
    """
    if topic not in TOPICS:
        raise ValueError(f"There is no topic {topic!r}. The topics are {', '.join(TOPICS)}.")
    pinned = {"level": level is not None, "seed": seed is not None}
    level, seed = (1 if value is None else index(value) for value in (level, seed))
    if level not in (1, 2, 3) or not 0 <= seed < 10**9:
        raise ValueError(f"level is 1, 2 or 3, and seed 0 to 999,999,999; got {level} and {seed}.")
    return Practice(topic, level, seed, pinned)
