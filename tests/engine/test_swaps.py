import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from clusterlab.core import weighted
from clusterlab.engine import swaps as module
from clusterlab.engine.matrix import Matrix
from clusterlab.engine.swaps import Swaps, _price_tile
from tests import oracles

METRICS = st.sampled_from(["manhattan", "euclidean", "chebyshev", "sqeuclidean"])


@numba.njit
def fill_prices(layout, nearest, tiles, tile, table):
    for t in range(len(tiles)):
        _price_tile(layout, nearest, tiles[t], tile, table[t])


def swap_costs(run, medoids):
    """S for every medoid (rows) and every candidate (columns)."""
    run.follow(medoids)
    table = np.empty((len(run.D.tiles), len(medoids), 32))
    fill_prices(run.D.storage, run.nearest, run.D.tiles, run._scratch()[0], table)
    return np.hstack(table)


@pytest.mark.parametrize("kind", oracles.AWKWARD)
@pytest.mark.parametrize("form", ["computed", "stored", "given", "copied"])
@settings(max_examples=6)
@given(
    seed=oracles.SEEDS, metric=METRICS, k=st.sampled_from([1, 2, 9]), n=st.sampled_from([20, 101])
)
def test_prices_equal_the_plain_ones_as_medoids_change(kind, form, seed, metric, k, n):
    X, rng = (
        oracles.awkward(kind, n, 20 if form == "stored" else 2, seed),
        np.random.default_rng(seed),
    )
    X, weights = (
        X[X[:, 0].argsort()],
        rng.random(n),
    )  # Neighbours share a tile, so some are skipped.
    plain = oracles.table(X, X, metric)
    if form in ("computed", "stored"):
        D = Matrix.of_points(metric, X, weights, X.dtype if form == "stored" else None)
    else:
        D = Matrix.of_distances(plain, weights, form == "copied")
    assert (D.storage.data.ndim == 2) == (form == "computed")
    close = 1e-5 if form == "stored" and kind == "float32" else 1e-10
    swaps, medoids, candidates = Swaps(D, k), rng.permutation(n)[:k], D.tiles.ravel()
    for changed in 1, 3, 1:
        cost = oracles.medoid_cost(plain, medoids, weights)
        expected = weighted.swap_costs(plain, medoids, candidates, weights)
        assert_allclose(swap_costs(swaps, medoids), expected, close, close * cost)
        assert swaps.cost == pytest.approx(cost, rel=close, abs=0)
        assert_allclose(D[:, medoids], plain[:, medoids], close)
        medoids[rng.integers(k, size=changed)] = rng.integers(n, size=changed)


@pytest.mark.parametrize("lull", [1, 30_000, 10**9])
def test_a_descent_makes_each_tiles_best_swap_in_turn(monkeypatch, lull):
    monkeypatch.setattr(module, "LULL", lull)
    X, weights = oracles.blobs(400, 2, 9), np.random.default_rng(0).random(400)
    D, plain = Matrix.of_points("euclidean", X, weights), oracles.table(X, X, "euclidean")
    medoids = np.arange(7)
    for passes in range(1, 6):
        for candidates in D.tiles:
            S = weighted.swap_costs(plain, medoids, candidates, weights)
            cluster, place = np.unravel_index(S.argmin(), S.shape)
            medoids[cluster] = candidates[place] if S.min() < 0 else medoids[cluster]
        run = Swaps(D, 7).descend(np.arange(7), D.tiles, passes)
        assert run.nearest.medoids.tolist() == medoids.tolist()
        assert run.cost == pytest.approx(oracles.medoid_cost(plain, medoids, weights))
        assert not run.converged or passes > 1
    assert run.converged
