import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import silhouette_samples

import clusterlab as cl
from clusterlab import engine
from clusterlab.scores import silhouette_and_q
from tests import oracles
from tests.oracles import S_LABELS, SEEDS, TEN, TEN_LABELS, S


def over_centers(*args, **options):
    return cl.q_index(*args, over="centers", **options)


SCORES = [cl.sse, cl.q_index, over_centers, cl.silhouette]


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_worked_values(offset):
    X = TEN + offset
    found = [*(score(X, TEN_LABELS) for score in SCORES), cl.q_index(X, TEN_LABELS, "manhattan")]
    assert_allclose(found, [23.583333, 0.913263, 0.630153, 0.523323, 0.872180], atol=1e-6)
    assert round(cl.silhouette(S + offset, S_LABELS), 4) == 0.8657


@settings(max_examples=60)
@given(
    SEEDS, st.sampled_from(oracles.AWKWARD), st.sampled_from(["euclidean", "manhattan", "canberra"])
)
def test_scores_equal_their_definitions(seed, kind, metric):
    X = oracles.awkward(kind, 70, 3, seed)
    labels = np.append(np.random.default_rng(seed).integers(4, size=69), 9)  # 9 is alone.
    D = oracles.table(X, X, metric)
    widths = silhouette_samples(D, labels, metric="precomputed")
    assert_allclose(cl.silhouette_parts(X, labels, metric).per_point, widths, atol=1e-12)
    assert cl.silhouette(D, labels, "precomputed") == pytest.approx(widths.mean())
    assert cl.q_index(X, labels, metric) == pytest.approx(oracles.q_over_pairs(D, labels))
    assert cl.sse(X, labels) == pytest.approx(oracles.sse(X.astype(float), labels), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("dtype", "d", "close"), [("f8", 3, 1e-12), ("f8", 40, 1e-12), ("f4", 40, 1e-6)]
)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_large_scores_come_from_the_engine_and_equal_scikit_learns(dtype, d, close, metric):
    X, labels = oracles.blobs(1111, d, 5).astype(dtype), np.arange(1111) % 7
    assert engine.is_worthwhile(len(X) * X.size)
    D = oracles.table(X, X, metric) * (1 - np.eye(1111))
    widths = silhouette_samples(D, labels, metric="precomputed")
    assert_allclose(cl.silhouette_parts(X, labels, metric).per_point, widths, atol=close)
    both = widths.mean(), oracles.q_over_pairs(D, labels)
    assert_allclose(silhouette_and_q(X, labels, metric), both, atol=10 * close)


def test_parts_of_a_case_worked_by_hand():
    labels = list("bbbaaa")
    sse, q = cl.sse_parts(S, labels), cl.q_parts(S, labels)
    assert (sse.clusters.tolist(), sse.centers.tolist()) == (["a", "b"], [[11], [1]])
    assert (sse.per_cluster.tolist(), sse.per_point.tolist()) == ([2, 2], [1, 0, 1, 1, 0, 1])
    assert_allclose([q.within, q.between, *q.per_cluster], [4 / 3, 10, 4 / 3, 4 / 3])
    assert_allclose([q.per_point[:3], q.per_point_between[:3]], [[1.5, 1, 1.5], [11, 10, 9]])


def test_given_centres_are_indexed_by_label():
    assert cl.sse(S, [0, 0, 0, 2, 2, 2], centers=[[0], [99], [10]]) == 10
    assert over_centers(S, S_LABELS, centers=[[0], [10]]) == pytest.approx(0.2)
    with pytest.raises(ValueError, match="shape of centers"):
        cl.sse(S, S_LABELS, centers=[[0]])


@pytest.mark.parametrize("score", SCORES)
@settings(max_examples=15)
@given(SEEDS)
def test_whole_weights_are_repeated_rows(score, seed):
    rng = np.random.default_rng(seed)
    X, labels = rng.normal(size=(40, 2)), rng.integers(4, size=40)
    weights = rng.integers(0, 4, 40) * (labels != 1)  # A whole cluster is absent.
    repeated = score(np.repeat(X, weights, axis=0), np.repeat(labels, weights))
    assert score(X, labels, sample_weight=weights) == pytest.approx(repeated)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cl.q_index(S, [0] * 6), "one cluster"),
        (lambda: over_centers(S, [0] * 6), "one cluster"),
        (lambda: cl.silhouette(S, [0] * 6), "one cluster"),
        (lambda: cl.q_index(S, range(6)), "single point"),
        (lambda: over_centers([[0], [2], [1]], [0, 0, 1]), "between the clusters is zero"),
        (lambda: cl.q_index(S, S_LABELS, over="means"), "over must be"),
        (lambda: cl.silhouette(S, S_LABELS, "cosine"), "Row 0 of X is all zeros"),
    ],
)
def test_undefined_scores(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_q_over_centres_is_zero_at_k_equal_n():
    assert over_centers(S, range(6)) == 0


@pytest.mark.parametrize("score", SCORES[1:])
@pytest.mark.parametrize("k", [3, 4000])
def test_no_square_array(score, k):
    X, labels = oracles.blobs(8000, 2, 3), np.arange(8000) % k
    score(X[:2000], labels[:2000] % 3)  # Compiling allocates too.
    tracemalloc.start()
    score(X, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2


def test_narrow_float32_rows_are_scored_in_float64_under_cosine():
    X, labels = oracles.blobs(1500, 4, 3).astype(np.float32), np.arange(1500) % 3
    assert engine.is_worthwhile(len(X) * X.size)
    expected = cl.silhouette(X.astype(np.float64), labels, metric="cosine")
    assert cl.silhouette(X, labels, metric="cosine") == pytest.approx(expected, rel=1e-13, abs=0)
