"""Write results into docs/benchmarks.md, and draw its chart from that page."""

import re
import statistics
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.harness import Race

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
CHARTED = {
    "start": "K-means from one start",
    "default": "Default KMeans against n_init=10",
    "medoids": "K-medoids against FasterPAM",
    "scores": "Scores",
}


def _section(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)


def write(name: str, races: list[Race]) -> None:
    lines = ["", "| work | clusterlab | peer | speed-up |", "| --- | --- | --- | --- |"]
    for race in races:
        # Where quality is the point, every peer's cost matters and not only the fastest's.
        peers = race.results[1:] if name == "unseen" else filter(None, [race.fastest_peer])
        shown = "<br>".join(f"{peer.name}: {peer}" for peer in peers)
        ratio = f"{race.ratio:.2f}×" if race.ratio else ""
        lines.append(f"| {race.work} | {race.ours} | {shown} | {ratio} |")
    if name == "start":
        mean = statistics.geometric_mean(race.ratio for race in races if race.ratio)
        lines.append(f"| **geometric mean** | | | **{mean:.2f}×** |")
    page = _section(name).sub("\n".join(lines) + "\n\n", PAGE.read_text("utf-8"), count=1)
    PAGE.write_text(page, "utf-8")
    _chart(page)


def _chart(page: str) -> None:
    figure = Figure((7.5, 8), layout="constrained")
    axes = figure.subplots()
    for name, title in CHARTED.items():
        rows = re.findall(r"^\| (.+?) \|.* ([\d.]+)× \|$", _section(name).findall(page)[0], re.M)
        works = [work + " " * list(CHARTED).index(name) for work, _ in rows]
        bars = axes.barh(works, [float(ratio) for _, ratio in rows], label=title)
        axes.bar_label(bars, fmt="%.1f×", padding=2, fontsize=8)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xlabel="the peer's time ÷ ours (right of the line, we are faster)")
    axes.margins(x=0.08, y=0.01)
    axes.invert_yaxis()
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize=9)
    figure.savefig(PAGE.with_suffix(".png"), dpi=110, metadata={"Software": None})
