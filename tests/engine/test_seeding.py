import numpy as np
import pytest
from numpy.testing import assert_allclose

from clusterlab.core.weighted import best_candidate
from clusterlab.engine.pruning import TiledPoints
from clusterlab.engine.seeding import BestCandidate
from clusterlab.support.checks import read_only
from tests import oracles


@pytest.mark.parametrize("kind", oracles.AWKWARD)
@pytest.mark.parametrize("d", [3, 40])
def test_the_best_candidate_is_the_plain_one(kind, d):
    X, rng = read_only(oracles.awkward(kind, 2500, d, 0)), np.random.default_rng(0)
    weights, costs, fast = (
        read_only(rng.random(2500)),
        np.full(2500, np.inf),
        BestCandidate(TiledPoints(X, 9)),
    )
    for count in 1, 4, 4, 5, 3, 4:
        candidates, before = rng.integers(2500, size=count), costs.copy()
        row, costs = fast(X, candidates, costs, weights)
        exact = X.astype(float)
        assert_allclose(
            costs, best_candidate(exact, np.array([row]), before, weights)[1], rtol=1e-13
        )
        # Screened gains may confuse two candidates that are nearly equal.
        assert costs.sum() <= 1.001 * best_candidate(exact, candidates, before, weights)[1].sum()
