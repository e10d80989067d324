"""Writing the user's table back with a cluster column, or refusing before anything is lost."""

import csv
import hashlib
import os
import re
from collections.abc import Collection, Iterator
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
from clusterlab.tables.files.reading import WORKBOOKS, InputFile, Table
from clusterlab.tables.files.sheet import Sheet
from clusterlab.tables.files.workbooks import write_workbook

FORMATS = (".csv", ".tsv", ".xlsx")
_FORMULA = re.compile(r"\s*(=|[-+@](?![-+\s]*$))")
# Codes that would not survive as numbers: +4420, 007, 1E5, and more than 15 digits.
_CODE = re.compile(r"\s*(\+|0\d|\d+[eE]\d+\s*$|-?\d{16})")


def save_table(
    path: str | os.PathLike,
    table: Table,
    labels: pd.Series,
    *,
    measured: Collection[str] = (),
    overwrite: bool = False,
) -> None:
    """Write the table with its labels, in the format that the ending of ``path`` names.

    The labels are as ``table.like_input`` gives them. ``measured`` names the columns that are
    known to hold quantities, where others may hold codes that only look like numbers.
    """
    target, source = Path(path).expanduser(), table.source
    if target.suffix.lower() not in (*FORMATS, source and source.path.suffix.lower()):
        raise ValueError(
            f"Cannot save {target.name}: end the name in .csv, .tsv, .xlsx, .html, .png, .svg "
            "or .pdf."
        )
    is_input = source and target.exists() and source.path.exists() and target.samefile(source.path)
    if is_input and not overwrite:
        raise FileExistsError(f"{target.name} is the input. Rename it, or pass overwrite=True.")

    def write(draft: Path) -> None:
        _write(draft, table, labels, measured)
        if source and is_input:
            if _digest(target) not in source.versions:  # checked last, as writing takes time
                raise FileExistsError(
                    f"{target.name} has changed since it was read, and saving would undo that. "
                    "Cluster it again, or save under another name."
                )
            source.versions.add(_digest(draft))

    write_atomically(target, write)


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def _write(path: Path, table: Table, labels: pd.Series, measured: Collection[str]) -> None:
    """Add a column to the file as it was where the format stays the same, and else convert it."""
    source, ending = table.source, path.suffix.lower()
    if source is None:
        rows = _frame_rows(table.cells, labels)
    else:
        file, column = source.file, _label_column(table, source, labels)
        if isinstance(file, Sheet) and ending in WORKBOOKS:
            return file.add_column(path, column, source.header, source.area, source.beside)
        if isinstance(file, Sheet) and (formulas := file.formulas_without_values()):
            raise ValueError(
                f"Cannot save {path.name}: the formulas in {listing(formulas)} have no stored "
                f"value. Save as .xlsx, or first save {source.path.name} in a spreadsheet program."
            )
        rows = _file_rows(source.rows, column, source.area.right)
        if isinstance(file, TextFile):
            if ending == ".xlsx":
                rows = _file_rows(_with_numbers(table, source, measured), column, source.area.right)
            elif _keeps_separator(source, ending):
                return file.add_column(path, source.rows, column, source.area.right)
            else:
                return _write_csv(path, rows, len(column), file)
    if ending == ".xlsx":
        return write_workbook(path, list(rows))
    return _write_csv(path, (list(map(_csv_cell, row)) for row in rows), len(labels))


def _keeps_separator(source: InputFile, ending: str) -> bool:
    was = source.path.suffix.lower()
    if ending == ".tsv" and source.sep == "\t":
        return True
    return ending == was or (ending == ".csv" and was != ".tsv" and source.sep != " ")


def _label_column(table: Table, source: InputFile, labels: pd.Series) -> np.ndarray:
    """Return the new cell of each row of the file: "" for an empty one, and None for none."""
    column = np.full(len(source.rows), None)
    if any(block.left > source.area.right for block in source.beside):  # it must move as a whole
        column[[len(row) > source.area.right for row in source.rows]] = ""
    labels = labels[source.pandas_rows.isin(table.cells.index).to_numpy()]
    column[table.cells.index - 1] = labels.to_numpy(object, na_value="")
    if source.header:
        column[source.header - 1] = labels.name
    return column


def _file_rows(rows: list, column: np.ndarray, width: int) -> Iterator[list]:
    """Yield every row of a file, with its new cell after ``width`` columns if it has one."""
    longest = max(len(row) for row, cell in zip(rows, column, strict=True) if cell is not None)
    for row, cell in zip(rows, column, strict=True):
        full = [*row, *[None] * (longest - len(row))]
        yield list(row) if cell is None else [*full[:width], cell, *full[width:]]


def _frame_rows(frame: pd.DataFrame, labels: pd.Series) -> Iterator[list]:
    """Yield a DataFrame's header and rows, with its index unless that only counts them."""
    if not frame.index.equals(pd.RangeIndex(len(frame))) or frame.index.name:
        frame = frame.reset_index(allow_duplicates=True)
    yield [*frame.columns, labels.name]
    columns = (_as_shown(cells) for _, cells in frame.items())
    yield from map(list, zip(*columns, labels.tolist(), strict=True))


def _as_shown(cells: pd.Series) -> pd.Series | np.ndarray:
    """Widen float32 through its text, or 20.35 would become 20.350000381469727."""
    if cells.dtype.kind == "f" and (size := getattr(cells.dtype, "itemsize", 8)) < 8:
        return cells.to_numpy(f"f{size}", na_value=np.nan).astype(str).astype(float)
    return cells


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


def _with_numbers(table: Table, source: InputFile, measured: Collection[str]) -> list[list]:
    """Return a text file's rows with numbers as numbers, unless that loses or guesses anything."""
    rows = list(map(list, source.rows))
    for place, name in enumerate(table.names):
        cells, mark = table.cells[place], table.decimals[name]
        if not holds_numbers(cells.to_numpy()) or (not mark and ambiguous_cell(cells, source.sep)):
            continue
        found = ((text, parse(text, mark or ".")) for text in cells.unique())
        numbers = {text: number[0] for text, number in found if number and not number[1]}
        if name in measured:
            numbers = {text: value for text, value in numbers.items() if not _CODE.match(text)}
        elif not all(_reads_back(text, value, mark or ".") for text, value in numbers.items()):
            continue
        for number, text in cells[cells.isin(numbers)].items():
            rows[number - 1][source.area.left - 1 + place] = numbers[text]
    return rows


def _reads_back(text: str, value: float, mark: str) -> bool:
    """Tell whether a number shows as its text did, which the codes 1.10 and 555 123 do not."""
    return text.strip().replace(mark, ".") in (f"{value:.15g}", repr(value))
