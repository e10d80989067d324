"""The report's tables as text, cut down to what fits on a page or two."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from clusterlab.show.document import Block, Heading
from clusterlab.show.wording import count
from clusterlab.tables.columns import Column
from clusterlab.tables.preparation import Preparation
from clusterlab.tables.profile import Profile
from clusterlab.tables.selection import FEW_LEVELS

SHOWN_COLUMNS = 15
SIDE_BY_SIDE = 6  # more clusters than this get a row each
ROLES = {"used": 0, "compared": 1, "ignored": 2}
_REASONS = {"number": "a measurement", "duration": "durations", "category": "few measurements"}


def roles(data: Preparation, groups: Collection[str], numbers: list[Column]) -> pd.DataFrame:
    """Each column's role, its scale and the reason, in the table's order."""
    found = {name: ["ignored", "", why] for name, why in data.left_out.items()}
    scales = dict.fromkeys(groups, "category") | {column.name: "linear" for column in numbers}
    for name, scale in scales.items():
        found[name][:2] = "compared", scale
    for column in data.columns:
        why = _REASONS.get(str(column.kind), "ratings")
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
    for key, alike in sorted(table.groupby(list(table)), key=lambda group: ROLES[group[0][0]]):
        first, *others = names = list(alike.index)
        if len(table) > SHOWN_COLUMNS and len(others) > 2:
            names = [f"{first} and {len(others):,} more"]
        rows |= dict.fromkeys(names, key)
    short = pd.DataFrame.from_dict(rows, "index", columns=table.columns).rename_axis("column")
    return [short, *["All are in report.columns."] * (len(short) < len(table))]


def groups(clusters: pd.DataFrame) -> list[str]:
    lines = []
    for label, row in clusters.iterrows():
        share = f"{row['size'] / clusters['size'].sum():.0%}"
        scores = [f"{x} {row[x]:z.2f}" for x in ("silhouette", "stability") if pd.notna(row[x])]
        facts = ", ".join([count(row["size"], "row"), "<1%" if share == "0%" else share, *scores])
        typical = f"Typical: row {row.typical_row}."
        lines.append(f"Cluster {label} ({facts}): {row.sets_apart}. {typical}")
    return [*lines, "Stability is 1 if refits always find the cluster again; doubt one below 0.75."]


def averages(title: str, profiles: list[Profile], sizes: np.ndarray, attribute: str) -> list[Block]:
    """The columns in which the clusters differ most, in the table's order."""
    power = np.array([profile.leads**2 @ sizes for profile in profiles])
    shown = [profiles[place] for place in sorted(np.argsort(-power, kind="stable")[:SHOWN_COLUMNS])]
    rest = f"The {len(shown)} columns in which the groups differ most; report.{attribute} has all."
    texts = pd.DataFrame({profile.name: profile.texts for profile in shown})
    texts = (texts.T if len(texts) <= SIDE_BY_SIDE else texts).rename_axis("cluster")
    return [Heading(title), *[rest] * (len(shown) < len(profiles)), texts]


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
