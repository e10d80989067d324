import multiprocessing
import os
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numba
import numpy as np
import pytest
import threadpoolctl

import clusterlab as cl
from clusterlab.engine import swaps, threads, tuning
from tests import oracles


def fingerprint(_=None):
    X = oracles.blobs(2500, 20, 7, spread=6)
    models = [
        cl.KMeans(40, random_state=0),
        cl.KMedoids(7, search="none", n_init=1, random_state=0),
    ]
    fits = [(m.fit(X).cluster_centers_.tobytes(), m.labels_.tobytes(), m.inertia_) for m in models]
    return fits, cl.silhouette(X, models[0].labels_)


@pytest.fixture(scope="module")
def usual():
    return fingerprint()


@pytest.mark.parametrize("count", [1, 5])
def test_the_thread_count_changes_no_bit(monkeypatch, usual, count):
    monkeypatch.setattr(threads, "thread_count", lambda: count)
    monkeypatch.setattr(tuning, "WORTH_A_THREAD", 2000)
    monkeypatch.setattr(swaps, "LULL", 1 if count > 1 else 10**15)
    most, run = Counter(), threads.Parts.run

    def counting(parts, kernel, *args):
        most[kernel.__module__] = max(most[kernel.__module__], parts.threads)
        return run(parts, kernel, *args)

    monkeypatch.setattr(threads.Parts, "run", counting)
    assert fingerprint() == usual
    assert len(most) == 6
    assert min(most.values()) >= min(count, 2)


def printed(code, **environment):
    command, environment = [sys.executable, "-c", code], os.environ | environment
    return subprocess.check_output(command, env=environment, text=True).split()


def test_limits_on_threads_hold(monkeypatch):
    with threadpoolctl.threadpool_limits(1):
        assert threads.Parts(100, 1e9).threads == 1
    with monkeypatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1,1")
        assert threads.Parts(100, 1e9).threads == 1
    with monkeypatch.context() as patch:
        patch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
        assert threads.Parts(100, 1e9).threads == 1
    # This starts Numba's own threads, which cannot be stopped again.
    code = "import numba; numba.set_num_threads(1); from clusterlab.engine import threads"
    assert printed(f"{code}; print(threads.thread_count())") == ["1"]


@pytest.mark.parametrize(
    ("cores", "layer", "count"),
    [(4, "disabled", 4), (4, "sequential", 4), (4, "pthreads", 1), (2, "disabled", 2)],
)
def test_a_blas_built_without_threads_is_no_limit(monkeypatch, cores, layer, count):
    pools = SimpleNamespace(lib_controllers=[SimpleNamespace(num_threads=1, threading_layer=layer)])
    monkeypatch.setattr(threads, "ThreadpoolController", lambda: pools)
    monkeypatch.setattr(threads, "_machine", threads._machine.__wrapped__)
    monkeypatch.setattr(threads.joblib, "cpu_count", lambda: cores)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 8)
    monkeypatch.setattr(numba, "get_num_threads", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert threads.thread_count() == count


def test_every_part_is_done_once_with_scratch_of_its_own(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 3)

    def visit(visits, busy, part):
        assert busy.acquire(blocking=False)
        visits[slice(*part)] += 1
        busy.release()
        return part[1] - part[0]

    for n in 1, 2, 7, 5000:
        for work in 0, 3 * tuning.WORTH_A_THREAD, 1e11:
            assert threads.Parts(n, work, threading.Lock).run(visit, visits := np.zeros(n)) == n
            assert (visits == 1).all()


def test_the_pool_takes_parts_and_its_errors_are_raised(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 2)
    caller, helped = threading.current_thread(), threading.Event()

    def kernel(part):
        if threading.current_thread() is not caller:
            helped.set()
            raise ZeroDivisionError
        assert helped.wait(60)

    with pytest.raises(ZeroDivisionError):
        threads.Parts(2, 1e7).run(kernel)


def test_fits_after_the_main_thread_and_at_exit():
    code = """
import atexit, threading, numpy, clusterlab
from clusterlab.engine import threads
threads.thread_count = lambda: 2
model = clusterlab.KMeans(20, search="none", n_init=1, random_state=0)
def fit():
    print(model.fit(numpy.random.default_rng(0).random((20_000, 2))).inertia_)
fit()
atexit.register(fit)
threading.Thread(target=lambda: (threading.main_thread().join(), fit())).start()
"""
    first, *later = printed(code)
    assert later == [first, first]


def test_the_very_first_fit_may_come_at_exit():
    fit = "lambda: print(clusterlab.KMeans(2).fit([[0], [2], [10]]).inertia_)"
    assert printed(f"import atexit, clusterlab; atexit.register({fit})") == ["2.0"]


def test_fits_from_several_threads(usual):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fingerprint, range(3))) == [usual] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fits_in_a_forked_worker(usual):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fingerprint).get(timeout=120) == usual


def test_long_work_returns_to_python_often_so_that_an_interrupt_ends_it(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 1)
    started = []

    def kernel(part):
        started.append(part)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        threads.Parts(10**6, work=1e12).run(kernel)
    assert started == [(0, 199)]
