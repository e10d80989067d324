"""Which columns to use, and their cells as numbers or as the levels of a category."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.support.progress import Progress
from clusterlab.tables import cells as cell
from clusterlab.tables.files.reading import Table
from clusterlab.tables.kinds import CATEGORY, FLAG, SAMPLE, ratings, why_not_numbers, why_not_text

MAX_CATEGORIES = 200
FEW_LEVELS = 12
UNNAMED, EXCLUDED = "not named in columns=", "named in exclude="
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average|median):?", re.IGNORECASE)
# These count only beside a summary: alone, "Max" may be a person and "SD" a state.
_SPREAD = re.compile(r"(sd|std|stdev|min(imum)?|max(imum)?|n|count):?", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """A column in use: numbers, or positions in ``levels``. NaN marks a missing value.

    ``kind`` is how ``columns=`` would state it, so that new rows can be read in the same way.
    """

    name: str
    values: np.ndarray
    kind: Any = "number"
    levels: list[str] | None = None

    @property
    def is_nominal(self) -> bool:
        return self.kind == "category"


@dataclass
class Selection:
    """The columns to use, why each other one is left out, and how many summary rows follow."""

    summary_rows: int
    used: list[Column] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def choose_columns(
    table: Table,
    wanted: str | Iterable | Mapping | None,
    missing: Collection[str],
    exclude: str | Iterable = (),
) -> Selection:
    """Read the ``wanted`` columns or, for None, those that look like measurements."""
    kinds = dict.fromkeys(table.names) if wanted is None else resolve(wanted, table.names)
    excluded = resolve(exclude, table.names)
    kinds = {name: kind for name, kind in kinds.items() if name not in excluded}
    columns = dict(zip(table.names, (cells for _, cells in table.cells.items()), strict=True))
    samples = {name: _sample(columns[name], missing) for name in kinds if kinds[name] is None}
    parsed = {}
    with Progress("Reading numbers", len(kinds)) as progress:
        for name, kind in kinds.items():
            if kind == "number" or (kind is None and _are_numbers(samples[name])):
                parsed[name] = cell.to_numbers(columns[name], table.decimals[name] or ".", missing)
            progress.advance()
    selection = Selection(_summary_rows(table.cells, [values for values, _ in parsed.values()]))
    body = slice(len(table.cells) - selection.summary_rows)
    columns = {name: cells.iloc[body] for name, cells in columns.items()}
    parsed = {name: (values[body], odd[body]) for name, (values, odd) in parsed.items()}

    few = {
        name: levels
        for name, sample in samples.items()
        if len(set(map(str, sample))) <= 2 * FEW_LEVELS
        and len(levels := _folded_levels(columns[name], missing)) <= FEW_LEVELS
    }
    rated = ratings({name: levels for name, levels in few.items() if name not in parsed})
    reasons = {
        name: EXCLUDED if name in excluded else UNNAMED for name in columns if name not in kinds
    }
    if wanted is None:
        for name in kinds:
            if name not in parsed:
                reasons[name] = why_not_text(samples[name])
            elif why := why_not_numbers(name, columns[name], *parsed[name]):
                reasons[name] = why
        repeating = [name for name in few if 1 < len(few[name]) <= len(table.cells) / 2]
        kinds |= _other_evidence(len(columns) - len(reasons), reasons, rated, repeating)
        reasons = {name: why for name, why in reasons.items() if kinds.get(name) is None}

    selection.left_out = reasons
    for name, cells in columns.items():
        if name in reasons:
            continue
        kind = kinds[name] or rated.get(name)
        if isinstance(kind, Mapping):
            column = _rating(name, cells, kind, missing)
        elif name in parsed and kind != "category":
            _refuse_odd_cells(name, cells, parsed[name][1], "a number")
            if table.decimals[name] is None:
                cell.check_unambiguous(name, cells, table.source.sep if table.source else None)
            column = Column(name, parsed[name][0])
        else:
            column = _categories(name, cells, kind, missing)
        selection.used.append(column)
    selection.notes = _notes(selection.used)
    return selection


def _other_evidence(
    measurements: int, reasons: dict[str, str], rated: Mapping[str, Any], repeating: list[str]
) -> dict[str, Any]:
    """Return the kinds of the ratings, flags or categories that the table mainly consists of.

    Beside measurements, a few of these usually name known groups, and are better compared with
    the clusters than used to make them.
    """
    kinds = dict(rated) if len(rated) >= 3 or not measurements else {}
    flags = [name for name, why in reasons.items() if why == FLAG]
    if len(flags) >= max(2, 3 * (measurements + len(kinds))):
        return kinds | dict.fromkeys(flags, "category")
    if measurements or kinds:
        return kinds
    return {name: "category" for name in repeating if reasons[name] in (FLAG, CATEGORY)}


def resolve(wanted: str | Iterable | Mapping, names: list[str]) -> dict[str, Any]:
    """Turn ``columns=`` into a map from each name to its stated kind, or None."""
    if not isinstance(wanted, Mapping):
        wanted = dict.fromkeys([wanted] if isinstance(wanted, str) else wanted)
    kinds = {cell.tidy(name): kind for name, kind in wanted.items()}
    for name, kind in kinds.items():
        if name not in names:
            close = difflib.get_close_matches(name, names, 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"The table has {names[:30]}."
            raise ValueError(f"There is no column {name!r}. {hint}")
        if not isinstance(kind, list | tuple | Mapping) and kind not in (
            None,
            "number",
            "category",
        ):
            raise ValueError(
                f'Column {name!r} must be "number", "category" or a list of levels, not {kind!r}.'
            )
    return kinds


def _sample(cells: pd.Series, missing: Collection[str]) -> pd.Series:
    """Return filled cells from all along the column."""

    def filled(some: pd.Series) -> pd.Series:
        some = some.dropna()
        return some[[cell.tidy(text, missing=True) not in {"", *missing} for text in some]]

    sample = filled(cells.iloc[:: max(1, len(cells) // SAMPLE)])
    return sample if len(sample) > SAMPLE / 5 else filled(cells.drop_duplicates())[:SAMPLE]


def _are_numbers(sample: pd.Series) -> bool:
    if sample.dtype.kind in "iuf":
        return len(sample) > 0
    numbers = 2 * sum(map(cell.is_number, sample)) > len(sample)
    return numbers and not isinstance(sample.dtype, pd.CategoricalDtype)


def _folded_levels(cells: pd.Series, missing: Collection[str]) -> list[str]:
    return list({text.casefold() for text in as_levels(cells, missing).categories})


def as_levels(cells: pd.Series, missing: Collection[str]) -> pd.Categorical:
    """Return the cells as tidy texts. pandas turns the codes 1, 2 into 1.0, 2.0 beside a NaN."""
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # A DataFrame's cells may be lists.
        codes, distinct = pd.factorize(cells.map(str, na_action="ignore"))
    texts = np.array([*map(_level, distinct), ""], object)
    levels = pd.Index(sorted(set(texts) - cell.MISSING - set(missing)), object)
    return pd.Categorical.from_codes(levels.get_indexer(texts)[codes], levels)


def _level(value: Any) -> str:
    return cell.tidy(int(value) if isinstance(value, float) and value.is_integer() else value)


def _summary_rows(cells: pd.DataFrame, numbers: list[np.ndarray]) -> int:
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
        for values in numbers
        if not np.isnan(values[-1])
    ]
    return int(2 * sum(sums) > len(sums) and (sum(sums) > 1 or len(cells) > 20))


def _refuse_odd_cells(name: str, cells: pd.Series, odd: np.ndarray, what: str) -> None:
    if odd.any():
        marks = list(dict.fromkeys(map(cell.tidy, cells[odd][:1000])))
        more = f", nor are {odd.sum() - 1:,} more" if odd.sum() > 1 else ""
        raise ValueError(
            f"Column {name!r}, row {cells.index[odd][0]}: {marks[0]!r} is not {what} like the "
            f"rest{more}. Mend it, count it as missing with missing={marks[:5]}, "
            "or leave the column out with columns=."
        )


def _rating(
    name: str, cells: pd.Series, scores: Mapping[str, int], missing: Collection[str]
) -> Column:
    found = as_levels(cells, {*missing, *cell.MISSING_NUMBER})
    lookup = [scores.get(text.casefold(), np.nan) for text in found.categories]
    values = np.append(lookup, np.nan)[found.codes]
    _refuse_odd_cells(name, cells, np.isnan(values) & (found.codes >= 0), "a rating")
    return Column(name, values, scores)


def _categories(name: str, cells: pd.Series, kind: Any, missing: Collection[str]) -> Column:
    order: Sequence | None = kind if isinstance(kind, list | tuple) else None
    if kind is None and isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered:
        order = cells.cat.categories
    found = as_levels(cells, missing)
    levels = list(found.categories if order is None else dict.fromkeys(map(_level, order)))
    if unknown := set(found.categories) - set(levels):
        place = np.argmax(found.isin(unknown))
        raise ValueError(
            f"Column {name!r}, row {cells.index[place]}: {found[place]!r} is not in {levels}."
        )
    if order is None and len(levels) > MAX_CATEGORIES:
        raise ValueError(
            f"Column {name!r} has {len(levels):,} different values; the limit for categories is "
            f"{MAX_CATEGORIES}. Group them, or leave the column out."
        )
    codes = found.set_categories(levels).codes
    values = np.where(codes < 0, np.nan, codes)
    return Column(name, values, "category" if order is None else levels, levels)


def _notes(columns: list[Column]) -> list[str]:
    """Say how ratings were scored, and which levels differ only in their spelling."""
    notes = []
    for column in columns:
        if isinstance(column.kind, Mapping):
            scores = ", ".join(f"{word} = {score}" for word, score in column.kind.items())
            notes.append(f"Ratings were scored {scores}.")
        spellings: dict[str, str] = {}
        for level in column.levels or ():
            if (other := spellings.setdefault(level.casefold().rstrip("."), level)) != level:
                notes.append(
                    f"In {column.name}, {other!r} and {level!r} count as different categories."
                )
    return list(dict.fromkeys(notes))[:FEW_LEVELS]
