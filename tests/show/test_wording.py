from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from clusterlab.show.wording import equation, fixed, listing, number


@given(st.floats(-1e100, 1e100, allow_subnormal=False))
def test_a_number_reads_back_to_three_digits(value):
    read = float(number(value).replace(",", "").replace("−", "-"))
    assert read == pytest.approx(value, rel=0.0051, abs=0)


@given(st.lists(st.floats(-1e5, 1e5, allow_subnormal=False), min_size=2, max_size=12))
@example([1e-37, 3e-114])
def test_an_equation_adds_up_as_printed_or_says_that_it_is_rounded(terms):
    text = equation(terms, sum(terms)).replace(",", "").replace(" − ", " + -").replace("−", "-")
    left, equals, right = text.partition(" = ")
    assert sum(map(Fraction, left.split(" + "))) == Fraction(right) if equals else " ≈ " in text


def test_an_equation_takes_more_decimals_only_when_it_needs_them():
    assert equation([22, -20], 2, "+") == "22 − 20 = +2"
    assert equation([272.247, -276.043], -3.796) == "272.247 − 276.043 = −3.796"
    assert equation([1 / 3] * 3, 1) == "0.333 + 0.333 + 0.333 ≈ 1"


def test_numbers_take_the_decimals_that_suit_them_or_their_column():
    assert [number(1510.34), number(-0.012345), number(0.5, sign="+")] == [
        "1,510.3",
        "−0.0123",
        "+0.5",
    ]
    assert [fixed(1510.34, 700), fixed(-2, 0.3)] == ["1,510", "−2.00"]


def test_a_long_list_is_cut():
    assert listing([]) == "" and listing(["a"]) == "a" and listing("abc") == "a, b and c"
    assert listing(range(17)).endswith("10, 11 and 5 more")
