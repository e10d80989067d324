"""What a cell displays: a document for the browser, inside self-contained HTML."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.resources import files
from numbers import Real
from typing import Any

from clusterlab.show.pictures import DARK_PLOTS, Picture
from clusterlab.show.plots import PALETTE

# MathJax would otherwise typeset a name such as "$5 to $10".
ROOT_CLASSES = "cl-root mathjax_ignore tex2jax_ignore"
Document = dict[str, Any]


def source(*names: str) -> str:
    """Files of web/, without the indentation and comments that every output would repeat."""
    text = "".join((files(__package__) / "web" / name).read_text("utf-8") for name in names)
    return re.sub(r"^\s*(//.*\n|/\*.*\*/\n)?\s*", "", text, flags=re.MULTILINE)


@cache
def script(*extras: str) -> str:
    constants = f"const PALETTE = {json.dumps(PALETTE)}, ROOT_CLASSES = '{ROOT_CLASSES}';\n"
    return constants + source("stage.js", "player.js", *extras, "mount.js")


@cache
def stylesheet() -> str:
    return source("player.css").replace("\n", "") + DARK_PLOTS


def pack(document: Document) -> str:
    """JSON in which each distinct string stands once: recorded runs share most of theirs."""
    strings: dict[str, int] = {}

    def refer(value: Any) -> Any:
        if isinstance(value, str):
            return str(strings.setdefault(value, len(strings)))
        if isinstance(value, dict):
            return {key: refer(item) for key, item in value.items()}
        return [refer(item) for item in value] if isinstance(value, list) else value

    packed = json.dumps([refer(document), list(strings)], separators=(",", ":"))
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
        return {"text/plain": repr(self), "text/html": self.html(), "image/png": self._still.png()}


class Control:
    """One argument and its choices: a slider over numbers, otherwise buttons."""

    def __init__(self, name: str, choices: Iterable[Any], default: Any = None) -> None:
        if isinstance(choices, str) or not isinstance(choices, Iterable):
            raise TypeError(f"{name} must be a list of choices, got {choices!r}.")
        self.name, self.values = name, list(choices)
        if not self.values:
            raise ValueError(f"{name} has no choices.")
        self.label = "K" if name == "k" else name.replace("_", " ")
        self.texts = [_text(value) for value in self.values]
        self.first = self.texts.index(_text(default)) if _text(default) in self.texts else 0
        numbers = all(isinstance(v, Real) and not isinstance(v, bool) for v in self.values)
        self.is_slider = numbers and len(self.values) > 2

    def encode(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "texts": self.texts,
            "at": self.first,
            "slider": self.is_slider,
        }


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else getattr(value, "__name__", str(value))


class LiveExhibit(Exhibit):
    """An exhibit that computes anew while a kernel is behind it."""

    controls: Sequence[Control] = ()

    @abstractmethod
    def answer(self, picks: tuple[int, ...], requests: list[Any]) -> Document:
        """What to show, given each control's position and what the reader did in the picture."""

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        # Imported late, so that plots and reports load no widgets.
        from clusterlab.show.live import widget

        return widget(self)._repr_mimebundle_() | super()._repr_mimebundle_(**options)
