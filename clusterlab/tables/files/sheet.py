"""One sheet of a workbook, as XML: what its values do not show, and adding a column to it.

A library that loads a workbook and saves it again drops whatever it does not model. So the new
cells are spliced into the XML, and every other byte of every part is copied.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np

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
_VALUE = re.compile(r"<(?:\w+:)?(?:[vt](?:\s[^>]*)?(?<!/)>[^<]|f[\s>/])")
_UNCOMPUTED = re.compile(
    r"(?:</(?:\w+:)?f>|<(?:\w+:)?f\s[^>]*/>)\s*(?:<(?:\w+:)?v\s*(?:/>|></[\w:]+>)\s*)?</(?:\w+:)?c>"
)


class Area(NamedTuple):
    """A rectangle of cells, numbered from 1."""

    left: int
    top: int
    right: int
    bottom: int

    def meets(self, rows: range) -> bool:
        return self.top < rows.stop and rows.start <= self.bottom


class Sheet:
    """A sheet, with the bytes of the workbook that it was read from."""

    def __init__(self, name: str, data: bytes, title: str) -> None:
        self.name, self.data, self.title = name, data, title
        self.book_part = next(iter(self._linked("", "officeDocument").values()))
        entries = ElementTree.fromstring(self._read(self.book_part)).findall("{*}sheets/{*}sheet")
        self.position = [entry.get("name") for entry in entries].index(title)
        link = next(v for key, v in entries[self.position].items() if key.endswith("}id"))
        self.part = self._linked(self.book_part, "worksheet")[link]

    def hidden(self) -> tuple[list[int], list[int]]:
        """Return the numbers of the hidden rows, and of the hidden columns."""
        xml = self._read(self.part)
        if "hidden=" not in xml:
            return [], []
        rows = [number for number, row in _rows(xml) if _is_hidden(row["attributes"])]
        return rows, _hidden_columns(xml)

    def formulas_without_values(self) -> list[str]:
        """Return the cells whose formulas no spreadsheet program has computed yet."""
        xml = self._read(self.part)
        if not re.search(r"[<:]f[\s>]", xml):
            return []
        return [
            f"{letters(column)}{number}"
            for number, row in _rows(xml)
            if _UNCOMPUTED.search(row[0])
            for column, cell in _cells(row)
            if _UNCOMPUTED.search(cell[0]) and _attribute(cell["attributes"], "t") != "str"
        ]

    def add_column(self, path: Path, cells: np.ndarray, header: int, width: int) -> None:
        """Write the workbook with ``cells``, one for each row or None, after ``width`` columns."""
        labelled = np.flatnonzero([cell is not None for cell in cells]) + 1
        rows = range(labelled[0], labelled[-1] + 1)
        xml, parts = self._read(self.part), self._parts_for(path)
        tables = {part: self._read(part) for part in self._linked(self.part, "table").values()}
        areas = {part: _areas(text, "table")[0] for part, text in tables.items()}
        own = min(
            (part for part in areas if areas[part].meets(rows)), key=areas.__getitem__, default=None
        )
        filters = [area for area in _areas(xml, "autoFilter") if area.meets(rows)]
        edge = areas[own].right if own else min([width, *(area.right for area in filters)])
        fixed = [
            area for area in [*_areas(xml, "mergeCell|f"), *areas.values()] if area.meets(rows)
        ]
        column = self._free_column(xml, rows, edge, fixed)
        if own:
            name = str(cells[header - 1]) if header else None
            parts[own] = self._extended_table(tables[own], column, header, name)
        elif filters:
            if blocks := [area for area in fixed if area.right > edge and area.left < column]:
                raise self._refusal(
                    f"its filter cannot reach column {letters(column)} across the merged or array "
                    f"cells at {letters(blocks[0].left)}{blocks[0].top}"
                )
            parts[self.book_part] = self._with_wider_filter_name(column)
        xml = _widened(xml, "dimension" if own else "dimension|autoFilter|sortState", rows, column)
        parts[self.part] = self._with_cells(xml, cells, header, column)
        with self._zip() as book, zipfile.ZipFile(path, "w") as copy:
            for info in book.infolist():
                text = parts.get(info.filename)
                copy.writestr(info, book.read(info) if text is None else text.encode())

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

    def _free_column(self, xml: str, rows: range, edge: int, fixed: list[Area]) -> int:
        """Return the first column after ``edge`` that is in view and holds nothing in ``rows``."""
        taken = {column for area in fixed for column in range(area.left, area.right + 1)}
        taken.update(_hidden_columns(xml))
        for number, row in _rows(xml):
            if number in rows:
                beyond = ((column, cell) for column, cell in _cells(row) if column > edge)
                taken.update(column for column, cell in beyond if _VALUE.search(cell[0]))
        for column in range(edge + 1, SHEET_COLUMNS + 1):
            if column not in taken:
                return column
        raise self._refusal(f"every column after {letters(edge)} is hidden or in use")

    def _extended_table(self, xml: str, column: int, header: int, name: str | None) -> str:
        """Return the definition of an Excel table with one more column."""
        table, area = ElementTree.fromstring(xml), _areas(xml, "table")[0]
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
        return _widened(xml, "table|autoFilter|sortState", range(1, SHEET_ROWS), column)

    def _with_wider_filter_name(self, column: int) -> str:
        """Return the workbook's own part, where Excel keeps a second copy of a filter's range."""

        def widen(name: re.Match[str]) -> str:
            stated = [_attribute(name["attributes"], key) for key in ("name", "localSheetId")]
            if stated != ["_xlnm._FilterDatabase", str(self.position)]:
                return name[0]
            return re.sub(r"(?<=:\$)[A-Z]+(?=[$\d]*<)", lambda old: _later(old[0], column), name[0])

        return _elements("definedName").sub(widen, self._read(self.book_part))

    def _with_cells(self, xml: str, cells: np.ndarray, header: int, column: int) -> str:
        """Return the sheet's XML with the new cells in their rows."""
        pieces, done, general = [], 0, self._general_styles()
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
            # A date or percent format would disguise a label.
            styled = f' s="{style}"' if style and (number == header or style in general) else ""
            body = f"><{p}v>{value}</{p}v>"
            if number == header:
                body = f' t="inlineStr"><{p}is><{p}t>{escape(value)}</{p}t></{p}is>'
            opening = re.sub(r"\sspans=.[\d: ]*.", "", xml[row.start() : row.start("content")])
            pieces += [xml[done : row.start()], opening, xml[row.start("content") : start]]
            pieces.append(f'<{p}c r="{letters(column)}{number}"{styled}{body}</{p}c>')
            done = end
        return "".join([*pieces, xml[done:]])

    def _general_styles(self) -> set[str]:
        """Return the cell styles that show a number as it is."""
        return {
            str(place)
            for part in self._linked(self.book_part, "styles").values()
            for place, style in enumerate(
                ElementTree.fromstring(self._read(part)).findall("{*}cellXfs/{*}xf")
            )
            if style.get("numFmtId", "0") in ("0", "1")
        }

    def _refusal(self, why: str) -> ValueError:
        return ValueError(
            f"Cannot add the labels to sheet {self.title!r} of {self.name}: {why}. "
            "Change that in the workbook and cluster it again, or save as CSV."
        )

    def _zip(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self.data))

    def _read(self, part: str) -> str:
        return self._zip().read(part).decode()

    def _linked(self, part: str, kind: str) -> dict[str, str]:
        """Return the parts of one kind that ``part`` links to, by the links' ids."""
        folder, name = posixpath.split(part)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        if links not in self._zip().namelist():
            return {}
        return {
            link.attrib["Id"]: posixpath.normpath(
                posixpath.join("/", folder, unquote(link.attrib["Target"]))
            ).lstrip("/")
            for link in ElementTree.fromstring(self._read(links))
            if link.attrib["Type"].endswith(f"/{kind}")
        }


def letters(column: int) -> str:
    """Return a column's name: A for 1, AA for 27."""
    from openpyxl.utils import get_column_letter

    return get_column_letter(column)


def _later(name: str, column: int) -> str:
    return max(name, letters(column), key=lambda text: (len(text), text))


def _attribute(tag: str, name: str) -> Any:
    found = re.search(rf"""\s{name}\s*=\s*["']([^"']*)""", tag)
    return found and found[1]


def _is_hidden(tag: str) -> bool:
    return _attribute(tag, "hidden") in ("1", "true")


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
    from openpyxl.utils import column_index_from_string

    column = 0
    for cell in _CELL.finditer(row.string, *row.span()):
        name = _attribute(cell["attributes"], "r")
        column = column_index_from_string(name.rstrip("0123456789")) if name else column + 1
        yield column, cell


def _areas(xml: str, names: str) -> list[Area]:
    """Return the ranges that the elements of these names refer to."""
    from openpyxl.utils import range_boundaries

    references = filter(None, (_attribute(tag, "ref") for tag in _tags(names).findall(xml)))
    return [
        Area(left or 1, top or 1, right or SHEET_COLUMNS, bottom or SHEET_ROWS)
        for left, top, right, bottom in map(range_boundaries, references)
    ]


def _widened(xml: str, names: str, rows: range, column: int) -> str:
    """Stretch to ``column`` the ranges that these elements have in ``rows``."""

    def widen(tag: re.Match[str]) -> str:
        if not any(area.meets(rows) for area in _areas(tag[0], names)):
            return tag[0]
        old = _attribute(tag[0], "ref")
        new = re.sub(r"(?<=[:$])[A-Z]+(?=[$\d]*$)", lambda end: _later(end[0], column), old)
        return tag[0].replace(old, new)

    return _tags(names).sub(widen, xml)
