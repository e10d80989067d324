"""Columns as points: standardised numbers, or coordinates for Gower distance."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clusterlab.tables.columns import Column

MAX_VALUES = 500_000_000


def on_log_scale(column: Column, logged: Mapping[str, float]) -> np.ndarray:
    """The column's values, or their logarithms if ``logged`` has a floor for them."""
    values = column.values
    return np.log(values.clip(logged[column.name])) if column.name in logged else values


@dataclass(frozen=True)
class Features:
    """How columns become coordinates: learnt from one table, and applied to any other.

    With a category among them, Manhattan distance between the points is Gower's: the mean over
    columns of a difference from 0 to 1. Numbers and ranks are divided by their range. A category
    gets one coordinate for each level, 1/2 at its own, so two different levels are 1 apart.
    """

    places: dict[str, slice]
    scalings: dict[str, tuple[float, float]]  # what to subtract, and what to divide by
    logged: dict[str, float]
    is_gower: bool

    @classmethod
    def of(cls, columns: list[Column], logged: dict[str, float], scale: bool) -> "Features":
        is_gower, places, scalings, start = any(c.levels for c in columns), {}, {}, 0
        # In order of name, so that the order of the columns cannot change the result.
        for column in sorted(columns, key=lambda column: column.name):
            width = len(column.levels or ()) if column.is_nominal else 1
            places[column.name], start = slice(start, start + width), start + width
            if column.is_nominal:
                continue
            values = on_log_scale(column, logged)
            if is_gower:
                low = np.nanmin(values)
                scalings[column.name] = low, (np.nanmax(values) - low) * len(columns)
            else:
                scalings[column.name] = (np.nanmean(values), np.nanstd(values)) if scale else (0, 1)
        return cls(places, scalings, logged, is_gower)

    @property
    def categories(self) -> list[slice]:
        """Where each unordered category lies among the coordinates."""
        return [place for name, place in self.places.items() if name not in self.scalings]

    def names(self, columns: list[Column]) -> list[str]:
        """A name for each coordinate."""
        return [
            column.name + suffix
            for column in sorted(columns, key=lambda column: column.name)
            for suffix in ([f" = {x}" for x in column.levels or ()] if column.is_nominal else [""])
        ]

    def points(self, columns: list[Column]) -> np.ndarray:
        """One point for each row, with NaN wherever a value is missing."""
        n, d = len(columns[0].values), max(place.stop for place in self.places.values())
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
