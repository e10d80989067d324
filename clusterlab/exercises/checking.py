"""Compare a reader's function with the right answer, and show the first difference."""

import inspect
import textwrap
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterlab.exercises.tasks import TASKS, cases
from clusterlab.support.attempts import call, is_unwritten

MOST_PRINTED = 1000  # characters of the reader's own prints that are shown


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
    if isinstance(value, np.ndarray) and value.ndim:
        return f"np.array({value.tolist()})"
    return repr(value.item() if isinstance(value, np.ndarray | np.generic) else value)


def _difference(answer: Any, expected: np.ndarray) -> str | None:
    """How `answer` differs from what was expected, if it does."""
    gives = f"yours gives {_written(answer)}"
    try:
        numbers = np.asarray(answer, dtype=float)
    except (TypeError, ValueError):
        return f"{gives}, which is not a number or an array of numbers"
    if numbers.shape != expected.shape:
        wanted = f"shape {expected.shape}" if expected.ndim else "one number"
        return f"{gives} of shape {numbers.shape}, but {wanted} is needed"
    wrong = ~np.isclose(numbers, expected, rtol=1e-6, atol=1e-6)
    if not wrong.any():
        return None
    at = tuple(np.argwhere(wrong)[0].tolist())
    # Eight digits show any difference that the tolerance does not forgive.
    values = f"yours is {numbers[at]:.8g}, and it should be {expected[at]:.8g}."
    if not at:
        return (
            f"{gives}\n{values.capitalize()}" if np.isclose(numbers, expected, 0, 1e-3) else gives
        )
    return f"{gives}\nThey differ in {wrong.sum()} of {wrong.size} entries. At {list(at)} {values}"


def _not_yet(given: dict[str, Any], expected: np.ndarray, fault: str, printed: str) -> Result:
    inputs = [f"    {name} = {_written(value)}" for name, value in given.items()]
    lines = ["Not yet. With", *inputs, f"clusterlab gives {_written(expected)}", fault]
    if printed:
        shown = printed[:MOST_PRINTED].rstrip() + (" ..." if len(printed) > MOST_PRINTED else "")
        lines += ["It printed", textwrap.indent(shown, "    ")]
    return Result(False, "\n".join(lines))


def check(task: str, function: Callable[..., Any]) -> Result:
    """Run your function on seeded cases, and show the first on which the library disagrees.

    The message says where the answers differ, or which of your lines raised an error, and shows
    what your function printed in that case. An endless loop is stopped after a few seconds.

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
    >>> import clusterlab as cl
    >>> cl.check("standardize", lambda X: (X - X.mean(axis=0)) / X.std(axis=0))
    Passed: your function agrees with clusterlab on all 21 cases.
    >>> cl.check("standardize", lambda X: X - X.mean(axis=0)).passed
    False
    """
    if task not in TASKS:
        raise ValueError(f"There is no task {task!r}. The tasks are {', '.join(TASKS)}.")
    if not callable(function):
        raise TypeError("Pass the function itself, without calling it: check(task, my_function).")
    for case in cases():
        given = {name: case[name] for name in inspect.signature(TASKS[task]).parameters}
        expected = np.asarray(TASKS[task](**given))
        answer, printed, fault = call(function, deepcopy(given).values())
        if is_unwritten(function, answer):
            return Result(False, "Not written yet: replace ... with code that ends in return.")
        if fault := fault or _difference(answer, expected):
            return _not_yet(given, expected, fault, printed)
    return Result(
        True, f"Passed: your function agrees with clusterlab on all {len(cases())} cases."
    )
