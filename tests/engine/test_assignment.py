"""Screening and bounds must give the labels of the plain assignment step."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from clusterlab.core import kmeans
from clusterlab.engine import tuning
from clusterlab.engine.assignment import nearest_centers
from clusterlab.engine.pruning import PrunedAssign, TiledPoints
from clusterlab.engine.screening import CLIPPED
from clusterlab.support.checks import read_only
from tests import oracles
from tests.oracles import AWKWARD, SEEDS


def assert_nearest(labels, X, centers):
    table = oracles.table(X, centers, "sqeuclidean")
    if X.shape[1] < 8:  # Then the sums have the same bits, so even ties must fall alike.
        assert_array_equal(labels, kmeans.assign(X, centers))
    assert_allclose(table[np.arange(len(X)), labels], table.min(axis=1), rtol=1e-14)


@pytest.mark.parametrize("kind", AWKWARD)
@settings(max_examples=6)
@given(seed=SEEDS, d=st.sampled_from([1, 2, 3, 17, 70]), k=st.sampled_from([1, 2, 5, 37]))
def test_new_rows_and_unrelated_centres(kind, seed, d, k):
    X = read_only(oracles.awkward(kind, 3001, d, seed))
    for centers in X[:k].astype(float), oracles.awkward("heavy tails", k, d, seed):
        assert_nearest(nearest_centers(X, centers), X, centers)


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(("n", "d", "k"), [(12_001, 2, 60), (6001, 5, 100), (4001, 64, 40)])
def test_bounds_follow_centres_that_drift_jump_come_and_go(monkeypatch, kind, n, d, k):
    monkeypatch.setattr(tuning, "MOST_PATIENCE", 0.1)
    X, rng = read_only(oracles.awkward(kind, n, d, 0)), np.random.default_rng(0)
    assign, centers, shares = PrunedAssign(TiledPoints(X, k)), X[:k].astype(float), []
    for step in range(24):
        assert_nearest(labels := assign(X, centers), X, centers)
        shares.append(assign.comparisons * 32 / (n * len(centers)))
        means = kmeans.means(X, labels, len(centers))
        centers = np.where(np.isnan(means), centers, means)
        if step in (12, 18):
            centers = np.vstack([centers, X[rng.integers(n, size=step - 9)]])
        elif step in (14, 21):
            centers = centers[:-2]
            centers[rng.integers(k - 2)] = X[rng.integers(n)]
    assert shares[1] >= 1  # The first use of bounds compares every tile with every centre,
    assert 0 < min(shares[2:]) < 0.5 or kind == "ties"  # and later ones skip the far centres.


def test_each_kind_of_tile_is_reached():
    def tiles(kind):
        return TiledPoints(read_only(oracles.awkward(kind, 6001, 5, 0)), 100).in_order

    assert tiles("plain").coordinates.dtype == np.int32
    assert (tiles("outliers").norms >= CLIPPED).any()
    assert tiles("fill values").coordinates.dtype == np.float64


@pytest.mark.parametrize(("n", "d", "k", "sorts"), [(20_000, 40, 150, 2), (120_000, 4, 12, 1)])
def test_a_long_run_turns_to_bounds_and_sorts_again(n, d, k, sorts):
    X = read_only(np.random.default_rng(0).normal(size=(n, d)))
    assign, layouts = PrunedAssign(TiledPoints(X, k)), []

    for step, (centers, labels) in enumerate(islice(kmeans.lloyd_steps(X, X[:k], assign), 91)):
        some = slice(step % 10, None, 10)
        assert_array_equal(labels[some], oracles.table(X[some], centers, "sqeuclidean").argmin(1))
        layouts.append(assign.sorted)
    assert layouts[0] is None
    assert len(set(map(id, layouts))) > sorts
