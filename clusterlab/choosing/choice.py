"""What the sweep over K found, in numbers and in plain words."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from clusterlab.choosing.rule import CHANCE, rank
from clusterlab.show.document import Block, Document, Picture, closed
from clusterlab.show.wording import fixed, listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENOUGH_ROWS = 50
LEAST_SILHOUETTE = 0.25
LEAST_ELBOW, SHARP_ELBOW = 1.5, 2.0  # worth naming, and more than a smooth curve has
SHOWN_K = 12
TITLES = {
    "sse": "SSE",
    "cost": "Cost",
    "elbow": "Elbow",
    "valley": "Valley",
    "silhouette": "Silhouette",
    "q": "Q",
    "gap": "Gap",
    "stability": "Stability",
}


@dataclass(frozen=True, eq=False, repr=False)
class KChoice(Document):
    """The result of :func:`choose_k`. Print it, or display it in Jupyter.

    Attributes
    ----------
    k
        The first K of ``ranking``, or the one that was asked for.
    table
        One row for each K: ``sse`` (``cost`` for K-medoids), ``elbow``, ``valley``,
        ``silhouette``, ``q``, ``stability``, ``gap``, ``gap_error`` and ``gap_needed``.
    models
        The fitted model for each K.
    rows, n_rows
        The positions of the rows that were judged, and how many rows there were in all.
    """

    k: int
    table: pd.DataFrame
    models: dict[int, Any]
    rows: np.ndarray
    n_rows: int
    _objection: str = ""  # a reason, from outside the indices, why the clusters are not clear

    @property
    def ranking(self) -> list[int]:
        """Every candidate, in the order in which the rule of :func:`choose_k` prefers them."""
        return rank(self.table)

    @property
    def has_valley(self) -> bool:
        """Whether points thin out between all neighbouring clusters at ``k``."""
        return bool(self.table["valley"][self.k] >= CHANCE)

    @property
    def verdict(self) -> Literal["clear", "weak", "none", "too few rows"]:
        """``"clear"`` clusters at ``k``, ``"weak"`` ones, ``"none"`` at any K, or no telling."""
        if not (self._objection or self._doubt(self.k)):
            return "clear"
        if len(self.rows) < ENOUGH_ROWS:
            return "too few rows"
        return "weak" if (self._gap_margin > 0).any() else "none"

    @property
    def scales(self) -> list[int]:
        """Each K that is an elbow with clear clusters. Two of them mean groups within groups."""
        elbows = self.table.index[self.table["elbow"] >= LEAST_ELBOW]
        return [int(k) for k in elbows if not self._doubt(k)]

    @property
    def picks(self) -> dict[str, int]:
        """The K that each index prefers. The gap prefers 1 if no K beats its references."""
        table, ranking = self.table, self.ranking
        top = table.loc[table["gap"].idxmax()]
        enough = table["gap"] >= top["gap"] - 2 * top["gap_error"]
        steady = table["stability"] >= table["stability"].max() - 0.02
        return {
            "elbow": ranking[0],
            "silhouette": int(table["silhouette"].idxmax()),
            "q": int(table["q"].idxmin()),
            "gap": int(enough.idxmax()) if (self._gap_margin > 0).any() else 1,
            "stability": next(k for k in ranking if steady[k]),
        }

    @property
    def summary(self) -> str:
        """The verdict, the figure that decided it and any rival K, as a short paragraph."""
        k, scores, verdict = self.k, self.table.loc[self.k], self.verdict
        doubt = self._objection or self._doubt(k)
        if verdict == "too few rows":
            return (
                f"Too few rows to tell: with {len(self.rows)} rows, the {k} groups may be real or "
                f"may be chance. They are not clear, because {doubt}."
            )
        if verdict == "none":
            best = int(self._gap_margin.idxmax())
            close = self._gap_margin[best] > -self.table["gap_error"][best] / 2
            return (
                f"No clusters found{', narrowly' if close else ''}: at no K do the rows group "
                "clearly better than data with no clusters in it "
                f"(at best, K = {best}, {self._gap_shortfall(best)}). "
                f"Treat the K = {k} groups as slices of one cloud."
            )
        if verdict == "weak":
            return f"The data has structure, but K = {k} is not clear-cut: {doubt}.{self._rivals()}"
        return (
            f"Clear clusters at K = {k}: the rows thin out between them (valley "
            f"{scores['valley']:.1f}, where {CHANCE:.0f} is needed).{self._rivals()}"
        )

    @property
    def _gap_margin(self) -> pd.Series:
        return self.table["gap"] - self.table["gap_needed"]

    def _gap_shortfall(self, k: int) -> str:
        gap, needed = self.table.loc[k, ["gap", "gap_needed"]]
        return f"the gap is {fixed(gap, 0.01)}, where {needed:.3f} is needed"

    def _doubt(self, k: int) -> str:
        """Why the clusters at ``k`` are not clear, or "" if they are."""
        valley, silhouette = self.table.loc[k, ["valley", "silhouette"]]
        if valley < CHANCE:
            return (
                f"some groups {'run into one another' if valley < 0 else 'touch or are small'} "
                f"(valley {fixed(np.floor(10 * valley) / 10, 1)}, where {CHANCE:.0f} is needed)"
            )
        if silhouette < LEAST_SILHOUETTE:
            return (
                "the groups are wide beside the distances between them (silhouette "
                f"{np.floor(100 * silhouette) / 100:z.2f}, where {LEAST_SILHOUETTE} is needed)"
            )
        if self._gap_margin[k] <= 0:
            return f"groups this tight also arise without clusters ({self._gap_shortfall(k)})"
        return ""

    def _rivals(self) -> str:
        best, *rest = self.ranking
        elbows, by_silhouette = self.table["elbow"], self.picks["silhouette"]
        scales = [k for k in self.ranking if k in self.scales and k != self.k]
        scales = [] if self._objection else scales[:2]
        close = [k for k in rest[:2] if elbows[k] >= max(LEAST_ELBOW, 2 / 3 * elbows[best])]
        text = "" if best in (self.k, *scales) else f" The rule would choose K = {best}."
        if coarser := sorted(k for k in scales if k < self.k):
            text += f" There are clear clusters at a coarser scale, K = {listing(coarser)}."
        if finer := sorted(k for k in scales if k > self.k):
            text += f" There are clear clusters at a finer scale, K = {listing(finer)}."
        if close := sorted(set(close) - {self.k, *scales}):
            text += f" Also worth a look: K = {listing(close)}."
        if rest and elbows.max() < SHARP_ELBOW and self._doubt(self.k):
            text += " No elbow is sharp, so another K may serve as well."
        if by_silhouette not in (self.k, best, *scales):
            text += f" The silhouette disagrees, and prefers K = {by_silhouette}."
        last = max(self.ranking)
        rising = last == by_silhouette and self.table["silhouette"][last] >= LEAST_SILHOUETTE
        if len(rest) > 1 and (last == best or rising) and self.table.iloc[-1, 0] > 0:
            text += f" K = {last} is the largest tried: pass a longer range as k=."
        return text

    def figure(self) -> "Figure":
        """Draw the indices against K, as a matplotlib figure."""
        from clusterlab.choosing.chart import index_chart

        return closed(index_chart(self.table, self.k, TITLES))

    def _blocks(self) -> list[Block]:
        return [self.summary, *self.evidence()]

    def evidence(self) -> list[Block]:
        """The chart, the table and their key, as parts of a document."""
        table, picks = self.table, self.picks
        first = dict.fromkeys([self.k, *picks.values(), *self.scales, *self.ranking])
        shown = table.loc[sorted([k for k in first if k > 1][:SHOWN_K])]
        cost = table.columns[0]
        texts = shown[[name for name in TITLES if name in table]].map(partial(fixed, spread=0.1))
        texts[cost] = shown[cost].map(partial(fixed, spread=shown[cost].median() / 10 or 1))
        texts[["elbow", "valley"]] = shown[["elbow", "valley"]].map(partial(fixed, spread=1))
        for name, k in picks.items():
            if k > 1:
                texts.loc[k, name] = "*" + texts.loc[k, name]
        key = (
            f"K is the sharpest elbow of the log {TITLES[cost]}. The last elbow with a valley of "
            f"{CHANCE:.0f} or more wins instead if it comes later, or if the sharpest has a valley "
            f"below −{CHANCE:.0f}. The valley says how far the rows thin out between clusters, the "
            "gap how far they lead data with no clusters, and stability how well resamples agree. "
            f"Higher is better, except for {TITLES[cost]} and Q; * marks each index's pick."
        )
        if len(shown) < len(table):
            key += f" These are the best {len(shown)} of {len(table)} candidates."
        if len(self.rows) < self.n_rows:
            key += f" K was judged on a sample of {len(self.rows):,} of the {self.n_rows:,} rows."
        chart = Picture(self.figure, f"Six indices against K, with K = {self.k} marked.")
        return [[chart], texts.rename(columns=TITLES), key]
