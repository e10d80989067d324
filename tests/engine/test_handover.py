import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from clusterlab.engine import threads
from clusterlab.engine.handover import parallel
from clusterlab.engine.threads import Parts


@parallel
def visit(visits, visitors, part):
    for i in range(part.start, part.stop):
        if visits[i] < 0:
            raise ValueError
        visits[i] += 1
        visitors[i] = part.thread
    return part.stop - part.start


@pytest.fixture(autouse=True)
def six_threads(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 6)


def many_jobs(seed):
    """Each index is visited once, and only by a thread that has scratch space."""
    rng = np.random.default_rng(seed)
    for _ in range(1500):
        n = int(rng.choice([1, 2, 7, 49, 5000]))
        parts = Parts(n, threads.WORTH_A_THREAD * rng.choice([1, 2, 3, 6, 10**5]))
        visits, visitors = np.zeros((2, n), int)
        assert parts.run(visit, visits, visitors) == n
        assert (visits == 1).all()
        assert visitors.max() < parts.threads


def test_jobs_of_changing_size_from_one_caller_and_from_several():
    many_jobs(0)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(many_jobs, range(3)))


def test_workers_take_parts_then_sleep_and_wake_again():
    for _ in range(2):
        visits, visitors = np.zeros((2, 2_000_000), int)
        deadline = time.monotonic() + 60
        while not visitors.any():
            Parts(len(visits), 1e7).run(visit, visits, visitors)
            assert time.monotonic() < deadline
        while any(worker.is_awake for worker in threads._workers.values()):
            time.sleep(0.01)
            assert time.monotonic() < deadline


@pytest.mark.parametrize("place", [0, -1])
def test_a_failure_in_any_part_is_raised_and_the_next_job_runs(place):
    visits, visitors = np.zeros((2, 100_000), int)
    visits[place] = -1
    with pytest.raises(RuntimeError, match="kernel failed"):
        Parts(len(visits), 1e7).run(visit, visits, visitors)
    assert Parts(len(visits), 1e7).run(visit, visits * 0, visitors) == len(visits)
