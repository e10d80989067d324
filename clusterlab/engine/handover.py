"""Hand the parts of a job to waiting threads, without Python.

A hand-over through Python takes 0.1 ms, as long as a whole iteration on 100,000 points. Numba's own
``prange`` is as quick as this, but is not safe across both forks and threads on every platform.

The caller posts its job on a shared *board* and takes parts from the front, while workers take them
from the back. Each thread thus sees much the same rows every time, which are still in its cache.
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from clusterlab.engine.compiler import inlined, kernel
from clusterlab.engine.simd import intrinsic

PATIENCE = 5000  # Looks at the board before a worker sleeps: about a millisecond.

# The board. _OPEN holds three 16-bit numbers, so that one atomic step checks and claims a part:
# the first part that is left, the end of those left, and how many threads may take them.
_OPEN, _CALLERS, _UNFINISHED, _TOTAL, _TASK, _ARGS, _START, _STOP, _SIZE, _YIELD = range(10)
_FAILED = -(2**44)  # outweighs any count
_WORD = ir.IntType(64)
_TASK_TYPE = ir.FunctionType(_WORD, [_WORD] * 4)


class Part(NamedTuple):
    start: int
    stop: int
    thread: int  # Each has its own scratch space.


def new_board() -> np.ndarray:
    board = np.zeros(_YIELD + 1, np.int64)
    if sys.platform == "win32":
        give_way = ctypes.windll.kernel32.SwitchToThread
    else:
        give_way = ctypes.CDLL(None).sched_yield
    board[_YIELD] = ctypes.cast(give_way, ctypes.c_void_p).value or 0
    return board


def parallel(function: Callable[..., Any]) -> Any:
    """Compile ``function(*args, part)`` for ``threads.Parts.run``."""
    body = inlined(function)

    @intrinsic
    def as_task(typing: Any, args: Any) -> Any:
        """The addresses of a C function that calls the body, and of its arguments."""
        part = types.NamedUniTuple(types.int64, 3, Part)
        signature: Any = types.Dispatcher(body).get_call_type(typing, (*args, part), {})

        def lower(context: Any, builder: Any, outer: Any, values: Any) -> Any:
            compiled = body.overloads[signature.args]
            context.add_linking_libs([compiled.library])
            task = ir.Function(builder.module, _TASK_TYPE, "task")
            task.linkage, inner = "internal", ir.IRBuilder(task.append_basic_block())
            stored = cgutils.alloca_once_value(builder, values[0])
            given = cgutils.unpack_tuple(
                inner, inner.load(inner.inttoptr(task.args[0], stored.type))
            )
            given.append(cgutils.pack_array(inner, task.args[1:]))
            status, count = context.call_internal_no_propagate(
                inner, compiled.fndesc, signature, given
            )
            count = _WORD(0) if signature.return_type == types.none else count
            inner.ret(inner.select(status.is_error, _WORD(_FAILED), count))
            return cgutils.pack_array(
                builder, [builder.ptrtoint(at, _WORD) for at in (task, stored)]
            )

        return types.UniTuple(types.int64, 2)(args), lower

    def entry(board: np.ndarray, plan: tuple, *args: Any) -> int:
        return _lead(board, plan, as_task(args))

    entry.__module__, entry.__name__ = function.__module__, function.__name__
    entry.__qualname__ = f"{function.__name__}_in_parts"
    return kernel(entry)


def _slot(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, values[0]).data, values[1:2]
    )


@intrinsic
def read(_: Any, array: Any, index: Any) -> Any:
    """``array[index]``, which another thread may be changing."""
    return types.int64(array, types.intp), lambda *at: at[1].load_atomic(_slot(*at), "seq_cst", 8)


@intrinsic
def fetch_and_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to ``array[index]`` atomically, and return what was there."""
    signature = types.int64(array, types.intp, types.int64)
    return signature, lambda *at: at[1].atomic_rmw("add", _slot(*at), at[3][2], "seq_cst")


@intrinsic
def _replace(_: Any, array: Any, index: Any, old: Any, new: Any) -> Any:
    """Compare and swap."""
    signature = types.boolean(array, types.intp, types.int64, types.int64)
    return signature, lambda *at: at[1].extract_value(
        at[1].cmpxchg(_slot(*at), *at[3][2:], "seq_cst"), 1
    )


@intrinsic
def _call(_: Any, address: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.call(builder.inttoptr(values[0], _TASK_TYPE.as_pointer()), values[1:])

    return types.int64(*[types.int64] * 5), lower


@inlined
def _take_a_part(board: np.ndarray, thread: int) -> bool:
    """Returns whether there was one. If not, any other thread that needs this core may have it."""
    state = read(board, _OPEN)
    front, back, threads = state >> 32, state >> 16 & 0xFFFF, state & 0xFFFF
    if front == back or thread >= threads:
        _call(board[_YIELD], 0, 0, 0, 0)
        return False
    if _replace(board, _OPEN, state, state - (1 << 16) if thread else state + (1 << 32)):
        # The job cannot end before this part does, so the rest of the board is safe to read.
        start = board[_START] + board[_SIZE] * (back - 1 if thread else front)
        stop = start + board[_SIZE] if start + board[_SIZE] < board[_STOP] else board[_STOP]
        fetch_and_add(board, _TOTAL, _call(board[_TASK], board[_ARGS], start, stop, thread))
        fetch_and_add(board, _UNFINISHED, start - stop)
    return True


@inlined
def _lead(board: np.ndarray, plan: tuple, task: tuple) -> int:
    start, stop, size, threads = plan
    if threads == 1 or not _replace(board, _CALLERS, 0, 1):  # Another caller has the workers.
        return _call(task[0], task[1], start, stop, 0)
    board[_TASK], board[_ARGS] = task
    board[_TOTAL], board[_UNFINISHED] = 0, stop - start
    board[_START], board[_STOP], board[_SIZE] = start, stop, size
    _replace(board, _OPEN, board[_OPEN], (stop - start + size - 1) // size << 16 | threads)
    while read(board, _UNFINISHED):
        _take_a_part(board, np.int64(0))
    total = board[_TOTAL]
    fetch_and_add(board, _CALLERS, -1)
    return total


@kernel
def work(board: np.ndarray, is_awake: np.ndarray, thread: int, patience: int) -> None:
    """Take parts of any job, until there have been none for so many looks."""
    is_awake[0], looks = True, 0
    while looks < patience:
        looks = 0 if _take_a_part(board, thread) else looks + 1
    is_awake[0] = False
