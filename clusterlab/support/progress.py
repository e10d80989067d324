"""One progress bar for long work, in Jupyter or a terminal."""

import os
import sys
from contextvars import ContextVar
from time import monotonic
from typing import Any, Self

DELAY = 2.0
_STYLE = {"total": 1.0, "leave": False, "miniters": 0, "bar_format": "{l_bar}{bar}| {elapsed}"}
_innermost: ContextVar["Progress | None"] = ContextVar("progress", default=None)


def quiet() -> bool:
    """Whether ``CLUSTERLAB_QUIET`` silences bars and notices."""
    return os.environ.get("CLUSTERLAB_QUIET", "") not in ("", "0")


def heartbeat() -> None:
    """Let this thread's bar appear, or update its clock, during work of unknown length."""
    if progress := _innermost.get():
        progress.advance(0)


def in_kernel() -> bool:
    """Whether this code runs in a Jupyter kernel."""
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class _OutputLine:
    """A file for the bar in a notebook, where a wiped line of stderr would stay as a pink block."""

    def __init__(self) -> None:
        from IPython.display import display

        self._output = display({}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self._output.update({"text/plain": text.strip()} if text.strip() else {}, raw=True)


class Progress:
    """A bar that appears once the work has taken ``DELAY`` seconds.

    A nested ``Progress`` draws nothing: it fills in the current step of the one around it.
    """

    def __init__(self, description: str, total: float | None = None) -> None:
        self.description, self.total, self.done = description, total, 0.0
        self._bar: Any = None

    def __enter__(self) -> Self:
        self._outer, self._began = _innermost.get(), monotonic()
        self._token = _innermost.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        _innermost.reset(self._token)
        if self._bar is not None:
            self._bar.close()

    def advance(self, n: float = 1) -> None:
        """Count ``n`` more steps as done."""
        self.done += n
        self._show(0.0)

    def appear(self) -> None:
        """Show the bar now, before a wait during which it could not appear by itself."""
        self._began -= DELAY
        self.advance(0)

    def _show(self, part_of_step: float) -> None:
        share = min(1.0, (self.done + part_of_step) / self.total) if self.total else 0.0
        if self._outer is not None:
            self._outer._show(share)
        elif self._bar is not None:
            self._bar.update(max(0.0, share - self._bar.n))
        elif monotonic() - self._began >= DELAY and not quiet():
            from tqdm import tqdm  # Plain text: a widget would not outlive its kernel.

            file = _OutputLine() if in_kernel() else None
            self._bar = tqdm(desc=self.description, file=file, **_STYLE)
