import numpy as np
import pytest

from clusterlab.show.exhibits.own_numbers import read_points

POINTS = [[1.5, -20], [1234.25, 31], [0.5, 4]]
ROWS = "1.5,-20\n1234.25,31\n0.5,4\n"


def read(text, columns=(0, 1), standardise=False):
    return read_points(text, list(columns), standardise)


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        ROWS.replace(",", ", "),
        ROWS.replace(",", "\t").replace("\n", "\r\n"),
        ROWS.replace(",", ";").replace(".", ","),
        ROWS.replace(",", " ").replace(".", ","),
        "   1.5  −20\n1234.25   31 \n\n    .5 +4e0",
        'Our survey\n\nname,x,y\n"Lee, A",1.5,-20\nBo,"1,234.25",31\n,0.5,4\n,,\n',
        "x;y\n1,5 €;-20%\n1.234,25 €;31%\n0,5 €;4%",
        "x\ty\ncm\tkg\n1.5\t-20\n1 234.25\t31\n0.5\t4",
    ],
)
def test_numbers_are_read_as_people_write_them(text):
    found = read(text)
    assert found["X"] == POINTS and found["note"] == "Read 3 rows."
    assert found["names"] == (["x", "y"] if "x" in text else ["column 1", "column 2"])


def test_only_the_chosen_columns_decide_which_rows_are_left_out_and_the_note_says_so():
    text = "a,b,kind,c\n1,2,u,NA\n3,4,v,5\n6,,w,7\n8,9,10\n11,12,x,13"
    assert read(text)["names"] == ["a", "b", "c"]
    assert read(text)["X"] == [[1, 2], [3, 4], [11, 12]]
    found = read(text, (2, 0))
    assert found["X"] == [[5, 3], [7, 6], [13, 11]]
    assert "Left out 2 " in found["note"] and "1,2,u,NA" in found["note"]


def test_a_row_that_may_be_a_total_stays_and_is_pointed_out():
    found = read(ROWS + "1236.25,15")
    assert len(found["X"]) == 4 and "sum of the others" in found["note"]


def test_standardised_columns_have_unit_spread_unless_they_are_constant():
    X = np.array(read("1 7\n2 7\n6 7", standardise=True)["X"])
    np.testing.assert_allclose([X.mean(axis=0), X.std(axis=0)], [[0, 0], [1, 0]], atol=1e-12)


def test_a_long_table_is_sampled_and_says_so():
    found = read("\n".join(f"{i},{-i}" for i in range(3000)))
    assert len({x for x, y in found["X"] if x == -y}) == 2000
    assert "3,000 rows" in found["note"] and "random sample" in found["note"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no two columns"),
        ("1\n2\n3", "no two columns"),
        ("a,b\nc,1", "no two columns"),
        ("1,234\t5\n2,500\t6", "'1,234' may have a decimal mark"),
        ("1.234;5\n950;6", "'1.234' may have a decimal mark"),
        ("1,,5\n,2,6\n3,,7", "No row has a number in both"),
        ('1,"' + "2,3\n" * 40_000, "quotation mark"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)
