"""Run a kernel over ranges of rows on several threads."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from numba import config

from clusterlab.progress import heartbeat

Result = TypeVar("Result")

# Work is counted in rough processor cycles.
WORTH_A_THREAD = 400_000
_LONGEST_PART = 200_000_000  # Python sees Ctrl-C only between parts.


def thread_count() -> int:
    """All usable cores, unless ``OMP_NUM_THREADS`` or ``NUMBA_NUM_THREADS`` asks for fewer."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    cores: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return max(1, min(int(asked), cores)) if asked.isdigit() else cores


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="clusterlab", max_workers=os.cpu_count())


if hasattr(os, "register_at_fork"):  # A forked child inherits the pool without its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def spread(job: Callable[[int, int], Result], n: int, work: float, unit: int = 32) -> list[Result]:
    """Call ``job(start, stop)`` on parts of ``range(n)``, and list the results in order.

    ``work`` estimates the whole job, and parts start at multiples of ``unit``. Where they are
    cut depends on the machine, so no result may depend on it.
    """
    if work < 2 * WORTH_A_THREAD:
        return [job(0, n)]
    threads = min(thread_count(), int(work // WORTH_A_THREAD))
    parts = threads * (1 + int(work // (threads * _LONGEST_PART)))
    size = -(-n // (parts * unit)) * unit
    pending = iter(range(0, n, size))
    results: dict[int, Result] = {}

    def drain() -> None:
        for start in pending:
            results[start] = job(start, min(start + size, n))
            heartbeat()

    others = [_pool().submit(drain) for _ in range(threads - 1)]
    try:
        drain()
    finally:
        deque(pending, maxlen=0)
        for other in others:
            if not other.cancel():
                other.result()
    return [results[start] for start in sorted(results)]
