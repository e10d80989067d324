"""Play one run, several side by side, or restarts."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from clusterlab.show.code import encode_loop
from clusterlab.show.exhibit import Exhibit, Json
from clusterlab.show.page import standalone
from clusterlab.show.plane import Plane
from clusterlab.show.scene import Scene
from clusterlab.show.story import Frame
from clusterlab.show.wording import number
from clusterlab.support.files import write_atomically
from clusterlab.trace import Trace

# On a slide, the player grows until it is as high as the window.
_FILL_WINDOW = "<style>main{--cl-width:170vh;max-width:170vh}</style>"


class Player(Exhibit):
    """An animation, as :func:`play` and :func:`race` return it."""

    scripts = ("recording.js",)

    def __init__(
        self,
        scenes: Sequence[Scene],
        autoplay: bool = False,
        loop: bool = False,
        code: bool = False,
    ) -> None:
        self.scenes, self.autoplay, self.loop, self.code = scenes, bool(autoplay), bool(loop), code
        self.kind = "play" if len(scenes) == 1 else "race"

    def encode(self) -> Json:
        scenes = [scene.encode() for scene in self.scenes]
        if self.code:
            scenes[0]["code"] = encode_loop(self.scenes[0])
        return {"scenes": scenes}

    def recorded(self) -> Json:
        return {"view": self.encode(), "autoplay": self.autoplay, "loop": self.loop}

    def save(self, path: str | PathLike[str]) -> None:
        """Write a ``.gif``, or an ``.html`` page that needs no other file and no network."""
        if (suffix := Path(path).suffix.lower()) == ".gif":
            from clusterlab.show import rendering

            content = rendering.gif(self.scenes)
        elif suffix == ".html":
            title = " and ".join(scene.title for scene in self.scenes)
            content = standalone(title, _FILL_WINDOW + self.html()).encode()
        else:
            raise ValueError(f"A player is saved as .gif or .html, got {Path(path).name!r}.")
        write_atomically(path, lambda draft: draft.write_bytes(content))


def play(
    trace: Trace,
    *,
    names: Sequence[Any] | None = None,
    title: str | None = None,
    paths: bool = False,
    bounds: bool = False,
    code: bool = False,
    autoplay: bool = False,
    loop: bool = False,
) -> Player:
    """Animate a run, in a notebook or on a page with no kernel.

    `trace` is from :func:`~clusterlab.kmeans_steps` or :func:`~clusterlab.kmedoids_steps`, and
    `names` name its points. `paths` joins each point to its centre. `bounds` fades the points that
    an assignment did not need to measure. `code` shows the algorithm's loop, and marks the line of
    each step. `autoplay` starts it when scrolled into view, and `loop` starts it over at the end.

    Examples
    --------
    >>> import clusterlab as cl
    >>> play(cl.kmeans_steps([[0], [1], [10]], [[0], [1]]), title="Demo")
    <Player: Demo: 3 points, K = 2, 6 steps. Converged. SSE 0.5.>
    """
    scene = Scene(trace, title=title, names=names, paths=paths, bounds=bounds)
    return Player([scene], autoplay, loop, code)


def race(
    traces: Mapping[str, Trace], *, names: Sequence[Any] | None = None, paths: bool = False
) -> Player:
    """Play runs side by side, each under its title. Runs on the same data share their axes."""
    if not isinstance(traces, Mapping) or not traces:
        raise TypeError("race takes a dict of one or more traces, each under its title.")
    scenes = [Scene(run, title=title, names=names, paths=paths) for title, run in traces.items()]
    X = scenes[0].trace.X
    if all(np.array_equal(scene.trace.X, X) for scene in scenes):
        plane = Plane(X, *(frame.centers for scene in scenes for frame in scene.frames))
        for scene in scenes:
            scene.plane = plane
    return Player(scenes)


def restarts(traces: Sequence[Trace], scores: Sequence[float], name: str = "Q") -> Player:
    """Play each run's start and end, beside the run with the lowest score so far."""
    if not 0 < len(traces) == len(scores) or not np.isfinite(scores).all():
        raise ValueError(f"Expected one finite score for each of {len(traces)} runs, got {scores}.")
    if len({(run.X.tobytes(), run.method, run.metric, run.p) for run in traces}) > 1:
        raise ValueError("Restarts must share their points, their method and their distance.")
    unlabelled = np.full(len(traces[0].X), -1)
    kept = Frame("restart", "None yet", "No run has ended.", traces[0].X[:0], unlabelled, np.inf)
    current, best = [], []
    for n, (run, score) in enumerate(zip(traces, scores, strict=True), start=1):
        heading, text = f"Run {n} of {len(traces)}", f"{name} = {number(score, extra_places=1)}"
        start = next(step.centers for step in run.steps if step.kind == "start")
        current.append(Frame("restart", heading, "It starts here.", start, unlabelled, np.inf))
        best.append(kept)
        lower = score < kept.cost and not np.isclose(score, kept.cost, rtol=1e-12, atol=0)
        if lower:
            kept = Frame("restart", f"Run {n}", f"It has {text}.", run.centers, run.labels, score)
        outcome = "the lowest so far, so it is kept" if lower else "no lower, so it is dropped"
        caption = f"It ends with {text}. That is {outcome}."
        current.append(Frame("restart", heading, caption, run.centers, run.labels, score))
        best.append(kept)
    plane = Plane(traces[0].X, *(frame.centers for frame in current))
    scenes = [
        Scene(traces[-1], title="This run", plane=plane, frames=current),
        Scene(traces[int(np.argmin(scores))], title="Best so far", plane=plane, frames=best),
    ]
    for scene in scenes:
        scene.story.cost_name = name
    return Player(scenes)
