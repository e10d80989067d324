"""One sheet of a workbook, as XML: what its values do not show, and adding a column to it.

A library that loads a workbook and saves it again drops whatever it does not model. So the new
cells are spliced into the XML, and every other byte of every part is copied.
"""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

import numpy as np
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils import get_column_letter as letters

from clusterlab.tables.files.blocks import Area

SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
_MACRO_TYPE = "application/vnd.ms-excel.sheet.macroEnabled.main+xml"
_PLAIN_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"


def _elements(name: str) -> re.Pattern[str]:
    """Match whole elements that do not nest, under any namespace prefix."""
    return re.compile(
        rf"<(?P<prefix>(?:\w+:)?){name}(?P<attributes>(?:\s[^>]*?)?)"
        rf"(?:/>|>(?P<content>.*?)</(?P=prefix){name}>)",
        re.DOTALL,
    )


def _tags(names: str) -> re.Pattern[str]:
    """Match opening tags."""
    return re.compile(rf"<(?:\w+:)?(?:{names})\s[^>]*>")


_ROW, _CELL = _elements("row"), _elements("c")
_RANGED = "dimension|table|autoFilter|sortState"
_RANGE = re.compile(r"""(?<=["'!])(\$?[A-Z]{1,3}[$\d]*:\$?)([A-Z]{1,3})([$\d]*)(?![^,"'])""")
_VALUE = re.compile(r"<(?:\w+:)?(?:[vt](?:\s[^>]*)?(?<!/)>[^<]|f[\s>/])")
_UNCOMPUTED = re.compile(
    r"(?:</(?:\w+:)?f>|<(?:\w+:)?f\s[^>]*/>)\s*(?:<(?:\w+:)?v\s*(?:/>|></[\w:]+>)\s*)?</(?:\w+:)?c>"
)


class Sheet:
    """A sheet, with the bytes of the workbook that it was read from."""

    def __init__(self, name: str, data: bytes, title: str) -> None:
        self.name, self.data, self.title = name, data, title
        self.book_part = next(iter(self._linked("", "officeDocument").values()))
        entries = fromstring(self._read(self.book_part)).findall("{*}sheets/{*}sheet")
        position = [entry.get("name") for entry in entries].index(title)
        link = next(v for key, v in entries[position].items() if key.endswith("}id"))
        self.part = self._linked(self.book_part, "worksheet")[link]
        self.id = str(position)

    @property
    def xml(self) -> str:
        return self._read(self.part)

    def tables(self) -> dict[str, Area]:
        """Return the range of each Excel table, by the part that defines it."""
        parts = self._linked(self.part, "table").values()
        return {part: _areas(self._read(part), "table")[0] for part in parts}

    def filters(self) -> list[Area]:
        return _areas(self.xml, "autoFilter")

    def hidden(self) -> tuple[list[int], list[int]]:
        """Return the numbers of the hidden rows, and of the hidden columns."""
        rows = _rows(xml) if "hidden=" in (xml := self.xml) else ()
        return [n for n, row in rows if _is_hidden(row["attributes"])], _hidden_columns(xml)

    def formulas_without_values(self) -> list[str]:
        """Return the cells whose formulas no spreadsheet program has computed yet."""
        if not re.search(r"[<:]f[\s>]", self.xml):
            return []
        return [
            f"{letters(column)}{number}"
            for number, row in _rows(self.xml)
            if _UNCOMPUTED.search(row[0])
            for column, cell in _cells(row)
            if _UNCOMPUTED.search(cell[0]) and _attribute(cell["attributes"], "t") != "str"
        ]

    def add_column(
        self, path: Path, cells: np.ndarray, header: int, data: Area, beside: list[Area]
    ) -> None:
        """Write the workbook with ``cells``, one for each row or None, next to the ``data``."""
        parts, tables = self._parts_for(path), self.tables()
        own = next((part for part, area in tables.items() if area.meets(data)), None)
        fixed = [*_areas(self.xml, "mergeCell|f"), *tables.values(), *beside]
        column = self._free_column(data, fixed)
        passed = data._replace(left=data.right + 1, right=column)
        is_filtered = any(area.meets(data) for area in self.filters())
        if own:
            name = str(cells[header - 1]) if header else None
            parts[own] = self._extended_table(self._read(own), column, header, name)
        for area in fixed if is_filtered else beside:
            if area.meets(passed):
                whose = "filter" if is_filtered else "table"
                raise self._refusal(f"its {whose} needs an empty column before the cells at {area}")
        parts[self.part] = _widened(self._with_cells(cells, header, column), _RANGED, data, column)
        # The workbook's own part has the print area, and the filter's range again.
        names = rf"definedName(?=[^>]*_xlnm\.(?:Print_Area|_Filter))(?=[^>]*SheetId=.{self.id}\D)"
        parts[self.book_part] = _widened(self._read(self.book_part), names, data, column)
        with self._zip() as book, zipfile.ZipFile(path, "w") as copy:
            for info in book.infolist():
                content = book.read(info)
                if info.filename in parts:
                    content = parts[info.filename].encode(json.detect_encoding(content))
                copy.writestr(info, content)

    def _parts_for(self, path: Path) -> dict[str, str]:
        """Return the parts that the ending of ``path`` changes, or refuse what it cannot keep."""
        if self._linked("", "origin"):
            raise self._refusal("a new column would break its digital signature")
        types = self._read("[Content_Types].xml")
        if path.suffix.lower() == ".xlsm" or _MACRO_TYPE not in types:
            return {}
        if self._linked(self.book_part, "vbaProject"):
            raise ValueError(f"{self.name} has macros, which .xlsx cannot keep. Save it as .xlsm.")
        return {"[Content_Types].xml": types.replace(_MACRO_TYPE, _PLAIN_TYPE)}

    def _free_column(self, data: Area, fixed: list[Area]) -> int:
        """Return the first column after the data that is in view and holds nothing in its rows."""
        after = data._replace(left=data.right + 1, right=SHEET_COLUMNS)
        taken = {column for area in fixed if area.meets(after) for column in area.columns}
        taken.update(_hidden_columns(self.xml))
        for number, row in _rows(self.xml):
            if data.top <= number <= data.bottom:
                beyond = ((column, cell) for column, cell in _cells(row) if column > data.right)
                taken.update(column for column, cell in beyond if _VALUE.search(cell[0]))
        for column in after.columns:
            if column not in taken:
                return column
        raise self._refusal(f"every column after {letters(data.right)} is hidden or in use")

    def _extended_table(self, xml: str, column: int, header: int, name: str | None) -> str:
        """Return the definition of an Excel table with one more column."""
        table, area = fromstring(xml), _areas(xml, "table")[0]
        cannot = f"its table {table.get('displayName')!r} cannot take in a new column, as"
        if column != area.right + 1:
            raise self._refusal(f"{cannot} column {letters(area.right + 1)} is hidden or in use")
        if table.get("tableType") == "queryTable":
            raise self._refusal(f"{cannot} a query fills it")
        if table.get("headerRowCount") != "0" and area.top != header:
            raise self._refusal(f"{cannot} its names are in row {area.top} (header={area.top})")
        ids = [int(entry.attrib["id"]) for entry in table.findall("{*}tableColumns/{*}tableColumn")]
        new = f'tableColumn id="{max(ids) + 1}" name="{name or f"cluster_{column}"}"'
        xml = re.sub(r"</((?:\w+:)?)tableColumns>", rf"<\1{new}/>\g<0>", xml)
        xml = re.sub(r"(tableColumns\s+count=.)\d+", rf"\g<1>{len(ids) + 1}", xml)
        return _widened(xml, _RANGED, area, column)

    def _with_cells(self, cells: np.ndarray, header: int, column: int) -> str:
        """Return the sheet's XML with the new cells in their rows."""
        xml, pieces, done, general = self.xml, [], 0, self._general_styles()
        for number, row in _rows(xml):
            value = cells[number - 1] if number <= len(cells) else None
            if value is None or value == "":
                continue
            p, start, style = row["prefix"], row.start("content"), None
            end = start
            for place, cell in _cells(row):
                if place < column:
                    start = end = cell.end()
                    style = _attribute(cell["attributes"], "s") if number == header else None
                elif place == column:  # it is empty, but may have a fill or a border
                    start, end = cell.span()
                    style = style or _attribute(cell["attributes"], "s")
            if not style or (number != header and style not in general):
                style = min(general, key=int, default="0")  # a date format would disguise a label
            body = f"><{p}v>{value}</{p}v>"
            if number == header:
                body = f' t="inlineStr"><{p}is><{p}t>{escape(value)}</{p}t></{p}is>'
            opening = re.sub(r"\sspans=.[\d: ]*.", "", xml[row.start() : row.start("content")])
            pieces += [xml[done : row.start()], opening, xml[row.start("content") : start]]
            pieces.append(f'<{p}c r="{letters(column)}{number}" s="{style}"{body}</{p}c>')
            done = end
        return "".join([*pieces, xml[done:]])

    def _general_styles(self) -> set[str]:
        """Return the cell styles that show a number as it is."""
        parts = map(self._read, self._linked(self.book_part, "styles").values())
        styles = (xf for xml in parts for xf in fromstring(xml).findall("{*}cellXfs/{*}xf"))
        return {str(n) for n, xf in enumerate(styles) if xf.get("numFmtId", "0") in ("0", "1")}

    def _refusal(self, why: str) -> ValueError:
        return ValueError(
            f"Cannot add the labels to sheet {self.title!r} of {self.name}: {why}. "
            "Change that in the workbook and cluster it again, or save as CSV."
        )

    def _zip(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self.data))

    def _read(self, part: str) -> str:
        content = self._zip().read(part)
        return content.decode(json.detect_encoding(content))  # a part is UTF-8 or UTF-16, like JSON

    def _linked(self, part: str, kind: str) -> dict[str, str]:
        """Return the parts of one kind that ``part`` links to, by the links' ids."""
        book, path = self._zip(), get_rels_path(part)
        links = get_dependents(book, path) if path in book.namelist() else ()
        return {link.Id: link.Target for link in links if link.Type.endswith(f"/{kind}")}


def _attribute(tag: str, name: str) -> Any:
    found = re.search(rf"""\s{name}\s*=\s*["']([^"']*)""", tag)
    return found and found[1]


def _is_hidden(tag: str) -> bool:
    """Tell whether a row or column is hidden, or too narrow to show a digit."""
    return _attribute(tag, "hidden") in ("1", "true") or float(_attribute(tag, "width") or 9) < 1.7


def _hidden_columns(xml: str) -> list[int]:
    return [
        column
        for tag in filter(_is_hidden, _tags("col").findall(xml))
        for column in range(int(_attribute(tag, "min")), int(_attribute(tag, "max")) + 1)
    ]


def _rows(xml: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each row with its number. One that states none follows the one before."""
    number = 0
    for row in _ROW.finditer(xml):
        number = int(float(_attribute(row["attributes"], "r") or number + 1))
        yield number, row


def _cells(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each cell of a row with its column. One that states none follows the one before."""
    column = 0
    for cell in _CELL.finditer(row.string, *row.span()):
        name = _attribute(cell["attributes"], "r")
        column = column_index_from_string(name.rstrip("0123456789")) if name else column + 1
        yield column, cell


def _area(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return Area(left or 1, top or 1, right or SHEET_COLUMNS, bottom or SHEET_ROWS)


def _areas(xml: str, names: str) -> list[Area]:
    """Return the ranges that the elements of these names refer to."""
    return [_area(ref) for tag in _tags(names).findall(xml) if (ref := _attribute(tag, "ref"))]


def _widened(xml: str, names: str, data: Area, column: int) -> str:
    """Stretch to ``column`` the ranges that these elements have in the data."""

    def widen(found: re.Match[str]) -> str:
        area = _area(found[0])
        is_short = area.meets(data) and area.right < column
        return f"{found[1]}{letters(column)}{found[3]}" if is_short else found[0]

    return re.sub(rf"{_tags(names).pattern}[^<]*", lambda tag: _RANGE.sub(widen, tag[0]), xml)
