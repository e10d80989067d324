"""What a report says of each column, row and cluster."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_samples
from sklearn.preprocessing import scale

import clusterlab as cl


def test_a_report_opens_with_its_columns(penguins, quick):
    frame = penguins.assign(id=range(344))
    report = quick(frame, exclude="bill_depth_mm", log="body_mass_g")
    assert list(report.columns.index) == list(frame)
    expected = {
        "species": ["compared", "category", "text or categories"],
        "bill_length_mm": ["used", "linear", "a measurement"],
        "bill_depth_mm": ["compared", "linear", "named in exclude="],
        "body_mass_g": ["used", "log", "named in log="],
        "id": ["ignored", "", "identifiers"],
    }
    opening = [" ".join(line.split()) for line in str(report).splitlines()[:14]]
    for name, row in expected.items():
        assert report.columns.loc[name].tolist() == row
        assert " ".join(filter(None, [name, *row])) in opening


def test_unused_measurements_are_summarised_by_cluster(penguins, quick):
    report = quick(penguins, compare=["body_mass_g", "sex"])
    assert "body_mass_g" not in report.profile and list(report.comparison.index) == ["sex"]
    expected = penguins.groupby(report.labels)[["body_mass_g"]].mean()
    np.testing.assert_allclose(report.unused_profile, expected)
    assert f"{expected.iloc[1, 0]:,.0f}" in str(report).split("columns that were not used")[1]


@pytest.mark.parametrize(("method", "metric"), [("kmeans", "euclidean"), ("kmedoids", "cityblock")])
def test_rows_and_the_prepared_matrix_check_each_other(penguins, method, metric):
    frame = penguins.sample(frac=1, random_state=0)
    report = cl.cluster_table(frame, [3], method=method)
    X, rows = report.prepared, report.rows.loc[report.prepared.index]
    np.testing.assert_allclose(X, scale(frame.loc[X.index, X.columns]))
    np.testing.assert_allclose(
        rows["silhouette"], silhouette_samples(X, rows.cluster, metric=metric)
    )
    means, medoids = X.groupby(rows.cluster).mean(), X.loc[report.clusters["typical_row"]]
    distances = cdist(X, means if method == "kmeans" else medoids, metric)
    np.testing.assert_allclose(rows["distance"], distances.min(axis=1), atol=1e-9)
    pd.testing.assert_series_equal(report.rows["cluster"], report.labels)
    assert report.rows["flag"][[3, 271]].tolist() == ["set aside"] * 2


def test_rows_outside_the_sample_have_silhouettes():
    X, _ = make_blobs(2400, centers=6 * np.eye(3), random_state=0)
    frame = pd.DataFrame(X)
    frame.iloc[5, 0] = np.nan
    report = cl.cluster_table(frame, [3], method="kmedoids")
    assert len(report.choice.rows) < len(frame) and report.rows["flag"][5] == "incomplete"
    rows = report.rows.drop(5)
    exact = silhouette_samples(report.prepared.drop(5), rows["cluster"], metric="manhattan")
    np.testing.assert_allclose(rows["silhouette"], exact, atol=0.02)


def test_the_prepared_matrix_names_each_level(penguins, quick):
    X = quick(penguins, columns=["sex", "body_mass_g"]).prepared
    assert list(X) == ["body_mass_g", "sex = female", "sex = male"]
    assert (X["sex = male"] > 0).equals(penguins["sex"][X.index] == "male")


def test_a_real_cluster_is_stable_and_slices_of_a_cloud_are_not():
    X = np.random.default_rng(0).normal(size=(360, 5))
    X[:60] += 20
    clusters = cl.cluster_table(pd.DataFrame(X), [4]).clusters
    is_real = clusters["typical_row"] < 60
    assert clusters["stability"][is_real].tolist() == [1]
    assert clusters["stability"][~is_real].max() < 0.9


def test_the_profiles_show_each_mean_and_spread(penguins, quick):
    report = quick(penguins)
    (ax,) = report.figure("profiles").axes
    X = report.prepared[[text.get_text() for text in ax.texts]]
    groups = (X / X.std()).groupby(report.labels)
    for label, bars in enumerate(ax.collections):
        low, high = np.array(bars.get_segments())[:, :, 0].T
        np.testing.assert_allclose((low + high) / 2, groups.mean().iloc[label])
        np.testing.assert_allclose((high - low) / 2, groups.std().iloc[label])


def test_the_methods_name_every_variable_and_what_was_done_to_it(quick):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(30, 2, (80, 30))).add_prefix("x")
    frame.loc[:2, "x0"], frame.loc[3, "x1"], frame.loc[4, "x2"] = -999, 1, 900
    text = quick(frame, columns=list(frame)[:15], missing={"x1": [1]}).methods
    assert f"79 rows on 15 variables ({', '.join(frame.columns[:14])} and x14)" in text
    assert "For x0, we treated -999 as missing. For x1, we treated 1 as missing." in text
    assert "We left 1 row out of the fit" in text and "For 4 incomplete rows" in text
    assert "29 variables (all but x7)" in quick(frame, exclude="x7").methods


def test_numbers_keep_their_unit_and_share_one_decimal_mark(write, quick):
    lines = [f"{low + row}%;{low * 1000 + row},25" for low in (10, 70) for row in range(5)]
    text = str(quick(write("\n".join(["share;cost", *lines]))))
    assert "high share (72% against 42% overall)" in " ".join(text.split())
    assert "70,002" in text and ",25" not in text
