import pickle

import dask
import dask.array as da
import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import clusterlab as cl
from tests import oracles


@pytest.fixture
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
    start = X[:5]
    blocks = da.from_array(X, chunks=(700, 2))
    expected = cl.KMeans(init=start).fit(X, sample_weight=weights)
    model = cl.KMeans(init=start).fit(blocks, sample_weight=weights)
    assert_allclose(model.cluster_centers_, expected.cluster_centers_, rtol=3e-16)
    assert (model.n_iter_, model.converged_) == (expected.n_iter_, True)
    assert model.inertia_ == pytest.approx(expected.inertia_, rel=1e-9)
    assert_array_equal(model.labels_.compute(), expected.labels_)
    assert_array_equal(model.predict(blocks).compute(), expected.labels_)
    assert_array_equal(model.transform(blocks).compute(), model.transform(X))
    assert model.score(blocks) == pytest.approx(expected.score(X))


def test_a_drawn_start_uses_a_sample_and_says_so(never_gathered):
    X = oracles.blobs(60_000, 3, 6, spread=0.3)
    blocks = da.from_array(X, chunks=(15_000, 3))
    model = cl.KMeans(6, random_state=0).fit(blocks[blocks[:, 0] < 99])  # Lengths unknown.
    assert model.sample_size_ < 21_000
    assert_allclose(model.cluster_centers_, cl.KMeans(6, random_state=0).fit(X).cluster_centers_)
    assert model.inertia_ == pytest.approx(oracles.sse(X, model.labels_.compute()))


def test_an_empty_cluster_takes_the_farthest_point():
    model = cl.KMeans(init=[[1], [11], [500]]).fit(da.from_array(oracles.S, chunks=(2, 1)))
    assert model.inertia_ == 2.5
    with pytest.raises(ValueError, match="only 2 distinct"):
        cl.KMeans(3).fit(da.from_array(oracles.column(3, 3, 3, 8, 8), chunks=(2, 1)))


def test_the_sample_holds_a_lone_far_row():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300_000, 2)) + rng.integers(0, 8, (300_000, 1)) * 10
    X[7] = 5000, 0
    for given in X, da.from_array(X, chunks=(100_000, 2)):
        model = cl.KMeans(9, random_state=1).fit(given)
        assert model.sample_size_ < 21_000
        assert model.inertia_ == pytest.approx(601_300, rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_centres_are_means_over_the_whole_accepted_range(seed):
    X, weights = oracles.extreme(400, 2, seed)
    model = cl.KMeans(4, max_iter=200, random_state=seed)
    with dask.config.set(scheduler="synchronous"):
        model.fit(da.from_array(X, chunks=(150, 2)), sample_weight=da.from_array(weights))
        oracles.assert_are_means(model.cluster_centers_, X, model.labels_.compute(), weights)


def test_weights_of_unknown_length_and_a_small_pickle():
    X = da.from_array(oracles.blobs(20_000, 4, 3), chunks=(5000, 4)).map_blocks(lambda x: x + 1)
    kept = X[:, 0] > -5
    model = cl.KMeans(2, random_state=0).fit(X[kept], sample_weight=abs(X[:, 1])[kept])
    stored = pickle.dumps(model)
    assert len(stored) < 5000
    assert_array_equal(pickle.loads(stored).predict(X[kept]), model.labels_)


def test_a_bad_cell_is_named_by_its_row_in_the_whole_array():
    X = oracles.blobs(100, 2, 2)
    X[77, 1] = np.nan
    with pytest.raises(ValueError, match=r"NaN.*row 77, column 1"):
        cl.KMeans(2).fit(da.from_array(X, chunks=(30, 2)))


def test_blocks_and_restarts_on_a_cluster_give_the_serial_result(client):
    X, settings = oracles.blobs(400, 2, 3), {"search": "none", "n_init": 6, "random_state": 0}
    blocks = cl.KMeans(init=X[:3]).fit(da.from_array(X, chunks=(200, 2)))
    assert_array_equal(blocks.labels_.compute(), cl.KMeans(init=X[:3]).fit(X).labels_)
    for estimator in cl.KMeans, cl.KMedoids:
        serial = estimator(9, **settings).fit(X)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
        with joblib.parallel_config(backend="dask"):
            spread = estimator(9, n_jobs=-1, **settings).fit(X)
        assert client.run(lambda dask_worker: dask_worker.state.executed_count) != executed
        assert [run.cost for run in spread.restarts_] == [run.cost for run in serial.restarts_]
        assert_array_equal(spread.labels_, serial.labels_)
