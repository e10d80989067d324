import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from clusterlab.engine.distances import ClusterTotals
from clusterlab.measures.metrics import Metric, row_blocks
from tests import oracles


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine"])
@settings(max_examples=25)
@given(oracles.SEEDS, st.integers(2, 150), st.sampled_from([1, 2, 7, 15, 16, 70]))
def test_tables_equal_the_plain_ones(metric, seed, n, d):
    X = oracles.blobs(n, d, 3, seed)
    fast, plain = (Metric(metric, {}, compiled).table(X, X[::2]) for compiled in (True, False))
    assert_allclose(fast, plain, rtol=1e-13, atol=1e-15)
    if d < 16 and metric != "cosine":
        assert_array_equal(fast, plain)


@pytest.mark.parametrize(
    ("n", "size"), [(5, 64), (700, 64), (700, 320), (1000, 1024), (1500, 1280)]
)
def test_totals_count_every_pair_once_whatever_the_blocks(n, size):
    rng = np.random.default_rng(n)
    X, labels, weights = rng.random((n, 3)), np.arange(n) % 4, rng.random(n)
    totals = ClusterTotals("manhattan", X, labels, weights)
    expected = (oracles.table(X, X, "manhattan") * weights) @ np.eye(4)[labels]
    assert_allclose(np.vstack([totals(rows) for rows in row_blocks(n, size)]), expected, 1e-12)
