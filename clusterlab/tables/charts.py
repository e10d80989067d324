"""The report's pictures. Importing this loads matplotlib."""

import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.figure import Figure

from clusterlab.show.plane import Plane
from clusterlab.show.plots import clusters, look, panels

LONGEST_LABEL = 40
MOST_PROFILED, MOST_BARS = 12, 60


def cluster_map(points: pd.DataFrame, labels: np.ndarray) -> Figure:
    """Draw the points by cluster, and number each cluster at its mean."""
    fig, (ax,) = panels(size=(4.8, 4))
    X, means = points.to_numpy(), points.groupby(labels).mean()
    clusters(X, labels, ax=ax, title="Map")
    for label, (x, y) in zip(means.index, Plane(X).project(means.to_numpy()), strict=True):
        badge = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": look(label)["color"], "lw": 2}
        size = 10 if len(means) < 15 else 6
        ax.text(x, y, str(label), size=size, ha="center", va="center", bbox=badge, zorder=5)
    for place, axis in enumerate([ax.xaxis, ax.yaxis][: X.shape[1]] if X.shape[1] <= 2 else []):
        text, font = _legible(points.columns, place)
        axis.set_label_text(f"{text}, as prepared", **font)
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
        text, font = _legible(points.columns, place)
        beside = {"ha": "right", "va": "center", "transform": ax.get_yaxis_transform()}
        ax.text(-0.02, y, textwrap.fill(text, 20), **beside, **font, size=9)
        ax.axhline(y + 0.5, color="grey", linewidth=0.3)
    fig.legend(loc="lower center", ncols=min(k, 5), frameon=False, handletextpad=0)
    return fig


def _legible(names: pd.Index, place: int) -> tuple[str, dict]:
    """A column's name and a font that has its letters, or else its number."""
    name, usual = names[place][:LONGEST_LABEL], font_manager.FontProperties()
    paths = [font_manager.findfont(usual), *(f.fname for f in font_manager.fontManager.ttflist)]
    for path in paths:
        has_letters = {*map(ord, name)} <= font_manager.get_font(path).get_charmap().keys()
        if has_letters and "LastResort" not in path:  # which covers everything, with boxes
            return name, {"parse_math": False, "font": Path(path)}
    return f"column {place + 1}", {}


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
