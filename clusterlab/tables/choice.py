"""What the sweep over K found, in numbers and in plain words."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from clusterlab.tables.document import Block, Document, Picture

STABLE = 0.8  # mean adjusted Rand index between the clustering and its resampled refits
LEAST_GAP = 0.05  # a cost about 5% below the references'; their own misfit stays under this
GAP_ERRORS = 4  # wide, because it is tried at every K with an error taken from few references
GAP_ERRORS_AT_VALLEY = 3.5  # one K, with evidence of its own
TITLES = {
    "silhouette": "Silhouette",
    "sse": "SSE",
    "cost": "Cost",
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
        The K with the highest silhouette, or the one that was asked for.
    ranking
        Every candidate, by falling silhouette.
    table
        One row for each K: ``silhouette``, ``sse`` (``cost`` for K-medoids), ``q``, ``gap``,
        ``gap_error`` and ``stability``.
    models
        The fitted estimator for each K.
    rows, n_rows
        The positions of the rows that were judged, and how many rows there were in all.
    has_valley
        Whether points thin out between most neighbouring clusters at ``k``.
    """

    k: int
    ranking: list[int]
    table: pd.DataFrame
    models: dict[int, Any]
    rows: np.ndarray
    n_rows: int
    has_valley: bool

    @property
    def verdict(self) -> Literal["clear", "weak", "none"]:
        """``"clear"`` clusters at ``k``, only ``"weak"`` signs of any, or ``"none"`` at any K."""
        gap, error = self.table.loc[self.k, ["gap", "gap_error"]]
        hint = self.has_valley and gap > LEAST_GAP + 2 * error
        if not (hint or self._beats_noise.any()):
            return "none"
        return "weak" if self._doubt else "clear"

    @property
    def _beats_noise(self) -> pd.Series:
        gap = self.table["gap"]
        errors = np.where((gap.index == self.k) & self.has_valley, GAP_ERRORS_AT_VALLEY, GAP_ERRORS)
        return (gap > LEAST_GAP) & (gap > errors * self.table["gap_error"])

    @property
    def _doubt(self) -> str:
        if self.table["stability"][self.k] < STABLE:
            return "the groups change when the rows are resampled"
        if not self.has_valley:
            return "groups run into one another"
        return "" if self._beats_noise[self.k] else "groups this tight may be chance"

    @property
    def picks(self) -> dict[str, int]:
        """The K that each index prefers. SSE always falls with K, so it has no pick."""
        table = self.table
        top = table.loc[table["gap"].idxmax()]
        enough = table["gap"] >= top["gap"] - 2 * top["gap_error"]
        steady = table["stability"] >= table["stability"].max() - 0.02
        return {
            "silhouette": self.ranking[0],
            "q": int(table["q"].idxmin()),
            "gap": int(enough.idxmax()) if self._beats_noise.any() else 1,
            "stability": next(k for k in self.ranking if steady[k]),
        }

    @property
    def summary(self) -> str:
        """The verdict, and where the indices disagree, as a short paragraph."""
        if self.verdict == "none":
            return (
                "No clusters found: at no K do the rows group clearly better than data with no "
                f"clusters in it. Treat the K = {self.k} groups as arbitrary slices."
            )
        if self.verdict == "clear":
            text = f"Clear clusters at K = {self.k}."
        else:
            text = f"K = {self.k} is not clear-cut: the data has some structure, but {self._doubt}."
        picks = self.picks
        if len(set(picks.values())) == 1:
            text += f" Silhouette, Q, gap and stability all prefer K = {self.ranking[0]}."
        else:
            wishes = (f"{TITLES[name]} {k}" for name, k in picks.items())
            text += f" The indices disagree on the best K: {', '.join(wishes)}."
        if len(self.ranking) > 2 and self.ranking[0] == max(self.ranking):
            text += f" The best K is the largest tried: pass k=range(2, {2 * self.ranking[0] + 1})."
        return text

    def _blocks(self) -> list[Block]:
        return [self.summary, *self._evidence()]

    def _evidence(self) -> list[Block]:
        shown = self.table.drop(columns="gap_error")
        cost = shown.columns[1]
        texts = shown.map("{:z.2f}".format).assign(
            silhouette=shown["silhouette"].map("{:z.3f}".format),
            **{cost: shown[cost].map(("{:,.0f}" if shown[cost].min() >= 100 else "{:.3g}").format)},
            rank=[str(self.ranking.index(k) + 1) for k in shown.index],
        )
        for name, k in self.picks.items():
            if k > 1:
                texts.loc[k, name] = "*" + texts.loc[k, name]
        key = (
            "* marks each index's pick; the gap's is the first K near its highest. "
            "Higher is better for silhouette, gap (the lead over data "
            "with no clusters) and stability (agreement between resamples); lower for Q. "
            f"{TITLES[cost]} always falls: look for a bend."
        )
        if len(self.rows) < self.n_rows:
            key += f" K was judged on a sample of {len(self.rows):,} of the {self.n_rows:,} rows."
        return [
            Picture("k_chart", (self,), f"Five indices against K. {self.summary}"),
            texts.rename(columns={**TITLES, "rank": "Rank"}),
            key,
        ]
