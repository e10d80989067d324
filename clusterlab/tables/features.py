"""Columns as points: standardised numbers, or coordinates for Gower distance."""

from collections.abc import Mapping

import numpy as np

from clusterlab.tables.columns import Column

MAX_VALUES = 500_000_000


def on_log_scale(column: Column, logged: Mapping[str, float]) -> np.ndarray:
    """The column's values, or their logarithms if ``logged`` has a floor for them."""
    values = column.values
    return np.log(values.clip(logged[column.name])) if column.name in logged else values


class Features:
    """How columns become coordinates: learnt from one table, and applied to any other.

    With a category among them, Manhattan distance between the points is Gower's: the mean over
    columns of a difference from 0 to 1. Numbers and ranks are divided by their range. A category
    gets one coordinate for each level, 1/2 at its own, so two different levels are 1 apart.
    """

    def __init__(self, columns: list[Column], logged: dict[str, float], scale: bool) -> None:
        self.logged, self.is_gower = logged, any(column.levels for column in columns)
        self.names: list[str] = []  # of the coordinates
        self.places: dict[str, slice] = {}
        self.scalings: dict[str, tuple] = {}  # what to subtract, and what to divide by
        # In order of name, so that the order of the columns cannot change the result.
        for column in sorted(columns, key=lambda column: column.name):
            name, start, values = column.name, len(self.names), on_log_scale(column, logged)
            levels = [f"{name} = {level}" for level in column.levels or ()]
            self.names += levels if column.is_nominal else [name]
            self.places[name] = slice(start, len(self.names))
            if not self.is_gower:
                self.scalings[name] = (np.nanmean(values), np.nanstd(values)) if scale else (0, 1)
            elif not column.is_nominal:
                low = np.nanmin(values)
                self.scalings[name] = low, (np.nanmax(values) - low) * len(columns)
        self.categories = [self.places[name] for name in self.places if name not in self.scalings]

    def points(self, columns: list[Column]) -> np.ndarray:
        """One point for each row, with NaN wherever a value is missing."""
        n, d = len(columns[0].values), len(self.names)
        if n * d > MAX_VALUES:
            widest = max(columns, key=lambda column: len(column.levels or ()))
            raise ValueError(
                f"{n:,} rows with {d:,} numbers and category levels would need "
                f"{n * d * 8 / 1e9:.1f} GB; the limit is {MAX_VALUES * 8 / 1e9:.0f} GB. "
                f"Group the levels of {widest.name!r}, or leave it out."
            )
        X = np.zeros((n, d))
        for column in columns:
            block = X[:, self.places[column.name]]
            if column.is_nominal:
                known = ~np.isnan(column.values)
                block[known, column.values[known].astype(int)] = 0.5 / len(columns)
                block[~known] = np.nan
            else:
                shift, unit = self.scalings[column.name]
                block[:, 0] = (on_log_scale(column, self.logged) - shift) / unit
        return X
