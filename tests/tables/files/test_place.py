"""Where the table is: what is clustered, how the labels are indexed, and where they are saved."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from clusterlab.tables.files.reading import read_table
from clusterlab.tables.files.saving import save_table

NAMES = ["id", "x", "y", "z"]
DATA = [[f"p{n}", n + 0.5, n * n, 100 - n] for n in range(1, 41)]
LOOKUP = [["code", "rate"], *([7 * n, n / 4] for n in range(1, 26))]
LABELS = ["cluster", *range(1, 41)]


def own_numbers(table):
    """Label the row p7 with 7, so that any shift shows."""
    ids = table.cells[table.names.index("id")].str[1:]
    return table.like_input(pd.to_numeric(ids).astype("Int64").rename("cluster"))


def save(path, name):
    table = read_table(path)
    save_table(path.with_name(name), table, own_numbers(table))
    return path.with_name(name)


def book(path, blocks, change=lambda book, sheet: None):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet("data")
        change(workbook, sheet)
        for corner, rows in blocks.items():
            top, left = xlsxwriter.utility.xl_cell_to_rowcol(corner)
            for number, row in enumerate(rows, top):
                sheet.write_row(number, left, row)
    return path


def text(path, blocks):
    """Write the blocks as a spreadsheet program exports them."""
    sheet = openpyxl.load_workbook(book(path.with_suffix(".xlsx"), blocks)).active
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(sheet.values)
    return path


def add_table(sheet, area, names):
    sheet.add_table(area, {"columns": [{"header": name} for name in names]})


def column(sheet, letter):
    return [cell.value for cell in sheet[letter]][:41]


def assert_beside_their_rows(frame, table):
    labels = own_numbers(table)
    assert labels.index.equals(frame.index)
    labelled = frame.assign(c=labels).dropna(subset="c")
    assert [f"p{label}" for label in labelled["c"]] == list(labelled["id"])
    assert {row[0] for row in DATA} <= set(labelled["id"])


@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    above=st.sampled_from([[], [["A title"], []]]),
    below=st.lists(st.sampled_from([[], ["", "mm", "g", "s"], ["p0", "", "", "sample was lost"]])),
    gaps=st.dictionaries(st.integers(1, 38), st.sampled_from([[], [""], [" "], [""] * 4])),
    notes=st.sampled_from([[], [[], ["Source: a survey"]]]),
)
def test_labels_have_the_index_that_pandas_gives(tmp_path_factory, above, below, gaps, notes):
    rows = [*above, NAMES, *below[:3]]
    for place, row in enumerate(DATA):
        rows += [gaps[place], row] if place in gaps else [row]
    rows += notes
    with (path := tmp_path_factory.getbasetemp() / "any.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    assert_beside_their_rows(pd.read_csv(path, skiprows=len(above)), read_table(path))
    path = book(path.with_suffix(".xlsx"), {"A1": rows})
    assert_beside_their_rows(pd.read_excel(path, skiprows=len(above)), read_table(path))


@pytest.mark.parametrize("names", [range(1, 41), [f"r{n}" for n in range(40)]])
def test_labels_have_the_row_names_that_pandas_reads(write, names):
    frame = pd.DataFrame(DATA, list(map(str, names)), NAMES)
    path = write(frame.to_csv(sep=" ", quoting=csv.QUOTE_NONNUMERIC, index_label=False))
    assert_beside_their_rows(pd.read_csv(path, sep=" "), read_table(path))


@pytest.mark.parametrize(("make", "name"), [(book, "in.xlsx"), (text, "in.csv")])
@pytest.mark.parametrize(
    ("corner", "beside", "rows", "named"),
    [
        ("A1", "G1", LOOKUP, "G1:H26"),
        ("A1", "F16", LOOKUP, "F16:G41"),
        ("D3", "A1", LOOKUP, "A1:B26"),
        ("C1", "A1", [[n] for n in range(300)], "A1:A300"),
    ],
)
def test_a_block_beside_the_table_is_named_and_kept(
    tmp_path, make, name, corner, beside, rows, named
):
    path = make(tmp_path / name, {corner: [NAMES, *DATA], beside: rows})
    table = read_table(path)
    assert (table.names, list(table.cells[0])) == (NAMES, [row[0] for row in DATA])
    assert f"were left out: {named}." in table.notes[-1]
    for target in ("out.csv", "out.xlsx"):
        again = read_table(save(path, target))
        assert again.names == [*NAMES, "cluster"]
        assert list(map(int, again.cells[4])) == LABELS[1:]
        (block,) = again.source.beside
        kept = again.source.rows[block.top - 1 : block.bottom]
        assert [list(map(str, row[block.left - 1 : block.right])) for row in kept] == [
            [cell if isinstance(cell, str) else f"{cell:g}" for cell in row] for row in rows
        ]


def test_columns_past_a_spacer_stay_if_they_span_the_same_rows(tmp_path):
    later = [["u", "v"], *([n, None if n > 9 else n] for n in range(38))]
    blocks = {"A1": [["A title"], NAMES, *DATA, [], ["Source: a survey"]], "F2": later}
    table = read_table(book(tmp_path / "in.xlsx", blocks))
    assert table.names == [*NAMES, "column 5", "u", "v"]
    assert "A2:G42: its rows go on past an empty column" in table.notes[-1]


def test_a_separator_inside_quotes_does_not_misplace_a_label(tmp_path):
    blocks = {"A1": [NAMES, *DATA], "F1": [["a, b"], ['c,"d",e']]}
    saved = pd.read_csv(save(text(tmp_path / "in.csv", blocks), "out.csv"))
    assert (list(saved["cluster"]), saved["a, b"][0]) == (LABELS[1:], 'c,"d",e')


def test_labels_join_the_filter_of_the_data_and_not_a_lookup_table(tmp_path):
    def change(_, sheet):
        sheet.autofilter("A1:D41")
        add_table(sheet, "G1:H4", LOOKUP[0])

    path = book(tmp_path / "in.xlsx", {"A1": [NAMES, *DATA], "G1": LOOKUP[:4]}, change)
    sheet = openpyxl.load_workbook(save(path, "out.xlsx")).active
    assert column(sheet, "E") == LABELS
    assert (sheet.auto_filter.ref, sheet.tables["Table1"].ref) == ("A1:E41", "G1:H4")


@pytest.mark.parametrize(("corner", "length"), [("A1", 3), ("A1", 41), ("B1", 3)])
def test_labels_join_the_table_of_the_data_and_not_a_list(tmp_path, corner, length):
    def change(_, sheet):
        add_table(sheet, area, ["list"])
        add_table(sheet, "C1:F41", NAMES)

    area, items = f"{corner}:{corner[0]}{length}", [["list"], *([n] for n in range(1, length))]
    path = book(tmp_path / "in.xlsx", {corner: items, "C1": [NAMES, *DATA]}, change)
    assert read_table(path).names == NAMES
    sheet = openpyxl.load_workbook(save(path, "out.xlsx")).active
    assert column(sheet, "G") == LABELS
    assert [table.ref for table in sheet.tables.values()] == [area, "C1:G41"]


def test_labels_are_not_put_beyond_another_block(tmp_path):
    blocks = {"A1": [NAMES, *DATA], "E1": LOOKUP[:4]}
    path = book(tmp_path / "in.xlsx", blocks, lambda _, sheet: add_table(sheet, "E1:F4", LOOKUP[0]))
    assert read_table(path).names == NAMES
    with pytest.raises(ValueError, match="empty column before the cells at E1:F4"):
        save(path, "out.xlsx")


def test_labels_show_as_numbers_on_screen_and_on_paper(tmp_path):
    def change(workbook, sheet):
        sheet.set_column("E:E", 0)
        sheet.set_column("F:F", 12, workbook.add_format({"num_format": 14}))
        sheet.print_area("A1:D41")
        workbook.add_worksheet("other").print_area("A1:B9")

    path = book(tmp_path / "in.xlsx", {"A1": [NAMES, *DATA]}, change)
    sheet, other = openpyxl.load_workbook(saved := save(path, "out.xlsx"))
    assert column(sheet, "F") == LABELS
    assert (sheet.print_area, other.print_area) == ("'data'!$A$1:$F$41", "'other'!$A$1:$B$9")
    # A cell that states no style takes its column's in some programs, though not in openpyxl.
    assert '<c r="F2" s="0">' in read_table(saved).source.file.xml


def test_a_report_labels_the_rows_that_pandas_reads(write, quick):
    rng = np.random.default_rng(0)
    rows = [
        f"p{n},{n % 2 * 9 + rng.normal():.2f},{n % 2 * 9 + rng.normal():.2f}" for n in range(20)
    ]
    report = quick(path := write("\n".join(["id,x,y", ",mm,g", *rows])))
    frame = pd.read_csv(path).assign(c=report.labels, again=report.predict(path))[1:]
    assert frame.groupby(frame["x"].astype(float) > 4.5)["c"].nunique().tolist() == [1, 1]
    assert frame["c"].notna().all() and frame["c"].equals(frame["again"])
    report.save(saved := path.with_name("out.xlsx"))
    assert pd.read_excel(saved)["cluster"][1:].tolist() == frame["c"].tolist()
    assert pd.read_excel(saved, dtype=object)["x"][1:].map(type).isin([int, float]).all()
