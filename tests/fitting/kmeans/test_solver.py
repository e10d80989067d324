import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clusterlab as cl
from tests import oracles

pytestmark = pytest.mark.filterwarnings("error")


@settings(max_examples=40)
@given(
    oracles.SEEDS,
    st.sampled_from([(60, 1), (300, 3), (1500, 9)]),
    st.integers(1, 12),
    st.sampled_from(["none", "standard"]),
)
def test_every_fit_ends_at_its_means(seed, shape, k, search):
    X, weights = oracles.extreme(*shape, seed)
    model = cl.KMeans(k, search=search, n_init=1, random_state=seed).fit(X, sample_weight=weights)
    oracles.assert_are_means(model.cluster_centers_, X, model.labels_, weights)
    assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_float32_whose_squares_leave_its_range(scale):
    X = (oracles.blobs(60, 2, 4) * scale).astype(np.float32)
    narrow, wide = (cl.KMeans(4, random_state=0).fit(each) for each in (X, X.astype(float)))
    assert_array_equal(narrow.restarts_[0].start, wide.restarts_[0].start)


def test_weights_that_fall_to_nothing():
    X = np.random.default_rng(5).uniform(0, 20, (2000, 2))
    weights = np.exp(-((X - X[0]) ** 2).sum(1) / 2)
    model = cl.KMeans(12, random_state=5).fit(X, sample_weight=weights)
    oracles.assert_are_means(model.cluster_centers_, X, model.labels_, weights)


@pytest.mark.parametrize("fill", [9.96921e36, 1e30])
@pytest.mark.parametrize("seed", [0, 1, 2, 15])
def test_fill_values(fill, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(10, 1, (3000, 8))
    X[rng.random(X.shape) < 0.01] = fill
    model = cl.KMeans(5, random_state=seed).fit(X)
    oracles.assert_are_means(model.cluster_centers_, X, model.labels_, np.ones(3000))


@pytest.mark.parametrize("seed", range(3))
def test_a_fit_from_a_sample_ends_at_the_means_of_all_rows(seed):
    X, weights = oracles.extreme(45_000, 1, seed)
    model = cl.KMeans(6, random_state=seed).fit(X, sample_weight=weights)
    assert model.sample_size_ <= 20_000
    oracles.assert_are_means(model.cluster_centers_, X, model.labels_, weights)


@pytest.mark.parametrize("k", [199, 200])
def test_k_near_n(k):
    X = oracles.blobs(200, 2, 3)
    closest = np.sort(oracles.table(X, X, "sqeuclidean"), axis=1)[:, 1].min()
    assert cl.KMeans(k, random_state=0).fit(X).inertia_ == pytest.approx((200 - k) * closest / 2)


def test_tol_ends_a_descent_early():
    X = np.random.default_rng(0).normal(size=(5000, 4))
    exact, rough = (cl.KMeans(init=X[:8], tol=tol).fit(X) for tol in (0, 1e-2))
    assert rough.n_iter_ < exact.n_iter_ / 2
    assert rough.converged_
    assert_array_equal(rough.predict(X), rough.labels_)
