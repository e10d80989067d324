import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import clusterlab as cl


def assign(X, centers):
    return cdist(X, centers).argmin(axis=1)


def update(X, labels):
    return np.array([X[labels == k].mean(axis=0) for k in range(labels.max() + 1)])


def swap(X, medoids, removed, candidate):
    after = [candidate if row == removed else row for row in medoids]
    return np.subtract(*(cdist(X, X[m], "cityblock").min(axis=1).sum() for m in (after, medoids)))


def last_frames(comparison):
    return [scene.frames[-1] for scene in comparison.scenes]


@pytest.mark.parametrize("seed", range(4))
def test_right_functions_agree_to_the_end(seed):
    X, _ = cl.datasets.blobs(40, 4, spread=2, random_state=seed)
    for functions in {"assign": assign, "update": update}, {"swap": swap}:
        comparison = cl.show.watch(X, 4, **functions)
        assert comparison.agrees and last_frames(comparison)[0].heading == "Converged"


def test_an_empty_cluster_is_not_held_against_a_right_update():
    assert cl.show.watch([[0], [1], [9]], [[0], [500]], assign=assign, update=update).agrees


def test_a_function_that_changes_its_arguments_harms_nothing():
    def careless(X, centers):
        labels = assign(X, centers)
        X[:], centers[:] = 0, 0
        return labels

    assert cl.show.watch(assign=careless, update=update).agrees


def test_a_wrong_assign_is_drawn_and_its_points_are_ringed():
    X, centers = [[0, 0], [3, 3], [5, 0], [9, 9]], [[3, 3], [5, 0]]
    comparison = cl.show.watch(
        X, centers, assign=lambda X, c: cdist(X, c, "cityblock").argmin(axis=1), names="ABCD"
    )
    theirs, ours = last_frames(comparison)
    assert (theirs.labels.tolist(), ours.labels.tolist()) == ([1, 0, 1, 0], [0, 0, 1, 0])
    assert theirs.disputed == ours.disputed == [0] and round(theirs.cost - ours.cost, 9) == 7
    assert "A the label 1. That centre is 5 away, but centre 0 is only 4.243" in theirs.caption


def test_the_run_stops_at_the_first_difference_and_not_before():
    calls = []

    def wrong_the_second_time(X, labels):
        calls.append(labels)
        return update(X, labels) + (len(calls) > 1)

    comparison = cl.show.watch(assign=assign, update=wrong_the_second_time)
    theirs, ours = last_frames(comparison)
    assert len(calls) == 2 and [len(scene.frames) for scene in comparison.scenes] == [5, 5]
    assert comparison.verdict.startswith("The runs first differ at step 4 (Iteration 2: update)")
    np.testing.assert_allclose(theirs.centers, ours.centers + 1)


def test_a_swap_of_the_wrong_sign_is_made_though_it_raises_the_cost():
    X = [[0], [1], [2], [10]]
    theirs, ours = last_frames(cl.show.watch(X, [1, 3], swap=lambda *given: -swap(*given)))
    assert "your swap gives S = −1" in theirs.caption and "3 − 2 = +1" in theirs.caption
    assert (theirs.cost, ours.kind) == (3, "try")


def raises(X, centers):
    return centers[99]


def unwritten(X, labels): ...


@pytest.mark.parametrize(
    ("functions", "words"),
    [
        ({"assign": raises}, "in raises: return centers[99]"),
        ({"assign": cdist}, "returns shape (45, 3). It should return one label for each point"),
        ({"assign": lambda X, c: assign(X, c) + 1}, "the label 3, but a label is the number"),
        ({"assign": lambda X, c: np.full(len(X), np.nan)}, "the label nan"),
        ({"assign": lambda X, c: "abc"}, "a str that is not an array of numbers"),
        ({"assign": lambda X, c: print(1)}, "Your assign prints, but returns nothing"),
        ({"update": lambda X, labels: update(X, labels).T}, "returns shape (2, 3)"),
        ({"update": lambda X, labels: update(X, labels) * 0 / 0}, "(nan, nan)"),
        ({"update": lambda X, labels: update(X, labels) * 1e300}, "but the mean of its"),
        ({"assign": assign, "update": unwritten}, "Write unwritten first"),
        ({"swap": lambda *given: np.nan}, "S = nan"),
        ({"swap": lambda *given: [1, 2]}, "It should return one number"),
    ],
)
def test_each_kind_of_mistake_is_explained_and_can_be_drawn(functions, words):
    comparison = cl.show.watch(**functions)
    assert not comparison.agrees and words in repr(comparison)
    for scene in json.loads(json.dumps(comparison.recorded(), allow_nan=False))["view"]["scenes"]:
        centers = " ".join(frame.get("centers", "") for frame in scene["frames"])
        assert np.abs(np.array(centers.split(), int)).max() < 1e5


def test_a_tie_is_called_a_tie():
    comparison = cl.show.watch([[0], [1], [2]], [[0], [2]], assign=lambda X, c: [0, 1, 1])
    assert "just as near" in comparison.difference


@pytest.mark.parametrize(
    "arguments", [{}, {"assign": assign, "swap": swap}, {"assign": [0]}, {"X": [[0]], "swap": swap}]
)
def test_a_wrong_call_is_refused(arguments):
    with pytest.raises(TypeError, match="Pass "):
        cl.show.watch(**arguments)
