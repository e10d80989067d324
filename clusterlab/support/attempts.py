"""Call a reader's function, and put into words why it gave no answer.

A browser has neither threads nor signals, so an endless loop is stopped by tracing.
"""

import io
import linecache
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from types import FrameType
from typing import Any, NamedTuple

# A call is stopped once it passes both limits. One slow line, such as an import, is no loop.
MOST_SECONDS = 4.0
MOST_INSTRUCTIONS = 50_000
# An untouched exercise, as whichever Python is running compiles it.
_STARTERS = [f"def f():{body}" for body in (" ...", "\n ...", "\n 'doc'", "\n 'doc'\n ...")]
_UNWRITTEN = {compile(text, "", "exec").co_consts[0].co_code for text in _STARTERS}


class Outcome(NamedTuple):
    """What a call returned and printed. If it gave no answer, `fault` says why."""

    answer: Any
    printed: str
    fault: str | None


class _Endless(BaseException):
    """Not an Exception, so that the reader's own ``except Exception`` lets it through."""


def _is_readers(frame: FrameType, function: Callable[..., Any]) -> bool:
    """Whether the frame runs `function` or a helper from the same notebook."""
    return frame.f_globals is getattr(function, "__globals__", None)


@contextmanager
def _traced(function: Callable[..., Any], unwritten: list[str]) -> Iterator[None]:
    """Stop an endless loop, and note each of the reader's `unwritten` functions that is called."""
    deadline, count = time.monotonic() + MOST_SECONDS, 0

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal count
        if not _is_readers(frame, function):
            return None
        if event == "return" and argument is None and frame.f_code.co_code in _UNWRITTEN:
            unwritten.append(frame.f_code.co_name)
        frame.f_trace_opcodes = True  # a loop on one line may give no line event
        count += 1
        if count > MOST_INSTRUCTIONS and time.monotonic() > deadline:
            raise _Endless
        return trace

    debugger = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(debugger)


def _readers_lines(error: BaseException, function: Callable[..., Any]) -> str:
    """The reader's lines that led to `error`, the outermost first and each once."""
    lines = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        if _is_readers(frame, function):
            source = linecache.getline(frame.f_code.co_filename, number or 0).strip()
            lines.append(f"\n    line {number}, in {frame.f_code.co_name}: {source}".rstrip(": "))
    return "".join(dict.fromkeys(lines))


def is_unwritten(function: Callable[..., Any], answer: Any) -> bool:
    """Whether the function still holds only its docstring and ``...``."""
    if answer is not None or not hasattr(function, "__code__"):
        return answer is ...
    return function.__code__.co_code in _UNWRITTEN


def call(function: Callable[..., Any], arguments: Iterable[Any]) -> Outcome:
    """Call the function, whether it returns, raises or never ends."""
    answer, fault, unwritten = None, None, list[str]()
    try:
        with redirect_stdout(io.StringIO()) as output, _traced(function, unwritten):
            answer = function(*arguments)
    except _Endless as error:
        fault = (
            f"yours was stopped after {MOST_SECONDS:g} seconds. Does a loop never end? It was at"
            + _readers_lines(error, function)
        )
    except Exception as error:
        fault = f"yours raises {type(error).__name__}: {error}" + _readers_lines(error, function)
    if answer is None and not fault:
        does = "prints, but returns" if output.getvalue() else "returns"
        fault = f"yours {does} nothing. Hand the answer back with return."
    if fault and unwritten:
        fault = f"yours needs {unwritten[0]}, which is not written yet. Write it first."
    return Outcome(answer, output.getvalue(), fault)
