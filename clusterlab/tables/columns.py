"""A column's cells as numbers, or as the levels of a category."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.tables import cells as cell
from clusterlab.tables.files.reading import Table
from clusterlab.tables.notations import labelled_score, seconds

_PARSERS = {"duration": seconds, "rating": labelled_score}
KINDS = ("number", "category", *_PARSERS)


@dataclass(frozen=True)
class Column:
    """Numbers, or positions in ``levels``. NaN marks a cell that is missing, or that is ``odd``.

    ``kind`` is how ``columns=`` would state it, so that new rows can be read in the same way.
    """

    name: str
    values: np.ndarray
    odd: np.ndarray  # the cells that hold something, but not of this kind
    kind: Any = "number"
    levels: list[str] | None = None
    unit: str = ""

    @property
    def is_nominal(self) -> bool:
        return self.kind == "category"

    def without(self, codes: Sequence[float]) -> "Column":
        return replace(self, values=np.where(np.isin(self.values, codes), np.nan, self.values))

    def __getitem__(self, rows: Any) -> "Column":
        return replace(self, values=self.values[rows], odd=self.odd[rows])


def cells_of(table: Table, name: str) -> pd.Series:
    return table.cells.iloc[:, table.names.index(name)]


def read_column(
    table: Table, name: str, kind: Any, missing: Collection[str], levels: list[str] | None = None
) -> Column:
    """Read a column as ``kind``. A category that is not among given ``levels`` is missing."""
    cells = cells_of(table, name)
    if kind == "number":
        decimal = table.decimals[name] or "."
        values, odd = cell.to_numbers(cells, decimal, missing)
        example = cell.parse(cells.iloc[np.argmax(abs(values) > 0)], decimal)
        return Column(name, values, odd, unit=example[1] if example else "")
    if not isinstance(kind, list | tuple | dict) and kind not in KINDS:
        raise ValueError(f"Column {name!r} must be one of {KINDS} or its levels, not {kind!r}.")
    is_category = kind == "category" or isinstance(kind, list | tuple)
    found = as_levels(cells, missing if is_category else {*missing, *cell.MISSING_NUMBER})
    if is_category:
        order = found.categories if kind == "category" else map(_level, kind)
        levels = levels or list(dict.fromkeys(order))
        places = pd.Index(levels, object).get_indexer(found.categories)
        lookup: Any = np.where(places < 0, np.nan, places)
    elif isinstance(kind, Mapping):
        lookup = [kind.get(text.casefold(), np.nan) for text in found.categories]
    else:
        lookup = list(map(_PARSERS[kind], found.categories))
    values = np.append(lookup, np.nan)[found.codes]
    odd = np.isnan(values) & (found.codes >= 0) & (kind != "category")
    return Column(name, values, odd, kind, levels, "s" * (kind == "duration"))


def odd_cells(table: Table, column: Column) -> str:
    """Name the first cell that is not of its column's kind, and say what to do."""
    cells = cells_of(table, column.name).iloc[np.flatnonzero(column.odd)]
    marks = list(dict.fromkeys(map(cell.tidy, cells.iloc[:1000])))
    kind = column.kind if isinstance(column.kind, str) else "rating"
    what = f"in {column.levels}" if column.levels else f"a {kind} like the rest"
    more = f", nor are {len(cells) - 1:,} more" * (len(cells) > 1)
    return (
        f"Column {column.name!r}, row {cells.index[0]}: {marks[0]!r} is not {what}{more}. "
        f"Mend it, or count it as missing with missing={marks[:5]}."
    )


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
