"""Files and DataFrames as tables of cells, each kept exactly as the user wrote it."""

import hashlib
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from openpyxl.utils import get_column_letter as letters

from clusterlab.show.wording import listing
from clusterlab.tables.cells import decimal_marks, tidy
from clusterlab.tables.files.blocks import Area, find_blocks
from clusterlab.tables.files.delimited import TextFile, read_text
from clusterlab.tables.files.layout import Layout, Row, is_blank
from clusterlab.tables.files.sheet import Sheet
from clusterlab.tables.files.workbooks import read_workbook

MAX_TEXT_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_CELLS = 200_000_000
WORKBOOKS = (".xlsx", ".xlsm")


@dataclass
class InputFile:
    """A file, and where its table is. Rows are numbered as a spreadsheet shows them."""

    path: Path
    file: TextFile | Sheet
    rows: list[Row]
    header: int  # 0 if there is none
    area: Area  # the header and the data
    beside: list[Area]  # other blocks of cells in the table's rows
    pandas_rows: pd.Series  # the numbers of the rows that pandas reads, under its index
    versions: set[bytes]  # digests of the file as it was read, and as it was saved from this table

    @property
    def sep(self) -> str | None:
        """The separator, or None for a workbook."""
        return self.file.sep if isinstance(self.file, TextFile) else None


@dataclass(frozen=True)
class Table:
    """The data rows, indexed by the user's own row numbers, with a unique name for each column."""

    cells: pd.DataFrame
    names: list[str]
    source: InputFile | None = None
    notes: list[str] = field(default_factory=list)
    decimal: str | None = None  # the mark that the user stated

    @cached_property
    def decimals(self) -> dict[str, str | None]:
        """Each column's decimal mark, or None where nothing settles it."""
        columns = [cells for _, cells in self.cells.items()]
        marks = [self.decimal] * len(columns) if self.decimal else decimal_marks(columns)
        return dict(zip(self.names, marks, strict=True))

    def like_input(self, values: Any) -> Any:
        """Index a Series or DataFrame, with a row for each of ``cells``, as pandas does the input.

        Units and notes below a file's header are rows to pandas, so they get missing values.
        """
        values = values.set_axis(self.cells.index)
        if self.source is None:
            return values
        return values.reindex(self.source.pandas_rows).set_axis(self.source.pandas_rows.index)


def read_table(
    table: Any,
    *,
    sheet: str | None = None,
    header: int | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    missing: Collection[str] = (),
) -> Table:
    """Read a path or take a DataFrame. The arguments are those of ``cluster_table``."""
    if not isinstance(table, str) and not hasattr(table, "__fspath__"):
        frame = _as_frame(table)
        return Table(frame, _unique_names(tuple(frame.columns)), decimal=decimal)
    path = Path(table).expanduser().absolute()
    notes: list[str] = []
    file, rows, digest = _read_file(path, sheet, sep, encoding, notes)
    if all(map(is_blank, rows)):
        raise ValueError(f"{path.name} is empty.")
    stated = ([*file.tables().values()], file.filters()) if isinstance(file, Sheet) else ([], [])
    own, others = find_blocks(rows, *stated, is_sheet=isinstance(file, Sheet))
    columns = slice(own[0].left - 1, own[-1].right)
    layout = Layout([row[columns] for row in rows], missing, isinstance(file, TextFile))
    if header is None:
        header = layout.header(path.name)
        if not all(map(is_blank, layout.rows[: header - 1])):
            notes.append(f"Row {header} was taken as the header. If it is not, pass header=.")
    if not isinstance(header, int | np.integer) or not 0 <= header <= len(rows):
        raise ValueError(f"header must be a row number from 1 to {len(rows)}, or 0 for none.")
    body = layout.body(header)
    outside = chain(range(header + 1, body.start), range(body.stop, len(rows) + 1))
    if skipped := [f"{n} ({text!r})" for n in outside if (text := _start_of(layout.rows[n - 1]))]:
        notes.append(f"Rows read as units or notes, not as data: {listing(skipped)}.")

    below = pd.Series(np.arange(header + 1, len(rows) + 1))
    if isinstance(file, TextFile):
        below = _text_rows(path.name, file, rows, header, body, notes)
    numbers = below[below.between(body.start, body.stop - 1)].tolist()
    names = rows[header - 1][columns] if header else ()
    cells = _stack([rows[number - 1][columns] for number in numbers], numbers, names)
    width = cells.shape[1]
    area = Area(own[0].left, header or body.start, columns.start + width, body.stop - 1)
    beside = [block for block in others if block.top <= area.bottom and area.top <= block.bottom]
    if sum(len(block.columns) for block in own) < width:
        notes.append(f"The table is {area}: its rows go on past an empty column.")
    source = InputFile(path, file, rows, header, area, beside, below, {digest})
    notes += _file_notes(source, numbers)
    names = (*names, *[None] * width)[:width]
    return Table(cells, _unique_names(names, area.left), source, notes, decimal)


def _as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame | pd.Series | np.ndarray):
        return pd.DataFrame(table).copy()
    if not (hasattr(table, "__arrow_c_stream__") and hasattr(table, "to_pandas")):
        kind = f"{type(table).__module__}.{type(table).__name__}".removeprefix("builtins.")
        raise TypeError(f"Expected a file's path, or a pandas, polars or Arrow table, not {kind}.")
    try:
        return pd.DataFrame(table.to_pandas(integer_object_nulls=True))  # floats would round ids
    except ImportError:  # polars converts through pyarrow, but does not install it
        return pd.DataFrame(table.to_dict(as_series=False), dtype=object).infer_objects()


def _read_file(
    path: Path, sheet: str | None, sep: str | None, encoding: str | None, notes: list[str]
) -> tuple[TextFile | Sheet, list[Row], bytes]:
    is_workbook = path.suffix.lower() in WORKBOOKS
    size, limit = path.stat().st_size, MAX_WORKBOOK_BYTES if is_workbook else MAX_TEXT_BYTES
    if size > limit:
        raise ValueError(
            f"{path.name} is {size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB. "
            "Load the columns that you need with pandas and pass the DataFrame."
        )
    if size == 0:
        raise ValueError(f"{path.name} is empty.")
    data = path.read_bytes()
    digest = hashlib.sha256(data).digest()
    if is_workbook:
        return *read_workbook(path.name, data, sheet), digest
    return *read_text(path.name, data, sep, encoding, notes), digest


def _text_rows(
    name: str, file: TextFile, rows: list[Row], header: int, body: range, notes: list[str]
) -> pd.Series:
    """Return the rows below the header as pandas indexes them, if the data fits the header."""
    below, lengths = np.arange(header + 1, len(rows) + 1), np.fromiter(map(len, rows), int)
    blank = [n for n in below[lengths[header:] <= 1] if not file.lines[n - 1].strip(" \t\r\n")]
    below = np.setdiff1d(below, blank, assume_unique=True).astype(int)
    numbers = below[(body.start <= below) & (below < body.stop)]
    if header and _has_row_names(file, rows, numbers, lengths[header - 1]):
        rows[header - 1] = ("rownames", *rows[header - 1])
        notes.append("The header is one name short, so the first column was read as row names.")
        index = pd.Index([rows[number - 1][0] for number in numbers])
        with suppress(ValueError):
            index = pd.to_numeric(index)
        return pd.Series(numbers, index)
    if header in file.unclear_rows:
        raise ValueError(
            f"The spaces in row {header} of {name} do not show where each name ends. Put two "
            "spaces between names, or quotes round those that hold spaces."
        )
    width = lengths[header - 1] if header else lengths.max()
    for number in numbers[lengths[numbers - 1] > width]:
        if not is_blank(rows[number - 1][width:]):
            quote = ", and a stray quote" if number in file.stray_quotes else ""
            raise ValueError(
                f"Row {number} of {name} has more cells than the header in row {header}, when "
                f"split at {file.sep!r}{quote}. Mend the row, or pass sep= or header=."
            )
    return pd.Series(below)


def _has_row_names(file: TextFile, rows: list[Row], numbers: np.ndarray, names: int) -> bool:
    """Tell whether every row starts with a label of its own that has no name, as R writes them."""
    if not len(numbers) or any(len(rows[number - 1]) != names + 1 for number in numbers):
        return False
    # Between commas, an extra cell without quotes is more often half of a decimal number.
    if file.sep == "," and not file.lines[numbers[0] - 1].startswith('"'):
        return False
    labels = {rows[number - 1][0] for number in numbers}
    measured = any(re.fullmatch(r"-?\d+[.,]\d+", label) for label in labels)
    ends_filled = any(tidy(rows[number - 1][-1]) for number in numbers)
    return len(labels) == len(numbers) and ends_filled and not measured


def _stack(chosen: list[Row], numbers: list[int], names: Row) -> pd.DataFrame:
    """Stack rows, padding short ones with None, and drop the empty columns on the right."""
    width = max(map(len, [names, *chosen]))
    if len(chosen) * width > MAX_CELLS:
        raise ValueError(
            f"The table has {len(chosen):,} rows and reaches column {width:,}; the limit is "
            f"{MAX_CELLS:,} cells."
        )
    padded = (row + (None,) * (width - len(row)) for row in chosen)
    cells = np.fromiter(chain.from_iterable(padded), object).reshape(len(chosen), width)
    while width and is_blank(chain(names[width - 1 : width], cells[:, width - 1])):
        width -= 1
    return pd.DataFrame(cells[:, :width], pd.Index(numbers, int), dtype=object, copy=False)


def _file_notes(source: InputFile, numbers: list[int]) -> list[str]:
    """Say what was assumed of faulty lines, or what a spreadsheet program shows differently."""
    name, file, area = source.path.name, source.file, source.area
    found: dict[str, list] = {f"Cells beside the table, {area}, were left out": source.beside}
    if isinstance(file, TextFile):
        short = [number for number in numbers if len(source.rows[number - 1]) < area.right]
        if short and file.sep == " " and not file.aligned:
            raise ValueError(
                f"Row {short[0]} of {name} has too few cells, and spaces do not show which is "
                "missing. Write NA in its place, and put quotes round names that hold spaces."
            )
        stray = [number for number in file.stray_quotes if area.top < number <= area.bottom]
        found["Rows with fewer cells than the header"] = short
        found["Rows with stray quotes, which were read as text"] = stray
    else:
        rows, columns = file.hidden()
        found |= {
            "Rows that are hidden or filtered out in the sheet were read like the rest": [
                number for number in rows if area.top < number <= area.bottom
            ],
            "Columns that are hidden in the sheet were read like the rest": [
                letters(column) for column in columns if column in area.columns
            ],
            "Formulas with no stored value were read as empty, until a spreadsheet program saves "
            "the workbook": file.formulas_without_values(),
        }
    return [f"{words}: {listing(items)}." for words, items in found.items() if items]


def _start_of(row: Row) -> str:
    text = " ".join(filter(None, map(tidy, row)))
    return text if len(text) <= 30 else f"{text[:27]}..."


def _unique_names(cells: Row, first: int = 1) -> list[str]:
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, first):
        name = tidy(cell) or f"column {place}"
        while name in names:
            name = f"{name} (column {place})"
        names[name] = None
    return list(names)
