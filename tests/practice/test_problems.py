"""Every problem, worked again in exact fractions with none of the library's code."""

import hashlib
import math
import re
from fractions import Fraction
from itertools import combinations, count
from statistics import median

import numpy as np
import pytest

from clusterlab.practice import TOPICS, deal

SEEDS = {"kmeans": 100, "sse": 350, "kmedoids": 150, "q": 100}  # at each level: 2,100 problems


def squared(a, b):
    return sum((u - v) ** 2 for u, v in zip(a, b, strict=True))


def manhattan(a, b):
    return sum(abs(u - v) for u, v in zip(a, b, strict=True))


def exact(rows):
    assert (np.asarray(rows) % 1 == 0).all()
    return [(int(x), int(y)) for x, y in rows]


def assign(X, centers, distance, ties=False):
    table = [[distance(x, center) for center in centers] for x in X]
    assert ties or all(row.count(min(row)) == 1 for row in table)
    return [row.index(min(row)) for row in table]


def groups(X, labels):
    return [[x for x, own in zip(X, labels, strict=True) if own == k] for k in sorted({*labels})]


def mean(points):
    return tuple(Fraction(sum(column), len(points)) for column in zip(*points, strict=True))


def cost(X, medoids, distance=manhattan):
    return sum(min(distance(x, medoid) for medoid in medoids) for x in X)


def named(question, right, planted):
    """The key is `right`, and each planted answer that differs from it is told its own name."""

    def judged(answer):
        values = np.ravel(np.array(answer, dtype=object))
        return question.judge([f"{v:.2f}" if isinstance(v, float) else f"{v + 0}" for v in values])

    assert judged(right)[0] == "right"
    assert np.ravel(question.answer) == pytest.approx(np.array(right, dtype=float).ravel())
    shown = {name for name, wrong in planted if judged(wrong)[0] != "right"}
    for name, wrong in planted:
        outcome, message, _ = judged(wrong)
        assert outcome == "right" or (outcome == "mistake" and name in message), (name, message)
    return shown


def check_labels(question, X, centers, distance, old=None):
    other = ("Euclidean distance", squared) if distance is manhattan else ("Manhattan d", manhattan)
    ways = [other, ("farthest", lambda a, b: -distance(a, b))]
    ways += [("one coordinate", lambda a, b, i=i: abs(a[i] - b[i])) for i in (0, 1)]
    planted = [(name, assign(X, centers, way, ties=True)) for name, way in ways]
    planted += [("old centres", assign(X, old, distance))] if old else []
    labels = assign(X, centers, distance)
    assert len({*labels}) == len(centers)
    return labels, named(question, labels, planted)


def check_means(question, X, labels, old, old_labels=None):
    clusters = groups(X, labels)
    centers = exact(np.array([mean(group) for group in clusters]))
    planted = [
        ("old centre as", [mean([*g, c]) for g, c in zip(clusters, old, strict=True)]),
        ("median", [[median(map(Fraction, v)) for v in zip(*g, strict=True)] for g in clusters]),
        ("member", [min(g, key=lambda x, g=g: squared(x, mean(g))) for g in clusters]),
        ("wrong count", [[v * len(g) / len(X) for v in mean(g)] for g in clusters]),
    ]
    planted += [("old clusters", [*map(mean, groups(X, old_labels))])] if old_labels else []
    return centers, named(question, centers, planted)


def work_kmeans(X, questions, task):
    centers = exact(np.array(re.findall(r"\((\d+), (\d+)\)", task), dtype=int))
    to_first = [[way(X[0], c) for c in centers] for way in (squared, manhattan, math.dist)]
    planted = [("Manhattan d", to_first[1]), ("not square", to_first[2])]
    seen, old, before = named(next(questions), to_first[0], planted), None, None
    for iteration in count(1):
        labels, names = check_labels(next(questions), X, centers, squared, old)
        seen |= names
        if before:
            moved = labels != before
            named(next(questions), int(moved), [("soon" if moved else "long", int(not moved))])
            if not moved:
                assert iteration > 2  # so a point has changed sides
                return seen
        old, (centers, names) = centers, check_means(next(questions), X, labels, centers, before)
        seen, before = seen | names, labels


def work_sse(X, questions, task):
    old = exact(np.array(re.findall(r"\((\d+), (\d+)\)", task), dtype=int))
    labels = assign(X, old, squared)

    def terms(centers, distance=squared):
        return [distance(x, centers[k]) for x, k in zip(X, labels, strict=True)]

    if "before" in task:
        named(next(questions), sum(terms(old)), [("a mean", Fraction(sum(terms(old)), len(X)))])
    centers, seen = check_means(next(questions), X, labels, old)
    planted = [("not square", terms(centers, math.dist)), ("old centres", terms(old))]
    seen |= named(next(questions), terms(centers), planted)
    total = sum(terms(centers))
    assert total < sum(terms(old))
    planted = [(name, sum(wrong)) for name, wrong in planted]
    return seen | named(next(questions), total, [*planted, ("a mean", Fraction(total, len(X)))])


def work_kmedoids(X, questions, task):
    start, swaps = ([X[int(i) - 1] for i in re.findall(r"X(\d)", part)] for part in task.split(":"))
    medoids, made = start, []
    labels, seen = check_labels(next(questions), X, medoids, manhattan)
    named(next(questions), cost(X, medoids), [("Euclidean d", float(cost(X, medoids, math.dist)))])
    for new, old in zip(swaps[::2], swaps[1::2], strict=True):
        swapped = [new if medoid == old else medoid for medoid in medoids]
        after, S = cost(X, swapped), cost(X, swapped) - cost(X, medoids)
        planted = [
            ("not reassign", sum(manhattan(x, swapped[k]) for x, k in zip(X, labels, strict=True))),
            ("Euclidean distance", float(cost(X, swapped, math.dist))),
            ("old medoid", after - cost([old], swapped)),
        ]
        seen |= named(next(questions), after, planted) | named(next(questions), S, [("sign", -S)])
        named(next(questions), int(S > 0), [("the rule", int(S < 0))])
        assert S != 0 and assign(X, swapped, manhattan)
        made.append(S < 0)
        medoids = swapped if S < 0 else medoids
        labels = assign(X, medoids, manhattan)
        others = [[*{*medoids} - {medoid}, x] for medoid in medoids for x in X]
        goes_on = min(cost(X, other) for other in others) < cost(X, medoids)
        name = "first refusal" if S > 0 else "too soon" if goes_on else "too long"
        seen |= named(next(questions), int(goes_on), [(name, int(not goes_on))]) & {"first refusal"}
    assert not made[0] and all(made[1:]) and not goes_on
    return seen


def work_q(X, questions, task):
    scores, seen = [], set()
    for text in re.split(r"Run \w:", task)[1:]:
        sets = [re.findall(r"\d", group) for group in re.findall(r"\{.*?\}", text)]
        labels = [[f"{i + 1}" in rows for rows in sets].index(True) for i in range(len(X))]
        assert assign(X, [*map(mean, groups(X, labels))], squared) == labels  # K-means ends here
        inside, across, c = [], [], len(sets)
        for i, j in combinations(range(len(X)), 2):
            (inside if labels[i] == labels[j] else across).append(manhattan(X[i], X[j]))
        a, b = Fraction(sum(inside), len(inside)), Fraction(sum(across), len(across))
        with_itself = Fraction(sum(inside), len(inside) + len(X))
        planted = [("exchanged", (b, a)), ("twice", (2 * a, b)), ("itself", (with_itself, b))]
        if scores:
            assert f"{sum(inside)} within clusters, and {sum(across)} between" in text
        else:
            assert a.denominator == b.denominator == 1
            named(next(questions), (a, b), planted)
        planted = [(name, c * within / between) for name, (within, between) in planted]
        scores.append(c * a / b)
        seen |= named(next(questions), scores[-1], [*planted, ("left out c", a / b)])
    assert len({round(score, 2) for score in scores}) == len(scores) > 1
    best, worst = scores.index(min(scores)), scores.index(max(scores))
    return seen | named(next(questions), best, [("highest Q", worst)])


# How each topic is worked, and how many of the planted mistakes show in every problem: all.
WORK = {
    "kmeans": (work_kmeans, 10),
    "sse": (work_sse, 7),
    "kmedoids": (work_kmedoids, 7),
    "q": (work_q, 5),
}


@pytest.mark.parametrize("level", [1, 2, 3])
@pytest.mark.parametrize("topic", TOPICS)
def test_the_key_is_right_with_no_tie_and_each_mistake_has_its_own_name(topic, level):
    (work, mistakes), different = WORK[topic], set()
    for seed in range(SEEDS[topic]):
        problem = deal(topic, level, seed)
        X, questions = exact(problem.X), iter(problem.questions.values())
        assert len({*X}) == len(X) and 0 <= problem.X.min() < problem.X.max() <= 12
        assert len(work(X, questions, problem.task)) == mistakes, seed
        assert [question.kind for question in questions] == ["end"]
        different.add(frozenset(X))
    assert len(different) == SEEDS[topic]


def test_a_seed_keeps_its_problem():
    """Links and printed sheets name problems by their seeds."""
    problems = [deal(topic, 1 + seed % 3, seed) for topic in TOPICS for seed in range(30)]
    text = repr([(exact(problem.X), re.findall(r"\d+", problem.task)) for problem in problems])
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == "d1eb240caae5"
