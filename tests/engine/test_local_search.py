import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from clusterlab.core import local_search
from clusterlab.engine.local_search import ward
from clusterlab.fitting.kmeans.fast import fast_primitives
from tests.oracles import SEEDS


@settings(max_examples=40)
@given(SEEDS, st.sampled_from([1, 3, 20]), st.sampled_from([29, 32, 200]), st.booleans())
def test_transfers_equal_the_plain_ones(seed, d, n, weighted):
    rng = np.random.default_rng(seed)
    X, weights = rng.random((n, d)), 1 + weighted * rng.random(n)
    centers, labels = fast_primitives(X, weights, 5).for_one_run().hartigan(X[:5], 100)
    sizes = np.bincount(labels, weights)
    assert local_search.transfer_gains(X, weights, labels, centers, sizes).max() <= 1e-12
    if n <= 32:  # Beyond one tile, the engine takes the same moves in another order.
        plain = local_search.hartigan(X, weights, X[:5], 100)
        assert_allclose(centers, plain[0])
        assert_array_equal(labels, plain[1])


@settings(max_examples=30)
@given(SEEDS, st.integers(1, 30), st.sampled_from([2, 40]), st.sampled_from([30, 32, 75]))
def test_merges_equal_the_plain_ones(seed, k, d, count):
    rng = np.random.default_rng(seed)
    centers, sizes = rng.random((count, d)), rng.lognormal(size=count)
    assert_allclose(ward(centers, sizes, k), local_search.ward(centers, sizes, k))
