import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import clusterlab as cl

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


@pytest.fixture
def penguins(penguins_text):
    return pd.read_csv(io.StringIO(penguins_text))


def test_penguins_from_file_to_report(write, penguins_text, penguins):
    report = cl.cluster_table(write(penguins_text), k=3)
    assert list(report.profile) == MEASUREMENTS
    assert set(report.left_out) == {"species", "island", "sex", "year"}
    assert (report.k, report.choice.ranking[:2]) == (3, [2, 3])

    penguins["cluster"] = report.labels
    assert list(penguins.index[penguins["cluster"].isna()]) == [3, 271]
    assert "(5, 273)" in report.notes[0]
    known = penguins.dropna(subset="cluster")
    assert adjusted_rand_score(known["species"], known["cluster"]) == pytest.approx(0.79, abs=0.01)
    np.testing.assert_allclose(report.profile, known.groupby("cluster")[MEASUREMENTS].mean())

    values = known[MEASUREMENTS]
    scaled = (values - values.mean()) / values.std()
    errors = ((scaled - scaled.groupby(known["cluster"]).transform("mean")) ** 2).sum(axis=1)
    assert list(report.clusters["typical_row"]) == list(
        errors.groupby(known["cluster"]).idxmin() + 2
    )
    heaviest = report.profile["body_mass_g"].idxmax()
    assert "high flipper_length_mm (217 against 201" in report.clusters["sets_apart"][heaviest]
    assert max(map(len, str(report).splitlines())) <= 80


def test_labels_follow_a_frames_own_index(penguins, quick):
    shuffled = penguins.sample(frac=1, random_state=0)
    before = shuffled.copy()
    report = quick(shuffled)
    pd.testing.assert_frame_equal(shuffled, before)
    pd.testing.assert_series_equal(report.labels.sort_index(), quick(penguins).labels)
    assert list(report.labels[report.clusters["typical_row"]]) == [0, 1]


def test_labels_line_up_with_pandas_past_empty_rows_and_totals(write, quick):
    path = write("name,x\na,1.5\n\nb,1.6\n,\nc,9.5\nd,9.6\nTotal,22.2\n")
    labelled = pd.read_csv(path).assign(cluster=quick(path).labels).dropna(subset="cluster")
    assert dict(zip(labelled["name"], labelled["cluster"], strict=True)) == dict(a=0, b=0, c=1, d=1)


def test_categories_lead_to_medoids_on_gower_distance(penguins, quick):
    report = quick(penguins, columns=["sex", "bill_length_mm"])
    assert report.method == "kmedoids"
    assert report.labels.isna().sum() == 11
    assert sorted(report.profile["sex"]) == ["female", "male"]
    assert adjusted_rand_score(penguins["sex"].dropna(), report.labels.dropna()) == 1
    assert "only repeat the categories of sex" in str(report)
    with pytest.raises(ValueError, match="'sex' is a category"):
        quick(penguins, columns=["sex"], method="kmeans")


def test_a_typing_error_that_takes_a_cluster_is_named(penguins, quick):
    assert quick(penguins).cautions == []
    penguins.loc[17, "body_mass_g"] *= 100
    assert "check row 17" in quick(penguins, method="kmedoids", scale=False).cautions[0]


def test_unrelated_categories_are_not_clusters():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(list("abc"), 200) for name in "uvw"})
    frame["x"] = rng.random(200)
    assert cl.cluster_table(frame, columns=list(frame)).choice.verdict == "none"


@pytest.mark.parametrize("method", ["kmeans", "kmedoids"])
def test_a_large_table_is_judged_on_a_sample_and_labelled_in_full(method):
    X, truth = make_blobs(6000, centers=12 * np.eye(3), random_state=0)
    report = cl.cluster_table(pd.DataFrame(X), k=[2, 3], method=method)
    assert adjusted_rand_score(truth, report.labels) == 1
    assert "of the 6,000 rows" in " ".join(str(report).split())


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ({"a": []}, "no rows"),
        ({"a": list("xyz")}, r"No column is a measurement: a \(text"),
        ({"a": [1.5, 2.5]}, "3 complete rows"),
        ({"a": [1.5, 2.5, 4, None], "b": [None, 1.5, 2.5, 4]}, "Missing values: a 1, b 1"),
    ],
)
def test_tables_that_cannot_be_clustered(frame, message):
    with pytest.raises(ValueError, match=message):
        cl.cluster_table(pd.DataFrame(frame))


def test_the_page_is_self_contained_repeats_and_keeps_text_as_text(penguins, quick, tmp_path):
    names = {"bill_length_mm": r"$\oops{$ 長さ", "body_mass_g": "<script>x</script>"}
    frame = penguins.rename(columns=names).assign(island="<b>\x1b[2J")
    for name in ("a.html", "b.html"):
        report = quick(frame, columns=list(names.values()))
        report.save(tmp_path / name)
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page == (tmp_path / "b.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page and "<b>" not in page
    assert page.count("src=") == page.count('src="data:image/') == 2
    assert "\x1b" not in str(report)


def test_fitting_and_printing_load_no_plotting(write, penguins_text):
    code = (
        "import sys, clusterlab as cl; print(cl.cluster_table(sys.argv[1], k=[2]));"
        "assert not {'matplotlib', 'ipywidgets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, write(penguins_text)], check=True)
