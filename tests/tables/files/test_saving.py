import csv
import os
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clusterlab.tables.files import saving
from clusterlab.tables.files.reading import read_table

TEXT = (
    "Field notes\r\n\r\nname;length;mass;code\r\nZoë;1,50;181;007\r\n=1+1; 1,6 ;185;008\r\n"
    '\r\n"a;b";NA;190;009\r\nDi;9,1;420;010\r\nEd;9,3;415;011\r\n'
)
FRAME = pd.DataFrame(
    {"=name": ["=1+1", "-", "c", "d"], "x": [1.5, 1.6, 9.1, 9.3]}, index=list("pqrs")
)


def sheet_rows(path):
    return list(openpyxl.load_workbook(path).active.values)


def save(source, target, measured=(), **options):
    """Save a table with the labels 0, 1, 2..."""
    table = read_table(source, **options)
    labels = pd.Series(range(len(table.cells)), dtype="Int64", name="cluster")
    saving.save_table(target, table, table.like_input(labels), measured=measured)
    return target


def csv_rows(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **options))


def test_a_csv_gains_a_column_and_nothing_else(write, quick, tmp_path):
    quick(write(TEXT, encoding="cp1252"), min_present=1).save(tmp_path / "out.csv")
    ends = ["", "", ";cluster", ";0", ";0", "", ";", ";1", ";1", ""]
    expected = "\r\n".join(map(str.__add__, TEXT.split("\r\n"), ends))
    assert (tmp_path / "out.csv").read_bytes() == expected.encode("cp1252")


def test_a_csv_saved_as_a_workbook_keeps_its_text(write, tmp_path):
    rows = sheet_rows(save(write(TEXT), tmp_path / "out.xlsx", measured=["length"]))
    assert rows[3] == ("Zoë", 1.5, 181, "007", 0)
    assert rows[6] == ("a;b", "NA", 190, "009", 2)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A5"].data_type == "s"


def test_a_frame_keeps_its_index_and_its_text_stays_text(quick, tmp_path):
    report = quick(FRAME)
    report.save(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet[2]] == ["p", "=1+1", 1.5, 0]
    assert sheet["B1"].data_type == sheet["B2"].data_type == "s"
    report.save(tmp_path / "out.csv")
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row[1] for row in rows[:3]] == ["'=name", "'=1+1", "-"]


def test_a_workbook_keeps_its_formats_and_other_sheets(quick, tmp_path):
    book = openpyxl.Workbook()
    for row in [["name", "share"], *FRAME.to_numpy().tolist()]:
        book.active.append(row)
    book.active["A2"].data_type = "s"
    book.active["B2"].number_format = "0.0%"
    book.create_sheet("notes")["A1"] = "=2*3"
    book.save(path := tmp_path / "in.xlsx")
    report = quick(path)
    for target in (tmp_path / "out.xlsx", path):
        report.save(target, overwrite=True)
        sheet = openpyxl.load_workbook(target).active
        assert [cell.value for cell in sheet["C"]] == ["cluster", 0, 0, 1, 1]
        assert (sheet["A2"].data_type, sheet["B2"].number_format) == ("s", "0.0%")
    assert openpyxl.load_workbook(path)["notes"]["A1"].value == "=2*3"


def test_the_input_is_overwritten_only_when_asked(write, quick, tmp_path, monkeypatch):
    path = write(TEXT)
    (tmp_path / "link.csv").hardlink_to(path)
    monkeypatch.chdir(tmp_path)
    report = quick("table.csv")
    for name in (path, "./table.csv", "link.csv"):
        with pytest.raises(FileExistsError, match="overwrite=True"):
            report.save(name)
    assert path.read_bytes() == TEXT.encode()
    report.save(path, overwrite=True)

    again = quick(path)
    assert again.left_out["cluster"] == "an earlier clustering"
    again.save(tmp_path / "twice.csv")
    saved = pd.read_csv(tmp_path / "twice.csv", sep=";", skiprows=2)
    np.testing.assert_array_equal(saved["cluster_2"], saved["cluster"])


def test_a_failed_save_leaves_the_old_file_and_no_draft(write, quick, tmp_path, monkeypatch):
    def fill_the_disk(cell):
        if cell == "d":
            raise OSError("No space left on device")
        return cell

    report, old = quick(FRAME), write("precious", "out.csv")
    monkeypatch.setattr(saving, "_csv_cell", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        report.save(old)
    with pytest.raises(ValueError, match=r"end the name in \.csv"):
        report.save(tmp_path / "out.docx")
    with pytest.raises(FileNotFoundError, match="no folder"):
        report.save(tmp_path / "nowhere" / "out.csv")
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "precious"


def test_an_input_that_changed_is_not_overwritten(write, quick):
    report = quick(path := write(TEXT))
    report.save(path, overwrite=True)
    report.save(path, overwrite=True)  # its own save is no change
    before = path.stat()
    path.write_bytes(edited := path.read_bytes().replace(b"Di", b"Jo"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(FileExistsError, match="changed since it was read"):
        report.save(path, overwrite=True)
    assert path.read_bytes() == edited


def test_quotes_and_spaces_stay_in_every_format(write, tmp_path):
    path = write('a,b\n"He said, ""hi""",1\n  two,"2"\n"three\nlines\n",7\n" four",5')
    texts = ['He said, "hi"', "  two", "three\nlines\n", " four"]
    assert save(path, tmp_path / "out.csv").read_text() == (
        'a,b,cluster\n"He said, ""hi""",1,0\n  two,"2",1\n"three\nlines\n",7,2\n" four",5,3'
    )
    assert [row[0] for row in sheet_rows(save(path, tmp_path / "out.xlsx"))[1:]] == texts
    tabbed = csv_rows(save(path, tmp_path / "out.tsv"), delimiter="\t")
    assert [row[0] for row in tabbed[1:]] == texts


def test_notes_and_units_survive_a_change_of_format(write, tmp_path):
    path = write("# by Al\nx y\ncm kg\n1.5 2\n2.5 7\n4.5 3\n\nSource: Al\n", "in.txt")
    assert csv_rows(save(path, tmp_path / "out.csv")) == [
        ["# by", "Al"],
        ["x", "y", "cluster"],
        ["cm", "kg"],
        ["1.5", "2", "0"],
        ["2.5", "7", "1"],
        ["4.5", "3", "2"],
        [],
        ["Source:", "Al"],
    ]
    rows = sheet_rows(save(path, tmp_path / "out.xlsx"))
    assert rows[2:4] == [("cm", "kg", None), (1.5, 2, 0)]


def test_codes_do_not_become_numbers(write, tmp_path):
    path = write("code,part,x\n1E5,A7,1.5e3\n12e3,1.10,2e-3\n+44,B2,(4.5)\n")
    rows = sheet_rows(save(path, tmp_path / "out.xlsx", measured=["code", "x"]))
    assert rows[1:] == [("1E5", "A7", 1500, 0), ("12e3", "1.10", 0.002, 1), ("+44", "B2", -4.5, 2)]


def test_no_text_opens_as_a_formula(tmp_path):
    live = ["+1+1", "-A2*2", "@A1", "+1\n+SUM(A1:A2)", "\t=1", Path("=A1")]
    harmless = ["-", "--", "-5", "+1.5", -2.5, "a=b"]
    frame = pd.DataFrame({"text": live + harmless, "x": range(12)})
    expected = [f"'{text}" for text in live] + list(map(str, harmless))
    for source in (frame, save(frame, tmp_path / "in.xlsx")):
        assert [row[0] for row in csv_rows(save(source, tmp_path / "out.csv"))[1:]] == expected


@pytest.mark.parametrize(
    ("text", "why"),
    [("a\uffff", r"U\+FFFF"), ("a\x07", r"U\+0007"), ("a" * 40_000, "40,000")],
    ids=range(3),
)
def test_text_that_no_sheet_can_hold_is_refused_by_row(tmp_path, text, why):
    with pytest.raises(ValueError, match=f"row 3.*{why}"):
        save(pd.DataFrame({"text": ["fine", text]}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("code", ["1.10", "555 123 456", "1234-", "(12)", "007", "1e5"])
def test_a_column_that_was_not_used_keeps_its_codes(write, tmp_path, code):
    path = write(f"code,year,x\n{code},2008,1.50\n2.1,2009,2.5\n31,NA,4.0\n")
    assert sheet_rows(save(path, tmp_path / "out.xlsx", measured=["x"]))[1:] == [
        (code, 2008, 1.5, 0),
        ("2.1", 2009, 2.5, 1),
        ("31", "NA", 4, 2),
    ]


@pytest.mark.parametrize("narrow", ["float32", "Float32", "float32[pyarrow]"])
def test_decimals_and_float32_are_saved_as_the_numbers_that_they_show(tmp_path, narrow):
    long = Decimal("0.12345678901234567890")
    frame = pd.DataFrame({"price": [Decimal("19.90"), long], "x": pd.array([20.35, None], narrow)})
    assert sheet_rows(save(frame, tmp_path / "a.xlsx"))[1:] == [
        (19.9, 20.35, 0),
        (str(long), None, 1),
    ]
    assert csv_rows(save(frame, tmp_path / "a.csv"))[1] == ["19.90", "20.35", "0"]
