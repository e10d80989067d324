"""The report's pictures. Importing this loads matplotlib."""

import textwrap
from itertools import islice

import numpy as np
import pandas as pd
from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clusterlab.show.plane import Plane
from clusterlab.show.plots import clusters, look, panels
from clusterlab.tables.columns import Column

LONGEST_LABEL = 40
MOST_PROFILED, MOST_BARS = 12, 60


def cluster_map(X: np.ndarray, labels: np.ndarray) -> Figure:
    """Draw the points by cluster, and number each cluster at its mean."""
    fig, (ax,) = panels(size=(4.8, 4))
    present = np.unique(labels)
    means = np.array([X[labels == label].mean(axis=0) for label in present])
    clusters(X, labels, ax=ax, title="Map")
    _number(ax, present, Plane(X).project(means))
    return fig


def column_map(columns: list[Column], labels: np.ndarray, logged: dict[str, float]) -> Figure:
    """Draw one or two columns in their own units, on a log scale where they were clustered so."""
    fig, (ax,) = panels(size=(4.8, 4))
    # A single column is spread out by cluster, since there is no second one to draw.
    xy = np.column_stack([*(column.values for column in columns), labels][:2])
    known = ~np.isnan(xy).any(axis=1)
    xy, labels = xy[known], labels[known]
    present = np.unique(labels)
    for label in present:
        ax.scatter(*xy[labels == label].T, s=14, lw=0, alpha=0.8, **look(label))
    _number(ax, present, np.array([np.median(xy[labels == label], axis=0) for label in present]))
    ax.set(title="Map", ylabel="cluster", **({"yticks": present} if len(columns) == 1 else {}))
    for place, (axis, column) in enumerate(zip("xy", columns, strict=False), 1):
        getattr(ax, f"set_{axis}label")(
            **_legible(column.name, f"used column {place}", axis + "label")
        )
        if column.name in logged and np.nanmin(column.values) <= 0:
            getattr(ax, f"set_{axis}scale")("symlog", linthresh=2 * logged[column.name])
        elif column.name in logged:
            getattr(ax, f"set_{axis}scale")("log")
    return fig


def profile_plot(points: pd.DataFrame, labels: np.ndarray) -> Figure:
    """Draw each cluster's mean and standard deviation, where the clusters differ most."""
    groups = ((points - points.mean()) / points.std()).groupby(labels)
    means, spreads, k = groups.mean(), groups.std().fillna(0), groups.ngroups
    power = (means**2).mul(groups.size(), axis=0).sum().reset_index(drop=True)
    shown = power.nlargest(np.clip(MOST_BARS // k, 1, MOST_PROFILED)).index
    height = np.clip(1.2 + len(shown) * (0.12 + 0.08 * k), 4, 7)
    # The labels are wrapped to a known width, which spares the slow automatic layout.
    fig, (ax,) = panels(size=(3.9, height), layout="none")
    fig.subplots_adjust(0.4, (0.6 + 0.22 * -(-k // 5)) / height, 0.98, 1 - 0.3 / height)
    for label in range(k):
        x, spread = means.iloc[label, shown], spreads.iloc[label, shown]
        y = np.arange(len(shown)) + 0.7 * ((label + 0.5) / k - 0.5)
        ax.hlines(y, x - spread, x + spread, color=look(label)["color"], lw=1.5)
        ax.plot(x, y, ls="", ms=5, label=str(label), **look(label))
    ax.axvline(0, color="grey", linewidth=0.5, zorder=0)
    ax.set(ylim=(len(shown) - 0.5, -0.5), yticks=[])
    ax.set_title("Profiles: mean ± SD", fontsize=11)
    ax.set_xlabel("SDs from the overall mean", fontsize=9)
    for y, place in enumerate(shown):
        text = _legible(points.columns[place], f"prepared column {place + 1}", "s")
        ax.text(
            -0.02, y, size=9, ha="right", va="center", transform=ax.get_yaxis_transform(), **text
        )
        ax.axhline(y + 0.5, color="grey", linewidth=0.3)
    fig.legend(loc="lower center", ncols=min(k, 5), frameon=False, handletextpad=0)
    return fig


def _legible(name: str, substitute: str, key: str) -> dict:
    """Arguments that draw a name in a font that has its letters, or else draw the substitute."""
    letters, usual = {*map(ord, name)}, font_manager.findfont(font_manager.FontProperties())
    letters -= font_manager.get_font(usual).get_charmap().keys()
    # "Last Resort" covers everything, with boxes.
    others = (
        font.name
        for font in (font_manager.fontManager.ttflist if letters else ())
        if "Last Resort" not in font.name
        and letters <= font_manager.get_font(font.fname).get_charmap().keys()
    )
    extra = list(islice(others, 1))
    text = textwrap.fill(name[:LONGEST_LABEL], 20) if extra or not letters else substitute
    return {key: text, "parse_math": False, "fontfamily": [*rcParams["font.family"], *extra]}


def _number(ax: Axes, labels: np.ndarray, places: np.ndarray) -> None:
    for label, (x, y) in zip(labels, places, strict=True):
        badge = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": look(label)["color"], "lw": 2}
        size = 10 if len(labels) < 15 else 6
        ax.text(x, y, str(label), size=size, ha="center", va="center", bbox=badge, zorder=5)


def silhouette_plot(labels: np.ndarray, widths: np.ndarray) -> Figure:
    """Draw each point's silhouette as a bar, sorted within its cluster."""
    fig, (ax,) = panels(size=(3.8, 4))
    present = np.unique(labels)
    top, middles, space = 0.0, [], len(labels) / max(30, 4 * len(present))
    for label in present:
        bars = np.sort(widths[labels == label])[::-1]
        edges = top + np.arange(len(bars) + 1)
        ax.stairs(bars, edges, orientation="horizontal", fill=True, color=look(label)["color"])
        middles.append(edges.mean())
        top = edges[-1] + space
    ax.axvline(widths.mean(), color="grey", linestyle="--", linewidth=1)
    ax.set(xlim=(min(-0.1, widths.min()), 1), ylim=(top, -space), ylabel="cluster")
    every = 1 + len(present) // 16
    ax.set_yticks(middles[::every], map(str, present[::every]))
    ax.set_xlabel("near 1: well placed; below 0: nearer another", fontsize=9)
    ax.set_title(f"Silhouettes, mean {widths.mean():.2f}", fontsize=11)
    return fig
