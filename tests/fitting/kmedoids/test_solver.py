import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score

import clusterlab as cl
from clusterlab.engine.matrix import Matrix
from clusterlab.engine.swaps import Swaps
from clusterlab.fitting.kmedoids.exact import prove
from tests import oracles
from tests.oracles import SEEDS, S


@settings(max_examples=30)
@given(SEEDS, st.integers(1, 4), st.sampled_from(["standard", "exact"]))
def test_tiny_cases_equal_brute_force(seed, k, search):
    X, weights = oracles.blobs(12, 2, 5, seed), np.random.default_rng(seed).random(12)
    model = cl.KMedoids(k, search=search, random_state=seed).fit(X, sample_weight=weights)
    least = oracles.least_medoid_cost(oracles.table(X, X, "manhattan"), k, weights)
    assert model.inertia_ == pytest.approx(least)


@settings(max_examples=15)
@given(SEEDS, st.sampled_from([1e-9, 1.0, 1e9]))
def test_the_solver_finds_the_optimum_from_a_poor_start(seed, scale):
    # Random matrices have fractional relaxations, so the whole-number stage runs too.
    D = scale * np.random.default_rng(seed).random((22, 22)) * (1 - np.eye(22))
    poor = Swaps(Matrix.of_distances(D, np.ones(22)), 3)
    poor.follow(np.arange(3))
    assert prove(poor, 100).cost == pytest.approx(oracles.least_medoid_cost(D, 3), rel=1e-9, abs=0)


def test_exact_refuses_above_its_limit():
    with pytest.raises(ValueError, match=r"at most 500 distinct rows.*501"):
        cl.KMedoids(3, search="exact").fit(oracles.blobs(501, 2, 3))


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        *[(name, {}) for name in ("cosine", "chebyshev", "correlation", "braycurtis", "cityblock")],
        *[(name, {}) for name in ("seuclidean", "mahalanobis")],
        ("minkowski", {"p": 3}),
        ("minkowski", {"p": 1}),
        ("euclidean", {"w": [1, 2, 3]}),
        (lambda a, b: np.abs(a - b).sum() ** 0.5, {}),
    ],
)
def test_metrics_agree_with_scipy(metric, options):
    X = oracles.blobs(60, 3, 3)
    model = cl.KMedoids(3, metric, metric_params=options, random_state=0).fit(X)
    learned = {
        "seuclidean": {"V": X.var(axis=0, ddof=1)},
        "mahalanobis": {"VI": np.linalg.inv(np.cov(X.T))},
    }
    D = oracles.table(X, X, metric, **learned.get(metric, options))
    assert_allclose(model.transform(X[:5]), D[:5, model.medoid_indices_], atol=1e-12)
    assert_array_equal(model.predict(X), model.labels_)
    assert oracles.swap_prices(D, model.medoid_indices_).min() > -1e-9


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_precomputed_matches_features_and_cross_validates(dtype):
    X = oracles.blobs(75, 2, 3)
    D = oracles.table(X, X, "euclidean").astype(dtype)
    on_matrix = cl.KMedoids(3, "precomputed", random_state=0)
    on_features = cl.KMedoids(3, "euclidean", random_state=0)
    assert set(on_matrix.fit(D).medoid_indices_) == set(on_features.fit(X).medoid_indices_)
    assert_allclose(cross_val_score(on_matrix, D), cross_val_score(on_features, X), rtol=1e-6)


def test_precomputed_is_read_from_point_to_medoid():
    model = cl.KMedoids(1, "precomputed").fit([[0, 1, 1], [9, 0, 5], [9, 2, 0]])
    assert (model.medoid_indices_.tolist(), model.inertia_) == ([1], 3)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, -1], [1, 0]], "row 0, column 1 is negative"),
        ([[0, -1], [1e30, 0]], "row 0, column 1 is negative"),
        ([[0, 1], [np.nan, 0]], "NaN.*row 1, column 0"),
        ([[0, 1], [1, 1]], "row 1, column 1 is on the diagonal"),
        ([[0, 1, 2], [0, 0, 3], [0, 0, 0]], "upper triangle"),
        ([[0, 0], [1, 0]], "lower triangle"),
        ([[0, 1, 2], [1, 0, 3]], "square"),
        (np.zeros((3, 3)), "K = 2.*only 1 distinct"),
    ],
)
def test_bad_matrices(matrix, message):
    with pytest.raises(ValueError, match=message):
        cl.KMedoids(2, "precomputed").fit(matrix)


def test_cosine_names_a_zero_row_and_counts_parallel_rows_once():
    with pytest.raises(ValueError, match="Row 1 of X is all zeros"):
        cl.KMedoids(2, "cosine").fit([[1, 2], [0, 0], [3, 1]])
    with pytest.raises(ValueError, match="only 2 distinct"):
        cl.KMedoids(3, "cosine").fit([[1, 1], [3, 3], [3, 1]])


def test_every_seed_finds_17():
    X = oracles.column(0, 1, 6, 8, 12, 19)
    assert {cl.KMedoids(2, random_state=seed).fit(X).inertia_ for seed in range(40)} == {17}


def test_edge_k():
    assert [cl.KMedoids(k).fit(S).inertia_ for k in (1, 6)] == [30, 0]


def test_given_starts_keep_their_order_and_may_be_repeated_rows():
    X = oracles.column(0, 0, 1, 2, 10, 11, 12)
    assert cl.KMedoids(init=[6, 0]).fit(X).labels_.tolist() == [1, 1, 1, 1, 0, 0, 0]
    assert cl.KMedoids(init=[[12.2], [-5]]).fit(X).labels_.tolist() == [1, 1, 1, 1, 0, 0, 0]
    assert cl.KMedoids(init=[0, 1]).fit(X).inertia_ == 5


@pytest.mark.parametrize("metric", ["manhattan", "canberra"])
def test_a_sampled_fit_says_so_and_covers_every_row(metric):
    X = oracles.blobs(2500, 3, 5) + 30
    full = cl.KMedoids(5, metric, random_state=0).fit(X)
    model = cl.KMedoids(5, metric, sample_size=600, random_state=0).fit(X)
    table = oracles.table(X, X[model.medoid_indices_], metric)
    assert (full.sample_size_, 500 < model.sample_size_ <= 600) == (None, True)
    assert_array_equal(model.labels_, table.argmin(axis=1))
    assert model.inertia_ == pytest.approx(table.min(axis=1).sum())
    assert model.inertia_ < 1.03 * full.inertia_


@pytest.mark.parametrize("metric", ["euclidean", "braycurtis"])
def test_a_sample_holds_the_rows_served_worst(metric):
    X = np.vstack([oracles.blobs(30_000, 2, 3) / 1000 + 30, [[-29, 1e5]]])
    X[:-1] = 30 + (X[:-1] - 30) / 100
    assert 30_000 in cl.KMedoids(4, metric, sample_size=300, random_state=0).fit(X).medoid_indices_


def test_exact_is_quiet_on_a_float32_grid(capfd):
    X = (np.indices((4, 5)).reshape(2, -1).T * 0.1).astype("f4")
    assert cl.KMedoids(6, search="exact", random_state=0).fit(X).inertia_ == pytest.approx(1.4)
    assert capfd.readouterr().out == ""


def test_many_rows_need_no_matrix_and_a_rare_far_cluster_is_found():
    X = np.vstack([oracles.blobs(60_000, 4, 3), [[1e7] * 4]])
    cl.KMedoids(2, sample_size=20).fit(X[:99])  # Compiling allocates too.
    tracemalloc.start()
    model = cl.KMedoids(4, random_state=0).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes
    assert 60_000 in model.medoid_indices_


def test_a_matrix_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"8,000\.0 GB"):
        cl.KMedoids(2, "canberra", sample_size=None).fit(np.arange(1e6)[:, None])


def test_a_weightless_row_does_not_count_as_distinct_in_a_matrix():
    D = oracles.table(*[oracles.column(3, 3, 8)] * 2, "manhattan")
    with pytest.raises(ValueError, match="only 1 distinct"):
        cl.KMedoids(2, "precomputed").fit(D, sample_weight=[1, 1, 0])


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "canberra", "precomputed"])
@pytest.mark.parametrize(("n", "d", "k"), [(9, 2, 2), (30, 20, 5), (70, 2, 1), (400, 20, 40)])
def test_a_sample_of_fewer_rows_than_there_are_rough_clusters(metric, n, d, k):
    X = oracles.blobs(n, d, 3) + 30
    D = oracles.table(X, X, "euclidean" if metric == "precomputed" else metric)
    model = cl.KMedoids(k, metric, sample_size=1, random_state=0)
    model.fit(D if metric == "precomputed" else X)
    assert len(set(model.medoid_indices_)) == k <= model.sample_size_ < n
    assert model.inertia_ == pytest.approx(D[:, model.medoid_indices_].min(axis=1).sum())


@pytest.mark.parametrize("seed", range(3))
def test_rows_outside_the_sample_can_become_medoids(seed):
    X = oracles.blobs(3000, 8, 1, seed)
    model = cl.KMedoids(1, sample_size=300, random_state=0).fit(X)
    assert model.sample_size_ <= 300
    assert model.medoid_indices_ == [oracles.table(X, X, "manhattan").sum(axis=0).argmin()]


def test_both_names_of_kmeans_plus_plus_give_its_start():
    X = oracles.blobs(200, 2, 5)
    first, second, random = (
        cl.KMedoids(5, init=init, random_state=0).fit(X).restarts_[0].start
        for init in ("k-means++", "k-medoids++", "random")
    )
    assert_array_equal(first, second)
    assert not np.array_equal(first, random)
