"""Files and DataFrames as tables of cells, each kept exactly as the user wrote it."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.show.wording import listing
from clusterlab.tables.cells import decimal_marks, tidy
from clusterlab.tables.files.delimited import TextFile, read_text
from clusterlab.tables.files.layout import Layout, Row, is_blank
from clusterlab.tables.files.sheet import Sheet, letters
from clusterlab.tables.files.workbooks import read_workbook

MAX_TEXT_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_CELLS = 200_000_000
WORKBOOKS = (".xlsx", ".xlsm")


@dataclass
class Source:
    """What it takes to write a file back. Rows are numbered as a spreadsheet shows them."""

    path: Path
    file: TextFile | Sheet
    header: int  # 0 if there is none
    other_rows: dict[int, Row]  # those that are not data: the header, titles, units and notes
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
    source: Source | None = None
    notes: list[str] = field(default_factory=list)
    decimal: str | None = None  # the mark that the user stated

    @cached_property
    def decimals(self) -> dict[str, str | None]:
        """Each column's decimal mark, or None where nothing settles it."""
        columns = [cells for _, cells in self.cells.items()]
        marks = [self.decimal] * len(columns) if self.decimal else decimal_marks(columns)
        return dict(zip(self.names, marks, strict=True))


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
    if isinstance(table, pd.DataFrame | pd.Series | np.ndarray):
        frame = pd.DataFrame(table).copy()
        return Table(frame, _unique_names(tuple(frame.columns)), decimal=decimal)
    if not isinstance(table, str) and not hasattr(table, "__fspath__"):
        raise TypeError(f"Expected a file's path or a DataFrame, not {type(table).__name__}.")
    path = Path(table).expanduser().absolute()
    notes: list[str] = []
    file, rows, digest = _read_file(path, sheet, sep, encoding, notes)

    layout = Layout(rows, missing, ends_early=isinstance(file, TextFile))
    if header is None:
        header = layout.header(path.name)
        if not all(map(is_blank, rows[: header - 1])):
            notes.append(f"Row {header} was taken as the header. If it is not, pass header=.")
    if not isinstance(header, int | np.integer) or not 0 <= header <= len(rows):
        raise ValueError(f"header must be a row number from 1 to {len(rows)}, or 0 for none.")
    body = layout.body(header)
    outside = chain(range(1, body.start), range(body.stop, len(rows) + 1))
    others = {number: rows[number - 1] for number in outside if rows[number - 1]}
    if skipped := [
        f"{number} ({_start_of(row)!r})"
        for number, row in others.items()
        if number > header and not is_blank(row)
    ]:
        notes.append(f"Rows read as units or notes, not as data: {listing(skipped)}.")

    source = Source(path, file, header, others, {digest})
    if isinstance(file, TextFile):
        cells = _text_cells(source, file, rows, body, notes)
    else:
        cells = _stack(rows, body, others.get(header, ()))
        notes += _sheet_notes(file, body, cells.shape[1])
    names = (*others.get(header, ()), *[None] * cells.shape[1])[: cells.shape[1]]
    return Table(cells, _unique_names(names), source, notes, decimal)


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


def _text_cells(
    source: Source, file: TextFile, rows: list[Row], body: range, notes: list[str]
) -> pd.DataFrame:
    """Stack a text file's rows of data, once they are seen to match the header in length."""
    name, header = source.path.name, source.header
    numbers = np.arange(body.start, body.stop)
    # Like pandas, count no blank line as a row, so that labels line up with its read_csv.
    blank = [n for n in numbers[file.lengths[numbers - 1] <= 1] if is_blank(rows[n - 1])]
    numbers = np.setdiff1d(numbers, blank, assume_unique=True).astype(int)
    lengths = file.lengths[numbers - 1]
    if header and _has_row_names(file, rows, numbers, file.lengths[header - 1]):
        source.other_rows[header] = ("rownames", *rows[header - 1])
        file.lengths[header - 1] += 1
        notes.append("The header is one name short, so the first column was read as row names.")
    width = file.lengths[header - 1] if header else lengths.max(initial=0)
    for number in numbers[lengths > width]:
        if not is_blank(rows[number - 1][width:]):
            quote = ", and a stray quote" if number in file.stray_quotes else ""
            raise ValueError(
                f"Row {number} of {name} has more cells than the header in row {header}, when "
                f"split at {file.sep!r}{quote}. Mend the row, or pass sep= or header=."
            )
        rows[number - 1] = rows[number - 1][:width]
    cells = _stack(rows, numbers.tolist(), source.other_rows.get(header, ()))
    if short := numbers[lengths < cells.shape[1]].tolist():
        if file.sep == " " and not file.aligned:
            raise ValueError(
                f"Row {short[0]} of {name} has too few cells, and spaces do not show which is "
                "missing. Write NA in its place, and put quotes round names that hold spaces."
            )
        notes.append(f"Rows with fewer cells than the header: {listing(short)}.")
    if stray := [number for number in file.stray_quotes if number in body]:
        notes.append(f"Rows with stray quotes, which were read as text: {listing(stray)}.")
    return cells


def _has_row_names(file: TextFile, rows: list[Row], numbers: np.ndarray, names: int) -> bool:
    """Tell whether every row starts with a label of its own that has no name, as R writes them."""
    if not len(numbers) or np.any(file.lengths[numbers - 1] != names + 1):
        return False
    # Between commas, an extra cell without quotes is more often half of a decimal number.
    if file.sep == "," and not file.lines[numbers[0] - 1].startswith('"'):
        return False
    labels = {rows[number - 1][0] for number in numbers}
    measured = any(re.fullmatch(r"-?\d+[.,]\d+", label) for label in labels)
    ends_filled = any(tidy(rows[number - 1][-1]) for number in numbers)
    return len(labels) == len(numbers) and ends_filled and not measured


def _stack(rows: list[Row], numbers: range | list[int], names: Row) -> pd.DataFrame:
    """Stack these rows, padding short ones with None, and drop the empty columns on the right."""
    chosen = [rows[number - 1] for number in numbers]
    width = max(map(len, [names, *chosen]))
    if len(chosen) * width > MAX_CELLS:
        raise ValueError(
            f"The table has {len(chosen):,} rows and reaches column {width:,}; the limit is "
            f"{MAX_CELLS:,} cells."
        )
    padded = (row if len(row) == width else row + (None,) * (width - len(row)) for row in chosen)
    cells = np.fromiter(chain.from_iterable(padded), object, len(chosen) * width)
    cells = cells.reshape(len(chosen), width)
    while width and is_blank(names[width - 1 : width]) and not any(map(tidy, cells[:, width - 1])):
        width -= 1
    return pd.DataFrame(cells[:, :width], pd.Index(numbers, int), dtype=object, copy=False)


def _sheet_notes(sheet: Sheet, body: range, width: int) -> list[str]:
    """Say what the user sees differently in a spreadsheet program."""
    rows, columns = sheet.hidden()
    found: dict[str, list] = {
        "Rows that are hidden or filtered out in the sheet were read like the rest": [
            number for number in rows if number in body
        ],
        "Columns that are hidden in the sheet were read like the rest": [
            letters(column) for column in columns if column <= width
        ],
        "Formulas with no stored value were read as empty, until a spreadsheet program saves the "
        "workbook": sheet.formulas_without_values(),
    }
    return [f"{words}: {listing(items)}." for words, items in found.items() if items]


def _start_of(row: Row) -> str:
    text = " ".join(filter(None, map(tidy, row)))
    return text if len(text) <= 30 else f"{text[:27]}..."


def _unique_names(cells: Row) -> list[str]:
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        name = tidy(cell) or f"column {place}"
        while name in names:
            name = f"{name} (column {place})"
        names[name] = None
    return list(names)
