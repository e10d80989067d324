import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clusterlab.tables import saving

TEXT = (
    "Field notes\r\n\r\nname;length;mass;code\r\nZoë;1,50;181;007\r\n=1+1; 1,6 ;185;008\r\n"
    '\r\n"a;b";NA;190;009\r\nDi;9,1;420;010\r\nEd;9,3;415;011\r\n'
)
FRAME = pd.DataFrame(
    {"=name": ["=1+1", "-", "c", "d"], "x": [1.5, 1.6, 9.1, 9.3]}, index=list("pqrs")
)


def sheet_rows(path):
    return list(openpyxl.load_workbook(path).active.values)


def test_a_csv_gains_a_column_and_nothing_else(write, quick, tmp_path):
    quick(write(TEXT, encoding="cp1252")).save(tmp_path / "out.csv")
    ends = ["", "", ";cluster", ";0", ";0", "", ";", ";1", ";1", ""]
    expected = "\r\n".join(map(str.__add__, TEXT.split("\r\n"), ends))
    assert (tmp_path / "out.csv").read_bytes() == expected.encode("cp1252")


def test_a_csv_saved_as_a_workbook_keeps_its_text(write, quick, tmp_path):
    quick(write(TEXT)).save(tmp_path / "out.xlsx")
    rows = sheet_rows(tmp_path / "out.xlsx")
    assert rows[3] == ("Zoë", 1.5, 181, "007", 0)
    assert rows[6] == ("a;b", "NA", 190, "009", None)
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
        report.save(tmp_path / "out.pdf")
    with pytest.raises(FileNotFoundError, match="no folder"):
        report.save(tmp_path / "nowhere" / "out.csv")
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "precious"
