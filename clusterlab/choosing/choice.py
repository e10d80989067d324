"""What the sweep over K found, in numbers, in plain words and in a chart."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from clusterlab.choosing.rule import CHANCE, RULE, has_clusters, rank
from clusterlab.show.document import Block, Document, Picture, closed
from clusterlab.show.wording import fixed, listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENOUGH_ROWS = 50
LEAST_SILHOUETTE = 0.25
LEAST_ELBOW = 1.5  # a fainter elbow is not worth naming
INDICES = ["elbow", "valley", "silhouette", "gap", "stability"]  # in each, higher is better
TITLES = {name: name.capitalize() for name in ["cost", *INDICES]} | {"sse": "SSE"}


@dataclass(frozen=True, eq=False, repr=False)
class KChoice(Document):
    """The result of :func:`choose_k`. Print it, or display it in Jupyter.

    ``k`` is the first K of ``ranking``, or the one that was asked for. ``table`` has each K's
    indices, and ``models`` its fit. ``rows`` are the positions of the rows that were judged, among
    ``n_rows`` in all.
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
    def verdict(self) -> Literal["clear", "weak", "none", "too few rows"]:
        """``"clear"`` clusters at ``k``, ``"weak"`` ones, ``"none"`` at any K, or no telling."""
        if not (self._objection or self._doubt(self.k)):
            return "clear"
        if len(self.rows) < ENOUGH_ROWS:
            return "too few rows"
        return "weak" if has_clusters(self.table) else "none"

    @property
    def scales(self) -> list[int]:
        """Each K that is an elbow with clear clusters. Two of them mean groups within groups."""
        elbows = self.table.index[self.table["elbow"] >= LEAST_ELBOW]
        return [int(k) for k in elbows if not self._doubt(k)]

    @property
    def picks(self) -> dict[str, int]:
        """The K that each index prefers. The gap prefers 1 if no K beats its references."""
        table, top = self.table, self.table["gap"].idxmax()
        enough = table["gap"] >= table["gap"][top] - 2 * table["gap_error"][top]
        steady = table["stability"] >= table["stability"].max() - 0.02
        return {
            "elbow": int(table["elbow"].idxmax()),
            "silhouette": int(table["silhouette"].idxmax()),
            "q": int(table["q"].idxmin()),
            "gap": int(enough.idxmax()) if has_clusters(self.table) else 1,
            "stability": next(k for k in self.ranking if steady[k]),
        }

    @property
    def summary(self) -> str:
        """The verdict, the figure that decided it and any rival K, as a short paragraph."""
        k, verdict, doubt = self.k, self.verdict, self._objection or self._doubt(self.k)
        if verdict == "too few rows":
            return (
                f"Too few rows to tell: with {len(self.rows)} rows, the {k} groups may be real or "
                f"may be chance. They are not clear, because {doubt}."
            )
        if verdict == "none":
            return (
                "No clusters found: at no K do the rows group clearly better than data with no "
                f"clusters in it. Treat the K = {k} groups as slices of one cloud."
            )
        if verdict == "weak":
            return f"The data has structure, but K = {k} is not clear-cut: {doubt}.{self._rivals()}"
        return (
            f"Clear clusters at K = {k}: the rows thin out between them (valley "
            f"{self.table['valley'][k]:.2f}, where {CHANCE:g} is needed).{self._rivals()}"
        )

    def _doubt(self, k: int) -> str:
        """Why the clusters at ``k`` are not clear, or "" if they are."""
        scores = self.table.loc[k]
        for index, needed, doubt in [
            ("valley", CHANCE, "some groups touch or are small"),
            ("silhouette", LEAST_SILHOUETTE, "the groups are wide for the distances between them"),
            ("gap", scores["gap_needed"], "groups this tight also arise without clusters"),
        ]:
            if scores[index] < needed:
                found, needed = fixed(scores[index], 0.1), f"{needed:.2f}"
                found = f"just under {found}" if found == needed else found
                return f"{doubt} ({index} {found}, where {needed} is needed)"
        return ""

    def _rivals(self) -> str:
        best, scales = self.ranking[0], [k for k in self.scales if k != self.k]
        text = "" if best == self.k else f" The rule would choose K = {best}."
        if scales and not self._objection:
            text += f" There are clear clusters at another scale, K = {listing(scales)}."
        last, cost = self.table.index[-1], self.table.iloc[-1, 0]
        if len(self.table) > 2 and last in (best, self.picks["silhouette"]) and cost > 0:
            text += f" K = {last} is the largest tried: pass a longer range as k=."
        return text

    def figure(self) -> "Figure":
        """Draw the indices against K, as a matplotlib figure."""
        from clusterlab.show.plots import panels  # This loads matplotlib.

        fig, axes = panels(6, columns=2, size=(4.8, 4.8), sharex=True)
        for ax, name in zip(axes, [self.table.columns[0], *INDICES], strict=True):
            ax.update_datalim([(self.k, 0)])  # from zero, so that small differences look small
            ax.plot(self.table[name], marker=".")
            ax.axvline(self.k, color="grey", linestyle=":", linewidth=1)
            ax.locator_params("x", nbins=5, integer=True, min_n_ticks=1)
            ax.set_title(TITLES[name], fontsize=10)
        fig.supxlabel("K", fontsize=10)
        return closed(fig)

    def _blocks(self) -> list[Block]:
        return [self.summary, *self.evidence()]

    def evidence(self) -> list[Block]:
        """The chart, the table and their key, as parts of a document."""
        indices, cost = self.table[INDICES], self.table.iloc[:, 0]
        texts = indices.map(partial(fixed, spread=0.1))
        texts = texts.mask(indices == indices.max(), "*" + texts)
        texts.insert(0, str(cost.name), cost.map(partial(fixed, spread=cost.median() / 10 or 1)))
        key = (
            f"{RULE} A valley of {CHANCE:g} or more means that the rows thin out between clusters, "
            "and one of 0 or less is a ridge. The gap is their lead over data with no clusters, "
            "and stability is how well resamples agree. * marks the highest value of each index."
        )
        if len(self.rows) < self.n_rows:
            key += f" K was judged on a sample of {len(self.rows):,} of the {self.n_rows:,} rows."
        chart = Picture(self.figure, f"Six indices against K, with K = {self.k} marked.")
        return [[chart], texts.rename(columns=TITLES), key]
