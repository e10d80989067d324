from collections import Counter

import numpy as np
import pytest

from clusterlab.core import initialization, weighted
from clusterlab.engine import seeding
from clusterlab.engine.matrix import Matrix
from clusterlab.fitting.kmedoids.starts import lazy_build
from tests import oracles


@pytest.mark.parametrize("draw", [weighted.draw, seeding.draw])
@pytest.mark.parametrize("n", [10, 50_000])
def test_draws_follow_the_odds(draw, n):
    odds = np.zeros(n)
    odds[[3, n - 2]] = 1, 3
    rows = draw(odds, 2000, np.random.default_rng(0))
    assert set(rows) == {3, n - 2}
    assert (rows == 3).mean() == pytest.approx(0.25, abs=0.03)


def without_greed(X, k, rng):
    return X[weighted.kmeans_plus_plus(X, np.ones(len(X)), k, rng, greedy=False)]


@pytest.mark.parametrize("start", [initialization.plus_plus, without_greed])
def test_plus_plus_as_published_draws_by_squared_distance(start):
    X, rng = oracles.column(0, 1, 2), np.random.default_rng(0)
    drawn = Counter(tuple(start(X, 2, rng).ravel()) for _ in range(3000))
    expected = {(0, 1): 200, (0, 2): 800, (1, 0): 500, (1, 2): 500, (2, 1): 200, (2, 0): 800}
    assert dict(drawn) == pytest.approx(expected, abs=70)


@pytest.mark.parametrize("seed", range(3))
def test_lazy_build_is_the_plain_one_and_a_weight_counts_as_copies(seed):
    X, weights = oracles.blobs(300, 2, 5, seed), np.random.default_rng(seed).integers(1, 3, 300)
    lazy = lazy_build(Matrix.of_points("euclidean", X, weights * 1.0), weights * 1.0, 6)
    copies = X.repeat(weights, axis=0)
    D, plain = oracles.table(copies, copies, "euclidean"), []
    for _ in range(6):
        plain.append(min(range(len(D)), key=lambda row: oracles.medoid_cost(D, [*plain, row])))
    assert X[lazy].tolist() == copies[plain].tolist()
