"""Numba's settings for every kernel, and the cache of compiled code."""

import gc
import hashlib
import math
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from ctypes import addressof, c_char
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import FunctionCache
from numba.core.compiler import Compiler

from clusterlab.support.files import write_atomically
from clusterlab.support.progress import quiet

if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
    raise RuntimeError(
        "NUMBA_DISABLE_JIT is set, but clusterlab's fits and its work on large data use vector "
        "instructions that only run compiled. Unset it, and restart Python."
    )

# Kernels never allocate, so they need no reference counting, which halves their compile time.
# There is no fastmath, which would reorder sums.
_compile: Any = partial(
    numba.njit, nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True
)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


# Numba looks only at a kernel's own file, but a kernel also holds code and constants from others.
_FOLDER = Path(__file__).parent
_SOURCES = sorted([*_FOLDER.glob("*.py"), *_FOLDER.with_name("core").glob("*.py")])
_VERSION = _digest(b"".join(map(Path.read_bytes, _SOURCES)))


class _Cache(FunctionCache):
    """One file for each compiled signature. One that cannot be read or written is a cache miss."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.folder = Path(self.cache_path)
        self.kernel_name = f"{function.__module__}.{function.__name__}"
        self._cache_file: Any = self  # Numba calls its ``load`` and ``save``.

    def _path(self, key: Any) -> Path:
        variant = _digest(repr((key, sys.version, numba.__version__)).encode())
        return self.folder / f"{self.kernel_name}.{_VERSION}.{variant}.nbc"

    def load(self, key: Any) -> Any:
        with suppress(OSError, zlib.error):  # zlib's checksum reveals any damage.
            return pickle.loads(zlib.decompress(self._path(key).read_bytes()))

    def save(self, key: Any, compiled: Any) -> None:
        content = zlib.compress(serialize.dumps(compiled), 1)
        write_atomically(self._path(key), lambda draft: draft.write_bytes(content))
        for path in self.folder.glob(f"{self.kernel_name}.*.nbc"):
            if _VERSION not in path.name:
                path.unlink()

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return sig, codegen.magic_tuple()  # The file's name already stands for the code.

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


@cache
def _say_so_once() -> None:
    if not quiet():
        print("clusterlab: compiling for this machine (first use only)...", file=sys.stderr)


class _ForKernels(Compiler):
    def compile_extra(self, function: Any) -> Any:
        _say_so_once()
        collecting = gc.isenabled()
        gc.disable()  # Looking for garbage would take a sixth of the time.
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep the result on disk."""
    compiled = _compile(function, pipeline_class=_ForKernels)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's cache is writable.
        compiled._cache = _Cache(function)
    return compiled


class _ForInlining(Compiler):
    """Stops at LLVM's IR, since each caller optimises its own copy and makes the machine code."""

    def define_pipelines(self) -> Any:
        library = self.state.library = self.state.targetctx.codegen().create_library("inlined")
        library._optimize_final_module = lambda: None
        library._finalize_final_module = partial(setattr, library, "_finalized", True)
        self.state.flags.no_compile = True
        return super().define_pipelines()

    def compile_extra(self, function: Any) -> Any:
        # Numba files a function under its entry point, so it needs one, though none is called.
        result = super().compile_extra(function)._replace(entry_point=[].clear)
        result.target_context.insert_user_function(
            result.entry_point, result.fndesc, [result.library]
        )
        return result


INLINING: Any = {"_nrt": False, "forceinline": True, "pipeline_class": _ForInlining}


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return _compile(function, no_cpython_wrapper=True, **INLINING)


def aligned(shape: tuple[int, ...], dtype: Any = np.float64) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector load is split."""
    # A spare page follows it, or prefetching would take cache lines from another thread's array.
    raw = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + 4096, np.uint8)
    return np.ndarray(shape, dtype, raw, -addressof(c_char.from_buffer(raw.data)) % 64)


def own_copy(centers: np.ndarray) -> np.ndarray:
    """Centres in the one form that kernels take, since Numba compiles anew for each."""
    return np.array(centers, np.float64, order="C")
