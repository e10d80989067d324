"""One run laid out on a plane, and its compact form for the browser."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clusterlab.show.plane import WIDTH, Plane, Region
from clusterlab.show.story import Frame, Story
from clusterlab.show.wording import FEW, count, number
from clusterlab.trace import Trace

MOST_REGIONS = 5000  # Frames × K. In a longer run, only the last frames have regions.


class Scene:
    """Everything that the player, the still and the GIF draw of one trace."""

    def __init__(
        self,
        trace: Trace,
        *,
        title: str | None = None,
        names: Sequence[Any] | None = None,
        paths: bool = False,
        bounds: bool = False,
        plane: Plane | None = None,
        frames: list[Frame] | None = None,
    ) -> None:
        if not isinstance(trace, Trace):
            raise TypeError(
                f"Expected a Trace from kmeans_steps or kmedoids_steps, got {type(trace).__name__}."
            )
        self.trace, self.paths = trace, paths
        self.names = checked_names(names, len(trace.X))
        self.story = Story(trace, self.names, bounds)
        self.title = self.story.subtitle if title is None else str(title)
        self.frames = frames or self.story.frames()
        self.plane = plane or Plane(trace.X, *(frame.centers for frame in self.frames))
        self.has_stairs = self.plane.has_stairs(trace.metric, trace.p)
        self.first_with_regions = len(self.frames) - MOST_REGIONS // (len(trace.centers) or 1)
        # Medoids go by their points' names, so only means need their own.
        named = self.names is not None and trace.method == "kmeans"
        self.center_names = [f"K{k + 1}" for k in range(len(trace.centers))] if named else []
        self._regions: dict[bytes, list[Region]] = {}

    def regions(self, index: int) -> list[Region]:
        centers = self.frames[index].centers
        drawn = len(centers) and index >= self.first_with_regions
        if not (drawn and self.plane.has_regions(self.trace.metric)):
            return []
        if (key := centers.tobytes()) not in self._regions:
            self._regions[key] = self.plane.regions(centers, self.trace.metric, self.trace.p)
        return self._regions[key]

    def summary(self) -> str:
        """The text alternative."""
        trace, last = self.trace, self.frames[-1]
        cost = f" {self.story.cost_name} {number(last.cost)}." if np.isfinite(last.cost) else ""
        return (
            f"{self.title}: {count(len(trace.X), 'point')}, K = {len(trace.centers)}, "
            f"{count(len(trace.steps), 'step')}. {last.heading}.{cost}"
        )

    def encode(self) -> dict[str, Any]:
        """The scene as JSON. A frame holds only what differs from the one before."""
        frames: list[dict[str, Any]] = []
        labels, state = np.full(len(self.plane.rows), -1), dict[str, Any]()
        for index, frame in enumerate(self.frames):
            before, state = state, self._encode_state(index)
            changes = {key: value for key, value in state.items() if before.get(key) != value}
            frames.append(changes | self._encode_marks(frame, labels))
            labels = frame.labels[self.plane.rows]
        return encode_plane(self.plane) | {
            "title": self.title,
            "alt": self.summary(),
            "note": self.plane.note(len(self.trace.X)),
            "costName": self.story.cost_name,
            "names": self.plane.drawn(self.names),
            "centerNames": self.center_names,
            "paths": self.paths and ("stairs" if self.has_stairs else "straight"),
            "frames": frames,
        }

    def _encode_state(self, index: int) -> dict[str, Any]:
        frame, plane, k = self.frames[index], self.plane, len(self.trace.centers)
        sizes = np.bincount(frame.labels + 1, minlength=k + 1)[1:]
        return {
            "kind": frame.kind,
            "centers": coordinates(plane, plane.project(frame.centers)),
            "regions": [
                "|".join(coordinates(plane, outline) for outline in region if len(outline) > 2)
                for region in self.regions(index)
            ],
            "cost": number(frame.cost) if np.isfinite(frame.cost) else "",
            "sizes": " ".join(f"{size:,}" for size in sizes) if k <= FEW else "",
            "heading": frame.heading,
            "caption": frame.caption,
        }

    def _encode_marks(self, frame: Frame, labels_before: np.ndarray) -> dict[str, str]:
        rows = self.plane.rows
        labels = frame.labels[rows]
        marks = {"labels": sparse_letters(labels, labels != labels_before)}
        for name, ringed in ("refused", frame.refused), ("disputed", frame.disputed):
            marks[name] = sparse_letters(0 * rows, np.isin(rows, ringed)) if ringed else ""
        if frame.measured is not None:
            marks["spared"] = sparse_letters(0 * rows, ~frame.measured[rows])
        if frame.chances is not None:
            sizes = np.rint(25 * np.sqrt(frame.chances[rows] / frame.chances.max()))
            marks["chances"] = sparse_letters(sizes.astype(int), rows >= 0)
        return {key: value for key, value in marks.items() if value}


def checked_names(names: Sequence[Any] | None, n: int) -> list[str] | None:
    if names is not None and len(names) != n:
        raise ValueError(f"There are {n} points but {len(names)} names.")
    return None if names is None else [str(name) for name in names]


def coordinates(plane: Plane, xy: np.ndarray) -> str:
    return " ".join(map(str, plane.pixels(xy).ravel().tolist()))


def sparse_letters(values: np.ndarray, chosen: np.ndarray) -> str:
    """The chosen values as letters from A, each after the count of the entries skipped, if any."""
    rows = np.flatnonzero(chosen)
    skips = np.diff(rows, prepend=-1) - 1
    pairs = zip(skips.tolist(), values[rows].tolist(), strict=True)
    return "".join(f"{skip or ''}{chr(65 + value)}" for skip, value in pairs)


def encode_plane(plane: Plane) -> dict[str, Any]:
    """The points and the grid. Both axes have one step, so the grid's cells are square."""
    least = WIDTH * plane.unit / 8
    power = 10.0 ** np.floor(np.log10(least))
    step = next(power * m for m in (1, 2, 5, 10) if power * m >= least)
    ticks: list[list[list[Any]]] = [[], []]
    for axis in range(min(plane.d, 2)):
        for multiple in range(int(plane.low[axis] // step) + 1, int(plane.high[axis] // step) + 1):
            place = np.where(np.arange(2) == axis, multiple * step, plane.low)
            text = f"{multiple * step:,.12g}".replace("-", "−")
            ticks[axis].append([int(plane.pixels(place)[axis]), text])
    return {"height": plane.height, "ticks": ticks, "points": coordinates(plane, plane.points)}
