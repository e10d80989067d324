"""Play one run, or several side by side."""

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
        self.code = code
        self.scenes, self.autoplay, self.loop = scenes, bool(autoplay), bool(loop)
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

    def __repr__(self) -> str:
        return f"<Player: {' '.join(scene.summary() for scene in self.scenes)}>"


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

    Parameters
    ----------
    trace
        From :func:`~clusterlab.kmeans_steps` or :func:`~clusterlab.kmedoids_steps`.
    names
        A name for each point, used in the picture and the captions.
    title
        By default, the method and the distance.
    paths
        Join each point to its centre, along the axes under Manhattan distance.
    bounds
        Fade the points whose distances an assignment did not need to measure.
    code
        Show the algorithm's loop from ``clusterlab.core``, and mark the line of each step.
    autoplay, loop
        Start when scrolled into view, unless the reader asks for reduced motion; and start over
        at the end.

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
    """Play runs side by side on one clock. Runs on the same data share their axes.

    Parameters
    ----------
    traces
        Each run under its title.
    names, paths
        As in :func:`play`.
    """
    if not isinstance(traces, Mapping) or not traces:
        raise TypeError("race takes a dict of one or more traces, each under its title.")
    scenes = [Scene(run, title=title, names=names, paths=paths) for title, run in traces.items()]
    X = scenes[0].trace.X
    if all(np.array_equal(scene.trace.X, X) for scene in scenes):
        plane = Plane(X, *(frame.centers for scene in scenes for frame in scene.frames))
        for scene in scenes:
            scene.plane = plane
    return Player(scenes)
