import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import clusterlab as cl
from clusterlab.engine.sparse import Columns
from tests import oracles


def documents(n=900, d=300):
    return sparse.random_array((n, d), density=12 / d, format="csr", rng=0)


@pytest.mark.parametrize("offset", [0, 1.7e9])
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_a_fit_equals_the_dense_one(offset, form):
    X, weights = documents().toarray(), np.random.default_rng(0).integers(0, 3, 900)
    X[:, 5] += offset  # such as a time beside one-hot columns
    start = (X[:9] + X[9:18] + X[18:27]) / 3
    model = cl.KMeans(init=start).fit(form(X), sample_weight=weights)
    dense = cl.KMeans(init=start).fit(X, sample_weight=weights)
    assert_array_equal(model.labels_, dense.labels_)
    assert_array_equal(model.predict(form(X)), dense.labels_)
    assert_allclose(model.cluster_centers_, dense.cluster_centers_, rtol=1e-14)
    assert_allclose(model.transform(form(X)), oracles.table(X, model.cluster_centers_, "euclidean"))
    assert model.inertia_ == pytest.approx(dense.inertia_)
    assert model.score(form(X)) == pytest.approx(dense.score(X))


@pytest.mark.parametrize("large", [[2024], [1.7e9, 3e7], [1e18]])
def test_large_columns_do_not_drown_the_small_ones(large):
    X = np.hstack([documents(200).toarray(), np.tile(large, (200, 1))])
    centers = X[:11] / 2 + X[11:22] / 2
    table = Columns(sparse.csr_array(X)).table(centers)
    assert_allclose(table, oracles.table(X, centers, "sqeuclidean"), rtol=1e-12)


@pytest.mark.parametrize("init", ["k-means++", "random", "range"])
def test_a_search_on_request_lowers_sse(init):
    X, settings = documents(), {"init": init, "tol": 1e-9, "random_state": 0}
    plain, searched = (cl.KMeans(6, search=s, **settings).fit(X) for s in ("auto", "standard"))
    assert searched.inertia_ == pytest.approx(oracles.sse(X.toarray(), searched.labels_))
    assert searched.inertia_ < plain.inertia_


def test_the_matrix_is_never_made_dense():
    X = documents(20_000, 20_000)
    cl.KMeans(3).fit(X[:50])  # Compiling allocates too.
    tracemalloc.start()
    cl.KMeans(3, random_state=0).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 / 10


def test_bad_rows_are_named():
    X = documents().tolil()
    X[7, 3] = np.nan
    with pytest.raises(ValueError, match=r"NaN.*row 7, column 3"):
        cl.KMeans(2).fit(X)
    with pytest.raises(ValueError, match="only 1 distinct"):
        cl.KMeans(2).fit(sparse.csr_array((900, 300)))
