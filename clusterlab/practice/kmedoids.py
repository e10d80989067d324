"""Problems on PAM's swaps, with Manhattan cost."""

from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from clusterlab.core.distances import manhattan
from clusterlab.core.kmedoids import cost
from clusterlab.practice import mistakes
from clusterlab.practice.kmeans import ask_labels
from clusterlab.practice.problem import Problem, Question, added, ask_stop, names, written
from clusterlab.practice.suitable import draw_points, nearest, require
from clusterlab.trace import Step

SIZES = {1: (5, 2, 1), 2: (7, 2, 1), 3: (8, 3, 2)}  # points, clusters, and swaps that are made


def every_swap(D: np.ndarray, medoids: Any) -> list[tuple[float, Any]]:
    """S and the new medoids of each swap."""
    others, now = [row for row in range(len(D)) if row not in medoids], cost(D, medoids)
    swaps: Any = [[new if m == old else m for m in medoids] for old in medoids for new in others]
    return [(cost(D, swapped) - now, swapped) for swapped in swaps]


def _state(X: np.ndarray, medoids: list[int]) -> Step:
    table = manhattan(X, X[medoids])
    return Step("swap", X[medoids], nearest(table), table.min(axis=1).sum(), np.array(medoids))


def _ask_cost(X: np.ndarray, text: str, state: Step, old: Step | None = None) -> Question:
    hint = "Add each point's Manhattan distance to its nearest medoid. A medoid adds 0."
    worked = [f"Each point to its nearest medoid: {added(manhattan(X, state.centers).min(axis=1))}"]
    shown = replace(state, labels=old.labels) if old else state
    wrong = mistakes.cost(X, state.medoids, old.medoids if old else None)
    return Question("cost", shown, text, hint, ["Cost"], state.cost, wrong, worked)


def _ask_swap(X: np.ndarray, old: Step, new: Step) -> dict[str, Question]:
    S, text = new.cost - old.cost, f"The cost is {old.cost:g}. What would it be after this swap?"
    price = _ask_cost(X, text, new, old)
    text, hint = f"The cost would be {new.cost:g}, not {old.cost:g}. What is S?", "New minus old."
    wrong, worked = [(mistakes.SIGN, -S)], [f"S = {new.cost:g} − {old.cost:g} = {written(S, '+')}"]
    change = Question("number", new, text, hint, ["S"], S, wrong, worked)
    text, options = "Does PAM make this swap?", ("Accept", "Refuse")
    wrong = [("You have the rule the wrong way round. A swap is made only when S < 0.", S < 0)]
    worked = ["S < 0: accept." if S < 0 else "S > 0: refuse."]
    decision = Question("choice", new, text, "", ["the swap"], S > 0, wrong, worked, options)
    return {"cost": price, "S": change, "decide": decision}


def kmedoids_problem(rng: Random, level: int) -> Problem:
    """A swap that is refused, and then the best swap, until none is left."""
    n, k, made = SIZES[level]
    X, start = draw_points(rng, n), sorted(sorted(range(n), key=lambda _: rng.random())[:k])
    D, now = manhattan(X, X), _state(X, start)
    swaps = every_swap(D, start)
    tried = [_state(X, swaps[int(rng.random() * len(swaps))][1])]
    require(tried[0].cost > now.cost)
    while min(swaps)[0] < 0:
        tried.append(_state(X, min(swaps)[1]))
        swaps = every_swap(D, tried[-1].medoids)
    require(len(tried) == 1 + made)
    first = ask_labels(X, replace(now, labels=np.full(n, -1)))
    questions, titles = {"Assign": first, "Cost": _ask_cost(X, "What is the cost?", now)}, []
    for new in tried:
        rows = np.array([new.medoids, now.medoids])
        titles.append(" in place of ".join(names(rows[:, rows[0] != rows[1]].ravel())))
        steps = _ask_swap(X, now, new)
        text, why, too_soon = "Is the run over?", "Other swaps are untried", mistakes.FIRST_REFUSAL
        if new.cost < now.cost:
            now, prices = new, [S for S, _ in every_swap(D, new.medoids)]
            text = f"The swaps from here have S = {written(prices, '+')}. {text}"
            why = f"{'A' if min(prices) < 0 else 'No'} swap from here has S < 0"
            too_soon = mistakes.SWAPS_LEFT if min(prices) < 0 else ""
        steps["stop?"] = ask_stop(now, text, why, too_soon)
        questions |= {f"Swap {len(titles)}, {titles[-1]}: {name}": steps[name] for name in steps}
    task = f"Find the Manhattan cost of the medoids {', '.join(names(start))}. Then find S for "
    task += f"each swap in turn, and make it or refuse it: {'; '.join(titles)}."
    moral = f"One refusal proved nothing: PAM went on to a cost of {now.cost:g}."
    return Problem(X, task, questions, now, moral)
