"""What each cluster is like, in the user's own units."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterlab.show.wording import fixed
from clusterlab.tables.columns import Column

TRAITS = 3
NOTABLE = 0.4  # standard deviations from the overall average


@dataclass(frozen=True)
class Profile:
    """One column, cluster by cluster. ``leads`` says how far each is from the whole table."""

    name: str
    values: list
    texts: list[str]
    leads: np.ndarray
    traits: list[str]


def profiles(
    columns: list[Column], labels: np.ndarray, average: str, logged: Collection[str]
) -> list[Profile]:
    """Each column's ``average`` in each cluster, or its commonest category."""
    members = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
    return [
        _of_levels(column, members)
        if column.levels
        else _of_numbers(column, members, average, column.name in logged)
        for column in columns
    ]


def what_sets_apart(found: list[Profile]) -> list[str]:
    """For each cluster, the few columns in which it differs most from the whole table."""
    return [
        "; ".join(
            found[place].traits[label]
            for place in np.argsort(-leads, kind="stable")[:TRAITS]
            if leads[place] >= NOTABLE
        )
        or "near the overall average in every column"
        for label, leads in enumerate(np.array([profile.leads for profile in found]).T)
    ]


def _of_numbers(column: Column, members: list[np.ndarray], average: str, skewed: bool) -> Profile:
    known = np.sort(column.values[~np.isnan(column.values)])
    groups = [(values := column.values[rows])[~np.isnan(values)] for rows in members]
    values = np.array([getattr(np, average)(group) if len(group) else np.nan for group in groups])
    # One wild value inflates the standard deviation, but must not round the others away.
    spread = min(known.std(), (known[3 * len(known) // 4] - known[len(known) // 4]) or np.inf)
    overall, unit = getattr(np, average)(known), " " * (column.unit not in "%") + column.unit

    def text(value: float) -> str:
        step = min(spread, (skewed and abs(value)) or np.inf)  # In a long tail, small values count.
        return "" if np.isnan(value) else fixed(value, step) + unit

    against = f"against {text(overall)} overall"
    traits = [
        f"{'high' if value > overall else 'low'} {column.name} ({text(value)} {against})"
        for value in values
    ]
    leads = np.nan_to_num(abs(values - overall) / (spread if skewed else known.std()))
    return Profile(column.name, values.tolist(), list(map(text, values)), leads, traits)


def _of_levels(column: Column, members: list[np.ndarray]) -> Profile:
    levels = column.levels or []
    codes = pd.Series(column.values).fillna(len(levels)).to_numpy(int)
    counts = np.array(
        [np.bincount(codes[rows], minlength=len(levels) + 1)[:-1] for rows in members]
    )
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    usual = counts.sum(axis=0) / counts.sum()
    values = [levels[row.argmax()] if row.any() else None for row in shares]
    texts = [
        f"{value} ({row.max():.0%})" if value else ""
        for value, row in zip(values, shares, strict=True)
    ]
    traits = [
        f"{column.name} = {levels[level]} ({row[level]:.0%} against {usual[level]:.0%} overall)"
        for row, level in zip(shares, (shares - usual).argmax(axis=1), strict=True)
    ]
    # A share's standard deviation is at most 1/2, which puts it on the numbers' scale.
    return Profile(column.name, values, texts, 2 * (shares - usual).max(axis=1), traits)
