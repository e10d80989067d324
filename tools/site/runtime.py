"""What runs in the reader's browser: Pyodide, NumPy, clusterlab and the editor."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

import clusterlab as cl
from tools.notebooks import ROOT

HERE = Path(__file__).parent
NODE_MODULES = ROOT / "node_modules"
# Beside npm's packages, so that one folder holds every download and `npm ci` clears them all.
WHEELS = NODE_MODULES / ".wheels"
PINS = [ROOT / "package.json", ROOT / "package-lock.json", HERE / "wheels.txt"]
# worker.js fetches these itself, to report progress. It imports the two modules.
PYODIDE_DATA = ["pyodide.asm.wasm", "python_stdlib.zip"]
PYODIDE_MODULES = ["pyodide.mjs", "pyodide.asm.mjs"]


def download() -> None:
    """Fetch the pinned packages from their registries, unless they are here already."""
    stamp = WHEELS / hashlib.sha256(b"".join(path.read_bytes() for path in PINS)).hexdigest()
    if stamp.exists():
        return
    subprocess.run(["npm", "ci", "--include=dev", "--no-audit", "--no-fund"], cwd=ROOT, check=True)
    info = pyodide_info()
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    target = [f"--platform=pyemscripten_{info['abi_version']}_wasm32"]
    target.append(f"--python-version={info['python']}")
    subprocess.run([*pip, *target, "-r", str(PINS[-1]), "-d", str(WHEELS)], check=True)
    stamp.touch()


def pyodide_info() -> dict[str, str]:
    return json.loads((NODE_MODULES / "pyodide/pyodide-lock.json").read_bytes())["info"]


def library_files() -> list[Path]:
    """clusterlab's source, without anything that running it leaves behind."""
    patterns = ("**/*.py", "**/*.js", "**/*.css", "**/py.typed")
    return sorted({path for pattern in patterns for path in (ROOT / "clusterlab").glob(pattern)})


def kernel_files() -> Iterator[tuple[str, bytes]]:
    """The name and content of each file that the page's kernel is made of."""
    yield "tools/__init__.py", b""
    for path in sorted(HERE.glob("page_*.py")):
        yield path.relative_to(ROOT).as_posix(), path.read_bytes()
    iris = io.BytesIO()
    np.savez(iris, *cl.datasets.iris())
    yield "tools/site/iris.npz", iris.getvalue()


def importable_files() -> Iterator[tuple[str, bytes]]:
    """The name and content of each file in the page's site-packages."""
    for wheel in sorted(WHEELS.glob("*.whl")):
        with ZipFile(wheel) as archive:
            for name in archive.namelist():
                # Tests, type stubs and C headers are 40% of NumPy's wheel.
                if name.endswith((".py", ".so")) and "/tests/" not in name:
                    yield name, archive.read(name)
    for path in library_files():
        yield path.relative_to(ROOT).as_posix(), path.read_bytes()
    yield from kernel_files()


def write_runtime(folder: Path) -> None:
    """Fill `folder` with the files that worker.js loads, and the editor."""
    download()
    folder.mkdir(parents=True)
    for name in PYODIDE_DATA + PYODIDE_MODULES:
        shutil.copyfile(NODE_MODULES / "pyodide" / name, folder / name)
    with ZipFile(folder / "packages.zip", "w", ZIP_DEFLATED) as archive:
        for name, content in importable_files():
            archive.writestr(name, content)
    sizes = {name: (folder / name).stat().st_size for name in [*PYODIDE_DATA, "packages.zip"]}
    manifest = {"sizes": sizes, "lock": {"info": pyodide_info(), "packages": {}}}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    options = ["--bundle", "--minify", "--log-level=warning", "--global-name=clusterlabEditor"]
    bundle = [str(HERE / "editor.js"), *options, f"--outfile={folder / 'editor.js'}"]
    subprocess.run([str(NODE_MODULES / ".bin/esbuild"), *bundle], check=True)
