import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import clusterlab as cl
from tests import oracles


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


ERRORS = (
    "from clusterlab.engine.distances import squared_errors; import numpy as np; "
    "print(squared_errors(np.full((1, 1), 3.0), np.zeros((1, 1)), np.zeros(1, int))[0])"
)


def test_the_cache_is_used_but_never_stale_and_may_be_damaged(run_a_copy, tmp_path):
    def run():
        result = run_a_copy(ERRORS)
        return float(result.stdout), result.stderr.count("compiling")

    assert [run(), run()] == [(9, 1), (9, 0)]
    (stored,) = tmp_path.rglob("*.nbc")
    whole = stored.read_bytes()
    stored.write_bytes(whole[:900] + b"?" * 9 + whole[909:])
    assert run() == (9, 1)
    # An upgrade that changes only a file from which the kernel takes code.
    formulas = tmp_path / "clusterlab/engine/formulas.py"
    formulas.write_text(formulas.read_text("utf-8").replace("step * step", "step**3"), "utf-8")
    assert run() == (27, 1)
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_with_a_full_disk(run_a_copy, tmp_path):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    assert float(run_a_copy(no_room + ERRORS).stdout) == 9
    assert not list(tmp_path.rglob("*.nbc"))


def test_with_nowhere_to_write_and_a_plain_processor(run_a_copy, tmp_path):
    # A file where a folder should be blocks writing even for root.
    for blocked in [*tmp_path.rglob("__init__.py"), tmp_path / "home"]:
        (blocked.parent / "__pycache__").touch()
    home, X = str(tmp_path / "__pycache__"), oracles.blobs(3000, 5, 9)
    np.save(tmp_path / "X.npy", X)
    fit = "cl.KMeans(9, search='none', n_init=1, random_state=0).fit(numpy.load('X.npy'))"
    code = f"import numpy; print({fit}.inertia_)"
    result = run_a_copy(code, HOME=home, XDG_CACHE_HOME=home, NUMBA_CPU_NAME="generic")
    assert (
        float(result.stdout)
        == cl.KMeans(9, search="none", n_init=1, random_state=0).fit(X).inertia_
    )
    assert not list(tmp_path.rglob("*.nbc"))


def test_with_compiling_turned_off(run_a_copy):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run_a_copy(ERRORS, NUMBA_DISABLE_JIT="1")
    assert "RuntimeError: NUMBA_DISABLE_JIT is set" in failure.value.stderr
