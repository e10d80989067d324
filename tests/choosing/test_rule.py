import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from clusterlab.choosing import rule


def test_the_elbow_compares_two_falls_in_log_cost():
    assert rule.elbow(800, 100, 50) == pytest.approx(3)
    assert np.isfinite(rule.elbow(800, 100, 100))


@pytest.mark.parametrize(
    ("valleys", "gap", "ranking"),
    [
        ([5, 1, 0, 0], 1, [3, 5, 4, 2]),
        ([5, -0.1, 0, 0], 1, [2, 3, 5, 4]),
        ([1, -3, 0, 0], 1, [3, 5, 4, 2]),
        ([5, 5, 2, 0], 1, [4, 3, 5, 2]),
        ([0, 0, 0, 5], 1, [5, 3, 4, 2]),
        ([0, 0, 0, 5], 0, [3, 5, 4, 2]),
    ],
)
def test_valleys_displace_an_elbow_on_a_ridge_or_a_coarser_one(valleys, gap, ranking):
    scores = {"elbow": [0.9, 2.2, 1.5, 2], "valley": valleys, "gap": gap, "gap_needed": 0.1}
    assert rule.rank(pd.DataFrame(scores, [2, 3, 4, 5])) == ranking


def test_a_valley_with_no_elbow_does_not_split_clear_clusters():
    scores = {"elbow": [6, 0.9], "valley": [9, 2.1], "gap": 1, "gap_needed": 0.1}
    assert rule.rank(pd.DataFrame(scores, [2, 3])) == [2, 3]


def test_without_clusters_the_smallest_of_large_candidates_is_taken():
    scores = {"elbow": [1, 2], "valley": 0, "gap": 0, "gap_needed": 0.1}
    assert rule.rank(pd.DataFrame(scores, [7, 8])) == [7, 8]


def test_the_range_grows_only_for_data_that_needs_it():
    rng = np.random.default_rng(0)
    X, _ = make_blobs(900, centers=8 * np.indices((5, 6)).reshape(2, -1).T, random_state=0)
    assert 30 < rule.largest_candidate(X, 900, rng) < 40
    assert rule.largest_candidate(rng.normal(size=(900, 2)), 900, rng) == 10
