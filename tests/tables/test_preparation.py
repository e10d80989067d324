import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import clusterlab as cl
from clusterlab.tables.files.reading import read_table
from clusterlab.tables.pipeline import DEFAULTS
from clusterlab.tables.preparation import Preparation
from clusterlab.tables.screening import far_values, missing_codes, wants_log


def groups(n=300, d=4):
    centers = 30 + 10 * np.array([np.zeros(d), np.ones(d), np.arange(d) % 2 * 3 - 1])
    X, truth = make_blobs(n, centers=centers, random_state=0)
    return pd.DataFrame(X).add_prefix("x"), truth


@pytest.mark.parametrize("method", ["kmeans", "kmedoids"])
def test_a_row_with_half_its_values_is_clustered_on_them(method):
    frame, truth = groups(d=6)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.3)
    enough = frame.notna().sum(axis=1) >= 3
    report = cl.cluster_table(frame, range(2, 6), method=method)
    assert report.labels.notna().equals(enough)
    assert (report.k, adjusted_rand_score(truth[enough], report.labels[enough])) == (3, 1)
    assert f"{(~enough).sum()} set aside" in str(report).splitlines()[0]
    average = "mean" if method == "kmeans" else "median"
    np.testing.assert_allclose(report.profile, frame.groupby(report.labels).agg(average))
    strict = cl.cluster_table(frame, [3], min_present=1)
    assert strict.labels.notna().equals(frame.notna().all(axis=1))
    assert "Set aside" in strict.cautions[0]


def test_missing_values_do_not_make_clusters_of_noise():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 2))).mask(rng.random((400, 2)) < 0.3)
    assert cl.cluster_table(frame).choice.verdict != "clear"


def test_skewed_columns_are_logged_and_profiled_in_their_own_units():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [300, 200, 60])
    logs = rng.normal(3 * truth[:, None], 0.5, (560, 2))
    frame = pd.DataFrame(np.exp(logs), columns=["orders", "spend"])
    report = cl.cluster_table(frame, [3])
    assert adjusted_rand_score(truth, report.labels) > 0.99
    assert report.columns["scale"].tolist() == ["log", "log"]
    np.testing.assert_allclose(report.profile, frame.groupby(report.labels).mean())
    pd.testing.assert_series_equal(report.predict(frame), report.labels)
    raw = cl.cluster_table(frame, [3], log=False)
    assert adjusted_rand_score(truth, raw.labels.fillna(-1)) < 0.5
    assert cl.cluster_table(frame, [3], log="spend").columns["scale"].tolist() == ["linear", "log"]
    with pytest.raises(ValueError, match="'spend' has negative values"):
        cl.cluster_table(frame - [0, 2], [3], log="spend")


def test_groups_that_span_orders_of_magnitude_are_logged():
    centers = np.array([[2, 900], [50, 3], [1000, 60]])[np.repeat(range(3), 70)]
    values = centers * np.random.default_rng(0).lognormal(0, 0.4, (210, 2))
    report = cl.cluster_table(pd.DataFrame(values))
    assert (report.k, report.choice.verdict) == (3, "clear")
    np.testing.assert_allclose(report.prepared, scale(np.log(values)))


@pytest.mark.parametrize("zeros", [0, 0.3])
@pytest.mark.parametrize("cell", [0.01, 0, -5])
def test_one_cell_does_not_change_how_a_column_is_transformed(zeros, cell):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        spend = rng.lognormal(4, 1, 300) * (rng.random(300) >= zeros)
        frame = pd.DataFrame({"spend": spend, "age": rng.normal(40, 10, 300)})
        before = Preparation(read_table(frame), DEFAULTS)
        frame.loc[row := np.argsort(spend)[200], "spend"] = cell
        after = Preparation(read_table(frame), DEFAULTS)
        assert list(before.logged) == list(after.logged) == ["spend"]
        others = [data.X[data.kept != row, 1] for data in (before, after)]
        assert np.corrcoef(*others)[0, 1] > 0.999


def test_one_cent_does_not_change_the_verdict():
    rng = np.random.default_rng(1)
    spend = rng.lognormal(4, 1, 300) * (rng.random(300) >= 0.3)
    frame = pd.DataFrame({"spend": spend, "age": rng.normal(40, 10, 300)})
    before = cl.cluster_table(frame, range(2, 6))
    frame.loc[np.argsort(spend)[200], "spend"] = 0.01
    assert cl.cluster_table(frame, range(2, 6)).choice.verdict == before.choice.verdict


def test_what_is_taken_on_a_log_scale():
    rng = np.random.default_rng(0)
    assert wants_log(np.floor(rng.lognormal(2, 1.2, 500)))  # with zeros
    assert not wants_log(rng.lognormal(0, 1.2, 500) - 1)
    assert not wants_log(np.r_[rng.normal(30, 2, 499), 3000])  # a typing error
    assert not wants_log(np.r_[rng.normal(30, 2, 450), rng.normal(90, 2, 50)])  # a small group


@pytest.mark.parametrize(
    ("rest", "extra", "codes", "far"),
    [
        (range(20, 60), [-999], [-999], []),
        (range(20_000, 90_000, 1000), [-999] * 3, [-999], []),
        (range(20, 60), [-99, -99, 9999, 9999], [-99, 9999], []),
        (range(20, 60), [998, 999] * 3, [999], [998]),
        ([1, 2, 3, 4, 5] * 9, [9] * 3, [], [9]),
        (range(100, 120), [0] * 5, [], [0]),
        (range(20), [99, 100] * 5, [], [99, 100]),
        (range(0, 2000, 50), [9999], [], []),
        ([1, 2] * 9, [0] * 9, [], []),
        (range(20, 98), [99] * 5, [], []),
        ([1, 2, 4, 8] * 9, [16] * 9, [], []),
        (range(-200, 200, 7), [-99] * 5, [], []),
    ],
)
def test_only_far_nines_are_codes(rest, extra, codes, far):
    values = np.array([*rest, *extra], float)
    assert missing_codes(values) == codes
    assert far_values(values[~np.isin(values, codes)]) == far


@pytest.mark.parametrize(
    ("value", "count", "rest"),
    [(0, 120, np.random.default_rng(0).normal(50, 3, 180)), (100, 50, np.arange(150) % 20 + 1)],
)
def test_a_far_value_is_a_cluster_and_the_caution_says_how_to_erase_it(quick, value, count, rest):
    frame = pd.DataFrame({"x": np.r_[rest, [value] * count]})
    report = quick(frame)
    assert report.labels.tolist() == [0] * len(rest) + [1] * count
    assert f"missing={{'x': [{value}]}}" in report.cautions[0]
    frame["y"] = np.arange(len(frame)) % 3 * value + frame.index % 5
    erased = quick(frame, missing={"x": [value]}).prepared
    assert erased.isna().sum().tolist() == [count, 0]


def test_a_code_is_named_and_makes_no_clusters():
    frame, truth = groups()
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 1 / 15, -999)
    report = cl.cluster_table(frame)
    assert "missing=[-999]" in report.cautions[0]
    confirmed = cl.cluster_table(frame, missing=[-999])
    assert report.labels.equals(confirmed.labels) and not confirmed.cautions
    assert report.k == 3 and adjusted_rand_score(truth, report.labels.fillna(0)) > 0.97
    assert cl.cluster_table(frame, [2], {"x0": "number"}).profile["x0"].min() == -999


def test_an_extreme_row_outside_the_sample_is_labelled_and_flagged_but_not_fitted(quick):
    frame, _ = groups(12_000)
    row = np.setdiff1d(frame.index, quick(frame).choice.rows)[0]
    frame.loc[row] = 900
    report = cl.cluster_table(frame, [3])
    assert f"row {row} (x" in report.cautions[0]
    assert list(frame.index[report.rows["flag"] != ""]) == [row]
    assert report.labels[row] == report.profile.sum(axis=1).idxmax()
    assert report.profile.max(axis=None) < 51
    assert len(quick(frame, keep_extreme=True).prepared) == len(frame)


def test_a_small_far_group_is_a_cluster_and_not_extreme():
    frame, _ = groups()
    frame.iloc[:12] += 500
    report = cl.cluster_table(frame, [2])
    assert report.clusters["size"].tolist() == [288, 12]


def test_exclude_leaves_columns_out(penguins, quick):
    report = quick(penguins, exclude="body_mass_g")
    assert report.labels.equals(quick(penguins.drop(columns="body_mass_g")).labels)
    assert "exclude" in report.left_out["body_mass_g"]
    with pytest.raises(ValueError, match="Did you mean 'body_mass_g'"):
        quick(penguins, exclude=["body_mass"])
