"""Every task accepts an independent right answer and catches the mistakes that readers make."""

import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import DBSCAN
from sklearn.metrics import rand_score, silhouette_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.metrics.pairwise import haversine_distances
from sklearn.preprocessing import normalize, scale

import clusterlab as cl
from clusterlab.exercises.tasks import TASKS
from clusterlab.support import attempts


def last_argmin(values):
    """Break ties the other way: a right answer may."""
    return values.shape[-1] - 1 - values[..., ::-1].argmin(axis=-1)


def means(X, labels, middle=np.mean):
    return np.array([middle(X[labels == k], axis=0) for k in range(labels.max() + 1)])


def kmeans(X, centers, rounds=100):
    for _ in range(rounds):
        centers = means(X, last_argmin(cdist(X, centers)))
    return centers


def cost(X, medoids, metric="cityblock"):
    return cdist(X, X[medoids], metric).min(axis=1).sum()


def swap(X, medoids, removed, candidate, metric="cityblock"):
    before = cost(X, medoids, metric)
    return cost(X, [candidate if row == removed else row for row in medoids], metric) - before


def lloyd(X, centers, rounds=100):
    return last_argmin(cdist(X, kmeans(X, centers, rounds)))


def pam(X, medoids, metric="cityblock", order=1, patient=True):
    for removed in medoids[::order]:
        for new in [row for row in range(len(X)) if row not in medoids][::order]:
            if swap(X, medoids, removed, new, metric) < -1e-9:
                swapped = [new if row == removed else row for row in medoids]
                return pam(X, swapped, metric, order, patient)
            if not patient:
                return medoids
    return medoids


def restarts(X, starts, score):
    return min((lloyd(X, start, 20) for start in starts), key=lambda labels: score(X, labels))


def plus_plus(X, k, rng, power=2, remembered=slice(None), first=None):
    rows = [rng.integers(len(X)) if first is None else first]
    while len(rows) < k:
        rows.append(rng.choice(len(X), p=chances(X, X[rows[remembered]], power)))
    return X[rows]


def sse(X, labels):
    return ((X - means(X, labels)[labels]) ** 2).sum()


def q(X, labels):
    same = pdist(labels[:, None]) == 0
    return len(set(labels)) * pdist(X)[same].mean() / pdist(X)[~same].mean()


def q_counting_each_point_with_itself(X, labels):
    same = labels[:, None] == labels
    return len(set(labels)) * cdist(X, X)[same].mean() / cdist(X, X)[~same].mean()


def q_centers(X, labels):
    centers = means(X, labels)
    within = np.linalg.norm(X - centers[labels], axis=1).mean()
    return len(centers) * within / pdist(centers).mean()


def chances(X, centers, power=2):
    weights = cdist(X, centers).min(axis=1) ** power
    return weights / weights.sum()


def between(X, labels, weighted=True):
    squares = ((means(X, labels) - X.mean(axis=0)) ** 2).sum(axis=1)
    return (squares * (np.bincount(labels) if weighted else 1)).sum()


def removal_costs(X, centers, metric="sqeuclidean"):
    def total(kept):
        return cdist(X, kept, metric).min(axis=1).sum()

    return [total(np.delete(centers, k, axis=0)) - total(centers) for k in range(len(centers))]


def idf(counts):
    return np.log(len(counts)) - np.log(np.count_nonzero(counts, axis=0))


# The right answer first, then the mistakes.
ANSWERS = {
    "distances": [cdist, lambda X, c: cdist(X, c) ** 2, lambda X, c: cdist(X, c, "cityblock")],
    "medoid": [
        lambda X: last_argmin(cdist(X, X, "cityblock").sum(axis=0)),
        lambda X: cdist(X, [X.mean(axis=0)], "cityblock").argmin(),
        lambda X: cdist(X, X).sum(axis=0).argmin(),
    ],
    "assign": [
        lambda X, c: last_argmin(cdist(X, c)).tolist(),
        lambda X, c: cdist(X, c).argmin(axis=0),
        lambda X, c: cdist(X, c, "cityblock").argmin(axis=1),
    ],
    "update": [means, lambda X, labels: means(X, labels, np.median)],
    "kmeans": [kmeans, lambda X, c: kmeans(X, c, rounds=1), lambda X, c: kmeans(X, c, rounds=3)],
    "lloyd": [lloyd, lambda X, c: lloyd(X, c, rounds=2)],
    "pam": [pam, lambda X, medoids: [0] * len(medoids), lambda X, medoids: X[pam(X, medoids)]],
    "restarts": [partial(restarts, score=q), lambda X, starts: lloyd(X, starts[0])],
    "sse": [
        sse,
        lambda X, labels: np.linalg.norm(X - means(X, labels)[labels], axis=1).sum(),
        lambda X, labels: ((X - X.mean(axis=0)) ** 2).sum(),
    ],
    "medoid_cost": [cost, lambda X, medoids: cost(X, medoids, "euclidean")],
    "swap": [
        swap,
        lambda *given: -swap(*given),
        lambda *given: swap(*given, "euclidean"),
        lambda X, medoids, removed, candidate: swap(X, medoids, medoids[0], candidate),
    ],
    "q": [q, q_centers, q_counting_each_point_with_itself],
    "q_centers": [q_centers, q, lambda X, labels: 2 * q_centers(X, labels) / len(set(labels))],
    "chances": [chances, lambda X, c: chances(X, c, power=1), lambda X, c: chances(X, c[-1:])],
    "margins": [
        lambda X, c: [sorted(row)[1] - min(row) for row in cdist(X, c)],
        lambda X, c: np.ptp(cdist(X, c), axis=1),
    ],
    "silhouette": [silhouette_score, lambda X, y: silhouette_score(X, y, metric="sqeuclidean")],
    "standardize": [
        scale,
        lambda X: (X - X.mean()) / X.std(),
    ],
    "between": [between, lambda X, labels: between(X, labels, weighted=False)],
    "rand": [
        rand_score,
        lambda a, b: np.mean(a == b),
        lambda a, b: np.mean((a[:, None] == a) == (b[:, None] == b)),
    ],
    "removal_costs": [removal_costs, lambda X, c: removal_costs(X, c, "euclidean")],
    "tfidf": [lambda c: normalize(c * idf(c)), lambda c: c * idf(c), normalize],
    "great_circle": [
        lambda a, b: 6371 * haversine_distances(np.radians([a, b]))[0, 1],
        lambda a, b: 6371 * haversine_distances([a, b])[0, 1],
        lambda a, b: 6371 * haversine_distances(np.radians([a[::-1], b[::-1]]))[0, 1],
    ],
    "minkowski": [
        lambda X, c, p: cdist(X, c, "minkowski", p=p),
        lambda X, c, p: cdist(X, c),
        lambda X, c, p: ((X[:, None] - c) ** p).sum(axis=2),
    ],
    "merged_sse": [
        lambda n, m, sses: sses.sum() + n.sum() * m.repeat(n, axis=0).var(axis=0).sum(),
        lambda n, m, sses: sses.sum(),
        lambda n, m, sses: sses.sum() + n @ ((m - m.mean(axis=0)) ** 2).sum(axis=1),
    ],
    "noise": [
        lambda X, eps, count: DBSCAN(eps, min_samples=count).fit_predict(X) == -1,
        lambda X, eps, count: DBSCAN(eps, min_samples=count + 1).fit_predict(X) == -1,
        lambda X, eps, count: (cdist(X, X) <= eps).sum(axis=1) < count,
    ],
    "purity": [
        lambda a, b: contingency_matrix(a, b).max(axis=1).sum() / len(a),
        lambda a, b: contingency_matrix(a, b).max(axis=0).sum() / len(a),
    ],
}


def test_every_task_has_answers_and_none_was_dropped():
    """Readers keep their own copies of the lessons, so a task's name must stay."""
    assert set(ANSWERS) == set(TASKS)


def test_every_task_runs_with_numpy_alone():
    program = """
import sys
for name in ["numba", "scipy", "sklearn", "pandas", "matplotlib", "tqdm", "joblib", "psutil"]:
    sys.modules[name] = None
import clusterlab as cl
from clusterlab.exercises.tasks import TASKS
print(sum(cl.check(task, answer).passed for task, answer in TASKS.items()))
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) == len(TASKS)


@pytest.mark.parametrize("task", TASKS)
def test_a_right_answer_passes_and_each_mistake_is_caught(task):
    right, *mistakes = ANSWERS[task]
    assert cl.check(task, right).passed
    for mistake in mistakes:
        result = cl.check(task, mistake)
        assert not result
        assert "yours gives" in repr(result)


def not_reassigned(X, medoids, removed, candidate):
    swapped = np.array([candidate if row == removed else row for row in medoids])
    kept = swapped[cdist(X, X[medoids], "cityblock").argmin(axis=1)]
    return abs(X - X[kept]).sum() - cost(X, medoids)


def old_medoid_forgotten(X, medoids, removed, candidate):
    swapped = [candidate if row == removed else row for row in medoids]
    own = cdist(X[[removed]], X[swapped], "cityblock").min()
    return swap(X, medoids, removed, candidate) - own


def farthest_first(X, k, rng):
    rows = [rng.integers(len(X))]
    while len(rows) < k:
        rows.append(cdist(X, X[rows]).min(axis=1).argmax())
    return X[rows]


@pytest.mark.parametrize(
    ("task", "function", "name"),
    [
        ("assign", ANSWERS["assign"][2], "measured Manhattan"),
        ("assign", lambda X, c: cdist(X, c).argmax(axis=1), "the farthest"),
        ("assign", lambda X, c: cdist(X[:, :1], c[:, :1]).argmin(axis=1), "one coordinate"),
        ("update", ANSWERS["update"][1], "the median"),
        ("update", lambda X, labels: means(X, labels, np.sum) / len(X), "wrong count"),
        ("sse", ANSWERS["sse"][1], "did not square"),
        ("sse", lambda X, labels: sse(X, labels) / len(X), "took a mean"),
        ("lloyd", partial(lloyd, rounds=0), "too soon"),
        ("medoid_cost", partial(cost, metric="euclidean"), "measured Euclidean"),
        ("swap", ANSWERS["swap"][1], "the sign"),
        ("swap", ANSWERS["swap"][2], "measured Euclidean"),
        ("swap", not_reassigned, "did not reassign"),
        ("swap", old_medoid_forgotten, "forgot the old medoid"),
        ("pam", partial(pam, metric="euclidean"), "measured Euclidean"),
        ("pam", partial(pam, patient=False), "too soon"),
        ("q", lambda X, labels: q(X, labels) / len(set(labels)), "left out c"),
        ("q", lambda X, labels: len(set(labels)) ** 2 / q(X, labels), "exchanged"),
        ("q", q_counting_each_point_with_itself, "with itself"),
        ("restarts", partial(restarts, score=lambda *run: -q(*run)), "highest Q"),
        ("restarts", partial(restarts, score=sse), "lowest SSE"),
        ("chances", partial(chances, power=1), "did not square"),
        ("kmeans_plus_plus", partial(plus_plus, power=1), "did not square"),
        ("kmeans_plus_plus", partial(plus_plus, remembered=slice(-1, None)), "last centre alone"),
        ("kmeans_plus_plus", partial(plus_plus, first=0), "Draw the first centre"),
        ("kmeans_plus_plus", farthest_first, "the farthest"),
        ("kmeans_plus_plus", lambda X, k, rng: rng.permutation(X)[:k], "gave the points equal"),
        ("kmeans_plus_plus", lambda X, k, rng: [0, 1, 2], "shape (3, 2) is needed"),
    ],
)
def test_a_mistake_is_named(task, function, name):
    result = cl.check(task, function)
    assert not result.passed
    assert name in repr(result).splitlines()[-1]


def test_an_unknown_mistake_is_given_no_name():
    assert "You " not in repr(cl.check("sse", lambda X, labels: sse(X, labels) + 1))
    for rows in [-1, 0], [0.0, 2.0], np.array(3), "ab":
        assert repr(cl.check("pam", lambda X, medoids, r=rows: r)).endswith("different row numbers")


def test_pam_may_try_its_swaps_in_any_order():
    assert cl.check("pam", lambda X, medoids: np.array(pam(X, medoids, order=-1))[::-1]).passed


@pytest.mark.parametrize("seed", range(3))
def test_kmeans_plus_plus_may_use_any_random_numbers(seed):
    own = np.random.default_rng(seed + 1)
    assert cl.check("kmeans_plus_plus", lambda X, k, rng: list(plus_plus(X, k, own))).passed


def test_a_function_that_changes_its_input_fails():
    def swap_in_place(X, medoids, removed, candidate):
        before = cost(X, medoids)
        medoids[medoids.index(removed)] = candidate
        return cost(X, medoids) - before

    assert "yours changes medoids" in repr(cl.check("swap", swap_in_place))
    assert "yours changes X" in repr(cl.check("standardize", partial(scale, copy=False)))


def test_an_unwritten_helper_is_named_but_one_that_does_nothing_is_allowed():
    message = repr(cl.check("sse", lambda X, labels: 2 * documented_starter(X, labels)))
    assert message.endswith("needs documented_starter, which is not written yet. Write it first.")
    assert cl.check("sse", lambda X, labels: documented_starter(X, labels) or sse(X, labels))


def test_the_failing_case_is_small_and_can_be_pasted():
    lines = repr(cl.check("sse", lambda X, labels: -1.0)).splitlines()
    given = {"np": np}
    exec("\n".join(line.strip() for line in lines[1:3]), given)
    assert given["X"].shape == (5, 1)
    right = ANSWERS["sse"][0](given["X"], given["labels"])
    assert lines[3:] == [f"clusterlab gives {round(float(right), 4)}", "yours gives -1.0"]


def documented_starter(X, labels):
    """Return the SSE."""
    ...


@pytest.mark.parametrize("starter", [documented_starter, lambda X, labels: ...])
@pytest.mark.parametrize("task", ["sse", "pam"])
def test_a_starter_is_not_written_yet(starter, task):
    result = cl.check(task, starter)
    assert not result.passed
    assert repr(result).startswith("Not written yet")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda X, labels: X[99], "yours raises IndexError"),
        (lambda X, labels: labels, r"of shape (5,), but one number is needed"),
        (lambda X, labels: "many", "not a number"),
        (lambda X, labels: np.nan, "yours gives nan"),
    ],
)
def test_the_message_names_the_fault(function, message):
    assert message in repr(cl.check("sse", function))


def test_a_small_difference_is_located_and_shown_with_enough_digits():
    def nearly(X, centers):
        table = cdist(X, centers)
        table[3, 1] *= 1 + 1e-5
        return table

    last = repr(cl.check("distances", nearly)).splitlines()[-1]
    assert last.startswith("They differ in 1 of 10 entries. At [3, 1] yours is ")
    yours, right = map(float, re.findall(r"(?:is|be) ([\d.]*\d)", last))
    assert yours / right == pytest.approx(1 + 1e-5, abs=1e-7)


def test_a_small_difference_in_one_number_is_shown_too():
    last = repr(cl.check("q", lambda X, labels: q(X, labels) + 1e-5)).splitlines()[-1]
    yours, right = map(float, re.findall(r"(?:is|be) ([\d.]*\d)", last))
    assert yours - right == pytest.approx(1e-5, abs=2e-7)


def test_printing_is_told_from_returning(capsys):
    message = repr(cl.check("sse", lambda X, labels: print("my total")))
    assert "yours prints, but returns nothing" in message
    assert message.endswith("It printed\n    my total")
    assert capsys.readouterr().out == ""
    assert "yours returns nothing" in repr(cl.check("sse", lambda X, labels: X.sort()))


def test_an_error_shows_the_readers_lines_and_no_others():
    def helper(X):
        return np.linalg.norm(X, axis=7)

    def mine(X, labels):
        return helper(X)

    error, outer, inner = repr(cl.check("sse", mine)).splitlines()[4:]
    assert error.startswith("yours raises AxisError")
    assert outer == f"    line {mine.__code__.co_firstlineno + 1}, in mine: return helper(X)"
    assert inner.endswith("in helper: return np.linalg.norm(X, axis=7)")


def test_endless_recursion_gives_a_short_message():
    def mine(X, labels):
        return mine(X, labels)

    assert len(repr(cl.check("sse", mine)).splitlines()) < 10


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True: print(X)",
        "return sum(1 for _ in iter(int, 1))",
        "while True:\n  try: X = X + 1\n  except Exception: pass",
    ],
)
def test_an_endless_loop_is_stopped(body, monkeypatch):
    monkeypatch.setattr(attempts, "MOST_SECONDS", 0)
    reader, tracer = {}, sys.gettrace()
    exec(f"def mine(X, labels):\n {body}", reader)
    message = repr(cl.check("sse", reader["mine"]))
    assert "Does a loop never end?" in message
    assert "in mine" in message
    assert len(message) < 2000
    assert sys.gettrace() is tracer


def test_a_slow_line_is_not_taken_for_a_loop(monkeypatch):
    monkeypatch.setattr(attempts, "MOST_SECONDS", 0)
    assert cl.check("q", q).passed


def test_a_function_that_edits_its_input_spoils_no_later_check():
    before = repr(cl.check("sse", lambda X, labels: -1))
    cl.check("sse", lambda X, labels: X.fill(0))
    assert repr(cl.check("sse", lambda X, labels: -1)) == before


def test_misuse_is_explained():
    with pytest.raises(ValueError, match=r"no task 'SSE'\. The tasks are distances, "):
        cl.check("SSE", len)
    with pytest.raises(TypeError, match="without calling it"):
        cl.check("sse", 4.0)
