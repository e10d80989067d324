import numpy as np
import pytest
from scipy.spatial.distance import pdist

import clusterlab as cl
from tests import oracles


@pytest.mark.parametrize(
    ("metric", "X", "message"),
    [
        ("dice", [[0.5, 0.5, 0], [1, 0, 0]], "Row 0 of X has values other than 0 and 1"),
        ("sokalsneath", [[1, 0], [0, 0]], "Row 1 of X is all zeros"),
        ("russellrao", [[1, 1], [1, 0]], "metric must be one of"),
        ("yule", [[1, 1], [1, 0]], "metric must be one of"),
        ("jensenshannon", [[1, 1], [-1, 2]], "Row 1 of X has a negative value"),
        ("haversine", [[0.1, 0.2], [48.9, 2.4]], "Row 1 .* radians"),
        ("haversine", [[0, 0, 0], [1, 1, 1]], "latitude and a longitude"),
        ("nan_euclidean", [[1, np.nan], [np.nan, 2]], "gave nan"),
        ("precomputed", pdist(oracles.S), "squareform"),
        ("precomputed", [[0, np.inf], [np.inf, 0]], "infinity at row 0, column 1.*unconnected"),
    ],
)
def test_undefined_distances_name_their_cause(metric, X, message):
    with pytest.raises(ValueError, match=message):
        cl.KMedoids(2, metric).fit(X)


def test_proportional_rows_are_one_distribution():
    model = cl.KMedoids(2, "jensenshannon").fit([[2, 6, 2], [3, 9, 3], [5, 1, 1]])
    assert model.labels_.tolist() == [0, 0, 1]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_diagonal_of_rounding_errors_is_accepted(dtype):
    X = (oracles.blobs(200, 30, 3) + 5).astype(dtype)
    lengths = (X**2).sum(axis=1)
    D = np.sqrt(np.maximum(lengths[:, None] + lengths - 2 * X @ X.T, 0))
    assert D.diagonal().any()
    on_matrix, on_points = cl.KMedoids(3, "precomputed").fit(D), cl.KMedoids(3, "euclidean").fit(X)
    assert set(on_matrix.medoid_indices_) == set(on_points.medoid_indices_)
