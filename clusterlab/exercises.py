"""Check a reader's function against the library, on the smallest cases first."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sklearn.preprocessing import scale

import clusterlab as cl

Case = dict[str, Any]
# Points, clusters and columns. The first cases can be worked by hand.
_SIZES = [(5, 2, 1), (5, 2, 2), (7, 2, 2), (7, 3, 2), (11, 3, 3), (25, 4, 2), (61, 5, 4)]


def _chances(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    squared = cl.distance_table(X, centers, "sqeuclidean").min(axis=1)
    return squared / squared.sum()


def _margins(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    ranked = np.sort(cl.distance_table(X, centers), axis=1)
    return ranked[:, 1] - ranked[:, 0]


def _swap(X: np.ndarray, medoids: list[int], removed: int, candidate: int) -> float:
    return cl.swap_table(X, medoids)[medoids.index(removed), candidate]


# Each task's right answer. Its parameters name what the reader's function is given, in order.
TASKS: dict[str, Callable[..., Any]] = {
    "distances": lambda X, centers: cl.distance_table(X, centers),
    "medoid": lambda X: cl.kmedoids_steps(X, [0], random_state=0).steps[-1].medoids[0],
    "assign": lambda X, centers: cl.kmeans_steps(X, centers).steps[1].labels,
    "update": lambda X, labels: cl.sse_parts(X, labels).centers,
    "kmeans": lambda X, centers: cl.kmeans_steps(X, centers).centers,
    "sse": lambda X, labels: cl.sse(X, labels),
    "medoid_cost": lambda X, medoids: cl.kmedoids_steps(X, medoids, random_state=0).steps[1].cost,
    "swap": _swap,
    "q": lambda X, labels: cl.q_index(X, labels),
    "q_centers": lambda X, labels: cl.q_index(X, labels, over="centers"),
    "chances": _chances,
    "margins": _margins,
    "silhouette": lambda X, labels: cl.silhouette(X, labels),
    "standardize": lambda X: scale(X),
}


@dataclass(frozen=True)
class Result:
    """Whether a function ``passed``, and the ``message`` that is displayed."""

    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


def _has_one_answer(X: np.ndarray, centers: np.ndarray) -> bool:
    """Whether no tie or empty cluster lets two right functions differ."""
    totals = np.sort(cl.distance_table(X, X, "manhattan").sum(axis=0))
    if totals[0] == totals[1] or len(np.unique(X, axis=0)) < len(X):
        return False
    visited = [centers, *(step.centers for step in cl.kmeans_steps(X, centers).steps)]
    return all(
        _margins(X, spots).min() > 1e-6
        and len(set(cl.distance_table(X, spots).argmin(axis=1))) == len(centers)
        for spots in visited
    )


def _draw_case(rng: np.random.Generator, n: int, k: int, d: int) -> Case:
    while True:
        X, centers = np.split(rng.integers(-2, 2 * n, (n + k, d)).astype(float), [n])
        if _has_one_answer(X, centers):
            break
    candidate, *medoids = rng.choice(n, k + 1, replace=False).tolist()
    return {
        "X": X,
        "centers": centers,
        # Unequal sizes expose a mean of means; two members each keep every score defined.
        "labels": rng.permutation(np.r_[np.arange(2 * k) % k, rng.integers(k, size=n - 2 * k)]),
        "medoids": medoids,
        "removed": medoids[rng.integers(k)],
        "candidate": candidate,
    }


@cache
def _cases() -> list[Case]:
    rng = np.random.default_rng(0)
    return [_draw_case(rng, *size) for size in _SIZES for _ in range(3)]


def _written(value: Any) -> str:
    """`value` as Python that the reader can paste into a cell."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind == "f":
        value = value.round(4)
    if isinstance(value, np.ndarray) and value.ndim:
        return f"np.array({value.tolist()})"
    return repr(value.item() if isinstance(value, np.ndarray | np.generic) else value)


def _fault(answer: Any, expected: np.ndarray) -> str | None:
    """What is wrong with `answer`, if anything."""
    try:
        numbers = np.asarray(answer, dtype=float)
    except (TypeError, ValueError):
        return f"yours gives {_written(answer)}, which is not a number or an array of numbers"
    if numbers.shape != expected.shape:
        wanted = f"shape {expected.shape}" if expected.ndim else "one number"
        return f"yours gives {_written(answer)} of shape {numbers.shape}, but {wanted} is needed"
    if not np.allclose(numbers, expected, rtol=1e-6, atol=1e-6):
        return f"yours gives {_written(answer)}"
    return None


def check(task: str, function: Callable[..., Any]) -> Result:
    """Run your function on seeded cases, and show the first on which the library disagrees.

    Parameters
    ----------
    task
        The name that the exercise gives, such as ``"sse"``.
    function
        Your answer. No case has a tie or an empty cluster, so it need not handle them.

    Returns
    -------
    Result
        It displays as a message, and ``.passed`` says whether every case agreed.

    Examples
    --------
    >>> check("standardize", lambda X: (X - X.mean(axis=0)) / X.std(axis=0))
    Passed: your function agrees with clusterlab on all 21 cases.
    >>> check("standardize", lambda X: X - X.mean(axis=0)).passed
    False
    """
    if task not in TASKS:
        raise ValueError(f"There is no task {task!r}. The tasks are {', '.join(TASKS)}.")
    if not callable(function):
        raise TypeError("Pass the function itself, without calling it: check(task, my_function).")
    for case in _cases():
        given = {name: case[name] for name in inspect.signature(TASKS[task]).parameters}
        expected = np.asarray(TASKS[task](**given))
        try:
            answer = function(*deepcopy(given).values())
        except Exception as error:
            fault: str | None = f"yours raises {type(error).__name__}: {error}"
        else:
            if answer is None or answer is ...:
                return Result(False, "Not written yet: replace ... with code that ends in return.")
            fault = _fault(answer, expected)
        if fault:
            inputs = "".join(f"    {name} = {_written(value)}\n" for name, value in given.items())
            right = f"clusterlab gives {_written(expected)}"
            return Result(False, f"Not yet. With\n{inputs}{right}\n{fault}")
    return Result(
        True, f"Passed: your function agrees with clusterlab on all {len(_cases())} cases."
    )
