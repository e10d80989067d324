import numpy as np
import pytest

from clusterlab.fitting.sampling import weighted_sample


def test_a_sample_stands_for_skewed_weights():
    rng = np.random.default_rng(0)
    weights = np.append(1e6, rng.random(50_000))
    rows, standing = weighted_sample(rng, weights, 2000)
    assert len(rows) > 1000
    assert standing[0] == pytest.approx(1e6, rel=0.01)
    assert standing[1:].sum() == pytest.approx(weights[1:].sum(), rel=0.05)


def test_a_huge_cost_does_not_hide_a_large_one():
    rng = np.random.default_rng(0)
    costs = np.append([1e70, 1e4], rng.random(50_000))
    rows, standing = weighted_sample(rng, np.ones(50_002), 2000, (np.zeros(50_002, int), costs))
    assert (rows[:2].tolist(), standing[:2].tolist()) == ([0, 1], [1, 1])
    assert standing[2:] @ costs[rows[2:]] == pytest.approx(costs[2:].sum(), rel=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_each_rough_cluster_keeps_its_weight(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(4, 50_000, p=[0.9, 0.09, 0.009, 0.001])
    weights, errors = rng.random(50_000), rng.random(50_000)
    rows, standing = weighted_sample(rng, weights, 1000, (labels, errors))
    assert len(rows) <= 1000
    assert np.bincount(labels[rows], standing) == pytest.approx(np.bincount(labels, weights))
