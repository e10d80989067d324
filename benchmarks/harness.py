"""Time several libraries on one piece of work, each in a process of its own."""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from numba.core import event

OURS = "clusterlab"
_RUNS, _SECONDS, _WARM_ROWS = 15, 1.0, 3000
BEFORE = "CLUSTERLAB_BEFORE"  # names another checkout, which is then timed too

# With these set, each library runs as it would on a processor without AVX-512.
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "FAISS_OPT_LEVEL": "avx2",
    "FAISS_SIMD_LEVEL": "AVX2",
}

# Separate processes keep one library's spinning threads and freed memory from affecting the next.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["sklearn.cluster", "numba"])


@dataclass(frozen=True)
class Result:
    name: str
    seconds: float
    outcome: Any
    megabytes: float | None = None

    def __str__(self) -> str:
        time = f"{self.seconds:.3g} s" if self.seconds >= 1 else f"{1000 * self.seconds:.3g} ms"
        outcome = f"{self.outcome:.7g}" if isinstance(self.outcome, float) else self.outcome
        memory = None if self.megabytes is None else f"{max(0, self.megabytes):,.0f} MB"
        return "; ".join(str(part) for part in (time, outcome, memory) if part)


@dataclass(frozen=True)
class Race:
    work: str
    results: list[Result]
    before: Result | None = None

    @property
    def ours(self) -> Result:
        return self.results[0]

    @property
    def fastest_peer(self) -> Result | None:
        return min(self.results[1:], key=lambda result: result.seconds, default=None)

    @property
    def ratio(self) -> float | None:
        return self.fastest_peer.seconds / self.ours.seconds if self.fastest_peer else None


def race(
    work: str,
    contenders: Mapping[str, Any],
    judge: Callable[..., Any],
    *inputs: Any,
) -> Race:
    """Time each ``contender(*inputs)``, ours first. ``judge(answer, *inputs)`` is not timed."""
    results = []
    with TemporaryDirectory() as folder:
        if isinstance(inputs[0], np.ndarray):
            np.save(path := Path(folder, "X.npy"), inputs[0])
            inputs = (path, *inputs[1:])
        earlier = {"before": contenders[OURS]} if BEFORE in os.environ else {}
        for name, contender in {**earlier, **contenders}.items():
            job = name, contender, judge, inputs
            results.append(_in_a_process(*job, True) or _in_a_process(*job, False))
    return Race(work, results[len(earlier) :], results[0] if earlier else None)


def _in_a_process(*job: Any) -> Any:
    with ProcessPoolExecutor(1, _PROCESSES) as process:
        return process.submit(_measure, *job).result()


def _measure(
    name: str, contender: Callable, judge: Callable, inputs: tuple, may_repeat: bool
) -> Result | None:
    """The median time, and how far the first run raised the resident memory.

    None if the warm-up missed a kernel. It is in the cache now, for a new process to load.
    """
    warnings.simplefilter("ignore")
    if name == "before":
        sys.path.insert(0, os.environ[BEFORE])
    os.environ["CLUSTERLAB_QUIET"] = "1"
    # Arrays come through a file, since unpickling them would itself set the peak.
    inputs = tuple(np.load(value) if isinstance(value, Path) else value for value in inputs)
    contender(*map(_a_little, inputs))
    if name == "before" and not Path(str(sys.modules[OURS].__file__)).is_relative_to(sys.path[0]):
        raise RuntimeError(f"{OURS} was not imported from {sys.path[0]}.")
    before, times = psutil.Process().memory_info().rss, list[float]()
    while len(times) < _RUNS and sum(times) < _SECONDS:
        with event.install_recorder("numba:compile") as compiled:
            start = time.perf_counter()
            answer = contender(*inputs)
            times.append(time.perf_counter() - start)
        if compiled.buffer and may_repeat:
            return None
        if len(times) == 1:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    return Result(name, statistics.median(times), judge(answer, *inputs), (peak - before) / 1e6)


def _a_little(value: Any) -> Any:
    """Enough of an input to load the code that will run on it."""
    if getattr(value, "shape", (0,))[0] > _WARM_ROWS:
        return value[:: value.shape[0] // _WARM_ROWS].copy()
    return value[:: max(1, len(value) // 8)] if isinstance(value, list) else value


def whole_process(module: str, call: str, cache: str, folder: str | None = None) -> float:
    """Seconds for Python to start, and make one call on 150 rows. ``folder`` is a checkout."""
    # An installed package has its bytecode, whatever the shell says.
    settings = {"NUMBA_CACHE_DIR": cache, "PYTHONDONTWRITEBYTECODE": "", "CLUSTERLAB_QUIET": "1"}
    data = "numpy.random.default_rng(0).random((150, 4))"
    command = [sys.executable, "-c", f"import numpy, {module}; X = {data}; {module}.{call}"]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True)
    return time.perf_counter() - start


def race_after_installing(work: str, call: str, peer: str | None = None) -> Race:
    """Whole processes, with nothing compiled yet."""

    def first(name: str, module: str, folder: str | None = None) -> Result:
        with TemporaryDirectory() as cache:
            whole_process(module, call.split("(")[0], cache, folder)  # It only imports.
            return Result(name, whole_process(module, call, cache, folder), None)

    results = [first(OURS, OURS), *([first("scikit-learn", peer)] if peer else [])]
    before = first("before", OURS, os.environ[BEFORE]) if BEFORE in os.environ else None
    return Race(work, results, before)
