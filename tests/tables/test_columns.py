import datetime
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from clusterlab.tables.features import Features
from clusterlab.tables.files.reading import read_table
from clusterlab.tables.pipeline import DEFAULTS
from clusterlab.tables.selection import choose_columns

N = 40
RNG = np.random.default_rng(0)
COUNTS = RNG.integers(0, 90, N)


def choose(frame, columns=None):
    table = read_table(pd.DataFrame(frame))
    used, left_out, cautions = choose_columns(table, DEFAULTS.changed(columns=columns))
    last = len(table.cells) - len(used[0].values)
    return SimpleNamespace(used=used, left_out=left_out, cautions=cautions, summary_rows=last)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("sample", RNG.permutation(N) + 100, "identifiers"),
        ("plot", np.r_[561:581, 1197:1217], "identifiers"),
        ("CustomerID", COUNTS, "identifiers"),
        ("Sample Number", np.r_[1:26, 1:16], "identifiers"),
        ("firm", np.repeat([17, 4, 90, 33], [5, 15, 12, 8]), "identifiers"),
        ("pooled.stratum", COUNTS, "identifiers"),
        ("chick", np.repeat(np.arange(1, 11), 4), "identifiers"),
        ("t", np.arange(1, N + 1), "identifiers"),
        ("occ_code", COUNTS % 9 * 110, "identifiers"),
        ("sampling_weight", COUNTS / 45, "survey weights"),
        ("arrival", ["09:15", "14:30"] * 20, "dates"),
        ("area", [f"{count:05}" for count in COUNTS], "identifiers"),
        ("account", RNG.integers(10**9, 10**10, N), "identifiers"),
        ("Jahr", COUNTS + 1930, "dates"),
        ("start_date", COUNTS + 43000, "dates"),
        ("joined_at", COUNTS * 9.25 + 31000, "dates"),
        ("target", COUNTS % 3, "category"),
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
    found = choose({name: values, "length": np.linspace(0, 1, N)})
    assert [column.name for column in found.used] == ["length"]
    assert reason in found.left_out[name]


@pytest.mark.parametrize(
    "name",
    [
        "number of rooms",
        "acid",
        "cups_per_day",
        "years",
        "price index",
        "seed number",
        "NO",
        "school",
        "weight",
        "paid",
    ],
)
def test_measurements_with_misleading_names_are_kept(name):
    assert choose({name: COUNTS}).left_out == {}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("thickness", COUNTS // 2 + 1980),
        ("enrolled", COUNTS * 9 + 44000),
        ("revenue", RNG.integers(10**9, 10**10, N)),
        ("height", np.arange(150, 150 + N)),
        ("age", np.arange(1, N + 1)),
        ("visits", np.sort(COUNTS % 12 + 1)),
        ("day", COUNTS * 3),
        ("reaction time", COUNTS + 1900),
        ("births", COUNTS * 99 + 30000),
        ("kcal", COUNTS * 2 + 1900),
        ("intake", COUNTS * 2 + 1920),
        ("salary", COUNTS * 99 + 38000),
    ],
)
def test_a_range_or_an_order_alone_leaves_nothing_out(name, values):
    assert choose({name: values}).left_out == {}


@pytest.mark.parametrize("words", [(0, 1), (False, True), ("no", "yes")])
def test_flags_are_used_where_they_make_up_the_table(words):
    flags = {f"q{j}": np.array(words)[(COUNTS >> j) % 2] for j in range(6)}
    found = choose({**flags, "age": COUNTS, "site": ["north", "south"] * 20})
    assert [column.name for column in found.used] == [*flags, "age"]


def test_ratings_in_words_equal_their_numbers():
    words = np.array(["Strongly disagree", "disagree", "Neutral", "Agree", "Strongly Agree"])
    scores = {"a": COUNTS % 5, "b": COUNTS // 5 % 5, "c": COUNTS % 2 * 4}
    frame = {name: words[values] for name, values in scores.items()}
    for column in choose(frame).used:
        np.testing.assert_array_equal(column.values, scores.pop(column.name) + 1)
    assert not scores
    frame["a"][3] = "Pass"
    found = choose(frame)
    assert list(found.left_out) == ["a"] and "missing=['Pass']" in found.cautions[0]
    with pytest.raises(ValueError, match="row 3: 'Pass' is not a rating"):
        choose(frame, list(frame))


@pytest.mark.parametrize(
    "answers",
    [
        ["1 - Strongly disagree", "2", "3", "4", "5 - Strongly agree"],
        ["Not at all (1)", 2, "So-so (3)", 4, "Very much (5)"],
        ["1 = Never", "2 = Rarely", "3 = Sometimes", "4 = Often", "5 = Always"],
    ],
)
def test_ratings_with_labels_are_their_numbers(answers):
    for scores in COUNTS % 5, np.array([0, 4, 4, 0, 4, 1, 2, 3] * 5):
        (column,) = choose({"q": np.array(answers, object)[scores]}).used
        np.testing.assert_array_equal(column.values, scores + 1)


def test_words_that_half_fit_a_rating_scale_are_categories():
    cut = np.array(["Fair", "Good", "Very Good", "Premium", "Ideal"])[COUNTS % 5]
    assert choose({"cut": cut}, ["cut"]).used[0].is_nominal


def test_numbered_categories_are_not_ratings():
    status = np.array(["1. Single", "2. Married", "3. Widowed"])[COUNTS % 3]
    assert list(choose({"status": status, "age": COUNTS}).left_out) == ["status"]


@pytest.mark.parametrize(
    "write",
    [
        lambda s: f"0:{s // 60}:{s % 60:02}",
        lambda s: f"{s // 60}:{s % 60:02}.0",
        lambda s: pd.Timedelta(seconds=s),
        lambda s: datetime.time(0, s // 60, s % 60),
    ],
)
def test_durations_are_seconds(write):
    seconds = (1900 + COUNTS).tolist()
    (column,) = choose({"time": list(map(write, seconds))}).used
    assert column.values.tolist() == seconds


def test_durations_may_be_negative_or_last_for_days():
    seconds = (COUNTS - 20) * 9000.5
    (column,) = choose({"delay": pd.to_timedelta(seconds, "s")}).used
    np.testing.assert_allclose(column.values, seconds)
    hours = pd.Series([datetime.timedelta(hours=int(8 + n % 9)) for n in COUNTS], dtype=object)
    assert choose({"shift": hours}).used[0].values.tolist() == (3600 * (8 + COUNTS % 9)).tolist()


def test_a_column_that_half_fits_is_left_out_but_a_slip_in_a_measurement_is_refused():
    cylinders = np.array(["4", "6", "8"], object)[COUNTS % 3]
    cylinders[7] = "rotary"
    found = choose({"cylinders": cylinders, "length": COUNTS})
    assert "mixed" in found.left_out["cylinders"] and "row 7: 'rotary'" in found.cautions[0]
    with pytest.raises(ValueError, match="row 39: '4O' is not a number"):
        choose({"length": [*COUNTS[1:], "4O"]})


def test_columns_overrides_the_rules():
    frame = {"id": range(N), "length": COUNTS}
    found = choose(frame, ["id"])
    assert [column.name for column in found.used] == ["id"]
    assert list(found.left_out) == ["length"]
    with pytest.raises(ValueError, match="Did you mean 'length'"):
        choose(frame, ["lenght"])


@pytest.mark.parametrize("label", ["Total", "Summe"])
def test_a_totals_row_is_recognised(label):
    frame = pd.DataFrame({"name": "x", "a": COUNTS, "b": COUNTS[::-1] / 2})
    assert not choose(frame).summary_rows
    frame.loc[N] = [label, frame["a"].sum(), frame["b"].sum()]
    assert choose(frame).summary_rows


@pytest.mark.parametrize(
    ("labels", "expected"), [(["Mean", "SD"], 2), ([None, "Min", "Median", "Max"], 3), (["Max"], 0)]
)
def test_a_run_of_summary_rows_is_recognised(labels, expected):
    last = [[label, label and 5.5] for label in labels]
    frame = pd.DataFrame([*zip(["x"] * N, COUNTS, strict=True), *last], columns=["name", "a"])
    assert choose(frame).summary_rows == expected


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
    used = choose(frame, {**dict.fromkeys(frame), "code": "category"}).used
    X = Features(used, {}, scale=True).points(used)
    expected = sum(abs(x[:, None] - x) / np.ptp(x) for x in (mass, rank))
    expected += sum(x[:, None] != x for x in (colour, code))
    np.testing.assert_allclose(cdist(X, X, "cityblock"), expected / 4, atol=1e-12)
