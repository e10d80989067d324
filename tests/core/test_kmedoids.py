import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import clusterlab as cl
from clusterlab.core import kmedoids, weighted
from tests import oracles


@settings(max_examples=30)
@given(oracles.SEEDS, st.integers(1, 5))
def test_one_pass_gives_the_definition_of_s(seed, k):
    D, medoids = np.random.default_rng(seed).random((15, 15)) * (1 - np.eye(15)), np.arange(k)
    by_definition = [[kmedoids.swap_cost(D, medoids, i, j) for j in range(15)] for i in range(k)]
    assert_allclose(weighted.swap_costs(D, medoids, np.arange(15)), by_definition, atol=1e-12)
    if k > 1:
        one_by_one = [kmedoids.swap_costs(D, medoids, candidate) for candidate in range(15)]
        assert_allclose(np.transpose(one_by_one), by_definition, atol=1e-12)
    assert_allclose(by_definition, oracles.swap_prices(D, medoids), atol=1e-12)


def test_pam_reaches_18_on_the_ten_points():
    D = oracles.table(oracles.TEN, oracles.TEN, "manhattan")
    for seed in range(10):
        medoids = kmedoids.pam(D, np.array([1, 7]), np.random.default_rng(seed))
        assert kmedoids.cost(D, medoids) == 18


@settings(max_examples=20)
@given(oracles.SEEDS, st.integers(1, 5))
def test_a_trace_ends_on_the_printed_loops_medoids_and_a_fit_where_that_loop_would_stay(seed, k):
    X, start = np.random.default_rng(seed).integers(1000, size=(70, 3)), np.arange(k)
    D = oracles.table(X, X, "manhattan")
    printed = kmedoids.pam(D, start, np.random.default_rng(seed))
    assert cl.kmedoids_steps(X, start, random_state=seed).steps[-1].medoids.tolist() == [*printed]
    fitted = cl.KMedoids(init=start).fit(X).medoid_indices_
    assert [*kmedoids.pam(D, fitted, np.random.default_rng(seed))] == [*fitted]
