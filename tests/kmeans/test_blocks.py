import dask.array as da
import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import clusterlab as cl
from tests import oracles


@pytest.fixture(scope="module", autouse=True)
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def never_gathered(monkeypatch):
    def refuse(*args, **kwargs):
        raise AssertionError("the array was gathered")

    monkeypatch.setattr(da.Array, "__array__", refuse)


def test_blocks_give_the_result_in_memory(never_gathered):
    X = oracles.blobs(3000, 4, 5) + 1.7e9
    weights = np.random.default_rng(0).integers(0, 3, 3000) * (np.arange(3000) >= 700)
    start = np.vstack([X[:4], X[0] + 1e4])  # The last starts empty.
    blocks = da.from_array(X, chunks=(700, 2))
    expected = cl.KMeans(init=start).fit(X, sample_weight=weights)
    model = cl.KMeans(init=start).fit(blocks, sample_weight=weights)
    assert_array_equal(model.cluster_centers_, expected.cluster_centers_)
    assert (model.n_iter_, model.converged_) == (expected.n_iter_, True)
    assert model.inertia_ == pytest.approx(expected.inertia_, rel=1e-12)
    assert_array_equal(model.labels_.compute(), expected.labels_)
    assert_array_equal(model.predict(blocks).compute(), expected.labels_)
    assert_array_equal(model.transform(blocks).compute(), expected.transform(X))
    assert model.score(blocks) == pytest.approx(expected.score(X))


def test_a_drawn_start_uses_a_sample_and_says_so(never_gathered):
    X = oracles.blobs(60_000, 3, 6, spread=0.3)
    blocks = da.from_array(X, chunks=(15_000, 3))
    model = cl.KMeans(6, random_state=0).fit(blocks[blocks[:, 0] < 99])  # Lengths unknown.
    assert model.sample_size_ < 21_000
    assert_allclose(model.cluster_centers_, cl.KMeans(6, random_state=0).fit(X).cluster_centers_)
    assert model.inertia_ == pytest.approx(oracles.sse(X, model.labels_.compute()))


def test_a_bad_cell_is_named_by_its_row_in_the_whole_array():
    X = oracles.blobs(100, 2, 2)
    X[77, 1] = np.nan
    with pytest.raises(ValueError, match=r"NaN.*row 77, column 1"):
        cl.KMeans(2).fit(da.from_array(X, chunks=(30, 2)))


@pytest.mark.parametrize("estimator", [cl.KMeans, cl.KMedoids])
def test_restarts_on_a_cluster_give_the_serial_result(estimator, client):
    X, settings = oracles.blobs(400, 2, 9), {"search": "none", "n_init": 6, "random_state": 0}
    executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    with joblib.parallel_config(backend="dask"):
        spread = estimator(9, n_jobs=-1, **settings).fit(X)
    assert client.run(lambda dask_worker: dask_worker.state.executed_count) != executed
    serial = estimator(9, **settings).fit(X)
    assert [run.cost for run in spread.restarts_] == [run.cost for run in serial.restarts_]
    assert_array_equal(spread.labels_, serial.labels_)
