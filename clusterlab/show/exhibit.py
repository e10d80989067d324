"""What a cell displays: recorded data and its scripts, as self-contained HTML."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from clusterlab.show import kernel
from clusterlab.show.page import pack, source
from clusterlab.show.palette import DARK_PLOTS, PALETTE, color_variables
from clusterlab.show.scene import Scene

if TYPE_CHECKING:
    from clusterlab.show.pictures import RenderedFigure

Json = dict[str, Any]
SHARED_SCRIPTS = ("host.js", "labels.js", "stage.js", "fullscreen.js", "player.js", "controls.js")


class Exhibit(ABC):
    """Something that a cell displays, with or without a kernel behind it."""

    kind: str
    # Files of web/. The last script defines build(root, recorded).
    scripts: tuple[str, ...]
    styles: tuple[str, ...] = ()
    scenes: Sequence[Scene]  # The runs that it opens with.

    @abstractmethod
    def recorded(self) -> Json:
        """Everything that can be shown without Python."""

    def still(self) -> "RenderedFigure":
        """What shows where scripts do not run."""
        from clusterlab.show import rendering

        return rendering.still(self.scenes)

    @cached_property
    def _still(self) -> "RenderedFigure | None":
        try:
            return self.still()
        except ImportError:  # Python in the browser has no matplotlib, and scripts do run there.
            return None

    def html(self) -> str:
        """A self-contained HTML fragment."""
        link = kernel.connect(self.answer) if isinstance(self, LiveExhibit) else ""
        style = source("player.css", *self.styles).replace("\n", "")
        # MathJax would otherwise typeset a name such as "$5 to $10".
        return (
            f'<div class="cl-root mathjax_ignore tex2jax_ignore" data-kind="{self.kind}"'
            f"{link}><style>{style}{color_variables()}{DARK_PLOTS}</style>"
            f"{self._still.html() if self._still else ''}"
            f"<script>(() => {{\nconst COLORS = {len(PALETTE)};\n"
            f"{source(*SHARED_SCRIPTS, *self.scripts)}"
            f"build(ownElement('.cl-root'), unpack({pack(self.recorded())}));\n"
            "})()</script></div>"
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {' '.join(scene.summary() for scene in self.scenes)}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        bundle = {"text/plain": repr(self), "text/html": self.html()}
        return bundle | ({"image/png": self._still.png()} if self._still else {})


class LiveExhibit(Exhibit):
    """An exhibit that computes anew while a kernel is behind it."""

    @abstractmethod
    def answer(self, request: Any) -> Json:
        """What to show for a request of its script."""
