"""Run a kernel over parts of a range on several threads."""

import math
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any

import joblib
import numba
import numpy as np
from threadpoolctl import ThreadpoolController

from clusterlab.engine import handover
from clusterlab.engine.compiler import aligned
from clusterlab.support.progress import heartbeat

# Work is counted in rough processor cycles.
WORTH_A_THREAD = 60_000  # About the time that Python takes to call one.
_LONGEST_CALL = 200_000_000  # for each thread. Python sees Ctrl-C only between calls.
_NOTICEABLE = 500_000  # Less work than this is not worth a look at the progress bar's clock.
_PARTS_A_THREAD = 8  # Some parts take far longer than others.
# Bytes between two threads' scratch. A processor prefetches past what its own thread uses, and
# would keep taking those cache lines from the other thread.
_GAP = 8192


@cache
def _machine() -> tuple[int, list[Any]]:
    """The cores that affinity and a container's quota allow, and the BLAS and OpenMP pools."""
    return joblib.cpu_count(), ThreadpoolController().lib_controllers


def thread_count() -> int:
    """The lowest limit that has been set on threads, in any of the usual ways."""
    cores, pools = _machine()
    limits = [cores, numba.config.NUMBA_NUM_THREADS]  # type: ignore[attr-defined]
    limits += [pool.num_threads for pool in pools]
    if (asked := os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()).isdigit():
        limits.append(int(asked))
    with suppress(ValueError):  # Numba's own threads have not started, and asking would start them.
        numba.threading_layer()
        limits.append(numba.get_num_threads())
    return max(1, min(filter(None, limits)))


class _Worker:
    """A thread that waits in compiled code for a moment after each job, and then sleeps."""

    def __init__(self, number: int) -> None:
        self.is_awake = np.zeros(1, bool)
        self._work = partial(handover.work, _board, self.is_awake, number)
        self._thread, self._waking = ThreadPoolExecutor(1, "clusterlab"), Future[None]()
        self._work(0)  # Compile here, so that no fork finds the compiler busy.

    def wake(self) -> None:
        if not self.is_awake[0]:
            self._waking.cancel()
            self._waking = self._thread.submit(self._work, handover.PATIENCE)


_board, _workers = handover.new_board(), dict[int, _Worker]()


def _start_afresh() -> None:
    _board[:] = handover.new_board()
    _workers.clear()


if hasattr(os, "register_at_fork"):  # A forked child inherits a job and workers without threads.
    os.register_at_fork(after_in_child=_start_afresh)


class Parts:
    """``range(n)``, shared among as many threads as the whole ``work`` is worth.

    Without ``n``, there is one part for each thread. Where parts are cut, and which thread takes
    which, varies. No result may depend on it.
    """

    def __init__(self, n: int | None, work: float) -> None:
        self.threads, self._is_long = 1, work > _NOTICEABLE
        if work < 2 * WORTH_A_THREAD:
            self._plans = [(0, 1 if n is None else n, 1, 1)]
            return
        self.threads = threads = min(thread_count(), int(work // WORTH_A_THREAD), n or 2**15)
        n = threads if n is None else n
        a_call = max(threads, math.ceil(n / math.ceil(work / threads / _LONGEST_CALL)))
        a_part = math.ceil(a_call / threads / _PARTS_A_THREAD)
        self._plans = [(at, min(at + a_call, n), a_part, threads) for at in range(0, n, a_call)]

    def scratch(self, shape: tuple[int, ...], dtype: Any = np.float64) -> np.ndarray:
        """An array for each thread, with more rows than were asked for."""
        rows, *row = shape
        rows += _GAP // (math.prod(row) * np.dtype(dtype).itemsize)
        return (aligned if row else np.empty)((self.threads, rows, *row), dtype)

    def run(self, kernel: Callable[..., int], *args: Any) -> int:
        """Call a ``parallel`` kernel on every part, and add up the counts that it returns."""
        total = 0
        for plan in self._plans:
            for number in range(1, self.threads):
                (_workers.get(number) or _workers.setdefault(number, _Worker(number))).wake()
            total += kernel(_board, plan, *args)
            if self._is_long:
                heartbeat()
        if total < 0:
            raise RuntimeError("A kernel failed. This is a fault in clusterlab.")
        return total
