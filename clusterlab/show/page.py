"""Deliver a document to the browser: as self-contained HTML, and as a live widget."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import anywidget
import ipywidgets
import traitlets

from clusterlab.show.pictures import DARK_PLOTS, Picture
from clusterlab.show.plots import PALETTE

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# MathJax would otherwise typeset a name such as "$5 to $10".
ROOT_CLASSES = "cl-root mathjax_ignore tex2jax_ignore"
Document = dict[str, Any]


def _source(*names: str) -> str:
    """Files of web/, without the indentation and comments that every output would repeat."""
    text = "".join((files(__package__) / "web" / name).read_text("utf-8") for name in names)
    return re.sub(r"^\s*(//.*\n|/\*.*\*/\n)?\s*", "", text, flags=re.MULTILINE)


@cache
def script(*extras: str) -> str:
    constants = f"const PALETTE = {json.dumps(PALETTE)}, ROOT_CLASSES = '{ROOT_CLASSES}';\n"
    return constants + _source("stage.js", "player.js", *extras, "mount.js")


@cache
def stylesheet() -> str:
    return _source("player.css").replace("\n", "") + DARK_PLOTS


def pack(document: Document) -> str:
    """JSON in which each distinct string stands once: recorded runs share most of theirs."""
    strings: dict[str, int] = {}

    def refer(value: Any) -> Any:
        if isinstance(value, str):
            return str(strings.setdefault(value, len(strings)))
        if isinstance(value, dict):
            return {key: refer(item) for key, item in value.items()}
        return [refer(item) for item in value] if isinstance(value, list) else value

    packed = json.dumps([refer(document), list(strings)], separators=(",", ":"), ensure_ascii=False)
    return packed.replace("<", "\\u003c")  # No user's text can then close the <script>.


class Exhibit(ABC):
    """Something that a cell displays, with or without a kernel behind it."""

    kind: str
    scripts: tuple[str, ...] = ()

    @abstractmethod
    def recorded(self) -> Document:
        """Everything that can be shown without a kernel."""

    @abstractmethod
    def still(self) -> Picture:
        """What shows where scripts do not run."""

    def widget(self) -> ipywidgets.Widget | None:
        """The live version, if a kernel adds anything."""
        return None

    @cached_property
    def _still(self) -> Picture:
        return self.still()

    def html(self) -> str:
        """A self-contained HTML fragment."""
        return (
            f'<div class="{ROOT_CLASSES}" data-kind="{self.kind}"><style>{stylesheet()}</style>'
            f"{self._still.html()}"
            f'<script type="application/json">{pack(self.recorded())}</script>'
            f"<script>(() => {{\n{script(*self.scripts)}mountRecorded('{self.kind}');\n}})()"
            "</script></div>"
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        bundle: dict[str, Any] = {"text/plain": repr(self), "text/html": self.html()}
        bundle["image/png"] = self._still.png()
        if (widget := self.widget()) is not None:
            bundle[WIDGET_VIEW] = {
                "version_major": 2,
                "version_minor": 0,
                "model_id": widget.model_id,
            }
        return bundle


class Screen(anywidget.AnyWidget):
    """Shows the document that `answer` gives to each request, from the browser or a control."""

    _esm = script("boards.js") + "export default { render };"
    _css = stylesheet()
    kind = traitlets.Unicode().tag(sync=True)
    document = traitlets.Unicode().tag(sync=True)

    def __init__(self, kind: str, answer: Callable[[list[Any]], Document]) -> None:
        super().__init__(kind=kind, layout={"width": "100%"})
        self._answer, self._shown, self._answers = answer, Document(), 0
        self.on_msg(lambda _widget, requests, _buffers: self.refresh(requests))
        self.refresh([])

    def refresh(self, requests: list[Any]) -> None:
        try:
            self._shown, error = self._answer(requests), ""
        except Exception as fault:  # Jupyter would hide it in a log, and the control seem dead.
            error = f"{type(fault).__name__}: {fault}"
        # The count makes even an unchanged answer arrive: the browser is waiting for it.
        self._answers += 1
        self.document = pack(self._shown | {"error": error, "answer": self._answers})
