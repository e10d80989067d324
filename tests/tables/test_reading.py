import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clusterlab.tables import reading
from clusterlab.tables.cells import parse
from clusterlab.tables.columns import choose_columns
from clusterlab.tables.reading import read_table

CLEAN = """name,größe,mass
Zoë,39.1,3750
Ana,NA,3800
Bo,40.3,3250
Cy,36.7,450
Di,48.25,5450
Ed,49,5650
"""
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = {
    "größe": [39.1, np.nan, 40.3, 36.7, 48.25, 49],
    "mass": [3750, 3800, 3250, 450, 5450, 5650],
}


def numbers(path, decimal=None, missing=(), **options):
    used, _, _ = choose_columns(read_table(path, **options), None, decimal, missing)
    return {column.name: column.values for column in used}


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "thousands points": re.sub(r"(\d)(\d{3})\n", r"\1.\2\n", EUROPEAN),
    "thousands spaces": re.sub(r"(\d)(\d{3})\n", "\\1\u00a0\\2\n", EUROPEAN),
    "thousands commas": re.sub(r"(\d)(\d{3})\n", r'"\1,\2"\n', CLEAN),
    "currency": re.sub(r",(\d+)\n", r",$\1\n", CLEAN),
    "units": re.sub(r"(\d)\n", r"\1 g\n", CLEAN),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Penguins of 2008\n\n" + CLEAN,
    "padded title": "Penguins, weighed;;\n;;\n" + EUROPEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "blank lines": CLEAN.replace("\n", "\n\n") + ",,\n,,\n",
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",39.1", ', "39.1"'),
    "blank cell": CLEAN.replace("NA", ""),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "decomposed accents": CLEAN.replace("ö", "o\u0308"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(write, form):
    np.testing.assert_equal(numbers(write(SAVED_AS[form])), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    path = write(EUROPEAN, encoding=encoding)
    np.testing.assert_equal(numbers(path), EXPECTED)
    assert read_table(path).names[0] == "name"
    assert any("encoding=" in note for note in read_table(path).notes) == (encoding == "cp1252")


def test_a_given_encoding_is_used_and_a_wrong_one_is_named(write):
    path = write(CLEAN.replace("größe", "długość"), encoding="cp1250")
    assert "długość" in numbers(path, encoding="cp1250")
    with pytest.raises(ValueError, match=r"not utf-8 text.*encoding="):
        numbers(path, encoding="utf-8")


@pytest.mark.parametrize("odd", ["about 40", "4O.3", "40,3.1", "inf", "1e300", "#DIV/0!", "4 cm"])
def test_an_odd_cell_is_named_and_can_be_declared_missing(write, odd):
    path = write(CLEAN.replace("40.3", f'"{odd}"'))
    with pytest.raises(ValueError, match=re.escape(f"'größe', row 4: {odd!r}") + ".*missing="):
        numbers(path)
    assert np.isnan(numbers(path, missing={odd})["größe"]).sum() == 2


@pytest.mark.parametrize(
    ("text", "as_point", "as_comma"),
    [
        ("a;b\n1.234;7\n2.500;3\n9.001;5\n", 1.234, 1234),
        ('a,b\n"1,234",7\n"2,500",3\n"9,001",5\n', 1234, 1.234),
        ("a\tb\n1.234\t7\n250\t3\n9.001\t5\n", 1.234, 1234),
    ],
)
def test_an_ambiguous_mark_is_refused_until_decimal_settles_it(write, text, as_point, as_comma):
    with pytest.raises(ValueError, match=r"'a', row 2.*decimal="):
        numbers(write(text))
    assert numbers(write(text), decimal=".")["a"][0] == as_point
    assert numbers(write(text), decimal=",")["a"][0] == as_comma


def test_one_ambiguous_cell_is_found_among_thousands(write):
    rows = [f"{row % 97};{row % 13}" for row in range(3000)]
    rows[1777] = "1.234;5"
    with pytest.raises(ValueError, match=r"row 1779.*decimal="):
        numbers(write("\n".join(["a;b", *rows])))


def test_three_decimals_in_a_plain_csv_are_decimals(write):
    assert numbers(write("a,b\n1.234,7\n2.500,3\n9.001,5\n"))["a"][0] == 1.234


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**12), 10**12))
def test_formatted_numbers_read_back(cents):
    text = f"{cents / 100:,.2f}"
    assert parse(text, ".") == (cents / 100, "")
    assert parse(text.translate(str.maketrans(".,", ",.")), ",") == (cents / 100, "")


def test_a_missing_header_is_refused_until_header_settles_it(write):
    path = write(CLEAN.split("\n", 1)[1])
    with pytest.raises(ValueError, match=r"Row 1.*header=0"):
        numbers(path)
    np.testing.assert_equal(numbers(path, header=0)["column 3"], EXPECTED["mass"])


def test_a_first_row_of_missing_values_is_not_the_header(write):
    assert read_table(write(",a,b\nx,NA,NA\ny,1.5,2\nz,2.5,3\n")).names[1:] == ["a", "b"]


def test_years_may_be_column_names(write):
    path = write("land,1990,1991,1992\nA,1.5,2,7\nB,3.5,4,1\nC,2.5,9,4\n")
    assert list(numbers(path)) == ["1990", "1991", "1992"]


def test_blank_and_repeated_names_become_unique(write):
    assert read_table(write(",a,a\n0,1.5,2\n1,2.5,3\n")).names == ["column 1", "a", "a (column 3)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\n\n", "is empty"),
        (CLEAN.replace("Bo,", "Bo,Jr,"), "Row 4 .* more cells than the header"),
        (CLEAN.replace("Bo,", '"Bo,'), "Row 4 .* unclosed quote"),
        ("PK\x03\x04\0\0\0\x01", "neither text nor"),
    ],
)
def test_broken_files_are_refused(write, text, message):
    with pytest.raises(ValueError, match=message):
        read_table(write(text))


def test_a_short_row_is_reported(write):
    assert "header: 4." in read_table(write(CLEAN.replace(",3250", ""))).notes[0]


def test_a_file_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(reading, "MAX_TEXT_BYTES", 10)
    with pytest.raises(ValueError, match="the limit is"):
        read_table(write(CLEAN))


def test_workbooks(tmp_path, write):
    frame = pd.read_csv(write(CLEAN)).astype(object).replace(np.nan, None)
    rows = [list(frame.columns), *frame.to_numpy().tolist()]
    path = workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=[["Title"], [], *rows])
    np.testing.assert_equal(numbers(path), EXPECTED)
    assert read_table(path).cells.index[0] == 4

    path = workbook(tmp_path / "b.xlsx", spring=rows[:5], autumn=rows)
    with pytest.raises(ValueError, match="sheet='spring'"):
        numbers(path)
    np.testing.assert_equal(numbers(path, sheet="autumn"), EXPECTED)
    with pytest.raises(ValueError, match="no sheet 'winter'"):
        numbers(path, sheet="winter")
    with pytest.raises(ValueError, match=r"not an \.xlsx file"):
        numbers(write(CLEAN, "c.xlsx"))
