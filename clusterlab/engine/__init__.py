"""Faster forms of the primitives in ``core``: everything compiled or threaded.

Importing this file loads nothing. Importing any other one here loads Numba.
"""

from importlib.util import find_spec

# NumPy does this many subtractions in a few milliseconds, which is not worth seconds of compiling.
SMALL_WORK = 2e6


def is_worthwhile(work: float) -> bool:
    """Whether work on this many numbers should be compiled. A browser has no Numba."""
    return work > SMALL_WORK and find_spec("numba") is not None
