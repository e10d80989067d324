import multiprocessing
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import clusterlab as cl
from clusterlab.engine import threads
from tests import oracles


def fingerprint(_=None):
    X = oracles.blobs(5000, 20, 7, spread=6)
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
    monkeypatch.setattr(threads, "WORTH_A_THREAD", 10_000)
    most, run = Counter(), threads.Parts.run

    def counting(parts, kernel, *args):
        most[kernel.__module__] = max(most[kernel.__module__], parts.threads)
        return run(parts, kernel, *args)

    monkeypatch.setattr(threads.Parts, "run", counting)
    assert fingerprint() == usual
    assert len(most) == 6
    assert min(most.values()) >= min(count, 2)


@pytest.mark.parametrize(
    ("setting", "environment"),
    [
        ("threadpoolctl.threadpool_limits(1)", {}),
        ("numba.set_num_threads(1)", {}),
        ("joblib.cpu_count = lambda: 1", {}),  # as under a container's quota
        ("", {"OMP_NUM_THREADS": "1,1"}),
        ("", {"NUMBA_NUM_THREADS": "1"}),
    ],
)
def test_limits_on_threads_hold(setting, environment):
    code = (
        f"import joblib, numba, numpy, threading, threadpoolctl, clusterlab; {setting}\n"
        "clusterlab.distance_table(numpy.ones((100_000, 8)), numpy.ones((50, 8)))\n"
        "print(threading.active_count())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment)
    assert int(printed) == 1


def test_fits_from_several_threads(usual):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fingerprint, range(3))) == [usual] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fits_in_a_forked_worker(usual):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fingerprint).get(timeout=120) == usual


def test_long_work_returns_to_python_often_so_that_an_interrupt_ends_it():
    started = []

    def kernel(board, plan):
        started.append(plan)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        threads.Parts(10**6, work=1e12).run(kernel)
    ((start, stop, *_),) = started
    assert 0 < stop - start <= 200 * threads.thread_count()
