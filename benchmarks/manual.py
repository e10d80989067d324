"""Write results into docs/benchmarks.md, and draw its chart from that page."""

import re
import statistics
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.harness import Race

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
CHARTED = {
    "untuned": "K-means from one start",
    "default": "Default KMeans against one start",
    "medoids": "K-medoids against FasterPAM",
    "wide": "Embeddings",
    "awkward": "Sparse and awkward data",
    "waits": "The longest waits",
}


def _section(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)


def write(name: str, races: list[Race]) -> None:
    page = PAGE.read_text("utf-8")
    ratios = [f"{race.ratio:.2f}×" if race.ratio else "" for race in races]
    rows = ["| work | clusterlab | peer | speed-up |", "| --- | --- | --- | --- |"]
    for race, ratio in zip(races, ratios, strict=True):
        # Where quality is the point, every peer's cost matters and not only the fastest's.
        peers = race.results[1:] if name in ("unseen", "default") else [race.fastest_peer]
        shown = "<br>".join(f"{peer.name}: {peer}" for peer in peers if peer)
        rows.append(f"| {race.work} | {race.ours} | {shown} | {ratio} |")
    if name in ("start", "untuned"):
        mean = statistics.geometric_mean(race.ratio for race in races if race.ratio)
        rows.append(f"| **geometric mean** | | | **{mean:.2f}×** |")
    page = _section(name).sub("\n" + "\n".join(rows) + "\n\n", page, count=1)
    PAGE.write_text(page, "utf-8")
    _chart(page)


def _chart(page: str) -> None:
    figure = Figure((7.5, 10), layout="constrained")
    axes = figure.subplots()
    for name, title in CHARTED.items():
        rows = re.findall(
            r"^\| ([^|]+) \|[^|]+\|[^|]+\| ([\d.]+)× \|", _section(name).findall(page)[0], re.M
        )
        works = [work + " " * list(CHARTED).index(name) for work, _ in rows]
        bars = axes.barh(works, [float(ratio) for _, ratio in rows], label=title)
        backing = {"color": "white", "pad": 0}  # The line at 1 would cross some labels.
        axes.bar_label(bars, fmt="%.2g×", padding=2, fontsize=8, bbox=backing)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xlabel="the peer's time ÷ ours (right of the line, we are faster)")
    axes.margins(x=0.08, y=0.01)
    axes.invert_yaxis()
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize=9)
    figure.savefig(PAGE.with_suffix(".png"), dpi=110, metadata={"Software": None})
