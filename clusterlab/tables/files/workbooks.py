"""Workbooks, through openpyxl: reading a sheet's values, and writing a new sheet."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
from openpyxl.cell import WriteOnlyCell

from clusterlab.support.progress import Progress
from clusterlab.tables.cells import is_empty, is_number
from clusterlab.tables.files.layout import HEAD, Row
from clusterlab.tables.files.sheet import SHEET_COLUMNS, SHEET_ROWS, Sheet

MAX_UNPACKED_BYTES = 2_000_000_000
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # a control character, as Excel stores it
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_workbook(name: str, data: bytes, title: str | None) -> tuple[Sheet, list[Row]]:
    """Return the sheet that holds the table, and its rows of values."""
    with _naming_damage(name):
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
    if size > MAX_UNPACKED_BYTES:
        raise ValueError(
            f"{name} unpacks to {size / 1e6:,.0f} MB; the limit is "
            f"{MAX_UNPACKED_BYTES / 1e6:,.0f} MB. Save the table as CSV."
        )
    with _naming_damage(name):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        pages = {page.title: page for page in book.worksheets}
        for page in pages.values():
            page.reset_dimensions()  # some programs record the wrong size
        titles = [title] if title else [key for key in pages if _has_table(pages[key])] or [*pages]
    if len(titles) > 1:
        raise ValueError(f"{name} has the sheets {titles}. Choose one, as in sheet={titles[0]!r}.")
    if not pages:  # openpyxl finds none in Strict Open XML
        raise ValueError(f"{name} has no readable sheet. Save it as a plain Excel Workbook.")
    if titles[0] not in pages:
        raise ValueError(f"{name} has no sheet {title!r}. It has {list(pages)}.")
    rows = []
    with _naming_damage(name), Progress(f"Reading {name}") as progress:
        for row in pages[titles[0]].values:
            rows.append(tuple(map(_unescaped, _trimmed(row))))
            progress.advance()
        while rows and not rows[-1]:
            rows.pop()
        return Sheet(name, data, titles[0]), rows


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of skipped parts
            yield
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise ValueError(f"{name} is damaged, locked or not an .xlsx file: {error}") from error


def _has_table(page: Any) -> bool:
    numeric = sum(any(map(is_number, _trimmed(row))) for row in islice(page.values, HEAD))
    return page.sheet_state == "visible" and numeric >= 3


def _trimmed(row: Row) -> Row:
    """Drop the empty cells on the right. Formatting alone can put one in the last column."""
    if not row or row[-1] is not None:
        return tuple(row)
    filled = (place for place, cell in enumerate(row, 1) if cell is not None)
    return row[: max(islice(filled, len(row) - row.count(None)), default=0)]


def _unescaped(cell: Any) -> Any:
    is_escaped = isinstance(cell, str) and "_x00" in cell
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), cell) if is_escaped else cell


def write_workbook(path: Path, rows: list[list]) -> None:
    """Write a new workbook of one sheet, in which text stays text."""
    width = max(map(len, rows))
    if len(rows) > SHEET_ROWS or width > SHEET_COLUMNS:
        raise ValueError(
            f"A sheet holds {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns, not {len(rows):,} "
            f"and {width:,}. Save as CSV."
        )
    values = [[_sheet_value(cell, number) for cell in row] for number, row in enumerate(rows, 1)]
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("clusters")
    with Progress(f"Saving {path.name}", len(rows)) as progress:
        for row in values:
            cells = [WriteOnlyCell(sheet, value) for value in row]
            for cell, value in zip(cells, row, strict=True):
                if isinstance(value, str):
                    cell.data_type = "s"  # or "=1+1" would become a formula
            sheet.append(cells)
            progress.advance()
    book.save(path)


def _sheet_value(cell: Any, row: int) -> Any:
    """Return what a sheet can hold. It has 15 digits, and no infinity, time zone or year 1899."""
    if is_empty(cell):
        return None
    is_short_decimal = isinstance(cell, Decimal) and len(cell.normalize().as_tuple().digits) <= 15
    cell = float(str(cell)) if is_short_decimal or isinstance(cell, np.floating) else cell
    cell = cell.item() if isinstance(cell, np.number | np.bool_) else cell
    if isinstance(cell, int | float) and abs(cell) < (1e15 if isinstance(cell, int) else np.inf):
        return cell
    is_plain = getattr(cell, "tzinfo", None) is None and getattr(cell, "year", 1900) >= 1900
    if isinstance(cell, date | time | timedelta) and is_plain:
        return cell
    text = str(cell)
    if len(text) > 32_767:
        why = f"it has {len(text):,} characters, and the limit is 32,767"
    elif forbidden := _NOT_XML.search(text):
        why = f"it has the character U+{ord(forbidden[0]):04X}"
    else:
        return text
    raise ValueError(
        f"A sheet cannot hold the text {text[:40]!r} in row {row}: {why}. Save as CSV."
    )
