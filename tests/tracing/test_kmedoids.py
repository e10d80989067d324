from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import clusterlab as cl
from tests import oracles
from tests.oracles import AWKWARD, SEEDS, TEN

METRICS = st.sampled_from(["manhattan", "euclidean", "chebyshev", "sqeuclidean", "canberra"])


def test_ten_points():
    trace = cl.kmedoids_steps(TEN, [1, 7], proposals=[(7, 6)], random_state=0)
    start, assign, refused = trace.steps[:3]
    assert (start.kind, assign.kind, refused.kind) == ("start", "assign", "swap")
    assert (assign.cost, assign.labels.tolist()) == (20, oracles.TEN_LABELS)
    assert (refused.delta, refused.accepted, refused.cost) == (2, False, 20)
    assert (refused.removed, refused.candidate) == (7, 6)
    assert trace.cost == 18 == oracles.least_medoid_cost(oracles.table(TEN, TEN, "manhattan"), 2)


def test_three_of_the_sixteen_swaps_help():
    prices = cl.swap_table(TEN, [1, 7])
    assert np.isfinite(prices).sum() == 16
    assert np.argwhere(prices < 0).tolist() == [[0, 0], [0, 2], [0, 3]]


@pytest.mark.parametrize("kind", AWKWARD)
@settings(max_examples=15)
@given(seed=SEEDS, metric=METRICS, k=st.sampled_from([1, 2, 9, 40]), d=st.sampled_from([1, 2, 9]))
def test_prices_equal_brute_force(kind, seed, metric, k, d):
    X = oracles.awkward(kind, 101, d, seed)
    X = X[X[:, 0].argsort()]  # Neighbours share a tile, so points get skipped.
    medoids, D = np.random.default_rng(seed).permutation(101)[:k], oracles.table(X, X, metric)
    expected = oracles.swap_prices(D, medoids)
    expected[:, medoids] = np.nan
    rounding = 1e-10 * oracles.medoid_cost(D, medoids)
    assert_allclose(cl.swap_table(X, medoids, metric), expected, rtol=1e-11, atol=rounding)


@settings(max_examples=25)
@given(SEEDS, METRICS, st.sampled_from(["points", "k-means++", "build"]))
def test_a_trace_adds_up_and_ends_with_no_improving_swap(seed, metric, start):
    X = oracles.awkward("ties", 45, 2, seed)
    trace, D = (
        cl.kmedoids_steps(X, 4, metric, start=start, random_state=seed),
        oracles.table(X, X, metric),
    )
    for before, step in pairwise(trace.steps):
        if step.kind == "swap":
            assert step.accepted == (step.delta < 0)
            assert step.cost == pytest.approx(before.cost + min(step.delta, 0))
            assert step.labels.tolist() == D[:, step.medoids].argmin(axis=1).tolist()
    assert oracles.swap_prices(D, trace.steps[-1].medoids).min() > -1e-9


@pytest.mark.parametrize("kind", AWKWARD)
@settings(max_examples=8)
@given(seed=SEEDS, metric=METRICS, search=st.sampled_from(["none", "standard"]))
def test_a_fit_ends_with_no_improving_swap(kind, seed, metric, search):
    X = oracles.awkward(kind, 300, 2, seed)
    model = cl.KMedoids(7, metric, search=search, n_init=1, random_state=seed).fit(X)
    D = oracles.table(X, X, metric)
    assert oracles.swap_prices(D, model.medoid_indices_).min() >= -1e-10 * model.inertia_
    assert model.inertia_ == pytest.approx(oracles.medoid_cost(D, model.medoid_indices_))


@pytest.mark.parametrize("metric", ["manhattan", "cosine"])
@pytest.mark.parametrize("start", ["k-means++", "build"])
def test_a_long_table_needs_no_matrix_and_gives_the_same_run(metric, start, monkeypatch):
    X = oracles.blobs(100, 3, 4)
    expected = cl.kmedoids_steps(X, 4, metric, start=start, random_state=0)
    monkeypatch.setattr("clusterlab.tracing.kmedoids.MATRIX_ROWS", 10)
    monkeypatch.delattr("clusterlab.measures.metrics.Metric.matrix")
    found = cl.kmedoids_steps(X, 4, metric, start=start, random_state=0)
    assert_allclose([step.cost for step in found.steps], [step.cost for step in expected.steps])


def test_a_huge_outlier_does_not_blur_small_gains():
    X = np.vstack([np.random.default_rng(0).random((200, 1)), [[1e18]]])
    model = cl.KMedoids(init=[int(X.argmin()), 200]).fit(X)
    assert model.inertia_ == pytest.approx(np.abs(X[:200] - np.median(X[:200])).sum())


@settings(max_examples=10)
@given(SEEDS)
def test_build_is_greedy(seed):
    X = oracles.blobs(300, 2, 5, seed)
    D, expected = oracles.table(X, X, "euclidean"), []
    for _ in range(5):
        expected.append(min(range(300), key=lambda row: oracles.medoid_cost(D, [*expected, row])))
    assert cl.kmedoids_steps(X, 5, "euclidean", start="build").steps[0].medoids.tolist() == expected


@pytest.mark.parametrize(
    ("proposal", "message"),
    [
        ((2, 6), "row 2 is not a medoid"),
        ((1, 7), "row 7 is already"),
        ((1, 10), "row 10"),
        (3, "pair"),
    ],
)
def test_bad_proposals(proposal, message):
    with pytest.raises(ValueError, match=message):
        cl.kmedoids_steps(TEN, [1, 7], proposals=[proposal])
