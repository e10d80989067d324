"""Columns as points: standardised numbers, or coordinates for Gower distance."""

import numpy as np

from clusterlab.tables.columns import Column

MAX_VALUES = 500_000_000


def standardized(columns: list[Column], scale: bool) -> np.ndarray:
    """Return the numbers, each column brought to mean 0 and standard deviation 1 if ``scale``."""
    X = np.empty((len(columns[0].values), len(columns)))
    for place, column in enumerate(columns):
        values = column.values
        X[:, place] = (values - values.mean()) / values.std() if scale else values
    return X


def gower_coordinates(columns: list[Column]) -> tuple[np.ndarray, list[slice]]:
    """Return points whose Manhattan distances are Gower's, and where each category lies in them.

    Gower distance is the mean over columns of a difference from 0 to 1. Numbers and ranks are
    divided by their range. A category gets one coordinate per level, 1/2 at its own, so two
    different levels are 1 apart. No n × n matrix is needed.
    """
    n = len(columns[0].values)
    widths = [len(c.levels) if c.levels and not c.ordered else 1 for c in columns]
    if n * sum(widths) > MAX_VALUES:
        raise ValueError(
            f"{n:,} rows with {sum(widths):,} numbers and category levels would need "
            f"{n * sum(widths) * 8 / 1e9:.1f} GB; the limit is {MAX_VALUES * 8 / 1e9:.0f} GB. "
            f"Group the levels of {columns[int(np.argmax(widths))].name!r}, or leave it out."
        )
    X, categories, start = np.zeros((n, sum(widths))), [], 0
    for column, width in zip(columns, widths, strict=True):
        if width > 1:
            X[np.arange(n), start + column.values.astype(int)] = 0.5
            categories.append(slice(start, start + width))
        else:
            X[:, start] = (column.values - column.values.min()) / np.ptp(column.values)
        start += width
    X /= len(columns)
    return X, categories
