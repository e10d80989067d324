"""Problems on the steps of K-means, and on its SSE."""

from random import Random
from typing import Any

import numpy as np

from clusterlab.core.distances import euclidean, manhattan, squared_euclidean
from clusterlab.core.kmeans import means, squared_errors
from clusterlab.practice import mistakes
from clusterlab.practice.problem import Problem, Question, added, ask_stop, clusters, names, written
from clusterlab.practice.suitable import draw_points, nearest, require, with_whole_means
from clusterlab.trace import Step

SIZES = {1: (5, 2), 2: (6, 2), 3: (7, 3)}  # points and clusters at each level
SQUARES = "Count the steps across and up from the point to the centre. Square both, and add them."


def _ask_distances(X: np.ndarray, shown: Step) -> Question:
    text, k = "Find the squared distance from X1 to each centre.", len(shown.centers)
    blanks, answer = names(range(k), "X1 to K"), squared_euclidean(X, shown.centers)[0]
    wrong = mistakes.errors(X[[0] * k], shown.centers, np.arange(k))
    worked = _squares(blanks, X[0] - shown.centers)
    return Question("number", shown, text, SQUARES, blanks, answer, wrong, worked)


def _squares(blanks: list[str], differences: np.ndarray) -> list[str]:
    rows = zip(blanks, abs(differences), strict=True)
    return [f"{blank}: {dx:g}² + {dy:g}² = {dx**2 + dy**2:g}" for blank, (dx, dy) in rows]


def ask_labels(X: np.ndarray, shown: Step, old: Any = None) -> Question:
    table, options = squared_euclidean(X, shown.centers), names(range(len(shown.centers)), "K")
    center, measure, distance = "centre", "Squared distances", euclidean
    hint = "Compare each point's squared distances to the centres. No root is needed."
    if shown.medoids is not None:
        table, options = manhattan(X, shown.centers), names(shown.medoids)
        center, measure, distance = "medoid", "Distances", manhattan
        hint = "Manhattan distance is the steps across plus the steps up or down."
    labels, blanks = nearest(table), names(range(len(X)))
    worked = [f"{measure} to {', '.join(options)}:"]
    worked += [f"{blanks[i]}: {written(table[i])} → {options[k]}" for i, k in enumerate(labels)]
    text = f"Give each point to its nearest {center}."
    wrong = mistakes.assign(X, shown.centers, distance, old)
    return Question("assign", shown, text, hint, blanks, labels, wrong, worked, options)


def _ask_means(X: np.ndarray, shown: Step, old: Any = None) -> Question:
    centers, worked = means(X, shown.labels, len(shown.centers)), []
    for k, center in enumerate(centers):
        members = X[shown.labels == k]
        sums = ", ".join(" + ".join(map(written, column)) for column in members.T)
        worked.append(f"K{k + 1} = ({sums}) / {len(members)} = ({written(center)})")
    text = "Move each centre to the mean of its points."
    hint = "Add the x of a cluster's points, and divide by their number. Do the same for y."
    blanks = [f"K{k + 1} {axis}" for k in range(len(centers)) for axis in "xy"]
    wrong = mistakes.update(X, shown.labels, shown.centers, old)
    return Question("update", shown, text, hint, blanks, centers, wrong, worked)


def _ask_sse(X: np.ndarray, shown: Step, old: Any = None) -> tuple[Question, Question]:
    """Each point's term, and their sum."""
    terms, blanks = squared_errors(X, shown.centers, shown.labels), names(range(len(X)))
    worked = _squares(blanks, X - shown.centers[shown.labels])
    text = "Find each point's squared distance to its own centre."
    wrong = mistakes.errors(X, shown.centers, shown.labels, old)
    each = Question("errors", shown, text, SQUARES, blanks, terms, wrong, worked)
    text, hint = "Add up the SSE.", "Add every point's squared distance to its own centre."
    wrong, worked = mistakes.sse(X, shown.centers, shown.labels, old), [f"SSE = {added(terms)}"]
    return each, Question("sse", shown, text, hint, ["SSE"], terms.sum(), wrong, worked)


def _run_without_ties(X: np.ndarray, centers: np.ndarray) -> list[Step]:
    """Every assignment. There must be three or more, so that a point changes sides."""
    run: list[Step] = []
    while len(run) < 2 or (run[-1].labels != run[-2].labels).any():
        centers = means(X, run[-1].labels, len(centers)) if run else centers
        run.append(Step("assign", centers, nearest(squared_euclidean(X, centers)), np.inf))
    require(len(run) > 2)
    return run


def _placed(centers: np.ndarray) -> str:
    return ", ".join(f"K{k + 1} = ({written(center)})" for k, center in enumerate(centers))


def kmeans_problem(rng: Random, level: int) -> Problem:
    n, k = SIZES[level]
    # Centres that start at one side have far to go.
    X, start = draw_points(rng, n), draw_points(rng, k, (4, 8))
    X = with_whole_means(X, [step.labels for step in _run_without_ties(X, start)[:-1]])
    run = _run_without_ties(X, start)
    require(not any((step.centers % 1).any() for step in run))
    first = Step("start", start, np.full(n, -1), np.inf)
    questions = {"Distances": _ask_distances(X, first), "Iteration 1: assign": ask_labels(X, first)}
    for i in range(1, len(run)):
        before, after, older = run[i - 1], run[i], run[i - 2].labels if i > 1 else None
        questions[f"Iteration {i}: update"] = _ask_means(X, before, older)
        updated = Step("update", after.centers, before.labels, np.inf)
        questions[f"Iteration {i + 1}: assign"] = ask_labels(X, updated, before.centers)
        moved = ", ".join(names(np.flatnonzero(after.labels != before.labels)))
        why, too_soon = f"{moved or 'No point'} changed cluster", moved and mistakes.STILL_MOVING
        questions[f"Iteration {i + 1}: stop?"] = ask_stop(after, "Is the run over?", why, too_soon)
    task = f"Run K-means with Euclidean distance from {_placed(start)}, until it stops."
    moral = "The first clusters were not the last: when centres move, a point can change sides."
    return Problem(X, task, questions, run[-1], moral)


def sse_problem(rng: Random, level: int) -> Problem:
    n, k = SIZES[level]
    X, start = draw_points(rng, n), draw_points(rng, k)
    labels = nearest(squared_euclidean(X, start))
    X = with_whole_means(X, [labels])
    require(np.bincount(labels).min() > 1 and all(nearest(squared_euclidean(X, start)) == labels))
    before = Step("assign", start, labels, np.inf)
    after = Step("update", means(X, labels, k), labels, np.inf)
    each, total = _ask_sse(X, after, start if level > 1 else None)
    questions, task = {"Squared errors": each, "SSE": total}, f"The clusters are {clusters(labels)}"
    if level == 1:
        require(3 * each.answer.max() > total.answer)
        task += f", with centres {_placed(after.centers)}. Find the SSE."
        moral = f"Far points weigh most: one alone gives {each.answer.max():g} of {total.answer:g}."
        return Problem(X, task, questions, after, moral)
    first, questions = _ask_sse(X, before)[1], {"Update": _ask_means(X, before)} | questions
    questions = {"SSE before": first} | questions if level == 3 else questions
    task += f". Update {_placed(start)}. Find the SSE {'before and ' * (level == 3)}after that."
    moral = f"The update took the SSE from {first.answer:g} to {total.answer:g}. It never rises."
    return Problem(X, task, questions, after, moral)
