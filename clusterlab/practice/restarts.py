"""Problems on choosing among restarts by Q. Manhattan distance keeps the numbers whole."""

from itertools import combinations
from random import Random

import numpy as np

from clusterlab.core.distances import manhattan, squared_euclidean
from clusterlab.core.kmeans import assign, means
from clusterlab.practice import mistakes
from clusterlab.practice.mistakes import pair_lengths
from clusterlab.practice.problem import Problem, Question, added, clusters
from clusterlab.practice.suitable import draw_points, require
from clusterlab.trace import Step

SIZES = {1: (4, 2, "AB"), 2: (5, 2, "AB"), 3: (5, 3, "ABC")}  # points, clusters and runs


def _ends(X: np.ndarray, k: int) -> list[Step]:
    """Different ends of K-means with no point on a border, those with whole dᵢ and dₒ first."""
    starts = (assign(X, X[list(rows)]) for rows in combinations(range(len(X)), k))
    D, ends = manhattan(X, X), []
    for labels in {(labels[:, None] == labels).tobytes(): labels for labels in starts}.values():
        table = squared_euclidean(X, centers := means(X, labels, k))
        if np.count_nonzero(table <= table[range(len(X)), labels, None] + 1e-9) == len(X):
            broken = any(lengths.mean() % 1 for lengths in pair_lengths(D, labels))
            ends.append((broken, Step("start", centers, labels, np.inf)))
    require(not all(broken for broken, _ in ends))
    return [end for _, end in sorted(ends, key=lambda end: end[0])]


def _ask_q(X: np.ndarray, run: Step, with_sums: bool) -> Question:
    inside, across = pair_lengths(manhattan(X, X), run.labels)
    c, a, b = len(run.centers), f"{inside.sum():g}/{len(inside)}", f"{across.sum():g}/{len(across)}"
    sums = f"Its distances add up to {inside.sum():g} within clusters, and {across.sum():g} between"
    text = f"{sums}. " * with_sums + "Find Q, as a fraction or to two decimals."
    Q = c * inside.mean() / across.mean()
    hint = f"Q = c · dᵢ / dₒ. dᵢ is a mean over {len(inside)} pairs, and dₒ over {len(across)}."
    worked = [f"Q = {c} × ({a}) / ({b}) ≈ {Q:.2f}"]
    wrong = [each for each in mistakes.q(X, run.labels, manhattan) if each[0] != mistakes.EUCLIDEAN]
    return Question("q", run, text, hint, ["Q"], Q, wrong, worked)


def q_problem(rng: Random, level: int) -> Problem:
    n, k, letters = SIZES[level]
    X = draw_points(rng, n)
    D, runs = manhattan(X, X), _ends(X, k)
    require(len(runs) >= len(letters))
    parts = dict(zip(["dᵢ", "dₒ"], pair_lengths(D, runs[0].labels), strict=True))
    text = "Find the mean Manhattan distance of two points in one cluster (dᵢ), and in two (dₒ)."
    hint = f"Take each pair once: {len(parts['dᵢ'])} within clusters, {len(parts['dₒ'])} between."
    worked = [f"{added(d)}, so {s} = {d.sum():g}/{len(d)} = {d.mean():g}" for s, d in parts.items()]
    answer = [lengths.mean() for lengths in parts.values()]
    wrong = mistakes.mean_distances(X, runs[0].labels, manhattan)
    first = Question("pairs", runs[0], text, hint, [*parts], answer, wrong, worked)
    task = "These are restarts of K-means. Take Q over pairs, with Manhattan distance.\n"
    questions, scores = {"Run A: distances": first}, []
    for letter, run in zip(letters, runs, strict=False):
        questions[f"Run {letter}: Q"] = question = _ask_q(X, run, with_sums=letter != "A")
        scores.append(question.answer)
        task += f"Run {letter}: {clusters(run.labels)}. {question.text}\n"
    require(np.diff(sorted(scores)).min() > 0.0201)
    best, *middle, worst = np.argsort(scores)
    text, worked = "Which run do you keep?", [f"Run {letters[best]} has the lowest Q."]
    options = [f"{letter}: Q ≈ {Q:.2f}" for letter, Q in zip(letters, scores, strict=True)]
    poor = [(mistakes.HIGHEST_Q, worst), *(("Another run has a lower Q.", i) for i in middle)]
    questions["Choose"] = Question("runs", run, text, "", ["the run"], best, poor, worked, options)
    moral = "Every run had converged, yet they differ. It takes a score to choose among them."
    return Problem(X, task + text, questions, runs[best], moral)
