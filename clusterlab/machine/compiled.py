"""Numba settings shared by every hot loop."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import njit
from numba.core import event

from clusterlab.progress import quiet

# Kernels never allocate, so they need no reference counting, which halves their compile time.
# There is no fastmath: a sum must have the same bits on every processor.
_compile: Any = partial(njit, nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep the result on disk."""
    try:
        return _compile(function, cache=True)
    except RuntimeError:  # Neither the package's folder nor the user's cache is writable.
        return _compile(function)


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
