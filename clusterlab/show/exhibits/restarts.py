"""Restarts, one after another, beside the best so far."""

import math
from collections.abc import Sequence

import numpy as np

from clusterlab.show.plane import Plane
from clusterlab.show.player import Player
from clusterlab.show.scene import Scene
from clusterlab.show.story import Frame
from clusterlab.show.wording import number
from clusterlab.trace import Trace


def restarts(traces: Sequence[Trace], scores: Sequence[float], name: str = "Q") -> Player:
    """Play each run's start and end, beside the run with the lowest score so far.

    Parameters
    ----------
    traces
        Runs of one method on the same points.
    scores, name
        A score for each run, and what to call it.
    """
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
        lower = score < kept.cost and not math.isclose(score, kept.cost, rel_tol=1e-12)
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
