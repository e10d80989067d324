"""KMeans in the place of scikit-learn's, which is the oracle."""

import inspect
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.cluster import KMeans

import clusterlab as cl
from tests import oracles

X = oracles.blobs(400, 3, 5, spread=3)
X.flags.writeable = False
WEIGHTS = np.random.default_rng(0).random(len(X)) + 0.5


def test_every_parameter_is_accepted():
    theirs = "n_clusters init n_init max_iter tol verbose random_state copy_x algorithm"
    assert set(theirs.split()) <= set(inspect.signature(cl.KMeans).parameters)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["unweighted", "weighted"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"tol": 1e-2}, {"max_iter": 2}, {"algorithm": "elkan", "copy_x": True}],
    ids=str,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_from_one_start_the_results_are_the_same(form, weights, settings):
    settings = {"n_clusters": 5, "init": X[:5], "n_init": 1, "tol": 0} | settings
    ours, theirs = (
        kind(**settings).fit(form(X), sample_weight=weights) for kind in (cl.KMeans, KMeans)
    )
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_array_equal(ours.predict(form(X / 2)), theirs.predict(form(X / 2)))
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert_allclose(ours.transform(form(X)), theirs.transform(form(X)))
    assert (ours.n_iter_, ours.inertia_) == (theirs.n_iter_, pytest.approx(theirs.inertia_))
    assert ours.score(X, sample_weight=weights) == pytest.approx(-ours.inertia_)
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


def test_a_function_can_give_the_start():
    def first_rows(X, n_clusters, random_state):
        assert isinstance(random_state, np.random.RandomState)
        return X[:n_clusters]

    ours = cl.KMeans(5, init=first_rows, n_init=1).fit(X)
    assert_array_equal(ours.labels_, KMeans(5, init=X[:5], n_init=1, tol=0).fit(X).labels_)


@pytest.mark.parametrize(("tol", "ending"), [(0, "strict convergence"), (0.1, "within tolerance")])
def test_verbose_prints_each_iterations_sse(tol, ending, capsys):
    model = cl.KMeans(init=X[:5], tol=tol, verbose=1).fit(X)
    printed = capsys.readouterr().out
    costs = [float(cost) for cost in re.findall(r"Iteration \d+, inertia (.*)\.\n", printed)]
    assert costs[0] == pytest.approx(oracles.table(X, X[:5], "sqeuclidean").min(axis=1).sum())
    assert costs[-1] == pytest.approx(model.inertia_)
    assert ending in printed


def test_restarts_from_a_given_start_get_the_same_warning():
    with pytest.warns(RuntimeWarning, match="performing only one init"):
        cl.KMeans(init=X[:5], n_init=10).fit(X)


def test_centres_that_were_edited_are_used():
    model = cl.KMeans(init=X[:5]).fit(X)
    model.cluster_centers_ = model.cluster_centers_[::-1]
    assert_array_equal(model.predict(X), 4 - model.labels_)
