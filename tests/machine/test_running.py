"""Threads, processes, interrupts, progress and compilation."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import clusterlab as cl
from clusterlab import progress
from clusterlab.machine import threads
from tests import oracles


def fingerprint(_=None):
    X = oracles.blobs(5000, 20, 7, spread=6)
    models = [cl.KMeans(7, random_state=0), cl.KMedoids(7, search="none", n_init=1, random_state=0)]
    fits = [(m.fit(X).cluster_centers_.tobytes(), m.labels_.tobytes(), m.inertia_) for m in models]
    return fits, cl.silhouette(X, models[0].labels_)


@pytest.fixture(scope="module")
def usual():
    return fingerprint()


@pytest.mark.parametrize("count", [1, 5])
def test_the_thread_count_changes_no_bit(monkeypatch, usual, count):
    monkeypatch.setattr(threads, "thread_count", lambda: count)
    monkeypatch.setattr(threads, "WORTH_A_THREAD", 30_000)
    assert fingerprint() == usual


def test_fits_from_several_threads(usual):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fingerprint, range(3))) == [usual] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fits_in_a_forked_worker(usual):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fingerprint).get(timeout=120) == usual


def test_an_interrupt_abandons_the_remaining_parts():
    started = []

    def job(start, stop):
        started.append(start)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        threads.spread(job, 10**6, work=1e12)
    assert 1 <= len(started) <= threads.thread_count()


@pytest.mark.parametrize(
    ("delay", "quiet", "shown"), [(0, "", True), (0, "1", False), (1e9, "", False)]
)
def test_only_long_work_shows_a_bar(monkeypatch, capsys, delay, quiet, shown):
    monkeypatch.setattr(progress, "DELAY", delay)
    monkeypatch.setenv("CLUSTERLAB_QUIET", quiet)
    cl.KMeans(3).fit(oracles.TEN)
    printed = capsys.readouterr().err
    assert ("KMeans:" in printed) == shown
    assert "Searching" not in printed


@pytest.fixture
def run_a_copy(tmp_path):
    package = tmp_path / "clusterlab"
    shutil.copytree(Path(cl.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA", "CLUSTERLAB"))}

    def run(code, **environment):
        command = [sys.executable, "-c", f"import clusterlab as cl; {code}"]
        options = {"capture_output": True, "text": True, "check": True}
        return subprocess.run(command, cwd=tmp_path, env=inherited | environment, **options)

    return run


def test_only_the_first_process_compiles_and_it_says_so(run_a_copy):
    # Every kernel runs, so each must load from the cache without Numba's compiler.
    code = (
        "import numpy; X = numpy.random.default_rng(0).random((99, 3)); "
        "fits = [each(4, select='q', random_state=0).fit(X) for each in (cl.KMeans, cl.KMedoids)]; "
        "print([fit.inertia_ for fit in fits])"
    )
    first, second = run_a_copy(code), run_a_copy(code)
    assert first.stderr.count("compiling") == 1
    assert "compiling" not in second.stderr
    assert first.stdout == second.stdout


def test_with_nowhere_to_write_and_a_plain_processor(run_a_copy, tmp_path):
    # A file where a folder should be blocks writing even for root.
    for blocked in [*tmp_path.rglob("__init__.py"), tmp_path / "home"]:
        (blocked.parent / "__pycache__").touch()
    home, X = str(tmp_path / "__pycache__"), oracles.blobs(300, 5, 9)
    np.save(tmp_path / "X.npy", X)
    code = "import numpy; print(cl.KMeans(9, random_state=0).fit(numpy.load('X.npy')).inertia_)"
    result = run_a_copy(code, HOME=home, XDG_CACHE_HOME=home, NUMBA_CPU_NAME="generic")
    assert float(result.stdout) == cl.KMeans(9, random_state=0).fit(X).inertia_
    assert not list(tmp_path.rglob("*.nbi"))
