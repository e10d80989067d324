import json
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import clusterlab as cl
from clusterlab.show.exhibits.playground import CHOICES, SHAPES, answer, draw_shape

X, _ = cl.datasets.blobs(60, 3)


@pytest.fixture(scope="module")
def state():
    return cl.show.playground(X, 3).recorded()["state"]


def last(reply, key):
    frames = json.loads(json.dumps(reply, allow_nan=False))["view"]["scenes"][0]["frames"]
    return next(frame[key] for frame in reversed(frames) if key in frame)


def test_a_run_from_given_starts_costs_what_scikit_learn_finds(state):
    reply = answer(state | {"starts": X[[0, 3, 1]].tolist()})
    expected = KMeans(3, init=X[[0, 3, 1]], n_init=1, tol=0).fit(X).inertia_
    assert float(last(reply, "cost").replace(",", "")) == pytest.approx(expected, abs=0.06)
    assert reply["drawn"] == {}


def test_a_preview_ends_as_the_full_answer_does(state):
    preview, full = answer(state | {"preview": True}), answer(state)
    assert all(last(preview, key) == last(full, key) for key in ("cost", "regions", "caption"))


def test_starts_on_one_spot_become_different_medoids(state):
    playground = cl.show.playground(X, 3)
    playground.answer(state | {"method": "K-medoids", "starts": [[9, 9]] * 3})
    nearest = cdist(X, [[9, 9]])[:, 0].argsort()[:3]
    assert playground.trace.steps[0].medoids.tolist() == nearest.tolist()


@pytest.mark.parametrize("points", [[], [[1, 1]], [[1, 1]] * 5])
def test_too_few_points_are_shown_with_a_request_for_more(state, points):
    assert "needs at least 3 points" in last(answer(state | {"X": points}), "caption")


def test_the_name_under_which_a_drawing_is_kept_never_changes():
    assert (
        cl.show.playground([[0, 0], [1, 2]], 2).recorded()["key"] == "playground:2:None:2812686666"
    )


def test_every_setting_runs_on_just_enough_points(state):
    points = [[1, 1], [1, 1], [1, 1], [2, 2], [5, 9]]
    for each in product(*CHOICES.values()):
        reply = answer(state | {"X": points} | dict(zip(CHOICES, each, strict=True)))
        assert last(reply, "cost") == "0", each


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_is_in_view_and_defeats_the_best_of_many_runs(state, name):
    sizes = [len(group) for group in draw_shape(name)]
    points = np.array(answer(state | {"X": None, "data": name})["drawn"]["X"])
    assert (points > state["window"][0]).all() and (points < state["window"][1]).all()
    labels = KMeans(len(sizes), n_init=20, random_state=0).fit_predict(points)
    assert adjusted_rand_score(np.repeat(range(len(sizes)), sizes), labels) < 0.5
