import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import silhouette_samples

import clusterlab as cl
from clusterlab.core import distances, kmeans, scores
from tests import oracles


def test_the_ten_points_have_their_known_scores():
    X, labels = oracles.TEN, np.array(oracles.TEN_LABELS)
    centers = kmeans.means(X, labels, 2)
    assert scores.sse(X, centers, labels) == pytest.approx(23.583333)
    assert scores.q_over_pairs(X, labels) == pytest.approx(0.913263)
    assert scores.q_over_pairs(X, labels, distances.manhattan) == pytest.approx(0.872180)
    assert scores.q_over_centers(X, centers, labels) == pytest.approx(0.630153)
    assert scores.silhouette(X, labels).mean() == pytest.approx(0.523323)


@settings(max_examples=30)
@given(oracles.SEEDS, st.integers(2, 9), st.sampled_from(["euclidean", "manhattan"]))
def test_the_public_scores_equal_the_printed_ones(seed, k, metric):
    rng, distance = np.random.default_rng(seed), getattr(distances, metric)
    X, labels = rng.normal(size=(20, 3)), np.append(range(k), rng.integers(k, size=20 - k))
    centers = kmeans.means(X, labels, k)
    assert cl.sse(X, labels) == pytest.approx(scores.sse(X, centers, labels))
    assert cl.q_index(X, labels, metric) == pytest.approx(scores.q_over_pairs(X, labels, distance))
    over_centers = scores.q_over_centers(X, centers, labels, distance)
    assert cl.q_index(X, labels, metric, "centers") == pytest.approx(over_centers)
    widths = scores.silhouette(X, labels, distance)
    assert cl.silhouette_parts(X, labels, metric).per_point == pytest.approx(widths)
    assert silhouette_samples(X, labels, metric=metric) == pytest.approx(widths)
