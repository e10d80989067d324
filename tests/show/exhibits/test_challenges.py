"""Each verdict is compared with a judge that shares no code with the library."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score

import clusterlab as cl
from clusterlab.show.exhibits.challenges import JUDGES
from clusterlab.show.exhibits.playground import answer

PUZZLES = {
    "local optimum": (cl.datasets.blobs(60, 5, spread=1.2, random_state=2)[0], 5),
    "empty cluster": (cl.datasets.blobs(30, 3)[0], 3),
    "Q against SSE": (cl.datasets.ten_points().X, 3),
    "outlier": (cl.datasets.blobs(14, 2, spread=3, random_state=1)[0], 2),
}


def sse(X, labels):
    return sum(X[labels == k].var(axis=0).sum() * (labels == k).sum() for k in set(labels))


def q(X, labels):
    together = pdist(labels[:, None]) == 0
    return len(set(labels)) * pdist(X)[together].mean() / pdist(X)[~together].mean()


def empties(X, centers):
    for _ in range(100):
        labels = cdist(X, centers).argmin(axis=1)
        if len(set(labels)) < len(centers):
            return True
        centers = [X[labels == k].mean(axis=0) for k in range(len(centers))]
    return False


def is_met(challenge, X, starts, runs):
    if challenge == "empty cluster":
        return empties(X, starts)
    if challenge == "outlier":  # It is the last point.
        rows = cdist(X[:-1], starts).argmin(axis=0)
        means = cl.kmeans_steps(X[:-1], starts)
        medoids = cl.kmedoids_steps(X[:-1], rows, "euclidean", random_state=0)
        pairs = zip(runs, (means, medoids), strict=True)
        same = [adjusted_rand_score(a.labels[:-1], b.labels) == 1 for a, b in pairs]
        return same == [False, True]
    sses, qs = ([score(X, run.labels) for run in runs] for score in (sse, q))
    if challenge == "local optimum":
        return sses[0] > 1.01 * sses[1]
    return any(sses[a] > 1.01 * sses[1 - a] and qs[1 - a] > 1.01 * qs[a] for a in (0, 1))


@pytest.mark.parametrize("challenge", JUDGES)
def test_it_opens_unmet_and_one_move_can_meet_it_or_fail_it(challenge, monkeypatch):
    X, k = PUZZLES[challenge]
    recorded = cl.show.playground(X, k, challenge=challenge).recorded()
    (opening,) = recorded["answers"].values()
    assert opening["verdict"]["met"] is False

    judge, judged = JUDGES[challenge], []

    def spy(*given):
        judged.append(judge(*given))
        return judged[-1]

    monkeypatch.setitem(JUDGES, challenge, spy)
    state, rng, verdicts = recorded["state"], np.random.default_rng(0), set()
    for place in rng.uniform(*state["window"], (30, 2)):
        points, starts = X, np.array(state["starts"])
        if challenge != "outlier":
            starts[rng.integers(k)] = place
        elif cdist([place], X).min() > pdist(X).max() / 2:
            points = np.vstack([X, place])
        else:
            continue
        reply = answer(state | {"X": points.tolist(), "starts": starts.tolist(), "preview": True})
        runs = list(judged[-1][2].values())
        assert (runs[0].steps[0].centers == starts).all()
        assert reply["verdict"]["met"] == is_met(challenge, points, starts, runs)
        verdicts.add(reply["verdict"]["met"])
    assert verdicts == {True, False}


def test_an_outlier_that_moves_the_medoids_too_does_not_count():
    X = [[0, 0], [1, 0], [0, 1], [4, 0], [5, 0], [4, 1]]
    state = cl.show.playground(X, 2, challenge="outlier").recorded()["state"]
    verdict = answer(state | {"X": [*X, [500, 0]]})["verdict"]
    assert not verdict["met"] and verdict["why"].count("changes") == 2


@pytest.mark.parametrize("challenge", JUDGES)
@pytest.mark.parametrize("points", [[[0, 0], [1, 1]], [[0, 0], [0, 0], [1, 1]]])
def test_the_fewest_points_meet_nothing(challenge, points):
    (reply,) = cl.show.playground(points, 2, challenge=challenge).recorded()["answers"].values()
    assert not reply["verdict"]["met"]
