"""Which columns to use, and which last rows only summarise the others."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.support.progress import Progress
from clusterlab.tables import cells as cell
from clusterlab.tables import notations
from clusterlab.tables.columns import Column, as_levels, cells_of, odd_cells, read_column
from clusterlab.tables.files.reading import Table
from clusterlab.tables.kinds import CATEGORY, FLAG, SAMPLE, why_not_numbers, why_not_text
from clusterlab.tables.options import Options, resolve

MAX_CATEGORIES = 200
FEW_LEVELS = 12
STRAY_CELLS = 3  # So few texts among many numbers are slips, which the user must settle.
MISFITS = 0.2  # A column with a larger share of odd cells is simply text.
MIXED = "numbers mixed with text"
UNNAMED, EXCLUDED, COMPARED = "not named in columns=", "named in exclude=", "named in compare="
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average|median):?", re.IGNORECASE)
# These count only beside a summary: alone, "Max" may be a person and "SD" a state.
_SPREAD = re.compile(r"(sd|std|stdev|min(imum)?|max(imum)?|n|count):?", re.IGNORECASE)


def choose_columns(
    table: Table, options: Options
) -> tuple[list[Column], dict[str, str], list[str]]:
    """Read the columns that the user named, or else the measurements, without any summary rows.

    Return them, why each other one is left out, and cautions.
    """
    names, automatic = table.names, options.columns is None
    stated = resolve(names if automatic else options.columns, names)
    reasons = {name: UNNAMED for name in names if name not in stated}
    reasons |= dict.fromkeys(resolve(options.compare or (), names), COMPARED)
    reasons |= dict.fromkeys(resolve(options.exclude, names), EXCLUDED)
    samples, few = {}, {}
    for name in (name for name in names if name not in reasons):
        samples[name] = sample_of(cells_of(table, name), options.marks(name))
        if len(set(map(str, samples[name]))) <= 2 * FEW_LEVELS:
            levels = as_levels(cells_of(table, name), {*options.marks(name), "-", "--"}).categories
            if len(folded := {text.casefold() for text in levels}) <= FEW_LEVELS:
                few[name] = list(folded)
    repeating = [name for name in few if 1 < len(few[name]) <= len(table.cells) / 2]
    rated, found = notations.ratings(few), {}
    for name, scores in list(rated.items()):
        if np.mean([cell.tidy(text).casefold() not in scores for text in samples[name]]) > MISFITS:
            del rated[name]
    with Progress("Reading numbers", len(samples)) as progress:
        for name, sample in samples.items():
            kind = stated[name] or rated.get(name)
            if kind in (None, "number"):
                kind = numeric_kind(name, sample, few.get(name, ())) or kind
            if kind or not automatic:
                is_ordered = getattr(sample.dtype, "ordered", False)
                kind = kind or (sample.cat.categories.tolist() if is_ordered else "category")
                found[name] = read_column(table, name, kind, options.marks(name))
            progress.advance()
    body = slice(len(table.cells) - summary_rows(table.cells, list(found.values())))
    found, cautions = {name: column[body] for name, column in found.items()}, []

    for name in samples if automatic else ():
        if not (column := found.get(name)):
            reasons[name] = why_not_text(samples[name])
        elif name in rated and (column.odd.any() or len(rated) < 3):
            reasons[name] = CATEGORY
        elif why := why_not_numbers(column, cells_of(table, name).iloc[body]):
            reasons[name] = why
        elif column.odd.sum() > (0 if name in repeating else STRAY_CELLS):
            reasons[name] = MIXED
        if column and reasons.get(name) in (CATEGORY, MIXED) and 0 < column.odd.mean() <= MISFITS:
            cautions.append(f"{odd_cells(table, column)} Until then it is left out.")
    if automatic:
        usable = {name: rated[name] for name in rated if not found[name].odd.any()}
        for name, kind in _fallback(len(names) - len(reasons), reasons, usable, repeating).items():
            found[name] = read_column(table, name, kind, options.marks(name))[body]
            del reasons[name]
    used = [_usable(table, found[name]) for name in samples if name not in reasons]
    return used, reasons, cautions


def _fallback(
    measurements: int, reasons: dict[str, str], rated: dict[str, Any], repeating: list[str]
) -> dict[str, Any]:
    """Return the kinds of the ratings, flags or categories that the table mainly consists of.

    Beside measurements, a few of these usually name known groups, and are better compared with
    the clusters than used to make them.
    """
    kinds = {} if measurements else dict(rated)
    flags = [name for name, why in reasons.items() if why == FLAG]
    if len(flags) >= max(2, 3 * (measurements + len(kinds))):
        return kinds | dict.fromkeys(flags, "category")
    if measurements or kinds:
        return kinds
    return {name: "category" for name in repeating if reasons[name] in (FLAG, CATEGORY)}


def sample_of(cells: pd.Series, missing: Collection[str]) -> pd.Series:
    """Return filled cells from all along the column."""

    def filled(some: pd.Series) -> pd.Series:
        some = some.dropna()
        if some.dtype.kind in "iuf":
            return some
        return some.loc[[cell.tidy(text, missing=True) not in {"", *missing} for text in some]]

    sample = filled(cells.iloc[:: max(1, len(cells) // SAMPLE)])
    return sample if len(sample) > SAMPLE / 5 else filled(cells.drop_duplicates()).iloc[:SAMPLE]


def numeric_kind(name: str, sample: pd.Series, levels: Collection[str] = ()) -> str | None:
    """How the column writes its numbers, or None if it holds none."""
    if sample.dtype.kind in "iuf":
        return "number" if len(sample) else None
    if notations.have_labelled_ends(levels):
        return "rating"
    if isinstance(sample.dtype, pd.CategoricalDtype):
        return None
    if 2 * sum(map(cell.is_number, sample)) > len(sample):
        return "number"
    return "duration" if notations.are_durations(name, sample) else None


def _usable(table: Table, column: Column) -> Column:
    if column.odd.any():
        raise ValueError(f"{odd_cells(table, column)} Or leave the column out with exclude=.")
    if column.is_nominal and len(column.levels or ()) > MAX_CATEGORIES:
        raise ValueError(
            f"Column {column.name!r} has {len(column.levels or ()):,} different values; the limit "
            f"for categories is {MAX_CATEGORIES}. Group them, or leave the column out."
        )
    check_decimal_mark(table, column)
    return column


def check_decimal_mark(table: Table, column: Column) -> None:
    if column.kind == "number" and table.decimals[column.name] is None:
        sep = table.source.sep if table.source else None
        cell.check_unambiguous(column.name, cells_of(table, column.name), sep)


def summary_rows(cells: pd.DataFrame, columns: list[Column]) -> int:
    """Count the last rows that are totals, means and the like."""
    labels: list[str] = []
    for back in range(1, len(cells) - 2):
        label = next(filter(None, map(cell.tidy, cells.iloc[-back].dropna())), "")
        is_summary = _SUMMARY.fullmatch(label) or _SPREAD.fullmatch(label)
        if label and not (is_summary and (cells == label).any(axis=1).sum() <= 1):
            break
        labels.append(label)
    if any(map(_SUMMARY.fullmatch, labels)):
        return len(labels) - next(place for place, label in enumerate(labels[::-1]) if label)
    if len(cells) < 4:
        return 0
    sums = [
        np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-3, atol=0)
        and (values[:-1] > 0).sum() >= 3
        for values in (column.values for column in columns if column.kind == "number")
        if not np.isnan(values[-1])
    ]
    return int(2 * sum(sums) > len(sums) and (sum(sums) > 1 or len(cells) > 20))
