"""Draw scenes with matplotlib: the still that stands in for a player, and GIFs."""

import textwrap
import warnings
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from clusterlab.show import plots
from clusterlab.show.pictures import RenderedFigure, few_colors, rasterize
from clusterlab.show.plots import FAINT, GREY, INK
from clusterlab.show.scene import Scene
from clusterlab.show.wording import number
from clusterlab.support.progress import Progress

GLIDE = (0.06, 0.2, 0.39, 0.61, 0.8, 0.94)
MOST_GLIDING_FRAMES = 40  # Longer runs jump from step to step, or the file would be huge.


def draw_stage(ax: Axes, scene: Scene, index: int, blend: float = 1.0) -> None:
    """Frame `index`, with the centres `blend` of the way there from the frame before."""
    plane, frame, before = scene.plane, scene.frames[index], scene.frames[max(0, index - 1)]
    centers, labels = frame.centers, frame.labels[plane.rows]
    regions = scene.regions(index)
    if blend < 1:
        centers = before.centers + blend * (frame.centers - before.centers)
        regions = regions and plane.regions(centers, scene.trace.metric, scene.trace.p)
    xy = plane.project(centers)
    plots.draw_regions(ax, regions)
    if scene.paths:
        plots.draw_paths(ax, plane, labels, xy, scene.has_stairs)
    scale = np.ones(len(labels))
    if frame.chances is not None:
        scale = 0.15 + 4 * frame.chances[plane.rows] / frame.chances.max()
    if frame.measured is not None:
        scale = np.where(frame.measured[plane.rows], 1.5, 0.3)
    plots.draw_points(ax, plane.points, labels, scale)
    changed = (labels != before.labels[plane.rows]) & (before.labels.max() >= 0)
    changed &= frame.kind != "restart"
    area = 2.6 * plots.point_area(len(labels))
    refused, disputed = np.isin(plane.rows, frame.refused), np.isin(plane.rows, frame.disputed)
    for rows, color in (changed, INK), (refused, FAINT), (disputed, "red"):
        x, y = plane.points[rows].T
        ax.scatter(x, y, s=area, fc="none", ec=color, lw=0.8, zorder=3)
    past = [f.centers for f in scene.frames[:index] if f.kind not in ("seed", "try", "restart")]
    for k, trail in enumerate(np.stack([*map(plane.project, past), xy], axis=1)):
        shade = 0.7 * np.array(to_rgb(plots.look(k)["color"]))
        line = {"ls": ":"} if scene.paths else {"path_effects": plots.halo(3.5)}
        ax.plot(*trail.T, marker="o", color=shade, mfc="white", lw=1.5, ms=3.5, zorder=3, **line)
    plots.draw_centers(ax, xy)
    plots.draw_names(ax, plane.points, plane.drawn(scene.names))
    plots.draw_names(ax, xy, scene.center_names, side=-1)
    plots.fit_to_plane(ax, plane)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(color=FAINT, visible=True)
    ax.set_title(scene.title, loc="left", fontsize=10, color=INK, parse_math=False)
    ax.set_xlabel(plane.note(len(scene.trace.X)), fontsize=7, color=GREY, wrap=True)


def draw_frame(scenes: Sequence[Scene], index: int, blend: float = 1.0) -> Figure:
    """The whole player as a figure: beside one scene its story, below each of several."""
    alone, lanes = len(scenes) == 1, len(scenes)
    fig = Figure(figsize=(8, 4.2) if alone else (4 * lanes, 5.2))
    for lane, scene in enumerate(scenes):
        at, left, width = min(index, len(scene.frames) - 1), (lane + 0.04) / lanes, 0.92 / lanes
        stage = (0.015, 0.07, 0.64, 0.85) if alone else (left, 0.42, width, 0.52)
        x, y = (0.68, 0.92) if alone else (left, 0.37)
        draw_stage(fig.add_axes(stage), scene, at, blend if at == index else 1.0)
        frame, ink = scene.frames[at], dict[str, Any](color=INK, va="top", parse_math=False)
        caption = textwrap.fill(frame.caption, 32 if alone else 50)
        fig.text(x, y, frame.heading, size=12, weight="bold", **ink)
        fig.text(x, y - 0.32 / fig.get_figheight(), caption, size=9.5, linespacing=1.4, **ink)
        if np.isfinite(frame.cost):
            fig.text(x, 0.11, f"{scene.story.cost_name} {number(frame.cost)}", size=14, **ink)
    return fig


def still(scenes: Sequence[Scene]) -> RenderedFigure:
    """The end of each run."""
    fig = Figure(figsize=(4.4 * len(scenes), 0.7 + 4.2 * scenes[0].plane.height / 1000))
    fig.subplots_adjust(0.02, 0.3 / fig.get_figheight(), 0.98, 1 - 0.35 / fig.get_figheight(), 0.06)
    for lane, scene in enumerate(scenes, start=1):
        draw_stage(fig.add_subplot(1, len(scenes), lane), scene, len(scene.frames) - 1)
    with warnings.catch_warnings():
        # The browser has its own fonts, and draws the player that replaces this picture.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        return RenderedFigure(fig, " ".join(scene.summary() for scene in scenes), sharpness=1.2)


def _timeline(scenes: Sequence[Scene]) -> Iterator[tuple[int, float, int]]:
    """Each picture's frame, its blend, and how many milliseconds it stays."""
    length = max(len(scene.frames) for scene in scenes)
    for index in range(length):
        pairs = [s.frames[index - 1 : index + 1] for s in scenes if 0 < index < len(s.frames)]
        drawing = any(a.centers.shape != b.centers.shape for a, b in pairs)
        moving = not drawing and any((a.centers != b.centers).any() for a, b in pairs)
        if moving and length <= MOST_GLIDING_FRAMES:
            yield from ((index, blend, 60) for blend in GLIDE)
        yield index, 1.0, 3000 if index == length - 1 else int(np.clip(14000 // length, 150, 1800))


def gif(scenes: Sequence[Scene]) -> bytes:
    pictures, durations = [], []
    timeline = list(_timeline(scenes))
    with Progress("Drawing the GIF", len(timeline)) as progress:
        for index, blend, duration in timeline:
            pictures.append(few_colors(rasterize(draw_frame(scenes, index, blend), dpi=100)))
            durations.append(duration)
            progress.advance()
    file = BytesIO()
    pictures[0].save(
        file, "gif", save_all=True, append_images=pictures[1:], duration=durations, loop=0
    )
    return file.getvalue()
