import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from clusterlab import datasets


def test_five_points_reproduce_the_circulated_table_as_squared_distances():
    X, names, start = datasets.five_points()
    table = [[1816.6, 3646.6, 1818.2, 12940.3, 11775.1], [14056.5, 1405.3, 5101.3, 7859.2, 6539.1]]
    np.testing.assert_allclose(cdist(start, X, "sqeuclidean"), table, atol=0.15, rtol=0)
    assert names == ["X1", "X2", "X3", "X4", "X5"]


def test_ten_points_start_at_cost_twenty():
    X, _, start = datasets.ten_points()
    assert cdist(X, X[start], "cityblock").min(axis=1).tolist() == [3, 0, 4, 4, 3, 1, 1, 0, 2, 2]


def test_editing_an_example_does_not_change_the_next_copy():
    datasets.ten_points().X[0] = 99
    assert datasets.ten_points().X[0].tolist() == [2, 6]


def test_blobs_follow_their_seed():
    first, again, other = (datasets.blobs(random_state=seed)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("k", [1, 2, 5, 30])
@pytest.mark.parametrize("seed", range(3))
def test_blobs_are_separate_and_have_the_spread_asked_for(k, seed):
    X, groups = datasets.blobs(200 * k, k, spread=0.5, random_state=seed)
    means = pd.DataFrame(X).groupby(groups).mean().to_numpy()
    assert np.array_equal(cdist(X, means).argmin(axis=1), groups)
    assert (X - means[groups]).std() == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize("k", [0, 11])
def test_blobs_refuse_an_impossible_number_of_groups(k):
    with pytest.raises(ValueError, match=f"between 1 and n = 10, but it is {k}"):
        datasets.blobs(10, k)


def test_real_data_is_complete():
    X, species = datasets.iris()
    assert X.shape == (150, 4)
    assert np.unique(species, return_counts=True)[1].tolist() == [50, 50, 50]
    assert pd.read_csv(datasets.penguins_path()).shape == (344, 8)
