"""Problems on the steps of K-means, and on its SSE."""

from random import Random
from typing import Any

import numpy as np

from clusterlab.core.distances import euclidean, manhattan, squared_euclidean
from clusterlab.core.kmeans import lloyd_steps, means, squared_errors
from clusterlab.practice import mistakes
from clusterlab.practice.problem import Problem, Question, added, ask_stop, clusters, names, written
from clusterlab.practice.suitable import draw_points, nearest, require, with_whole_means
from clusterlab.trace import Step

SIZES = {1: (5, 2), 2: (6, 2), 3: (7, 3)}  # points and clusters at each level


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
    text = f"Give each point to its nearest {center}, by {distance.__name__.title()} distance."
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


def _ask_squares(X: np.ndarray, shown: Step, old: Any = None) -> Question:
    """From each point to its own centre or, before there are clusters, from X1 to each centre."""
    kind, text = "errors", "Find each point's squared distance to its own centre."
    labels, blanks = shown.labels, names(range(len(X)))
    if shown.kind == "start":
        kind, text = "number", "Find the squared distance from X1 to each centre."
        labels = np.arange(len(shown.centers))
        X, blanks = X[0 * labels], names(labels, "X1 to K")
    terms, steps = squared_errors(X, shown.centers, labels), abs(X - shown.centers[labels])
    worked = [f"{blanks[i]}: {x:g}² + {y:g}² = {terms[i]:g}" for i, (x, y) in enumerate(steps)]
    hint = "Count the steps across and up from the point to the centre. Square both, and add them."
    wrong = mistakes.errors(X, shown.centers, labels, old)
    return Question(kind, shown, text, hint, blanks, terms, wrong, worked)


def _ask_sse(X: np.ndarray, shown: Step, old: Any = None) -> Question:
    terms = squared_errors(X, shown.centers, shown.labels)
    text, hint = "Add up the SSE.", "Add every point's squared distance to its own centre."
    wrong, worked = mistakes.sse(X, shown.centers, shown.labels, old), [f"SSE = {added(terms)}"]
    return Question("sse", shown, text, hint, ["SSE"], terms.sum(), wrong, worked)


def _run_without_ties(X: np.ndarray, centers: np.ndarray) -> list[Step]:
    """Every assignment. There must be three or more, so that a point changes sides."""
    visited = (each for each, _ in lloyd_steps(X, centers))
    run = [Step("assign", each, nearest(squared_euclidean(X, each)), np.inf) for each in visited]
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
    questions = {"Distances": _ask_squares(X, first), "Iteration 1: assign": ask_labels(X, first)}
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
    first, total = _ask_sse(X, before), _ask_sse(X, after, start)
    first.worked = [*_ask_squares(X, before).worked, *first.worked]
    questions = ({"SSE before": first} if level > 1 else {}) | {"Update": _ask_means(X, before)}
    questions |= {"Squared errors": _ask_squares(X, after, start), "SSE": total}
    task = f"The clusters are {clusters(labels)}. Update their centres, {_placed(start)}. "
    task += f"Find the SSE {'before and ' if level > 1 else ''}after that."
    moral = f"The update took the SSE from {first.answer:g} to {total.answer:g}. It never rises."
    return Problem(X, task, questions, after, moral)
