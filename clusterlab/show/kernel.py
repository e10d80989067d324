"""Let a cell's HTML call the kernel that made it.

A displayed widget leaves "model not found" in a saved notebook once its kernel has gone. So the
widget here is never displayed. It only carries messages for HTML that also works without it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any
from uuid import uuid4

from clusterlab.show.page import source
from clusterlab.support.progress import in_kernel


@cache
def _widget_class() -> Any:
    from anywidget import AnyWidget  # Slow to import, and absent from Python in the browser.
    from traitlets import Unicode

    class Messenger(AnyWidget):
        _esm = source("kernel.js")
        address = Unicode().tag(sync=True)

    return Messenger


def connect(answer: Callable[[Any], Any]) -> str:
    """The attribute by which an element's ``pythonBehind`` reaches `answer`, from JSON to JSON."""
    if not in_kernel():
        return ""

    def reply(widget: Any, message: dict[str, Any], _buffers: object) -> None:
        try:
            outcome = {"result": answer(message["request"])}
        except KeyboardInterrupt:
            outcome = {"error": "Stopped: the kernel was interrupted."}
        except Exception as error:  # Jupyter would hide it in a log, and the control seem dead.
            outcome = {"error": f"{type(error).__name__}: {error}"}
        widget.send({"ticket": message["ticket"]} | outcome)

    address = uuid4().hex
    _widget_class()(address=address).on_msg(reply)
    return f' data-kernel="{address}"'
