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
        ("haversine", [[0.1, 0.2], [1.3, 103.8]], "Row 1 .* radians"),
        ("haversine", [[-0.2, -78.5], [0.3, 32.6]], "Row 0 .* radians"),
        ("nan_euclidean", [[1, 2], [np.nan, np.nan]], "Row 1 of X has no values"),
        (lambda a, b: a[0] - b[0], [[1], [2]], "gave -1.0 between"),
        ("precomputed", pdist(oracles.S), "squareform"),
        ("precomputed", [[0, np.inf], [np.inf, 0]], "infinity at row 0, column 1.*unconnected"),
    ],
)
def test_undefined_distances_name_their_cause(metric, X, message):
    with pytest.raises(ValueError, match=message):
        cl.KMedoids(2, metric).fit(X)


def test_longitudes_may_run_to_a_full_turn():
    assert cl.distance_table(
        np.radians([[0, 360]]), np.radians([[0, -90]]), "haversine"
    ) == pytest.approx(np.pi / 2)


def test_rows_that_share_no_column_are_named():
    X = np.array([[5, 5], [9, np.nan], [0, 0], [np.nan, 2]])
    with pytest.raises(ValueError, match="Rows 1 and 3 of X share no column"):
        cl.KMedoids(2, "nan_euclidean").fit(X)
    with pytest.raises(ValueError, match="Rows 1 and 3 of X share no column"):
        cl.silhouette(X, [0, 0, 1, 1], "nan_euclidean")
    with pytest.raises(ValueError, match=r"\[ 9. nan\] and \[nan  2.\] share no column"):
        cl.distance_table(X, X[3:], "nan_euclidean")
    assert np.isfinite(cl.distance_table(X, X[:1], "nan_euclidean")).all()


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
