"""The report's tables as text, cut down to what fits on a page or two."""

import textwrap

import numpy as np
import pandas as pd

from clusterlab.show.document import Block, Heading
from clusterlab.show.wording import count, listing
from clusterlab.tables.cells import tidy
from clusterlab.tables.columns import FEW_LEVELS
from clusterlab.tables.preparation import Preparation
from clusterlab.tables.profile import Profile

SHOWN_COLUMNS = 15
SIDE_BY_SIDE = 6  # more clusters than this get a row each
LONGEST_CELL = 200


def left_out(reasons: dict[str, str]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for name, why in reasons.items():
        groups.setdefault(why, []).append(name)
    lines = [f"Left out, {why}: {listing(names)}." for why, names in groups.items()]
    more = ["Further reasons are in report.left_out."] * (len(lines) > FEW_LEVELS)
    return lines[:FEW_LEVELS] + more


def groups(clusters: pd.DataFrame) -> list[str]:
    lines = []
    for label, size, silhouette, _, apart in clusters.itertuples():
        facts = f"{count(size, 'row')}, {size / clusters['size'].sum():.0%}".replace(" 0%", " <1%")
        facts += "" if np.isnan(silhouette) else f", silhouette {silhouette:z.2f}"
        lines.append(f"Cluster {label} ({facts}): {apart}.")
    return lines


def most_telling(profiles: list[Profile], sizes: np.ndarray) -> list[Profile]:
    """The columns in which the clusters differ most, in the table's order."""
    power = np.array([profile.leads**2 @ sizes for profile in profiles])
    return [profiles[place] for place in sorted(np.argsort(-power, kind="stable")[:SHOWN_COLUMNS])]


def averages(shown: list[Profile], data: Preparation, average: str) -> list[Block]:
    kinds = {bool(column.levels) for column in data.columns}
    titles = [f"{average}s"] * (False in kinds) + ["commonest categories"] * (True in kinds)
    blocks: list[Block] = [Heading(" and ".join(titles).capitalize())]
    if len(shown) < len(data.columns):
        blocks.append(
            f"The {len(shown)} of {len(data.columns):,} columns in which the groups differ most. "
            "All are in report.profile."
        )
    return [*blocks, _by_cluster(pd.DataFrame({profile.name: profile.texts for profile in shown}))]


def typical_rows(shown: list[Profile], data: Preparation, positions: np.ndarray) -> list[Block]:
    """One real row for each cluster. Its unused columns often say who it is."""
    table, many = data.table, len(positions) > SIDE_BY_SIDE
    rows = table.cells.iloc[positions].astype(object).set_axis(table.names, axis=1)
    by_variety = sorted(data.left_out, key=lambda name: -rows[name].map(str).nunique())
    names = {*by_variety[: 3 if many else 6], *(p.name for p in shown if not many)}
    if not names:
        return []
    rows = rows[[name for name in table.names if name in names]]
    texts = rows.map(_cell_text).mask(rows.isna(), "")
    texts.insert(0, "row", list(map(str, rows.index)), allow_duplicates=True)
    numbering = "as a spreadsheet numbers them" if table.source else "by their index"
    return [Heading(f"Most typical rows, {numbering}"), _by_cluster(texts.reset_index(drop=True))]


def _cell_text(cell: object) -> str:
    text = f"{cell:.7g}" if isinstance(cell, float) and abs(cell) < 1e7 else tidy(cell)
    return textwrap.shorten(text, LONGEST_CELL, placeholder="...")


def agreement(comparison: pd.DataFrame, best: pd.DataFrame) -> list[Block]:
    """The closest unused categories, and the counts of the ``best`` one in each cluster."""
    texts = comparison.head(5).map("{:z.2f}".format).assign(levels=comparison["levels"].astype(str))
    blocks: list[Block] = [
        Heading("Compared with categories that were not used"),
        texts.set_axis(["levels", "adjusted Rand index", "Cramér's V"], axis=1),
        "The adjusted Rand index is 1 if the groups are the category's own, and near 0 by chance. "
        "Cramér's V is also high if one merely subdivides the other.",
    ]
    if max(best.shape) <= FEW_LEVELS and comparison["cramers_v"].iloc[0] >= 0.3:
        blocks += [f"Rows in each cluster, by {best.index.name}:", best.map("{:,}".format)]
    return blocks


def _by_cluster(texts: pd.DataFrame) -> pd.DataFrame:
    return (texts.T if len(texts) <= SIDE_BY_SIDE else texts).rename_axis("cluster")
