"""Run a kernel over the parts of a range, on the standard library's threads."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any

import joblib
import numba
from threadpoolctl import ThreadpoolController

from clusterlab.engine import tuning
from clusterlab.support.progress import heartbeat

Part = tuple[int, int]  # start and stop


@cache
def _machine() -> tuple[int, list[Any]]:
    """The cores that affinity and a container's quota allow, and the BLAS and OpenMP pools."""
    # A library that was built without threads reports one, which is no limit that anybody set.
    pools, serial = ThreadpoolController().lib_controllers, ("disabled", "sequential")
    return joblib.cpu_count(), [p for p in pools if getattr(p, "threading_layer", "") not in serial]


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


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "clusterlab")


if hasattr(os, "register_at_fork"):  # A forked child inherits the pool without its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _submit(*call: Any) -> Future[int] | None:
    """None while Python is shutting down, when the pool takes no more work."""
    try:
        return _pool().submit(*call)
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
        return None


class Parts:
    """``range(n)``, shared among as many threads as the whole ``work`` is worth.

    ``scratch()`` makes the working space of one thread. Where parts are cut, and which thread takes
    which, varies. No result may depend on it.
    """

    def __init__(
        self,
        n: int,
        work: float,
        scratch: Callable[[], Any] | None = None,
        parts_a_thread: int = tuning.PARTS_A_THREAD,
    ) -> None:
        self.threads = min(thread_count(), n) if work >= 2 * tuning.WORTH_A_THREAD else 1
        self._n, self._most = n, self.threads * parts_a_thread if self.threads > 1 else 1
        self._scratch = [(scratch(),) if scratch else () for _ in range(self.threads)]
        self.expect(work)

    def expect(self, work: float) -> None:
        """Cut the range for so much work in the next runs."""
        n, worth = self._n, min(self._most, int(work // tuning.WORTH_A_THREAD))
        count = min(n, max(worth, 1 + int(work // tuning.LONGEST_CALL)))
        self._ranges = [(n * i // count, n * (i + 1) // count) for i in range(count)]

    def run(self, kernel: Callable[..., int | None], *args: Any) -> int:
        """Call ``kernel(*args, [scratch,] part)`` on every part, and add up its counts."""
        if len(self._ranges) == 1:
            return kernel(*args, *self._scratch[0], self._ranges[0]) or 0
        pending = deque(self._ranges)

        def work(take: Callable[[], Part], scratch: tuple) -> int:
            total = 0
            while True:
                try:
                    part = take()
                except IndexError:
                    return total
                total += kernel(*args, *scratch, part) or 0
                heartbeat()

        # The caller starts at once, and needs no help to finish. It works from the front and the
        # pool from the back, so each sees much the same rows every time, still in its cache.
        try:
            helpers = [_submit(work, pending.pop, own) for own in self._scratch[1 : len(pending)]]
            total = work(pending.popleft, self._scratch[0])
        finally:
            pending.clear()
        return total + sum(each.result() for each in helpers if each and not each.cancel())
