import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import pairwise_distances

import clusterlab as cl
from tests import oracles


def letters_apart(a, b):
    return len(set(a) ^ set(b))


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
def test_words(form):
    words = ["cat", "cart", "carts", "dog", "doge", "dodger"]
    model = cl.KMedoids(2, letters_apart, random_state=0).fit(form(words))
    model = pickle.loads(pickle.dumps(model))
    assert (list(model.cluster_centers_), model.inertia_) == (["cart", "doge"], 4)
    assert model.predict(["god", "art"]).tolist() == [1, 0]
    assert model.transform(["cart"]).tolist() == [[0, 8]]


@pytest.mark.parametrize("over", ["pairs", "centers"])
def test_series_of_unequal_length(over):
    series = [[1, 2], [1, 2, 3], [2], [10, 11, 12], [11], [9, 14]]
    settings = {"select": "q", "q_over": over, "sample_size": 8, "random_state": 0}
    model = cl.KMedoids(2, lambda a, b: abs(np.mean(a) - np.mean(b)), **settings).fit(series * 3)
    assert model.labels_.tolist() == oracles.S_LABELS * 3
    assert model.predict([[0, 1], [12, 13]]).tolist() == [0, 1]  # These happen to form a table.


@pytest.mark.parametrize(
    "metric", ["haversine", "nan_euclidean", lambda a, b: np.nansum(abs(a - b))]
)
def test_places_and_missing_values(metric):
    X = np.random.default_rng(0).uniform(-1.5, 1.5, (14, 2))
    if metric != "haversine":
        X[::3, 0] = np.nan
    D = pairwise_distances(X, metric=metric, ensure_all_finite=False)
    model = cl.KMedoids(3, metric, random_state=0).fit(X)
    assert model.inertia_ == pytest.approx(oracles.least_medoid_cost(D, 3))
    assert_allclose(model.transform(X), D[:, model.medoid_indices_], atol=1e-7)


@pytest.mark.parametrize("method", ["pam", "alternate", "fasterpam"])
@pytest.mark.parametrize("init", ["k-medoids++", "heuristic", "build", "random"])
def test_scikit_learn_extras_names(method, init):
    assert cl.KMedoids(2, method=method, init=init, random_state=0).fit(oracles.TEN).inertia_ == 18


@pytest.mark.filterwarnings("error")
def test_no_iterations_give_the_start():
    X = oracles.blobs(50, 2, 3)
    central = oracles.table(X, X, "manhattan").sum(axis=0).argsort()[:3]
    model = cl.KMedoids(3, init="heuristic", max_iter=0).fit(X)
    assert (set(model.medoid_indices_), model.n_iter_) == (set(central), 0)


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "manhattan"])
@pytest.mark.parametrize(("dtype", "close"), [("f4", 1e-6), ("f8", 1e-11)])
def test_wide_rows_end_with_no_improving_swap(metric, dtype, close):
    X = (oracles.blobs(500, 100, 6, spread=9) + 1000 * (metric != "cosine")).astype(dtype)
    model, D = cl.KMedoids(9, metric, random_state=0).fit(X), oracles.table(X, X, metric)
    assert model.inertia_ == pytest.approx(oracles.medoid_cost(D, model.medoid_indices_), rel=1e-12)
    assert oracles.swap_prices(D, model.medoid_indices_).min() >= -close * model.inertia_


@settings(max_examples=40)
@given(oracles.SEEDS)
@pytest.mark.filterwarnings("error")
def test_every_fit_ends_over_the_whole_accepted_range(seed):
    X, weights = oracles.extreme(120, 2, seed)
    model = cl.KMedoids(5, random_state=seed).fit(X, sample_weight=weights)
    D = oracles.table(X, X, "manhattan")
    assert_array_equal(model.labels_, D[:, model.medoid_indices_].argmin(axis=1))
    assert model.inertia_ == pytest.approx(
        oracles.medoid_cost(D, model.medoid_indices_, weights), abs=0
    )
