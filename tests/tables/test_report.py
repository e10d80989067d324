import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import clusterlab as cl

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def test_penguins_from_file_to_report(write, penguins_text, penguins):
    report = cl.cluster_table(write(penguins_text), k=3)
    assert list(report.profile) == MEASUREMENTS
    assert set(report.left_out) == {"species", "island", "sex", "year"}
    assert (report.k, report.choice.ranking[0]) == (3, 2)

    penguins["cluster"] = report.labels
    assert list(penguins.index[penguins["cluster"].isna()]) == [3, 271]
    assert "rows 5 and 273" in report.notes[0]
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
    assert report.labels.isna().sum() == 2
    assert sorted(report.profile["sex"]) == ["female", "male"]
    known = penguins["sex"].notna()
    assert adjusted_rand_score(penguins["sex"][known], report.labels[known]) == 1
    assert "only repeat the categories of sex" in str(report)
    with pytest.raises(ValueError, match="'sex' is a category"):
        quick(penguins, columns=["sex"], method="kmeans")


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
        ({"a": [1.5, 2.5]}, "3 usable rows"),
        ({"a": [1.5, 2.5, None], "b": [3.5, 1.5, None]}, "Missing values: 1 in a and 1 in b"),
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
    assert page.count("src=") == page.count('src="data:image/') == 3
    assert "\x1b" not in str(report)


def test_fitting_and_printing_load_no_plotting(write, penguins_text):
    code = (
        "import sys, clusterlab as cl; print(cl.cluster_table(sys.argv[1], k=[2]));"
        "assert not {'matplotlib', 'ipywidgets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, write(penguins_text)], check=True)


def test_predict_matches_columns_by_name_in_their_own_units(penguins, write):
    old, new = penguins[penguins["year"] < 2009], penguins[penguins["year"] == 2009]
    report = cl.cluster_table(old, k=[2, 3])
    three = report.at(3)
    rows = new[MEASUREMENTS].dropna()
    gaps = (rows.to_numpy()[:, None] - three.profile.to_numpy()) / old[MEASUREMENTS].std().values
    expected = (gaps**2).sum(axis=2).argmin(axis=1)
    assert len(set(expected)) == 3
    shuffled = new[new.columns[::-1]]
    path = write(shuffled.to_csv(index=False, sep=";", decimal=","))
    for found in three.predict(shuffled), three.predict(path), report.choice.models[3].predict(new):
        assert found.dropna().tolist() == expected.tolist()
        assert found.isna().sum() == 1
    pd.testing.assert_series_equal(three.predict(old), three.labels)
    assert three.predict(rows.head(1)).tolist() == [expected[0]]


def test_predict_refuses_or_questions_what_it_cannot_match(penguins, quick):
    report = quick(penguins)
    for new in penguins.drop(columns="body_mass_g"), penguins[MEASUREMENTS].to_numpy():
        with pytest.raises(ValueError, match="There is no column"):
            report.choice.models[2].predict(new)
    with pytest.warns(UserWarning, match="'body_mass_g' lie far outside"):
        report.predict(penguins.assign(body_mass_g=penguins["body_mass_g"] / 1000))


def test_one_bad_row_does_not_refuse_a_batch(penguins):
    report = cl.cluster_table(penguins, [2], log=["body_mass_g"])
    new = penguins.astype({"body_mass_g": object})
    new.loc[[0, 1, 2], "body_mass_g"] = ["lost", 0, -5]
    with pytest.warns(UserWarning, match=r"row 0: 'lost'.*row 2 \(body_mass_g = -5\)"):
        labels = report.predict(new)
    assert labels[:3].isna().tolist() == [True, False, False]
    pd.testing.assert_series_equal(labels[3:], report.labels[3:])


def test_predict_knows_categories_by_name(penguins, quick):
    report = quick(penguins, columns=["sex", "bill_length_mm"])
    males = penguins[penguins["sex"] == "male"]
    pd.testing.assert_series_equal(report.predict(males), report.labels[males.index])
    assert report.predict(males.assign(sex="unsure")).notna().all()


@pytest.mark.parametrize("candidates", [[2, 3], [2]])
def test_at_is_the_report_at_that_k(penguins, candidates):
    report = cl.cluster_table(penguins, k=candidates).at(3)
    direct = cl.cluster_table(penguins, k=[3])
    assert (report.k, report.choice.k) == (3, 3)
    pd.testing.assert_series_equal(report.labels, direct.labels)
    pd.testing.assert_frame_equal(report.clusters, direct.clusters)
    assert "set to K = 3" in report.methods
    with pytest.raises(ValueError, match="from 2 to"):
        report.at(1)


def test_cluster_numbers_go_by_size_whatever_the_order_of_columns(penguins):
    report, other = (cl.cluster_table(t, k=[5]) for t in (penguins, penguins.iloc[:, ::-1]))
    pd.testing.assert_series_equal(report.labels, other.labels)
    assert report.clusters["size"].is_monotonic_decreasing


def test_unused_categories_are_compared(penguins):
    report = cl.cluster_table(penguins, k=[3])
    known = penguins.assign(cluster=report.labels).dropna(subset="cluster")
    assert report.comparison.index[0] == "species"
    expected = adjusted_rand_score(known["species"], known["cluster"])
    assert report.comparison["ari"]["species"] == pytest.approx(expected)
    counts = pd.crosstab(known["species"], known["cluster"])
    np.testing.assert_array_equal(report.crosstab("species"), counts)
    assert report.comparison["cramers_v"]["year"] < 0.1


def test_crossed_categories_are_called_that(penguins):
    report = cl.cluster_table(penguins, columns=[*MEASUREMENTS, "sex", "island"])
    for found in report, report.at(8):
        assert found.choice.verdict == "weak"
        assert "only cross the categories of island and sex" in found.choice.summary


def test_a_category_that_the_measurements_bear_out_is_no_objection():
    X, kind = make_blobs(150, centers=9 * np.eye(3), random_state=0)
    frame = pd.DataFrame(X).assign(kind=np.array(list("abc"))[kind])
    report = cl.cluster_table(frame, [3], list(frame))
    assert (report.choice.verdict, report.cautions) == ("clear", [])


def test_a_column_of_lists_is_only_left_out(penguins, quick):
    assert quick(penguins.assign(tags=[["a"]] * 344)).columns["role"]["tags"] == "ignored"


def test_the_methods_paragraph(penguins):
    text = cl.cluster_table(penguins, k=[2, 3], log=["body_mass_g"], random_state=7).methods
    facts = [
        "342 rows",
        "excluded 2 rows",
        "body_mass_g, we took natural logarithms.",
        "K-means",
        "seed was 7",
    ]
    assert all(fact in text for fact in [*facts, version("clusterlab")])


@pytest.mark.parametrize(
    ("name", "ending", "start"),
    [
        ("map", "png", b"\x89PNG"),
        ("silhouettes", "svg", b"<?xml"),
        ("profiles", "png", b"\x89PNG"),
        ("k", "pdf", b"%PDF"),
    ],
)
def test_figures_are_matplotlibs_and_save(penguins, quick, tmp_path, name, ending, start):
    report = quick(penguins)
    assert isinstance(report.figure(name), Figure)
    report.save(tmp_path / f"figure.{ending}", figure=name)
    assert (tmp_path / f"figure.{ending}").read_bytes().startswith(start)


@pytest.mark.filterwarnings("error:Glyph")
def test_no_name_is_drawn_as_empty_boxes(penguins, quick, tmp_path):
    frame = penguins[MEASUREMENTS[:2]].set_axis(["くちばしの長さ", "depth"], axis=1)
    quick(frame).save(tmp_path / "report.html")
    assert quick(frame).figure().axes[0].get_xlabel() == "depth, as prepared"


def test_a_wide_report_is_short_and_shows_the_telling_columns(quick):
    X = np.random.default_rng(0).normal(size=(60, 800))
    X[:30, 700:760] += 5
    report = quick(pd.DataFrame(X).add_prefix("gene"))
    text = str(report)
    assert len(text.splitlines()) < 110
    assert text[text.index("Means") : text.index("Choosing K")].count("gene7") == 15
    assert report.profile.shape == (2, 800)


def test_numbers_are_written_in_full(penguins):
    frame = penguins.assign(return_rate=penguins["bill_depth_mm"] / 170)
    frame.loc[0, "return_rate"] = 310
    text = str(cl.cluster_table(frame, k=[2, 3, 9], keep_extreme=True).at(3))
    assert "e+0" not in text
    assert "0.088" in text[text.index("Means") : text.index("Choosing K")]
