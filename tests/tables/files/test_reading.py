import csv
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from clusterlab.tables.cells import check_unambiguous, is_number, to_numbers
from clusterlab.tables.files import reading, workbooks
from clusterlab.tables.files.reading import read_table
from clusterlab.tables.files.saving import save_table

CLEAN = """name,größe,mass
Zoë,39.1,3750
Ana,NA,3800
Bo,40.3,3250
Cy,36.7,450
Di,48.25,5450
Ed,49,5650
"""
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SPACED = CLEAN.replace(",", " ")
UNITS = CLEAN.replace("mass\n", "mass\n,mm,g\n")
ALIGNED = """\
name           größe  mass
Zoë            39.1   3750
Ana Maria Paz         3800
Bo             40.3   3250
Cy Young       36.7    450
Di             48.25  5450
Ed             49     5650
"""
EXPECTED = {
    "größe": [39.1, np.nan, 40.3, 36.7, 48.25, 49],
    "mass": [3750, 3800, 3250, 450, 5450, 5650],
}


def numbers(path, **options):
    """Return the values of each column that has numbers."""
    table, found = read_table(path, **options), {}
    for name, (_, cells) in zip(table.names, table.cells.items(), strict=True):
        if any(map(is_number, cells)):
            if table.decimals[name] is None:
                check_unambiguous(name, cells, table.source.sep)
            found[name], odd = to_numbers(cells, table.decimals[name] or ".", ())
            assert not odd.any()
    return found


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
    "units row": UNITS,
    "units with gaps": CLEAN.replace("mass\n", "mass\n-,(m2),-\n"),
    "two rows of units": UNITS.replace(",mm,g", "text,length,weight\n,mm,g"),
    "title, units and source": f"Penguins, by Ed, draft\n{UNITS}\nSource: a survey\nThanks\n",
    "names over groups": ",body,\n" + CLEAN,
    "keys and values above": "Exported,2024\nRows,6\n\n" + CLEAN,
    "source": CLEAN + "Source: a survey, 2008\n",
    "padded source": CLEAN + "Source: a survey,,\n",
    "long note": CLEAN + "Weighed by Al, Bea, Cal, Dee and Eve, in spring\n",
    "quoted title": '"Penguins" of 2008\n' + CLEAN,
    "comments": "# made by a, b, c and d\n# site, year, 2008\n" + CLEAN + "# end, 1, 2\n",
    "many comments": "# one, two, three\n" * 100 + EUROPEAN,
    "spaces between": SPACED,
    "spaces and decimal commas": SPACED.replace(".", ","),
    "spaces and notes": f"# made in 2008\n{SPACED}Source: a survey\n",
    "R's row names": re.sub(r"(?m)^(\w+)", r'"\1 x"', SPACED[5:]).replace("größe x", "größe"),
    "R's row names and tabs": CLEAN[5:].replace(",", "\t"),
    "R's row names and commas": re.sub(r"(?m)^(\w+)", r'"\1"', CLEAN[5:]),
    "aligned": ALIGNED,
    "aligned under a title": "Penguins of 2008\n\n" + ALIGNED + "\nSource: a survey\n",
    "printed by pandas": pd.read_csv(io.StringIO(CLEAN), index_col=0).to_string(),
    "numbered names and tabs": re.sub(r"(?m)^(\w+)", r"\1 7", CLEAN)
    .replace("e 7", "e tag")
    .replace(",", "\t"),
    "uneven spaces": CLEAN.replace(",", "   "),
    "decomposed accents": CLEAN.replace("ö", "o\u0308"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(write, form):
    np.testing.assert_equal(numbers(write(SAVED_AS[form])), EXPECTED)


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_save_keeps_every_line_and_reads_back_with_its_labels(write, tmp_path, form):
    table = read_table(path := write(SAVED_AS[form], "table.txt"))
    labels = table.like_input(pd.Series(range(6), dtype="Int64", name="cluster"))
    save_table(path, table, labels, overwrite=True)
    np.testing.assert_equal(numbers(path), EXPECTED | {"cluster": range(6)})
    lines = zip(SAVED_AS[form].splitlines(), path.read_text("utf-8").splitlines(), strict=True)
    assert all(new.startswith(old) for old, new in lines)


@pytest.mark.parametrize("style", ["write.table", "print"])
def test_text_with_spaces_and_commas_does_not_shift_spaced_columns(write, style):
    names = ["Doe, Jo", "Fiat 128 5", "Al, B, C", "younger mom, twins", "Ng, Di"]
    frame = pd.DataFrame({"x": [190, 163, 187, 150, 7], "who": names, "y": [1.5, 2, 3, 4.5, 5]})
    quoted = frame.to_csv(sep=" ", quoting=csv.QUOTE_NONNUMERIC, index_label=False)
    table = read_table(write(frame.to_string() if style == "print" else quoted))
    for name in "xy":
        assert table.cells[table.names.index(name)].astype(float).tolist() == frame[name].tolist()


@pytest.mark.parametrize("head", ["", "# by Al, Bo\n"])
def test_a_source_line_with_a_year_is_no_row_of_two_numbers(write, head):
    table = read_table(write(f"{head}x,y\n1.5,2\n2.5,7\n4.5,3\nSource: a survey, 2008\n"))
    assert table.cells[1].tolist() == ["2", "7", "3"]


def test_a_cell_that_r_quoted_may_span_lines(write):
    path = write('"x" "text"\n"1" 1.5 "a\nb 7"\n"2" 2.5 "5\\" disk"\n"3" 4 ""')
    assert read_table(path).cells[2].tolist() == ["a\nb 7", '5" disk', ""]


def test_rows_that_are_not_data_are_named(write):
    notes = read_table(write(UNITS + "Source: a survey\n")).notes
    assert notes == [
        "Rows read as units or notes, not as data: 2 ('mm g') and 9 ('Source: a survey')."
    ]


@pytest.mark.parametrize("row", ["Al,,", "Al,NA,NA", "Al,4O.3,3250", "Al,unknown,unknown", "#4,,"])
def test_a_poor_row_of_data_at_either_end_stays(write, row):
    path = write(CLEAN.replace("mass\n", f"mass\n{row}\n") + row.replace("Al", "Jo"))
    assert list(read_table(path, missing={"unknown"}).cells.index) == list(range(2, 10))


def test_rows_whose_codes_turn_from_numbers_to_words_stay(write):
    rows = [f"{n},{n},{n}.5" if n < 100 else f"A{n},B{n},{n}.5" for n in range(200)]
    assert len(read_table(write("\n".join(["a,b,x", *rows]))).cells) == 200


def test_a_table_of_words_is_found_among_notes(write):
    rows = "yes,often,red\nno,never,red\nyes,never,blue\nno,often,blue\n"
    table = read_table(write(f"A poll, by Ed\n\nq1,q2,q3\n{rows}Source: our own\n"))
    assert (table.names, list(table.cells.index)) == (["q1", "q2", "q3"], [4, 5, 6, 7])


@pytest.mark.parametrize("sep", ["\t", ","])
@pytest.mark.parametrize("marks", [('"', '"'), ('"6 inch', '5"'), ('"', "x")])
def test_stray_quotes_swallow_no_rows(write, sep, marks):
    rows = [["x", str(row), "y"] for row in range(30)]
    rows[10][2], rows[16][2] = marks
    table = read_table(write("\n".join(map(sep.join, [["a", "b", "c"], *rows]))))
    assert table.cells.to_numpy().tolist() == rows
    assert "stray quotes, which were read as text: 12" in table.notes[0]


def test_two_ditto_marks_in_one_row_are_two_cells(write):
    table = read_table(write('a\tb\tc\nx\ty\t1\n"\t"\t2\nz\tw\t3\n'))
    assert table.cells.loc[3].tolist() == ['"', '"', "2"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text('ab ,;"\n\t', max_size=8), min_size=5, max_size=8), st.sampled_from(",;\t"))
@example(texts=["", "", "", " ", ' "'], sep=",")
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, texts, sep):
    rows = [[f"{row}.5", text, str(row * row)] for row, text in enumerate(texts)]
    with (path := tmp_path_factory.getbasetemp() / "any.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=sep).writerows([["x", "text", "y"], *rows])
    assert read_table(path).cells.to_numpy().tolist() == rows


def test_a_very_long_cell_is_read(write):
    limit = csv.field_size_limit()
    assert read_table(write(CLEAN.replace("Bo", "o" * 140_000))).cells[0][4] == "o" * 140_000
    assert csv.field_size_limit() == limit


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
def test_an_odd_cell_is_named_and_can_be_declared_missing(write, quick, odd):
    path = write(CLEAN.replace("40.3", f'"{odd}"'))
    with pytest.raises(ValueError, match=re.escape(f"'größe', row 4: {odd!r}") + ".*missing="):
        quick(path)
    assert len(quick(path, missing=[odd]).labels) == 6
    values, is_odd = to_numbers(read_table(path).cells[1], ".", {odd})
    assert (np.isnan(values).sum(), is_odd.sum()) == (2, 0)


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


def test_a_missing_header_is_refused_until_header_settles_it(write):
    path = write(CLEAN.split("\n", 1)[1])
    with pytest.raises(ValueError, match=r"Row 1.*header=0"):
        numbers(path)
    np.testing.assert_equal(numbers(path, header=0)["column 3"], EXPECTED["mass"])


def test_a_first_row_of_missing_values_is_not_the_header(write):
    assert read_table(write(",a,b\nx,NA,NA\ny,1.5,2\nz,2.5,3\n")).names[1:] == ["a", "b"]


def test_years_may_be_column_names(write):
    path = write("# by Al, Bo, Cy\nland,1990,1991,1992\nA,1.5,2,7\nB,3.5,4,1\nC,2.5,9,4\n")
    assert list(numbers(path)) == ["1990", "1991", "1992"]


def test_blank_and_repeated_names_become_unique(write):
    assert read_table(write(",a,a\n0,1.5,2\n1,2.5,3\n")).names == ["column 1", "a", "a (column 3)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\n\n", "is empty"),
        (",,\n,,\n", "is empty"),
        (CLEAN.replace("Bo,", "Bo,Jr,"), "Row 4 .* more cells than the header"),
        (CLEAN.replace("Bo,", '"Bo, Jr,'), "Row 4 .* stray quote"),
        ("name,price\nA,1,5\nB,2,5\nC,7,1\n", "Row 2 .* more cells than the header"),
        ("a b\n1.5 2 3\n2.5 4 1\n3.5 7 9\n", "Row 2 .* more cells than the header"),
        (SPACED.replace(" 3250", ""), "Row 4 .* too few cells"),
        ("body mass\n3 750\n3 800\n4 250\n", "one number or several"),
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


def test_a_workbook_past_a_limit_is_refused(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", data=[["a", "b"], [1, 2], [3, 5], [8, 4]])
    monkeypatch.setattr(reading, "MAX_CELLS", 5)
    with pytest.raises(ValueError, match="the limit is 5 cells"):
        read_table(path)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(ValueError, match="unpacks to"):
        read_table(path)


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


@pytest.mark.parametrize("names", [["bill length", "body mass in g"], ["bill length", "mass"]])
@pytest.mark.parametrize("side", "<>")
def test_aligned_names_that_hold_spaces_need_two_spaces_between_them(write, names, side):
    def aligned(gap):
        rows = [names, ("39.1", "3750"), ("4.5", "380"), ("40.3", "3250")]
        return write("\n".join(f"{a:{side}11}{gap}{b:{side}{len(names[1])}}" for a, b in rows))

    assert read_table(aligned("  ")).names == names
    with pytest.raises(ValueError, match=r"row 1 .* where each name ends"):
        read_table(aligned(" "))


def test_polars_and_arrow_tables_are_read(monkeypatch):
    polars, pyarrow = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    columns = {"id": [2**60 + 1, None, 3], "x": [1.5, None, 4.0], "who": ["a", "b", None]}

    def check(table):
        assert (table.names, table.cells["id"][0]) == (list(columns), 2**60 + 1)
        np.testing.assert_equal(to_numbers(table.cells["x"], ".", ())[0], [1.5, np.nan, 4])

    def lacks_pyarrow(*_, **options):
        raise ModuleNotFoundError("pyarrow")

    check(read_table(polars.DataFrame(columns)))
    check(read_table(pyarrow.table(columns)))
    monkeypatch.setattr(polars.DataFrame, "to_pandas", lacks_pyarrow)
    check(read_table(polars.DataFrame(columns)))
    with pytest.raises(TypeError, match=r"not polars\..*LazyFrame"):
        read_table(polars.LazyFrame(columns))


@pytest.mark.parametrize("name", ["x.parquet", "114.dta", "118.dta"])
def test_other_formats_are_sent_to_pandas(tmp_path, penguins, name):
    if name.endswith(".dta"):
        penguins.to_stata(tmp_path / name, version=int(name[:3]))
    else:
        pytest.importorskip("pyarrow")
        penguins.to_parquet(tmp_path / name)
    with pytest.raises(ValueError, match=r"Read it with pandas.*pass the DataFrame"):
        read_table(tmp_path / name)
