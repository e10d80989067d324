import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.vq import kmeans2

import clusterlab as cl
from clusterlab.core import kmeans, weighted
from clusterlab.core.bounds import BoundedAssign
from tests import oracles
from tests.oracles import SEEDS, S, column


@settings(max_examples=20)
@given(SEEDS)
def test_lloyd_equals_scipys(seed):
    X = oracles.blobs(200, 3, 4, seed, spread=3)
    run = kmeans.lloyd(X, X[:4])
    centers, labels = kmeans2(X, X[:4], iter=200, minit="matrix")
    assert_array_equal(run.labels, labels)
    assert_allclose(run.centers, centers)


@settings(max_examples=60)
@given(SEEDS)
def test_means_hold_over_the_whole_accepted_range(seed):
    (X, weights), labels = oracles.extreme(60, 3, seed), np.arange(60) % 12
    kept = weights > 0
    X, weights, labels = X[kept], weights[kept], np.unique(labels[kept], return_inverse=True)[1]
    oracles.assert_are_means(
        weighted.means(X, labels, labels.max() + 1, weights), X, labels, weights
    )


def test_an_empty_cluster_takes_the_farthest_point():
    assert kmeans.update(column(0, 1, 2, 9), np.zeros(4, int), 2).tolist() == [[1], [9]]
    with pytest.raises(ValueError, match="K = 2, but only 1"):
        kmeans.update(column(3, 3), np.zeros(2, int), 2)


def test_an_empty_cluster_has_no_mean_with_or_without_weights():
    labels, expected = np.array([0, 0, 0, 2, 2, 2]), [[1], [np.nan], [11]]
    assert_array_equal(kmeans.means(S, labels, 3), expected)
    assert_array_equal(weighted.means(S, labels, 3, np.ones(6)), expected)


@settings(max_examples=20)
@given(SEEDS)
def test_a_trace_and_a_plain_fit_take_the_printed_steps(seed):
    X = oracles.blobs(200, 3, 4, seed, spread=3)
    printed = list(kmeans.lloyd_steps(X, X[:5]))
    traced = [step for step in cl.kmeans_steps(X, X[:5]).steps if step.kind == "assign"]
    for (centers, labels), step in zip(printed, traced, strict=True):
        assert_allclose(step.centers, centers)
        assert_array_equal(step.labels, labels)
    model = cl.KMeans(init=X[:5]).fit(X)
    assert model.n_iter_ == len(printed)
    assert_array_equal(model.labels_, labels)


@pytest.mark.parametrize("kind", oracles.AWKWARD)
def test_hamerlys_bounds_change_no_label(kind):
    X = oracles.awkward(kind, 500, 2, 0).astype(float)
    bounded = kmeans.lloyd(X, X[:6], assign=BoundedAssign(500, X[:6]))
    assert_array_equal(bounded.labels, kmeans.lloyd(X, X[:6]).labels)
