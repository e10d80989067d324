"""Compare a reader's function with the right answer, and show the first difference."""

import inspect
import textwrap
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterlab.exercises.tasks import TASKS, cases, likely_mistakes, mistake_in_draws, pam_fault
from clusterlab.support.attempts import Outcome, call, is_unwritten

MOST_PRINTED = 1000  # characters of the reader's own prints that are shown
DRAWS = 2000  # runs of k-means++, enough to tell its chances from the mistaken ones


@dataclass(frozen=True)
class Result:
    """Whether a function ``passed``, and the ``message`` that is displayed."""

    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


def _written(value: Any) -> str:
    """`value` as Python that the reader can paste into a cell."""
    if isinstance(value, np.ndarray | np.generic | float) and np.asarray(value).dtype.kind == "f":
        value = np.round(value, 4)
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, np.ndarray) and value.ndim:
        return f"np.array({value.tolist()})"
    return repr(value.item() if isinstance(value, np.ndarray | np.generic) else value)


def _difference(answer: Any, expected: np.ndarray, tolerance: float = 1e-6) -> str | None:
    """How `answer` differs from what was expected, if it does."""
    gives = f"yours gives {_written(answer)}"
    try:
        numbers = np.asarray(answer, dtype=float)
    except (TypeError, ValueError):
        return f"{gives}, which is not a number or an array of numbers"
    if numbers.shape != expected.shape:
        wanted = f"shape {expected.shape}" if expected.ndim else "one number"
        return f"{gives} of shape {numbers.shape}, but {wanted} is needed"
    wrong = ~np.isclose(numbers, expected, rtol=1e-6, atol=tolerance)
    if not wrong.any():
        return None
    at = tuple(np.argwhere(wrong)[0].tolist())
    # Eight digits show any difference that the tolerance does not forgive.
    values = f"yours is {numbers[at]:.8g}, and it should be {expected[at]:.8g}."
    if not at:
        return f"{gives}\n{values.capitalize()}" if abs(numbers - expected) <= 1e-3 else gives
    return f"{gives}\nThey differ in {wrong.sum()} of {wrong.size} entries. At {list(at)} {values}"


def _not_yet(given: dict[str, Any], expected: np.ndarray, fault: str, printed: str) -> Result:
    if fault.startswith("Not written yet"):
        return Result(False, fault)
    inputs = [f"    {name} = {_written(value)}" for name, value in given.items()]
    lines = ["Not yet. With", *inputs, f"clusterlab gives {_written(expected)}", fault]
    if printed:
        shown = printed[:MOST_PRINTED].rstrip() + (" ..." if len(printed) > MOST_PRINTED else "")
        lines += ["It printed", textwrap.indent(shown, "    ")]
    return Result(False, "\n".join(lines))


def _attempt(function: Callable[..., Any], given: dict[str, Any], *more: Any) -> Outcome:
    copies = deepcopy(given)
    answer, printed, fault = call(function, [*copies.values(), *more])
    if is_unwritten(function, answer):
        fault = "Not written yet: replace ... with code that ends in return."
    for name in given:
        if not fault and not np.array_equal(copies[name], given[name]):
            fault = f"yours changes {name}, which its caller still needs. Work on a copy of it."
    return Outcome(answer, printed, fault)


def _fitting(task: str, function: Callable[..., Any], given: dict[str, Any]) -> list[str]:
    answer = _attempt(function, given).answer
    likely = likely_mistakes(task, answer, *given.values())
    return [message for message, wrong in likely if not _difference(answer, np.asarray(wrong))]


def _check_draws(function: Callable[..., Any]) -> Result:
    """k-means++ may use its generator in any way, so only how often it draws each start counts."""
    X, rng, starts = np.array([[0.0, 0], [1, 1], [4, 0], [9, 3]]), np.random.default_rng(0), []
    for _ in range(DRAWS):
        answer, printed, fault = _attempt(function, {"X": X, "k": 3}, rng)
        if fault := fault or _difference(answer, X[:3], tolerance=1e9):
            return _not_yet({"X": X, "k": 3}, X[[0, 3, 2]], fault, printed)
        starts.append(answer)
    if fault := mistake_in_draws(X, np.array(starts, dtype=float)):
        return Result(False, f"Not yet. Yours drew {DRAWS:,} starts from {_written(X)}.\n{fault}")
    return Result(True, f"Passed: in {DRAWS:,} starts, your chances agree with those of k-means++.")


def check(task: str, function: Callable[..., Any]) -> Result:
    """Run your function on seeded cases, and show the first on which the library disagrees.

    `task` is the name that the exercise gives. No case has a tie or an empty cluster. The message
    names your mistake or the line that failed, and ``.passed`` says whether every case agreed.
    """
    if task not in (tasks := [*TASKS, "kmeans_plus_plus"]):
        raise ValueError(f"There is no task {task!r}. The tasks are {', '.join(tasks)}.")
    if not callable(function):
        raise TypeError("Pass the function itself, without calling it: check(task, my_function).")
    if task == "kmeans_plus_plus":
        return _check_draws(function)
    names = inspect.signature(TASKS[task]).parameters
    inputs = [{name: case[name] for name in names} for case in cases()]
    for given in inputs:
        expected = np.asarray(TASKS[task](**given))
        answer, printed, fault = _attempt(function, given)
        difference = pam_fault(answer, **given) if task == "pam" else _difference(answer, expected)
        if not fault and (fault := difference):
            # A small case can agree with a mistake by chance, so the largest must agree too.
            here, largest = (_fitting(task, function, case) for case in (given, inputs[-1]))
            fault += next((f"\n{message}" for message in here if message in largest), "")
        if fault:
            return _not_yet(given, expected, fault, printed)
    return Result(True, f"Passed: your function agrees with clusterlab on all {len(inputs)} cases.")
