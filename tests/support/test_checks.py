import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import clusterlab as cl
from tests.oracles import S_LABELS, S

ENTRANCES = [
    lambda X: cl.KMeans(1).fit(X),
    lambda X: cl.KMedoids(1).fit(X),
    lambda X: cl.KMeans(1).fit([[0, 0]]).predict(X),
    lambda X: cl.kmeans_steps(X, 1),
    lambda X: cl.kmedoids_steps(X, 1),
    lambda X: cl.sse(X, [0, 1]),
    lambda X: cl.q_index(X, [0, 1]),
    lambda X: cl.silhouette(X, [0, 1]),
    lambda X: cl.distance_table(X, [[0, 0]]),
]


@pytest.mark.parametrize("call", ENTRANCES)
@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.empty((0, 2)), "empty"),
        ([], "empty"),
        ([1, 2], "2-D"),
        ([[1, 2], [3]], "rows of one length"),
        ([[1, 2], [np.nan, 4]], "NaN.*row 1, column 0"),
        ([[1, None], [3, 4]], "NaN.*row 0, column 1"),
        (np.ma.masked_equal([[1, 2], [3, -99]], -99), "NaN.*row 1, column 1"),
        (np.float32([[1, -np.inf], [3, 4]]), "infinity at row 0, column 1"),
        ([[1, 2], [3, 1e200]], r"1e\+200 at row 1, column 1"),
        ([[1e-200, 0], [0, 0]], "too small"),
        ([[1, 2], [3, "four"]], "'four' at row 1, column 1"),
        (pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}), "'x' at row 0, column 'b'"),
        (pd.DataFrame({"a": [1.0, 2], "b": pd.array([1, None])}), "row 1, column 'b'"),
        (np.array([[1j, 0], [0, 0]]), "Complex"),
        (np.zeros((2, 2), "datetime64[s]"), "dates"),
    ],
)
def test_bad_points_are_named(call, X, message):
    with pytest.raises(ValueError, match=message):
        call(X)


def test_a_bad_cell_is_found_in_a_large_array():
    X = np.ones((300_000, 4))
    X[298_765, 2] = np.nan
    with pytest.raises(ValueError, match="row 298765, column 2"):
        cl.KMeans(1).fit(X)


def test_only_kmeans_takes_sparse_input():
    with pytest.raises(TypeError, match="toarray"):
        cl.KMedoids(1).fit(sparse.eye(3))


@pytest.mark.parametrize("estimator", [cl.KMeans, cl.KMedoids])
def test_no_seed_follows_numpys_global_one(estimator):
    X, costs = np.random.default_rng(0).random((300, 5)), []
    for seed in 0, 0, 1:
        np.random.seed(seed)  # noqa: NPY002
        costs.append(estimator(12, search="none", n_init=1).fit(X).inertia_)
    assert costs[0] == costs[1] != costs[2]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1], "shape"),
        ([1, 1, -1, 1, 1, 1], "negative at row 2"),
        ([1, np.nan, 1, 1, 1, 1], "NaN.*row 1"),
        ([0] * 6, "zero"),
        (np.ma.masked_equal([1, 1, 1, 9, 1, 1], 9), "NaN.*row 3"),
        ([1, 1, 1, 1, 1, np.inf], "largest"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        cl.KMedoids(2).fit(S, sample_weight=weights)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cl.sse(S, [0, 1]), r"labels has shape \(2,\)"),
        (lambda: cl.sse(S, [0, 0, None, 1, 1, 1]), "missing value at row 2"),
        (lambda: cl.kmeans_steps(S, 2, "taxi"), "metric must be one of.*'taxi'"),
        (lambda: cl.kmeans_steps(S, 2, "minkowski", p=0.5), "1 or more"),
        (lambda: cl.silhouette(S, S_LABELS, p=3), "only to metric='minkowski'"),
        (lambda: cl.kmedoids_steps(S, [0, 0]), "row 0 more than once"),
        (lambda: cl.kmedoids_steps(S, [0, 6]), "row 6"),
        (lambda: cl.kmedoids_steps(S, [[0.5], [1]]), "row numbers"),
        (lambda: cl.distance_table(S, S, lambda a, b: np.nan), "gave nan"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
