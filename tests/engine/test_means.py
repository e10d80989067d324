import numpy as np
from hypothesis import given, settings
from numpy.testing import assert_array_equal

from clusterlab.core import weighted
from clusterlab.engine.means import RunningMeans
from clusterlab.support.checks import read_only
from tests import oracles


@settings(max_examples=40)
@given(oracles.SEEDS)
def test_means_stay_right_as_points_of_any_size_come_and_go(seed):
    (X, weights), rng = oracles.extreme(90, 3 + seed % 9, seed), np.random.default_rng(seed)
    X, weights = read_only(X), read_only(np.maximum(weights, 5e-324))
    means, labels = RunningMeans(X, weights), np.arange(90) % 6
    for _ in range(5):
        oracles.assert_are_means(means(X, labels, 6), X, labels, weights)
        labels = np.where((rng.random(90) < 0.3) & (np.arange(90) >= 6), rng.integers(6), labels)


def test_only_a_huge_value_passing_through_makes_it_start_afresh(monkeypatch):
    X, calls, follow = (
        read_only(oracles.column(0.1, 0.2, 0.6, 9.96921e36)),
        [],
        RunningMeans._follow,
    )
    monkeypatch.setattr(RunningMeans, "_follow", lambda *args: calls.append(1) or follow(*args))
    means = RunningMeans(X, read_only(np.ones(4)))
    assert_array_equal(means(X, np.array([0, 0, 1, 2]), 3), [[(0.1 + 0.2) / 2], X[2], X[3]])
    assert_array_equal(
        means(X, np.zeros(4, int), 3), weighted.means(X, np.zeros(4, int), 3, np.ones(4))
    )
    assert len(calls) == 2
    assert means(X, np.array([0, 0, 0, 1]), 2).tolist() == [[0.3], [9.96921e36]]
    assert len(calls) == 4
