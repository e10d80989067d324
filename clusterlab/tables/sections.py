"""The report's tables as text, cut down to what fits on a page or two."""

import textwrap
from collections.abc import Collection

import numpy as np
import pandas as pd

from clusterlab.show.document import Block, Heading
from clusterlab.show.wording import count
from clusterlab.tables.cells import tidy
from clusterlab.tables.columns import Column
from clusterlab.tables.preparation import Preparation
from clusterlab.tables.profile import Profile
from clusterlab.tables.selection import COMPARED, FEW_LEVELS

SHOWN_COLUMNS = 15
SIDE_BY_SIDE = 6  # more clusters than this get a row each
LONGEST_CELL = 200
ROLES = ("used", "compared", "ignored")
_REASONS = {
    "number": "a measurement",
    "duration": "durations, in seconds",
    "rating": "ratings",
    "category": "few or no measurements",
}


def roles(data: Preparation, groups: Collection[str], numbers: list[Column]) -> pd.DataFrame:
    """Each column's role, its scale and the reason, in the table's order."""
    found = {name: ["ignored", "", why] for name, why in data.left_out.items()}
    scales = dict.fromkeys(groups, "category") | {column.name: "linear" for column in numbers}
    for name, scale in scales.items():
        found[name][:2] = "compared", scale
    for name in (name for name, row in found.items() if row == ["ignored", "", COMPARED]):
        found[name][2] = "no repeated values to compare"
    for column in data.columns:
        why = _REASONS.get(column.kind if isinstance(column.kind, str) else "rating", "")
        why = why if data.options.columns is None else "named in columns="
        scale = "category" if column.is_nominal else "ordered" if column.levels else "linear"
        if column.name in data.logged:
            scale, why = "log", "a long tail" if data.options.log is True else "named in log="
        found[column.name] = ["used", scale, why]
    table = pd.DataFrame.from_dict(found, orient="index", columns=["role", "scale", "why"])
    return table.loc[data.table.names].rename_axis("column")


def short_roles(table: pd.DataFrame) -> list[Block]:
    """The used columns first. In a wide table, many that are alike share a row."""
    rows: dict[str, tuple] = {}
    for key, alike in table.groupby(list(table), sort=False):
        first, *others = alike.index
        is_many = len(table) > SHOWN_COLUMNS and len(others) > 2
        rows |= dict.fromkeys(
            [f"{first} and {len(others):,} more"] if is_many else alike.index, key
        )
    short = pd.DataFrame.from_dict(rows, orient="index", columns=table.columns)
    short = short.sort_values("role", key=lambda roles: roles.map(ROLES.index), kind="stable")
    return [
        short.rename_axis("column"),
        *["All are in report.columns."] * (len(short) < len(table)),
    ]


def groups(clusters: pd.DataFrame) -> list[str]:
    lines = []
    for label, row in clusters.iterrows():
        share = f"{row['size'] / clusters['size'].sum():.0%}"
        scores = [
            f"{name} {x:z.2f}" for name, x in row[["silhouette", "stability"]].dropna().items()
        ]
        facts = ", ".join([count(row["size"], "row"), "<1%" if share == "0%" else share, *scores])
        lines.append(f"Cluster {label} ({facts}): {row['sets_apart']}.")
    return [*lines, "Stability is 1 if refits always find the cluster again; doubt one below 0.75."]


def most_telling(profiles: list[Profile], sizes: np.ndarray) -> list[Profile]:
    """The columns in which the clusters differ most, in the table's order."""
    power = np.array([profile.leads**2 @ sizes for profile in profiles])
    return [profiles[place] for place in sorted(np.argsort(-power, kind="stable")[:SHOWN_COLUMNS])]


def averages(title: str, profiles: list[Profile], sizes: np.ndarray, attribute: str) -> list[Block]:
    shown = most_telling(profiles, sizes)
    rest = (
        f"The {len(shown)} of {len(profiles):,} columns in which the groups differ most. "
        f"All are in report.{attribute}."
    )
    texts = pd.DataFrame({profile.name: profile.texts for profile in shown})
    return [Heading(title), *[rest] * (len(shown) < len(profiles)), _by_cluster(texts)]


def typical_rows(
    shown: list[Profile], data: Preparation, unused: list[Column], typical: np.ndarray
) -> list[Block]:
    """One real row for each cluster. Its unused columns often say who it is."""
    table, many = data.table, len(typical) > SIDE_BY_SIDE
    rows = table.cells.iloc[data.kept[typical]].astype(object).set_axis(table.names, axis=1)
    by_variety = sorted(data.left_out, key=lambda name: -rows[name].map(str).nunique())
    names = {*by_variety[: 3 if many else 6], *(p.name for p in shown if not many)}
    if not names:
        return []
    rows = rows[[name for name in table.names if name in names]]
    texts = rows.map(_cell_text)
    # Measurements are written as the averages are, whatever the file's decimal mark.
    for column in (c for c in [*data.columns, *unused] if c.name in names and c.kind == "number"):
        values = column.values[typical]
        texts[column.name] = [
            column.with_unit(f"{x:,.7g}" if abs(x) < 1e7 else f"{x:,.0f}") for x in values
        ]
        rows[column.name] = values
    texts = texts.mask(rows.isna().to_numpy(), "")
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
