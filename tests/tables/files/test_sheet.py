"""Workbooks are made by XlsxWriter and read back by openpyxl: neither shares code with the save."""

import re
import zipfile
from contextlib import contextmanager

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from clusterlab.tables.files.reading import read_table
from clusterlab.tables.files.saving import save_table

ROWS = [[row * 1.5, row * row] for row in range(30)]
SHEET = "xl/worksheets/sheet1.xml"
LABELS = ["cluster", *(row % 3 for row in range(30))]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "in.xlsx"


@contextmanager
def workbook(path):
    """Write a table in A1:B31, and let the test add to it."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("data")
        sheet.write_row("A1", ["x", "y"], book.add_format({"bold": True}))
        for number, row in enumerate(ROWS, 1):
            sheet.write_row(number, 0, row)
        yield book, sheet


def save(path, name="out.xlsx"):
    table = read_table(path)
    labels = pd.Series(LABELS[1:], dtype="Int64", name="cluster")
    save_table(path.with_name(name), table, table.like_input(labels), overwrite=True)
    return path.with_name(name)


def parts(path):
    with zipfile.ZipFile(path) as book:
        return {name: book.read(name) for name in book.namelist()}


def rewrite(path, change):
    old = parts(path)
    with zipfile.ZipFile(path, "w") as book:
        for name, data in old.items():
            book.writestr(name, change(name, data.decode()))


def column(path, letter, **options):
    return [cell.value for cell in openpyxl.load_workbook(path, **options)["data"][letter]][:31]


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
@pytest.mark.parametrize("name", ["out.xlsx", "in.xlsx"])
def test_only_the_new_cells_change(path, name):
    with workbook(path) as (book, sheet):
        sheet.write("C1", "double")
        for row in range(2, 32):
            sheet.write_formula(f"C{row}", f"=2*A{row}", None, 3 * (row - 2))
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=data!$A$2:$A$31"})
        sheet.insert_chart("G2", chart)
        sheet.add_sparkline("A33", {"range": "A2:A31"})
        sheet.data_validation("B2:B31", {"validate": "integer", "criteria": ">=", "value": 0})
        sheet.write_comment("A2", "checked")
        sheet.write_rich_string("A35", "Source: ", book.add_format({"italic": True}), "our own")
        book.add_worksheet("notes").write_formula("A1", "=SUM(data!A:A)", None, 652.5)
    before, saved = parts(path), save(path, name)
    after = parts(saved)
    old, new = (re.sub(rb' spans="[^"]*"', b"", book.pop(SHEET)) for book in (before, after))
    assert after == before
    assert re.sub(rb'<c r="D\d+".*?</c>', b"", new) == old.replace(b"A1:C35", b"A1:D35")
    assert column(saved, "D") == LABELS
    assert column(saved, "C")[2] == "=2*A3"
    assert column(saved, "C", data_only=True)[2] == 3


def test_a_table_takes_in_the_column(path):
    with workbook(path) as (_, sheet):
        sheet.add_table("A1:B31", {"columns": [{"header": "x"}, {"header": "y"}]})
        sheet.write("E1", "a note beside it")
    sheet = openpyxl.load_workbook(save(path))["data"]
    table = sheet.tables["Table1"]
    assert table.ref == table.autoFilter.ref == "A1:C31"
    assert [(c.id, c.name) for c in table.tableColumns] == [(1, "x"), (2, "y"), (3, "cluster")]
    assert b'tableColumns count="3"' in parts(path.with_name("out.xlsx"))["xl/tables/table1.xml"]
    assert [cell.value for cell in sheet["C"]] == LABELS


def test_a_filter_takes_in_the_column_and_hidden_cells_are_noted(path):
    with workbook(path) as (_, sheet):
        sheet.autofilter("A1:B31")
        sheet.set_row(4, options={"hidden": True})
        sheet.set_column("B:C", options={"hidden": True})
    rows, columns = read_table(path).notes
    assert re.fullmatch("Rows that are hidden.*: 5.", rows)
    assert re.fullmatch("Columns that are hidden.*: B.", columns)
    saved = save(path)
    sheet = openpyxl.load_workbook(saved)["data"]
    assert (sheet.auto_filter.ref, sheet.row_dimensions[5].hidden) == ("A1:D31", True)
    assert b">data!$A$1:$D$31<" in parts(saved)["xl/workbook.xml"]
    assert column(saved, "D") == LABELS


def blank_formulas(sheet):
    for row in range(2, 32):
        sheet.write_formula(f"C{row}", f'=IF(A{row}>99,"check","")', None, "")


def merged_cells(sheet):
    sheet.merge_range("C3:D5", "")


@pytest.mark.parametrize(("obstacle", "letter"), [(blank_formulas, "D"), (merged_cells, "E")])
def test_the_labels_go_past_what_is_in_the_way(path, obstacle, letter):
    with workbook(path) as (_, sheet):
        obstacle(sheet)
    assert column(save(path), letter) == LABELS
    assert column(path.with_name("out.xlsx"), "C") == column(path, "C")


def test_a_range_that_cannot_reach_the_labels_is_refused_by_name(path):
    with workbook(path) as (_, sheet):
        sheet.add_table("A1:B31", {"name": "Birds", "columns": [{"header": "x"}, {"header": "y"}]})
        blank_formulas(sheet)
    with pytest.raises(ValueError, match=r"table 'Birds'.*column C"):
        save(path)
    with workbook(path) as (_, sheet):
        sheet.autofilter("A1:B31")
        merged_cells(sheet)
    with pytest.raises(ValueError, match=r"filter.*C3"):
        save(path)
    assert list(path.parent.iterdir()) == [path]


def test_formulas_with_no_stored_value_are_noted_kept_and_not_saved_as_blanks(path):
    book = openpyxl.Workbook()
    book.active.title = "data"
    for row in [["x", "y", "sum"], *([*row, "=1+1"] for row in ROWS)]:
        book.active.append(row)
    book.save(path)
    assert re.match("Formulas with no stored value.*: C2, C3", read_table(path).notes[0])
    assert column(save(path), "C")[1:] == ["=1+1"] * 30
    with pytest.raises(ValueError, match=r"formulas in C2, C3.* no stored value"):
        save(path, "out.csv")


def test_empty_formatted_cells_cost_nothing_and_do_not_disguise_labels(path):
    with workbook(path) as (book, sheet):
        dated, filled = book.add_format({"num_format": 14}), book.add_format({"bg_color": "red"})
        for cell, style in {"XFD1": filled, "A20000": filled, "C2": dated, "C3": filled}.items():
            sheet.write_blank(cell, None, style)
    assert read_table(path).cells.shape == (30, 2)
    sheet = openpyxl.load_workbook(save(path))["data"]
    assert [sheet[f"C{row}"].value for row in range(1, 32)] == LABELS
    assert (sheet["C1"].font.b, sheet["C3"].fill.fgColor.rgb) == (True, "FFFF0000")


def strict(name, xml):
    usual = r"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    return re.sub(usual, r"http://purl.oclc.org/ooxml/\1/", xml)


def test_strict_open_xml_is_refused_with_the_remedy(path):
    with workbook(path):
        pass
    rewrite(path, strict)
    with pytest.raises(ValueError, match="Save it as a plain Excel Workbook"):
        save(path)


def prefixed(name, xml):
    is_ours = name == SHEET or "tables/" in name
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=") if is_ours else xml


def unnumbered(name, xml):
    return re.sub(r' r="\w+"', "", xml) if name == SHEET else xml


def indented(name, xml):
    return re.sub(r">(?=<(?!/t>))", ">\n  ", xml).replace('"', "'")


@pytest.mark.parametrize("dialect", [prefixed, unnumbered, indented])
def test_other_programs_ways_to_write_the_xml(path, dialect):
    with workbook(path) as (_, sheet):
        sheet.add_table("A1:B31", {"columns": [{"header": "x"}, {"header": "y"}]})
    rewrite(path, dialect)
    saved = save(path)
    assert (b"purl.oclc.org" in parts(saved)[SHEET]) == (dialect is strict)
    assert re.search(rb"ref=.A1:C31.*name=.cluster", parts(saved)["xl/tables/table1.xml"], re.S)
    table = read_table(saved)
    assert table.names == ["x", "y", "cluster"]
    assert table.cells.to_numpy().tolist() == [[*row, n % 3] for n, row in enumerate(ROWS)]


def test_macros_are_kept_or_refused(tmp_path):
    (macros := tmp_path / "vbaProject.bin").write_bytes(b"macros")
    with workbook(path := tmp_path / "in.xlsm") as (book, _):
        book.add_vba_project(str(macros))
    assert parts(save(path, "out.xlsm"))["xl/vbaProject.bin"] == b"macros"
    with pytest.raises(ValueError, match=r"has macros.*\.xlsm"):
        save(path)


def test_a_signed_workbook_and_a_query_table_are_refused(path):
    kind = "http://schemas.openxmlformats.org/package/2006/relationships/digital-signature/origin"
    link = f'<Relationship Id="s" Type="{kind}" Target="_xmlsignatures/origin.sigs"/></Rel'
    with workbook(path) as (_, sheet):
        sheet.add_table("A1:B31", {"columns": [{"header": "x"}, {"header": "y"}]})
    rewrite(path, lambda _, xml: xml.replace("<table ", '<table tableType="queryTable" '))
    with pytest.raises(ValueError, match="a query fills it"):
        save(path)
    rewrite(path, lambda name, xml: xml.replace("</Rel", link) if name == "_rels/.rels" else xml)
    with pytest.raises(ValueError, match="digital signature"):
        save(path)


def test_a_line_break_in_a_name_is_read_as_one(path):
    with workbook(path) as (_, sheet):
        sheet.write_row("A1", ["body\r\nmass", "Q_x0020_1"])
    assert b"_x000D_" in parts(path)["xl/sharedStrings.xml"]
    assert read_table(path).names == ["body mass", "Q_x0020_1"]
    assert pd.read_csv(save(path, "out.csv")).columns[0] == "body\r\nmass"


def test_parts_in_utf_16_are_read_and_stay_so(path):
    with workbook(path) as (_, sheet):
        sheet.add_table("A1:B31", {"columns": [{"header": "x"}, {"header": "y"}]})
    rewrite(path, lambda _, xml: xml.replace('"UTF-8"', '"UTF-16"').encode("utf-16"))
    assert column(saved := save(path), "C") == LABELS
    assert 'encoding="UTF-16"' in parts(saved)[SHEET].decode("utf-16")
