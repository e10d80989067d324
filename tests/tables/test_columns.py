import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from clusterlab.tables.columns import choose_columns
from clusterlab.tables.features import gower_coordinates
from clusterlab.tables.reading import read_table

N = 40
RNG = np.random.default_rng(0)
COUNTS = RNG.integers(0, 90, N)


def choose(frame, columns=None):
    return choose_columns(read_table(pd.DataFrame(frame)), columns, None, ())


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("sample", RNG.permutation(N) + 100, "identifiers"),
        ("plot", np.r_[561:581, 1197:1217], "identifiers"),
        ("CustomerID", COUNTS, "identifiers"),
        ("Sample Number", COUNTS, "identifiers"),
        ("area", [f"{count:05}" for count in COUNTS], "identifiers"),
        ("account", RNG.integers(10**9, 10**10, N), "identifiers"),
        ("Jahr", COUNTS + 1930, "years"),
        ("start_date", COUNTS + 43000, "dates"),
        ("when", pd.date_range("2020-01-01", periods=N), "dates"),
        ("when", ["31/01/2024", "01/02/2024"] * 20, "dates"),
        ("site", ["north", "south"] * 20, "text"),
        ("smoker", COUNTS % 2, "two values"),
        ("batch", [7.5] * N, "constant"),
        ("remark", [None] * N, "empty"),
        ("rare", np.where(COUNTS < 20, COUNTS, np.nan), "mostly empty"),
        ("ticket", [f"A/{count}" if count < 25 else str(count) for count in COUNTS], "mixed"),
        ("cluster", COUNTS % 4, "earlier clustering"),
    ],
)
def test_what_is_no_measurement_is_left_out_with_a_reason(name, values, reason):
    used, left_out, _ = choose({name: values, "length": np.linspace(0, 1, N)})
    assert [column.name for column in used] == ["length"]
    assert reason in left_out[name]


@pytest.mark.parametrize(
    "name", ["number of rooms", "acid", "cups_per_day", "years", "price index"]
)
def test_measurements_with_misleading_names_are_kept(name):
    assert choose({name: COUNTS})[1] == {}


def test_columns_overrides_the_rules():
    frame = {"id": range(N), "length": COUNTS}
    used, left_out, _ = choose(frame, ["id"])
    assert [column.name for column in used] == ["id"]
    assert list(left_out) == ["length"]
    with pytest.raises(ValueError, match="Did you mean 'length'"):
        choose(frame, ["lenght"])


@pytest.mark.parametrize("label", ["Total", "Summe"])
def test_a_totals_row_is_recognised(label):
    frame = pd.DataFrame({"name": "x", "a": COUNTS, "b": COUNTS[::-1] / 2})
    assert not choose(frame)[2]
    frame.loc[N] = [label, frame["a"].sum(), frame["b"].sum()]
    assert choose(frame)[2]


def test_bad_categories_are_named():
    with pytest.raises(ValueError, match="'size', row 2: 'XL' is not in"):
        choose({"size": ["S", "M", "XL"]}, {"size": ["S", "M", "L"]})
    with pytest.raises(ValueError, match="300 different values; the limit"):
        choose({"name": [f"n{row}" for row in range(300)]}, ["name"])


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 2**32 - 1))
def test_manhattan_distance_on_the_coordinates_is_gowers(seed):
    rng = np.random.default_rng(seed)
    mass, rank, colour, code = rng.normal(size=N), *rng.integers(0, 4, (3, N))
    frame = {
        "mass": mass,
        "size": pd.Categorical.from_codes(rank, ["S", "M", "L", "XL"], ordered=True),
        "colour": np.array(["red", "green", "blue", "None"])[colour],
        "code": code,
    }
    used, _, _ = choose(frame, {**dict.fromkeys(frame), "code": "category"})
    X, _ = gower_coordinates(used)
    expected = sum(abs(x[:, None] - x) / np.ptp(x) for x in (mass, rank))
    expected += sum(x[:, None] != x for x in (colour, code))
    np.testing.assert_allclose(cdist(X, X, "cityblock"), expected / 4, atol=1e-12)
