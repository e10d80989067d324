"""What both estimators promise."""

import doctest
import pickle

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import clusterlab as cl
from tests import oracles
from tests.oracles import S_LABELS, SEEDS, S, column

both = pytest.mark.parametrize("estimator", [cl.KMeans, cl.KMedoids])


@both
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator())
    assert sum(result["status"] == "passed" for result in results) > 40


@both
def test_pipeline_grid_search_pickle_and_names(estimator):
    frame = pd.DataFrame(oracles.blobs(90, 2, 3), columns=["a", "b"])
    name = estimator.__name__.lower()
    pipeline = make_pipeline(StandardScaler(), estimator(random_state=0))
    found = GridSearchCV(pipeline, {f"{name}__n_clusters": [1, 3]}).fit(frame)
    assert found.best_params_ == {f"{name}__n_clusters": 3}
    model = pickle.loads(pickle.dumps(estimator(2).set_output(transform="pandas").fit(frame)))
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert model.transform(frame).columns.tolist() == [f"{name}0", f"{name}1"]
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["b", "a"]])
    with pytest.raises(NotFittedError):
        estimator().predict(frame)


@both
@pytest.mark.parametrize("frame", [pl.DataFrame, pa.table])
def test_other_kinds_of_data_frame(estimator, frame):
    table = frame({"a": oracles.TEN[:, 0], "b": oracles.TEN[:, 1]})
    model = estimator(2, random_state=0).fit(table)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert model.labels_.tolist() == model.predict(table).tolist() == oracles.TEN_LABELS
    assert model.score(table) == pytest.approx(-model.inertia_)
    pipeline = make_pipeline(StandardScaler(), estimator(2)).set_output(transform="polars")
    assert pipeline.fit_transform(table).columns == model.get_feature_names_out().tolist()
    with pytest.raises(ValueError, match=r"NaN .* row 1, column 'b'"):
        estimator(1).fit(frame({"a": [1.0, 2.0], "b": [1.0, None]}))


@both
def test_the_example_in_the_docstring(estimator):
    """Doctest's own search passes over a class whose ``__module__`` is the package."""
    (example,) = doctest.DocTestFinder(recurse=False).find(estimator)
    assert doctest.DocTestRunner().run(example) == (0, 2)


@both
@pytest.mark.parametrize("seed", range(4))
def test_weights_whose_share_of_the_cost_underflows_still_count(estimator, seed):
    X, weights = 1e-138 * column(1, 2, 3, 7, 9), [1] + [1e-300] * 4
    model = estimator(4, random_state=seed).fit(X, sample_weight=weights)
    assert len(set(model.labels_)) == 4
    assert model.cluster_centers_[model.labels_[0]] == X[0]


@both
@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_far_from_the_origin(estimator, offset):
    model = estimator(2, random_state=0).fit(S + offset)
    assert (model.cluster_centers_ - offset).tolist() == [[1], [11]]
    assert model.inertia_ == 4 == -model.score(S + offset)
    assert model.labels_.tolist() == model.predict(S + offset).tolist() == S_LABELS
    assert_array_equal(model.transform(S + offset), abs(S - [1, 11]))


def test_an_outlier_does_not_stop_the_fit_early():
    model = cl.KMeans(init=column(0, 1, 1e6)).fit(column(*range(100), 1e6))
    assert (model.cluster_centers_.ravel().tolist(), model.inertia_) == ([24.5, 74.5, 1e6], 20825)


def test_float32_is_summed_in_float64():
    X = np.tile(np.float32([0, 0.6]), 10**6)[:, None]
    model = cl.KMeans(1).fit(X)
    assert model.cluster_centers_[0, 0] == pytest.approx(0.3, rel=1e-7)
    assert model.inertia_ == pytest.approx(180_000, rel=1e-6)
    assert cl.KMedoids(1).fit(X).inertia_ == pytest.approx(600_000, rel=1e-6)


@both
def test_equal_rows_are_their_own_centre(estimator):
    model = estimator(2).fit(column(*[0.1] * 3, *[0.7] * 7))
    assert (model.cluster_centers_.tolist(), model.inertia_) == ([[0.1], [0.7]], 0)


@both
@pytest.mark.parametrize("seed", range(10))
def test_points_one_float_apart_converge(estimator, seed):
    X = 1e16 + 2.0 * np.random.default_rng(seed).integers(0, 9, (5000, 2))
    assert estimator(4, max_iter=200, random_state=seed).fit(X).converged_


@both
def test_zero_weight_is_absence(estimator):
    X, weights = np.vstack([S, [1000]]), [1] * 6 + [0]
    model = estimator(init=column(0, 900)).fit(X, sample_weight=weights)
    assert model.cluster_centers_[model.labels_, 0].tolist() == [1] * 3 + [11] * 4
    assert model.inertia_ == 4


@both
@settings(max_examples=25)
@given(SEEDS, st.sampled_from(["ties", "plain"]))
def test_whole_weights_are_repeated_rows(estimator, seed, kind):
    X, weights = oracles.awkward(kind, 60, 2, seed), np.random.default_rng(seed).integers(0, 4, 60)
    weighted = estimator(init=X[:5]).fit(X, sample_weight=weights)
    repeated = estimator(init=X[:5]).fit(np.repeat(X, weights, axis=0))
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.inertia_ == pytest.approx(repeated.inertia_)


@both
def test_repeated_rows(estimator):
    with pytest.raises(ValueError, match=r"K = 3.*only 2 distinct"):
        estimator(3).fit(column(3, 3, 3, 8, 8))
    with pytest.raises(ValueError, match=r"K = 2.*only 1 distinct"):
        estimator(2).fit(column(0.0, -0.0, 8), sample_weight=[1, 1, 0])
    X = column(0, 0, 5, 5, 5, 5, 9, 9)
    for seed in range(10):
        assert (
            estimator(3, init="random", search="none", n_init=1, random_state=seed).fit(X).inertia_
            == 0
        )


@pytest.mark.parametrize(("estimator", "cost"), [(cl.KMeans, 2.5), (cl.KMedoids, 3)])
def test_no_cluster_stays_empty(estimator, cost):
    model = estimator(init=column(1, 11, 500)).fit(S)
    assert (len(set(model.labels_)), model.inertia_) == (3, cost)


@both
@settings(max_examples=40)
@given(SEEDS, st.sampled_from(oracles.AWKWARD), st.integers(1, 12), st.booleans())
def test_a_fit_agrees_with_itself(estimator, seed, kind, k, searching):
    X = oracles.awkward(kind, 80, 2, seed)
    model = estimator(k, search="standard" if searching else "none", random_state=seed).fit(X)
    assert model.converged_
    assert len(set(model.labels_)) == k
    assert_array_equal(model.predict(X), model.labels_)
    least = model.transform(X).min(axis=1) ** (2 if estimator is cl.KMeans else 1)
    assert model.inertia_ == pytest.approx(least.sum(), rel=1e-9, abs=0) == -model.score(X)


@both
@settings(max_examples=25)
@given(SEEDS, st.sampled_from([1e-100, 1e-3, 7.0, 1e100]), st.sampled_from([0, -40, 1e6]))
def test_shifting_and_scaling_keep_the_partition(estimator, seed, scale, shift):
    X, model = oracles.blobs(120, 3, 5, seed), estimator(5, random_state=seed)
    assert_array_equal(model.fit_predict(X), model.fit_predict((X + shift) * scale))


@both
def test_the_same_partition_gets_the_same_labels(estimator):
    X, order = oracles.blobs(200, 2, 4, spread=0.2), np.random.default_rng(0).permutation(200)
    labels = estimator(4, random_state=0).fit_predict(X)
    for seed in range(1, 5):
        assert_array_equal(estimator(4, random_state=seed).fit_predict(X[order]), labels[order])
    assert (np.diff([X[labels == k, 0].min() for k in range(4)]) > 0).all()


@both
def test_max_iter_is_reported(estimator):
    with pytest.warns(ConvergenceWarning, match="max_iter=1") as caught:
        model = estimator(9, max_iter=1, random_state=0).fit(oracles.blobs(500, 2, 3))
    assert caught[0].filename == __file__
    assert (model.converged_, model.n_iter_) == (False, 1)


@both
@pytest.mark.parametrize(("select", "over"), [("cost", "pairs"), ("q", "pairs"), ("q", "centers")])
def test_restarts(estimator, select, over):
    X = oracles.blobs(300, 2, 12)
    settings = {"init": "random", "search": "none", "select": select, "q_over": over}
    model = estimator(7, n_init=8, random_state=0, **settings).fit(X)
    scores = [getattr(run, select) for run in model.restarts_]
    assert len(scores) == 8 and len(set(scores)) > 1
    assert scores[model.best_restart_] == pytest.approx(min(scores))
    assert model.inertia_ == model.restarts_[model.best_restart_].cost
    if select == "q":
        metric, centers = getattr(model, "metric", "euclidean"), model.cluster_centers_
        q = cl.q_index(X, model.labels_, metric, over, centers=None if over == "pairs" else centers)
        assert min(scores) == pytest.approx(q)
    again = estimator(7, n_init=8, random_state=0, n_jobs=2, **settings).fit(X)
    assert [getattr(run, select) for run in again.restarts_] == scores


def test_restarts_under_joblibs_multiprocessing_backend():
    X, model = oracles.blobs(300, 2, 12), cl.KMeans(7, n_init=3, n_jobs=2, random_state=0)
    with joblib.parallel_config(backend="multiprocessing"):
        spread = model.fit(X).inertia_
    assert spread == model.set_params(n_jobs=1).fit(X).inertia_


def test_q_on_many_rows_uses_one_sample():
    X = oracles.blobs(12_000, 2, 3, spread=0.3)
    model = cl.KMeans(3, select="q", n_init=3, random_state=0).fit(X)
    assert model.q_sample_size_ <= 10_000
    assert len({run.q for run in model.restarts_}) == 1
    assert model.restarts_[0].q == pytest.approx(cl.q_index(X, model.labels_), rel=0.02)


@both
@pytest.mark.parametrize(
    "form",
    [
        lambda X: X.astype(np.float32),
        lambda X: X.astype(np.uint8),
        lambda X: X.astype(">f8"),
        lambda X: np.repeat(X, 2, axis=0)[::2],
        lambda X: np.broadcast_to(X, X.shape),
        lambda X: pd.DataFrame(X).astype("Int64"),
        np.asfortranarray,
        np.ndarray.tolist,
    ],
)
def test_array_forms(estimator, form):
    X = oracles.TEN.astype(float)
    given = form(X.copy())
    model = estimator(2, random_state=0).fit(given)
    assert model.predict(X).tolist() == model.predict(given).tolist() == oracles.TEN_LABELS
    assert_array_equal(np.asarray(given, float), X)


@both
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_clusters": 0}, "K .* got 0"),
        ({"n_clusters": 2.5}, "whole number"),
        ({"n_clusters": 7}, "K = 7 is more than .*6"),
        ({"n_clusters": 2, "init": [[0, 0], [1, 1]]}, r"initial centers \(2, 2\) does not match"),
        ({"n_clusters": 2, "init": "best"}, "init must be one of"),
        ({"n_clusters": 2, "search": "hard"}, "search must be one of"),
        ({"n_clusters": 2, "select": "sse"}, "select must be one of"),
        ({"n_clusters": 2, "n_init": 0}, "n_init"),
        ({"n_clusters": 2, "random_state": "x"}, "random_state"),
        ({"n_clusters": 1, "select": "q"}, "Q is undefined"),
    ],
)
def test_bad_settings(estimator, settings, message):
    with pytest.raises(ValueError, match=message):
        estimator(**settings).fit(S)
