"""From a table's cells to the points that are clustered, and the same steps for new rows."""

import warnings

import numpy as np
import pandas as pd

from clusterlab.show.wording import FEW, count, listing
from clusterlab.tables import screening
from clusterlab.tables.cells import tidy
from clusterlab.tables.columns import Column, odd_cells, read_column
from clusterlab.tables.features import Features, on_log_scale
from clusterlab.tables.files.reading import Table
from clusterlab.tables.options import Options, resolve
from clusterlab.tables.selection import check_decimal_mark, choose_columns, summary_rows


class Preparation:
    """A table made ready to cluster.

    ``kept`` holds the positions of the rows to fit. ``columns`` has their values in the user's
    units, and ``X`` has them as points, with NaN where a value is missing. The rows at ``extreme``
    are labelled after the fit, from ``extreme_X``.
    """

    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.options = table, options
        if isinstance(options.missing, dict):
            resolve(options.missing, table.names)
        columns, self.left_out, self.cautions = choose_columns(table, options)
        if not columns:
            reasons = listing([f"{name} ({why})" for name, why in self.left_out.items()])
            unsplit = table.source and table.source.sep and len(table.names) == 1
            remedy = "Pass the separator as sep=." if unsplit else "Name some with columns=."
            remedy = next(iter(self.cautions), remedy)
            raise ValueError(f"No column is a measurement: {reasons}. {remedy}")
        self.notes, self.n_summary = list(table.notes), len(table.cells) - len(columns[0].values)
        if self.n_summary:
            rows = _rows(table.cells.index[-self.n_summary :])
            self.notes.append(f"Set aside as totals or other summaries: {rows}.")

        self.codes = self._find_codes(columns)
        columns = [column.without(self.codes.get(column.name, ())) for column in columns]
        columns = self._varying(columns, slice(None))
        enough = self._find_enough(columns)
        self.logged = self._find_logs(columns)
        self._central_ranges = {
            column.name: screening.central_range(on_log_scale(column, self.logged))
            for column in columns
            if not (column.levels or options.keep_extreme)
        }
        # Among many columns, one wild value moves a row less.
        self.extreme_limit = screening.EXTREME * max(1, len(columns) / 10) ** 0.5
        self.extreme, cases = self._find_extreme(table, columns, enough)
        if cases:
            self.cautions.append(
                f"Extreme, so labelled after the fit and counted in no size or average: {cases}. "
                "To fit every row, pass keep_extreme=True."
            )
        self.kept = np.setdiff1d(np.flatnonzero(enough), self.extreme, assume_unique=True)
        columns = self._varying(columns, self.kept)
        self.columns = [column[self.kept] for column in columns]
        self._name_far_values()
        self.features = Features(self.columns, self.logged, options.scale)
        self.X = self.features.points(self.columns)
        self.extreme_X = self.features.points([column[self.extreme] for column in columns])
        self.n_partial = int(np.isnan(self.X).any(axis=1).sum())

    def new_points(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Prepare another table in the same way. Return the usable rows' positions and points."""
        resolve([column.name for column in self.columns], table.names)
        columns = [
            read_column(table, old.name, old.kind, self.options.marks(old.name), old.levels)
            for old in self.columns
        ]
        body = slice(len(table.cells) - summary_rows(table.cells, columns))
        columns = [column[body].without(self.codes.get(column.name, ())) for column in columns]
        usable, doubts = self._has_enough(columns), []
        for old, new in zip(self.columns, columns, strict=True):
            check_decimal_mark(table, new)
            doubts += _other_units(old, new)
            if new.odd.any():
                usable &= ~new.odd
                doubts.append(f"{odd_cells(table, new)} Such a row gets no label.")
        if cases := self._find_extreme(table, columns, usable)[1]:
            doubts.append(f"Extreme, but labelled with the nearest cluster: {cases}.")
        if doubts:
            warnings.warn(" ".join(doubts), stacklevel=3)
        return np.flatnonzero(usable), self.features.points([c[usable] for c in columns])

    def _find_codes(self, columns: list[Column]) -> dict[str, list[float]]:
        stated = self.options.columns if isinstance(self.options.columns, dict) else {}
        codes = {
            column.name: found
            for column in columns
            if column.kind == "number" and not stated.get(column.name)
            if (found := screening.missing_codes(column.values))
        }
        if codes:
            cells = sum(np.isin(c.values, codes.get(c.name, [])).sum() for c in columns)
            values = sorted(set().union(*codes.values()))
            self.cautions.append(
                f"Counted as missing: {listing(literals(values))}, in {count(int(cells), 'cell')} "
                f"of {listing(list(codes))}. Confirm this code with missing="
                f'[{", ".join(literals(values))}], or keep it by stating "number" in columns=.'
            )
        return codes

    def _name_far_values(self) -> None:
        numbers = [column for column in self.columns if column.kind == "number"]
        far = {c.name: literals(v) for c in numbers if (v := screening.far_values(c.values))}
        if far:
            cases = listing([f"{listing(values)} in {name}" for name, values in far.items()])
            marks = [f"{name!r}: [{', '.join(values)}]" for name, values in far.items()]
            self.cautions.append(
                f"Kept as data, though far from the other values: {cases}. If that stands for "
                f"no answer, pass missing={{{', '.join(marks[:FEW])}}}."
            )

    def _varying(self, columns: list[Column], rows: slice | np.ndarray) -> list[Column]:
        """Leave out the columns that hold one value in ``rows``."""
        for column in columns:
            values = column.values[rows]
            if not np.fmax.reduce(values) > np.fmin.reduce(values):
                self.left_out[column.name] = "empty" if np.isnan(values).all() else "constant"
        if not (varying := [column for column in columns if column.name not in self.left_out]):
            raise ValueError("The usable rows are all alike, so there is nothing to cluster.")
        return varying

    def _has_enough(self, columns: list[Column]) -> np.ndarray:
        present = sum(~np.isnan(column.values) for column in columns)
        return np.asarray(present / len(columns) >= self.options.min_present)

    def _find_enough(self, columns: list[Column]) -> np.ndarray:
        enough = self._has_enough(columns)
        gaps = pd.Series({column.name: np.isnan(column.values).sum() for column in columns})
        worst = gaps[gaps > 0].sort_values(ascending=False, kind="stable")
        counts = listing([f"{cells:,} in {name}" for name, cells in worst.items()])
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
                f"Set aside with no label, for having under {self.options.min_present:.0%} of the "
                f"used values: {_rows(aside)}. Missing values: {counts}."
            )
        return enough

    def _find_logs(self, columns: list[Column]) -> dict[str, float]:
        log, numbers = self.options.log, {c.name: c.values for c in columns if not c.levels}
        if isinstance(log, bool):
            # Unscaled columns share a unit, which logarithms of only some would destroy.
            amounts = [c for c in columns if c.kind in ("number", "duration")]
            wanted = log and self.options.scale
            names = [c.name for c in amounts if wanted and screening.wants_log(c.values)]
        else:
            names = list(resolve(log, self.table.names))
        for name in names:
            if name not in numbers:
                raise ValueError(f"log= names {name!r}, which is not a number in use.")
            if screening.central_range(numbers[name])[0] < 0 or np.nanmax(numbers[name]) <= 0:
                raise ValueError(f"Column {name!r} has negative values, which have no logarithm.")
        return {name: screening.log_floor(numbers[name]) for name in names}

    def _find_extreme(
        self, table: Table, columns: list[Column], usable: np.ndarray
    ) -> tuple[np.ndarray, str]:
        """The positions of the usable rows that are extreme, and a list that says why."""
        worst, places = np.full(len(usable), self.extreme_limit), np.full(len(usable), -1)
        for place, column in enumerate(columns):
            if ends := self._central_ranges.get(column.name):
                excess = screening.excess(on_log_scale(column, self.logged), *ends)
                excess[(column.values < 0) & (column.name in self.logged)] = np.inf
                places[excess > worst], worst = place, np.maximum(worst, excess)
        rows = np.flatnonzero(usable & (places >= 0))
        return rows, listing([
            f"row {table.cells.index[row]} ({column.name} = {column.values[row]:.10g})"
            for row, column in ((row, columns[places[row]]) for row in rows)
        ])  # fmt: skip


def literals(values: list[float]) -> list[str]:
    """Numbers as the user would type them in an argument."""
    return [repr(value).removesuffix(".0") for value in values]


def _rows(names: pd.Index | list) -> str:
    return f"row{'s' * (len(names) > 1)} {listing(names)}"


def _other_units(old: Column, new: Column) -> list[str]:
    known = new.values[~np.isnan(new.values)]
    low, high = np.nanmin(old.values), np.nanmax(old.values)
    far = (screening.excess(known, low, high) > 0.5) | ((low > 0) & (known < low / 5))
    doubt = (
        f"Most new values of {old.name!r} lie far outside the clustered {low:g} to {high:g}. "
        "Are they in the same units?"
    )
    return [doubt] if not old.levels and 2 * far.sum() > len(known) else []
