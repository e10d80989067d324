"""Writing the user's table back with a cluster column, or refusing before anything is lost."""

import csv
import hashlib
import os
import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.show.wording import listing
from clusterlab.support.files import write_atomically
from clusterlab.support.progress import Progress
from clusterlab.tables.cells import ambiguous_cell, holds_numbers, is_empty, is_number, parse
from clusterlab.tables.files.delimited import TextFile
from clusterlab.tables.files.reading import WORKBOOKS, Source, Table
from clusterlab.tables.files.sheet import Sheet
from clusterlab.tables.files.workbooks import write_workbook

FORMATS = (".csv", ".tsv", ".xlsx")
_FORMULA = re.compile(r"\s*(=|[-+@](?![-+\s]*$))")
# Codes that would not survive as numbers: +4420, 007, 1E5, and more than 15 digits.
_CODE = re.compile(r"\s*(\+|0\d|\d+[eE]\d+\s*$|-?\d{16})")


def save_table(
    path: str | os.PathLike, table: Table, labels: pd.Series, *, overwrite: bool = False
) -> None:
    """Write the table with its labels, in the format that the ending of ``path`` names."""
    target, source = Path(path).expanduser(), table.source
    if target.suffix.lower() not in (*FORMATS, source and source.path.suffix.lower()):
        raise ValueError(
            f"Cannot save {target.name}: end the name in .csv, .tsv, .xlsx, .html, .png, .svg "
            "or .pdf."
        )
    if not (source and target.exists() and source.path.exists() and target.samefile(source.path)):
        write_atomically(target, lambda draft: _write(draft, table, labels))
        return
    if not overwrite:
        raise FileExistsError(f"{target.name} is the input. Rename it, or pass overwrite=True.")

    def replace_input(draft: Path) -> None:
        _write(draft, table, labels)
        if _digest(target) not in source.versions:  # checked last, as writing takes time
            raise FileExistsError(
                f"{target.name} has changed since it was read, and saving would undo that. "
                "Cluster it again, or save under another name."
            )
        source.versions.add(_digest(draft))

    write_atomically(target, replace_input)


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _write(path: Path, table: Table, labels: pd.Series) -> None:
    """Add a column to the file as it was where the format stays the same, and else convert it."""
    source, ending = table.source, path.suffix.lower()
    if source is None:
        if ending == ".xlsx":
            write_workbook(path, list(_frame_rows(table.cells, labels)))
        else:
            rows = (list(map(_csv_cell, row)) for row in _frame_rows(table.cells, labels))
            _write_csv(path, rows, len(labels))
        return
    file, column = source.file, _label_column(table, source, labels)
    if isinstance(file, Sheet) and ending in WORKBOOKS:
        names = source.other_rows.get(source.header, ())
        named = [place for place, name in enumerate(names, 1) if not is_empty(name)]
        file.add_column(path, column, source.header, max(named, default=len(table.names)))
    elif isinstance(file, Sheet):
        if formulas := file.formulas_without_values():
            raise ValueError(
                f"Cannot save {path.name}: the formulas in {listing(formulas)} have no stored "
                f"value. Save as .xlsx, or first save {source.path.name} in a spreadsheet program."
            )
        values = _file_rows(table.cells, source, column)
        _write_csv(path, (list(map(_csv_cell, row)) for row in values), len(column))
    elif ending == ".xlsx":
        write_workbook(path, list(_file_rows(_with_numbers(table, file), source, column)))
    elif _keeps_separator(source, ending):
        file.add_column(path, column, len(table.names))
    else:
        _write_csv(path, _file_rows(table.cells, source, column), len(column), file)


def _keeps_separator(source: Source, ending: str) -> bool:
    if ending == ".tsv" and source.sep == "\t":
        return True
    was = source.path.suffix.lower()
    return ending == was or (ending == ".csv" and was != ".tsv" and source.sep != " ")


def _label_column(table: Table, source: Source, labels: pd.Series) -> np.ndarray:
    """Return the new cell of each row of the file: None outside the table, "" for no label."""
    rows = len(source.file.lines) if isinstance(source.file, TextFile) else table.cells.index[-1]
    column = np.full(max([rows, *source.other_rows]), None)
    column[table.cells.index - 1] = labels.to_numpy(object, na_value="")
    if source.header:
        column[source.header - 1] = labels.name
    return column


def _file_rows(cells: pd.DataFrame, source: Source, column: np.ndarray) -> Iterator[list]:
    """Yield every row of a file, with its new cell if it has one."""
    data, width = iter(cells.to_numpy()), cells.shape[1]
    for number, label in enumerate(column, 1):
        if label is None:
            yield list(source.other_rows.get(number, ()))
        elif number == source.header:
            yield [*(*source.other_rows.get(number, ()), *[None] * width)[:width], label]
        else:
            yield [*next(data), label]


def _frame_rows(frame: pd.DataFrame, labels: pd.Series) -> Iterator[list]:
    """Yield a DataFrame's header and rows, with its index unless that only counts them."""
    if not frame.index.equals(pd.RangeIndex(len(frame))) or frame.index.name:
        frame = frame.reset_index(allow_duplicates=True)
    yield [*frame.columns, labels.name]
    rows = frame.itertuples(index=False, name=None)
    yield from ([*row, label] for row, label in zip(rows, labels.tolist(), strict=True))


def _write_csv(path: Path, rows: Iterator[list], count: int, like: TextFile | None = None) -> None:
    encoding = like.encoding if like else "utf-8-sig"
    newline = "\n" if like and not like.lines[0].endswith("\r\n") else "\r\n"
    with (
        path.open("w", encoding=encoding, newline="") as file,
        Progress(f"Saving {path.name}", count) as progress,
    ):
        sep = "\t" if path.suffix.lower() == ".tsv" else ","
        writer = csv.writer(file, delimiter=sep, lineterminator=newline)
        for row in rows:
            writer.writerow(row)
            progress.advance()


def _csv_cell(cell: Any) -> Any:
    """CSV has no types, so only an apostrophe can keep a text from opening as a formula."""
    if is_empty(cell):
        return ""
    if isinstance(cell, Number | date | time | timedelta):
        return cell
    text = str(cell)
    return f"'{text}" if _FORMULA.match(text) and not is_number(text) else text


def _with_numbers(table: Table, file: TextFile) -> pd.DataFrame:
    """Return a text file's cells with numbers as numbers, unless that loses or guesses anything."""
    cells = table.cells.to_numpy(copy=True)
    for place, name in enumerate(table.names):
        column, mark = cells[:, place], table.decimals[name]
        if holds_numbers(column) and (mark or not ambiguous_cell(table.cells[place], file.sep)):
            for row, text in enumerate(column):
                if (found := parse(text, mark or ".")) and not found[1] and not _CODE.match(text):
                    column[row] = found[0]
    return pd.DataFrame(cells, dtype=object)
