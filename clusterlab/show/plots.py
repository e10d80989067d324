"""Static plots in the course's style."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from clusterlab.show.palette import COLORS, MARKERS, PALETTE
from clusterlab.show.plane import PLAIN_METRICS, Plane, Region
from clusterlab.show.scene import checked_names
from clusterlab.support.checks import as_centers, as_points, check_count

INK, GREY, FAINT = "#1f2933", "#7b8794", "#cbd2d9"
# At one size, matplotlib's squares look much heavier than its triangles and stars.
_AREAS = {"s": 0.85, "^": 1.3, "D": 0.75, "v": 1.3, "P": 1.4, "X": 1.4, "*": 2.4}


def panels(
    n: int = 1,
    *,
    columns: int | None = None,
    size: tuple[float, float] | None = None,
    **options: Any,
) -> tuple[Figure, np.ndarray]:
    """A figure with `n` panels in the course's style.

    Returns the figure and a flat array of its axes. A row has `columns` panels, by default up to
    three. `size` is the figure's in inches, and `options` go to ``matplotlib.pyplot.subplots``.
    """
    check_count(n, "n")
    columns = check_count(columns or (2 if n == 4 else min(n, 3)), "columns")
    rows = -(-n // columns)
    options.setdefault("layout", "constrained")
    size = size or ((6, 4) if n == 1 else (8, rows * min(3.4, 0.3 + 6.8 / columns)))
    fig, grid = plt.subplots(rows, columns, figsize=size, squeeze=False, **options)
    for ax in grid.flat[n:]:
        ax.remove()
    for ax in grid.flat[:n]:
        ax.set_prop_cycle(color=PALETTE)
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(FAINT)
        ax.tick_params(color=FAINT, labelcolor="#52606d", labelsize=9)
    return fig, grid.ravel()[:n]


def clusters(
    X: Any,
    labels: Any = None,
    centers: Any = None,
    *,
    ax: Axes | None = None,
    metric: str = "euclidean",
    p: float | None = None,
    regions: bool = False,
    paths: bool = False,
    names: Sequence[Any] | None = None,
    title: str | None = None,
) -> Axes:
    """Draw points by cluster, with equal axes. Above two dimensions, the view is by PCA.

    `labels` are numbers from 0, or other values such as species; a point with none, or with a
    negative one or NaN, is grey. `centers` are drawn as large markers. `regions` tints each place
    by its nearest centre under `metric` and `p`, and `paths` joins each point to its centre.
    `names` stand beside the points. Above 2,000 points, a sample is drawn.
    """
    points = as_points(X)
    codes, names = _label_codes(labels, len(points)), checked_names(names, len(points))
    centers = points[:0] if centers is None else as_centers(centers, points.shape[1], "centers")
    plane = Plane(points, centers)
    if (regions or paths) and not len(centers):
        raise ValueError("regions= and paths= need the centers.")
    if regions and not plane.has_regions(metric):
        raise ValueError(
            f"regions= needs one or two columns and a metric among {', '.join(PLAIN_METRICS)}; "
            f"got {plane.d} columns and {metric!r}."
        )
    if paths and not 0 <= codes.max() < len(centers):
        raise ValueError(f"paths= needs labels from 0 to {len(centers) - 1}, one for each centre.")
    tints = plane.regions(centers, metric, p) if regions else []
    ax = panels(size=(6, 2) if plane.d == 1 else None)[1][0] if ax is None else ax
    xy, codes = plane.project(centers), codes[plane.rows]
    draw_regions(ax, tints)
    if paths:
        draw_paths(ax, plane, codes, xy, plane.has_stairs(metric, p))
    draw_points(ax, plane.points, codes)
    draw_centers(ax, xy)
    draw_names(ax, plane.points, plane.drawn(names))
    if regions or plane.d == 1:
        fit_to_plane(ax, plane)
    else:
        ax.margins(0.1)
        # Axes that share both limits can only keep them equal by changing their shape.
        groups = ax.get_shared_x_axes(), ax.get_shared_y_axes()
        shared = any(len(group.get_siblings(ax)) > 1 for group in groups)
        ax.set_aspect("equal", adjustable="box" if shared else "datalim")
    if plane.d > 2:
        for n, (axis, share) in enumerate(zip((ax.xaxis, ax.yaxis), plane.shares, strict=True), 1):
            axis.set_label_text(f"PCA {n} ({share:.0%} of the variance)", fontsize=9)
    if title is not None:
        ax.set_title(str(title), fontsize=11, color=INK, parse_math=False)
    return ax


def _label_codes(labels: Any, n: int) -> np.ndarray:
    values = np.full(n, -1) if labels is None else np.asarray(labels)
    if values.shape != (n,):
        raise ValueError(f"There are {n} points but labels has shape {values.shape}.")
    if values.dtype.kind in "iubf":
        return np.nan_to_num(values, nan=-1).astype(int)
    sortable = values.astype(str) if values.dtype == object else values
    return np.unique(sortable, return_inverse=True)[1]


def look(k: int) -> dict[str, Any]:
    """Cluster k's colour and shape."""
    if k < 0:
        return {"color": GREY, "marker": "o"}
    return {"color": COLORS[k % len(COLORS)], "marker": MARKERS[k % len(MARKERS)]}


def halo(width: float) -> list[Any]:
    return [withStroke(linewidth=width, foreground="white")]


def _scatter(ax: Axes, x: Any, y: Any, area: Any, k: int, **options: Any) -> None:
    ax.scatter(x, y, s=area * _AREAS.get(look(k)["marker"], 1), **look(k), **options)


def point_area(n: int) -> float:
    return float(np.clip(220 / np.sqrt(n), 5, 50))


def fit_to_plane(ax: Axes, plane: Plane) -> None:
    ax.set(xlim=(plane.low[0], plane.high[0]), ylim=(plane.low[1], plane.high[1]), aspect="equal")
    if plane.d == 1:
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)


def draw_regions(ax: Axes, regions: list[Region]) -> None:
    for k, region in enumerate(regions):
        outlines = [Path([*xy, xy[0]], closed=True) for xy in region if len(xy) > 2]
        tint = tuple(0.87 + 0.13 * np.array(to_rgb(look(k)["color"])))
        outline = Path.make_compound_path(*outlines)
        ax.add_artist(PathPatch(outline, fc=tint, ec="#aab2bb", lw=0.7, zorder=0, in_layout=False))


def draw_paths(
    ax: Axes, plane: Plane, labels: np.ndarray, centers: np.ndarray, stairs: bool
) -> None:
    starts, labels = plane.points[labels >= 0], labels[labels >= 0]
    ends = centers[labels]
    corners = np.column_stack([ends[:, 0], starts[:, 1]]) if stairs else starts
    routes, colors = np.stack([starts, corners, ends], axis=1), [look(k)["color"] for k in labels]
    width = 1.5 if len(labels) < 50 else 0.5
    ax.add_collection(LineCollection(list(routes), colors=colors, lw=width, alpha=0.55, zorder=1))


def draw_points(ax: Axes, xy: np.ndarray, labels: np.ndarray, scale: Any = 1.0) -> None:
    areas = np.broadcast_to(scale * point_area(len(xy)), len(xy))
    for k in np.unique(labels):
        x, y = xy[labels == k].T
        _scatter(ax, x, y, areas[labels == k], k, lw=0, alpha=0.85, zorder=2)


def draw_centers(ax: Axes, xy: np.ndarray) -> None:
    area = 130 if len(xy) <= 12 else 60
    for k, (x, y) in enumerate(xy):
        _scatter(ax, x, y, area, k, edgecolors=INK, lw=1.4, path_effects=halo(3.5), zorder=4)


def draw_names(ax: Axes, xy: np.ndarray, names: Sequence[str], side: int = 1) -> None:
    for (x, y), name in zip(xy, names, strict=False):
        ax.annotate(
            name,
            (x, y),
            (7 * side, 6),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            fontsize=9,
            color=INK,
            path_effects=halo(2.5),
            parse_math=False,
            zorder=5,
        )
