import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris

import clusterlab as cl
from clusterlab.fitting.kmeans.fast import fast_primitives
from tests import oracles
from tests.oracles import SEEDS

# Aloise, Hansen and Liberti (2012).
IRIS_OPTIMA = {2: 152.348, 3: 78.8514, 4: 57.2285, 5: 46.4462, 7: 34.2982, 10: 25.8341}


@pytest.mark.parametrize(("k", "optimum"), IRIS_OPTIMA.items())
def test_iris_optima(k, optimum):
    model = cl.KMeans(k, search="thorough" if k > 5 else "auto", random_state=0)
    assert model.fit(load_iris().data).inertia_ == pytest.approx(optimum, rel=2e-5)


@settings(max_examples=20)
@given(SEEDS, st.integers(2, 3))
def test_tiny_cases_equal_brute_force(seed, k):
    X = np.random.default_rng(seed).normal(size=(7, 2))
    assert cl.KMeans(k, random_state=seed).fit(X).inertia_ == pytest.approx(oracles.least_sse(X, k))


def test_every_one_of_many_clusters_is_found():
    truth = np.indices((8, 8)).reshape(2, -1).T * 6.0
    X = np.repeat(truth, 100, axis=0) + np.random.default_rng(0).normal(size=(6400, 2))

    def found(**settings):
        model = cl.KMeans(64, init="random", random_state=0, **settings).fit(X)
        return len(set(model.predict(truth)))

    assert found(search="none") < found() == 64


@pytest.mark.parametrize("n", [150, 3000])
def test_no_single_transfer_helps_after_a_search(n):
    X = np.random.default_rng(0).random((n, 10))
    model = cl.KMeans(12, random_state=0).fit(X)
    squared, sizes = model.transform(X) ** 2, np.bincount(model.labels_)
    home = np.arange(n), model.labels_
    saved = (squared * sizes / (sizes - 1))[home]
    paid = squared * sizes / (sizes + 1)
    paid[home] = np.inf
    assert (paid.min(axis=1) >= saved * (1 - 1e-9)).all()


def test_transfers_near_the_borders_lower_sse_on_large_data():
    X = np.random.default_rng(0).random((8000, 10))
    stuck = cl.KMeans(init=X[:40]).fit(X)
    steps = fast_primitives(X, np.ones(8000), 40).for_one_run()
    centers, labels = steps.hartigan(stuck.cluster_centers_, 30)
    assert "_all_transfers" not in vars(steps)
    assert ((X - centers[labels]) ** 2).sum() == pytest.approx(oracles.sse(X, labels))
    assert oracles.sse(X, labels) < stuck.inertia_


def test_a_given_start_is_searched_only_on_request():
    X, stuck = oracles.column(0, 1, 10, 11, 20, 21), [[0], [1], [15]]
    assert cl.KMeans(init=stuck).fit(X).inertia_ == 101
    assert cl.KMeans(init=stuck, search="standard").fit(X).inertia_ == 1.5
