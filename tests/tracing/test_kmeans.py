from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import clusterlab as cl
from tests import oracles
from tests.oracles import AWKWARD, SEEDS, column

FIVE = [
    (-18.312, 38.487),
    (58.858, 13.505),
    (29.418, -30.867),
    (73.991, -86.404),
    (74.816, -78.598),
]


def assignments(trace):
    return [step for step in trace.steps if step.kind == "assign"]


def test_five_points():
    trace = cl.kmeans_steps(FIVE, [(0, 0), (93.828, 0)])
    assert [s.kind for s in trace.steps] == ["start", *["assign", "update"] * 2, "assign"]
    assert [round(s.cost, 1) for s in assignments(trace)] == [19438.3, 8612.2, 5531.8]
    assert trace.steps[1].labels.tolist() == [0, 1, 0, 1, 1]
    assert trace.labels.tolist() == [0, 0, 0, 1, 1]
    assert trace.stop == "converged"


def test_bounds_skip_most_points_and_never_one_that_moves():
    steps = assignments(cl.kmeans_steps(oracles.blobs(3000, 2, 8), 8, random_state=0))
    assert steps[0].measured.all()
    assert steps[-1].measured.mean() < 0.2
    for before, after in pairwise(steps):
        assert after.measured[before.labels != after.labels].all()


@settings(max_examples=30)
@given(SEEDS, st.sampled_from(["points", "range", "k-means++"]), st.sampled_from([60, 4000]))
def test_cost_rises_only_where_the_search_moves_centres(seed, start, n):
    X = oracles.blobs(n, 2, 9, seed)
    trace = cl.kmeans_steps(X, 7, start=start, search="standard", random_state=seed)
    for before, after in pairwise(trace.steps):
        assert after.kind == "move" or after.cost <= before.cost * (1 + 1e-12)
    assert trace.cost <= cl.kmeans_steps(X, 7, start=start, random_state=seed).cost
    assert trace.cost == pytest.approx(oracles.sse(X, trace.labels))


def test_starts():
    X = oracles.blobs(50, 2, 3)
    on_points = cl.kmeans_steps(X, 3, random_state=0).steps[0].centers
    anywhere = cl.kmeans_steps(X, 3, start="range", random_state=0).steps[0].centers
    assert np.isin(on_points, X).all()
    assert not np.isin(anywhere, X).any()
    assert ((X.min(axis=0) <= anywhere) & (anywhere <= X.max(axis=0))).all()


@pytest.mark.parametrize("kind", AWKWARD)
def test_plus_plus_draws_by_squared_distance(kind):
    X = oracles.awkward(kind, 1500, 5, 0)
    seeds = cl.kmeans_steps(X, 9, start="k-means++", max_iter=1, random_state=0).steps[:9]
    for before, step in pairwise(seeds):
        squared = oracles.table(X, before.centers, "sqeuclidean").min(axis=1)
        assert_allclose(step.chances, squared / squared.sum(), rtol=1e-12)


def test_the_mean_can_raise_a_manhattan_cost():
    trace = cl.kmeans_steps(column(0, 0, 0, 10), [[0]], "manhattan")
    assert [step.cost for step in trace.steps[1:3]] == [10, 15]


def test_a_cycle_is_reported():
    def farthest_first(a, b):
        return 20 - abs(a - b).sum()

    trace = cl.kmeans_steps(column(0, 1, 9, 10), [[0], [10]], farthest_first)
    assert trace.stop == "cycle"
    assert "cycle" in repr(trace)


def test_steps_are_frozen_and_own_their_data():
    X = oracles.S.copy()
    trace = cl.kmeans_steps(X, X[:2])
    X[:] = 0
    assert_array_equal(trace.X, oracles.S)
    assert trace.steps[0].centers.tolist() == [[0], [1]]
    with pytest.raises(ValueError, match="read-only"):
        trace.labels[0] = 1


@pytest.mark.parametrize("kind", AWKWARD)
@settings(max_examples=8)
@given(seed=SEEDS, d=st.sampled_from([2, 3, 17, 70]), k=st.sampled_from([1, 2, 7, 37]))
def test_every_step_follows_the_definition(kind, seed, d, k):
    X = oracles.awkward(kind, 333, d, seed)
    for step in cl.kmeans_steps(X, k, random_state=seed).steps:
        if step.kind == "assign":
            table = oracles.table(X, step.centers, "sqeuclidean")
            assert_allclose(table[np.arange(333), step.labels], table.min(axis=1), rtol=1e-14)
    oracles.assert_are_means(step.centers, X.astype(float), step.labels, np.ones(333))


@pytest.mark.parametrize("n", [300, 60_000])
def test_a_trace_and_a_fit_agree(n):
    X = oracles.blobs(n, 3, 9, spread=3)
    trace, model = cl.kmeans_steps(X, X[:12]), cl.KMeans(init=X[:12]).fit(X)
    assert_array_equal(trace.labels, model.labels_)
    assert model.n_iter_ == len(assignments(trace))
