"""From a table's cells to the points that are clustered, and the same steps for new rows."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.show.wording import count, listing
from clusterlab.tables import screening
from clusterlab.tables.cells import tidy
from clusterlab.tables.columns import Column, Selection, choose_columns, resolve
from clusterlab.tables.features import Features, on_log_scale
from clusterlab.tables.files.reading import Table


@dataclass(frozen=True)
class Settings:
    """The arguments of ``cluster_table`` that say how to prepare a table."""

    columns: Any
    exclude: str | Iterable[str]
    scale: bool
    log: bool | str | Iterable[str]
    missing: Collection[str]
    min_present: float
    keep_extreme: bool


class Preparation:
    """A table made ready to cluster.

    ``kept`` holds the positions of the rows in use. ``columns`` has their values in the user's
    units, and ``X`` has them as points, with NaN where a value is missing.
    """

    def __init__(self, table: Table, settings: Settings) -> None:
        self.table, self.settings = table, settings
        selection = choose_columns(table, settings.columns, settings.missing, settings.exclude)
        _require_columns(table, selection)
        self.left_out, self.notes = selection.left_out, [*table.notes, *selection.notes]
        self.cautions: list[str] = []
        if last := selection.summary_rows:
            rows = listing(table.cells.index[-last:])
            self.notes.append(
                f"Set aside as totals or other summaries: row{'s' * (last > 1)} {rows}."
            )

        self.codes = self._find_codes(selection.used)
        columns = self._varying(_without_codes(selection.used, self.codes), slice(None))
        enough = self._find_enough(columns)
        self.log_offsets = self._find_logs(columns)
        self.central_ranges = {
            column.name: screening.central_range(on_log_scale(column, self.log_offsets))
            for column in columns
            if not (column.levels or settings.keep_extreme)
        }
        self.kept = np.flatnonzero(enough & ~self._find_extreme(columns, enough))
        self.columns = self._varying(columns, self.kept)
        self.features = Features.of(self.columns, self.log_offsets, settings.scale)
        self.X = self.features.points(self.columns)
        self.n_partial = int(np.isnan(self.X).any(axis=1).sum())
        if self.n_partial:
            self.notes.append(
                f"Clustered on the values present: {count(self.n_partial, 'incomplete row')}."
            )

    def new_points(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Prepare another table in the same way. Return the usable rows' positions and points."""
        kinds = {column.name: column.kind for column in self.columns}
        found = {c.name: c for c in choose_columns(table, kinds, self.settings.missing).used}
        columns = [_with_levels(found[old.name], old.levels) for old in self.columns]
        columns = _without_codes(columns, self.codes)
        for old, new in zip(self.columns, columns, strict=True):
            _warn_of_other_units(old, new)
            if new.name in self.log_offsets:
                _require_positive(table, new, self.log_offsets[new.name])
        kept = np.flatnonzero(self._has_enough(columns) & (self._extreme_columns(columns) < 0))
        return kept, self.features.points([replace(c, values=c.values[kept]) for c in columns])

    def _find_codes(self, columns: list[Column]) -> dict[str, list[float]]:
        wanted = self.settings.columns
        stated = resolve(wanted, self.table.names) if isinstance(wanted, Mapping) else {}
        codes = {
            column.name: screening.missing_codes(column.values)
            for column in columns
            if column.kind == "number" and not stated.get(column.name)
        }
        if names := [name for name in codes if codes[name]]:
            values = [f"{code:.10g}" for code in sorted(set().union(*codes.values()))]
            cells = sum(np.isin(c.values, codes.get(c.name, [])).sum() for c in columns)
            self.cautions.append(
                f"Counted as missing: {listing(values)}, in {count(int(cells), 'cell')} of "
                f"{listing(names)}. A value so far from the rest is usually a code. Confirm it "
                f"with missing=[{', '.join(values[:5])}], or keep it by stating the column as "
                '"number" in columns=.'
            )
        return codes

    def _varying(self, columns: list[Column], rows: Any) -> list[Column]:
        """Cut the columns down to ``rows``, and leave out those that then hold one value."""
        varying = []
        for column in columns:
            values = column.values[rows]
            if np.fmax.reduce(values) > np.fmin.reduce(values):
                varying.append(replace(column, values=values))
            else:
                self.left_out[column.name] = "empty" if np.isnan(values).all() else "constant"
        if not varying:
            raise ValueError("The usable rows are all alike, so there is nothing to cluster.")
        return varying

    def _has_enough(self, columns: list[Column]) -> np.ndarray:
        present = sum(~np.isnan(column.values) for column in columns)
        return np.asarray(present / len(columns) >= self.settings.min_present)

    def _find_enough(self, columns: list[Column]) -> np.ndarray:
        enough = self._has_enough(columns)
        gaps = pd.Series({column.name: np.isnan(column.values).sum() for column in columns})
        worst = gaps[gaps > 0].sort_values(ascending=False, kind="stable")
        counts = listing([f"{name} ({cells:,})" for name, cells in worst.items()])
        if enough.sum() < 3:
            cause = f" Missing values: {counts}. Choose other columns." if len(worst) else ""
            raise ValueError(
                f"Clustering needs 3 usable rows, and the table has {enough.sum()}.{cause}"
            )
        rows = self.table.cells.iloc[np.flatnonzero(~enough)].itertuples()
        aside = [row for row, *cells in rows if not self.table.source or any(map(tidy, cells))]
        self.n_incomplete = len(aside)
        if aside:
            (self.cautions if 10 * len(aside) > len(enough) else self.notes).append(
                f"Set aside, with an empty label: {count(len(aside), 'row')} with under "
                f"{self.settings.min_present:.0%} of the used values ({listing(aside)}). "
                f"Missing values: {counts}."
            )
        return enough

    def _find_logs(self, columns: list[Column]) -> dict[str, float]:
        log, numbers = self.settings.log, [c for c in columns if c.kind == "number"]
        if isinstance(log, bool):
            # Unscaled columns share a unit, which logarithms of only some would destroy.
            logged = [
                c for c in numbers if log and self.settings.scale and screening.wants_log(c.values)
            ]
        else:
            names = resolve(log, self.table.names)
            logged = [column for column in numbers if column.name in names]
            if others := set(names) - {column.name for column in logged}:
                raise ValueError(f"log= names {min(others)!r}, which is not a number in use.")
        offsets = {column.name: screening.log_offset(column.values) for column in logged}
        for column in logged:
            _require_positive(self.table, column, offsets[column.name])
        if logged:
            why = ", as they are strongly skewed (log= overrides this)" * (log is True)
            self.notes.append(
                f"On a log scale{why}: {listing(list(offsets))}. "
                "The profiles are in the original units."
            )
        return offsets

    def _extreme_columns(self, columns: list[Column]) -> np.ndarray:
        """For each row, the position of the column in which it is most extreme, or −1."""
        n = len(columns[0].values)
        # Among many columns, one wild value moves a row less.
        worst = np.full(n, screening.EXTREME * max(1, len(columns) / 10) ** 0.5)
        places = np.full(n, -1)
        for place, column in enumerate(columns):
            if ends := self.central_ranges.get(column.name):
                excess = screening.excess(on_log_scale(column, self.log_offsets), *ends)
                places[excess > worst], worst = place, np.maximum(worst, excess)
        return places

    def _find_extreme(self, columns: list[Column], enough: np.ndarray) -> np.ndarray:
        places = self._extreme_columns(columns)
        rows = np.flatnonzero(enough & (places >= 0))
        self.n_extreme = len(rows)
        if len(rows):
            index, culprits = self.table.cells.index, [columns[place] for place in places[rows]]
            cases = [
                f"row {index[row]} ({column.name} = {column.values[row]:.10g})"
                for row, column in zip(rows, culprits, strict=True)
            ]
            self.cautions.append(
                f"Set aside, with an empty label: {count(len(rows), 'extreme row')} that would "
                f"distort the groups. Check {listing(cases)}, or pass keep_extreme=True."
            )
        return places >= 0


def _require_columns(table: Table, selection: Selection) -> None:
    if not selection.used:
        reasons = listing([f"{name} ({why})" for name, why in selection.left_out.items()])
        unsplit = table.source and table.source.sep and len(table.names) == 1
        remedy = "Pass the separator as sep=" if unsplit else "Name some with columns="
        raise ValueError(f"No column is a measurement: {reasons}. {remedy}.")


def _require_positive(table: Table, column: Column, offset: float) -> None:
    if len(rows := np.flatnonzero(column.values + offset <= 0)):
        raise ValueError(
            f"Column {column.name!r}, row {table.cells.index[rows[0]]}: "
            f"{column.values[rows[0]]:g} has no logarithm. Mend it, or cluster with another log=."
        )


def _without_codes(columns: list[Column], codes: Mapping[str, list[float]]) -> list[Column]:
    return [
        replace(c, values=np.where(np.isin(c.values, codes[c.name]), np.nan, c.values))
        if codes.get(c.name)
        else c
        for c in columns
    ]


def _with_levels(column: Column, levels: list[str] | None) -> Column:
    """Number a category by other ``levels``. One that is not among them says nothing: NaN."""
    if levels is None:
        return column
    places = [levels.index(level) if level in levels else np.nan for level in column.levels or ()]
    codes = np.nan_to_num(column.values, nan=-1).astype(int)
    return replace(column, values=np.append(places, np.nan)[codes], levels=levels)


def _warn_of_other_units(old: Column, new: Column) -> None:
    known = new.values[~np.isnan(new.values)]
    low, high = np.nanmin(old.values), np.nanmax(old.values)
    far = (screening.excess(known, low, high) > 0.5) | ((low > 0) & (known < low / 5))
    if not old.levels and 2 * far.sum() > len(known):
        warnings.warn(
            f"Most new values of {old.name!r} lie far outside the clustered {low:g} to {high:g}. "
            "Are they in the same units?",
            stacklevel=4,
        )
