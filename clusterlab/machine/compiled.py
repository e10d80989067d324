"""Numba settings shared by every hot loop."""

import sys
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any

import numpy as np
from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache

from clusterlab.progress import quiet

# Kernels never allocate, so they need no reference counting, which halves their compile time.
# There is no fastmath: a sum must have the same bits on every processor.
_compile: Any = partial(njit, nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)


class _QuickCache(FunctionCache):
    """Loads a kernel without first importing all of Numba's compiler, a fifth of a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        loader = copy(target_context)
        loader.refresh = lambda: None
        return super().load_overload(sig, loader)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep the result on disk."""
    compiled = _compile(function)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's cache is writable.
        compiled._cache = _QuickCache(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return _compile(function, forceinline=True, no_cpython_wrapper=True)


def read_only(array: np.ndarray) -> np.ndarray:
    """A read-only view. Numba would compile once for writable input and again for read-only."""
    if not array.flags.writeable:
        return array
    view = array.view()
    view.setflags(write=False)
    return view


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, compiling: Any) -> None:
        ours = compiling.data["dispatcher"].py_func.__module__.startswith("clusterlab.")
        if ours and not self.said and not quiet():
            self.said = True
            print("clusterlab: compiling for this machine (first use only)...", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
