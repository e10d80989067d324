"""Turn a matplotlib figure into a small picture with a text alternative."""

from base64 import b64encode
from contextlib import suppress
from copy import deepcopy
from html import escape
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from clusterlab.show.palette import DARK_PLOTS

CSS_DPI = 90
PHONE_WIDTH, PHONE_PANEL_HEIGHT = 4.0, 2.6  # In inches.


def rasterize(fig: Figure, dpi: float) -> Image.Image:
    """The figure on a white page. ``savefig`` would draw it twice, and encode it."""
    settings = {"dpi": fig.dpi, "facecolor": fig.get_facecolor()}
    canvas = FigureCanvasAgg(fig)
    fig.set(dpi=dpi, facecolor="white")
    boxed = any(ax.get_aspect() != "auto" and ax.get_adjustable() == "box" for ax in fig.axes)
    if boxed and (layout := fig.get_layout_engine()) is not None:
        layout.execute(fig)  # Around axes of fixed shape, one pass can cut off a title.
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    fig.set(**settings)
    return image


def few_colors(image: Image.Image, colors: int = 128) -> Image.Image:
    """The image with a palette, in which the page stays pure white."""
    image = image.quantize(colors, Image.Quantize.FASTOCTREE)
    image.putpalette([255 if level > 251 else level for level in image.getpalette() or []])
    return image


def _base64(image: Image.Image, kind: str, **options: Any) -> str:
    file = BytesIO()
    image.save(file, kind, **options)
    return b64encode(file.getvalue()).decode()


def _for_a_phone(fig: Figure) -> Figure:
    """A narrow copy whose text keeps its size. Its panels stand in one column, or in two."""
    narrow, (width, height) = deepcopy(fig), fig.get_size_inches()
    panels = narrow.axes
    rows, columns = (len(panels), 1) if len(panels) < 4 else (-(-len(panels) // 2), 2)
    cells = [ax.get_subplotspec() for ax in panels]
    in_order = all(cell and cell.num1 == cell.num2 == at for at, cell in enumerate(cells))
    if in_order and any(cell and cell.colspan.start >= columns for cell in cells):
        grid = narrow.add_gridspec(rows, columns)
        for at, ax in enumerate(panels):
            ax.set_subplotspec(grid[at])
            ax.tick_params(labelleft=True)
        height = rows * min(height, PHONE_PANEL_HEIGHT / columns**0.5)
    else:
        height *= (PHONE_WIDTH / width) ** 0.5  # The text around the panels needs its room.
    for title in [*narrow.texts, *(ax.title for ax in panels)]:
        title.set(fontsize=10 if columns == 1 else 9, wrap=True)
    narrow.set_size_inches(PHONE_WIDTH, height)
    return narrow


class RenderedFigure:
    """A rendered figure, as :func:`figure` returns it."""

    def __init__(self, fig: Figure, alt: str, sharpness: float = 1.6) -> None:
        self.alt, self.is_photo = str(alt), any(ax.images for ax in fig.axes)
        self.width, self.height = (round(CSS_DPI * side) for side in fig.get_size_inches())
        plt.close(fig)
        # Only a layout engine can make room for the text of a narrower figure.
        wide = fig.get_figwidth() > 1.25 * PHONE_WIDTH and fig.get_constrained_layout()
        self._narrow = None
        with suppress(TypeError):  # Some figures cannot be copied, as with named bars on 3.14.
            self._narrow = rasterize(_for_a_phone(fig), sharpness * CSS_DPI) if wide else None
        self._image = rasterize(fig, sharpness * CSS_DPI)

    def _url(self, image: Image.Image, colors: int) -> str:
        if self.is_photo:
            data = _base64(image, "webp", quality=70)
        else:
            data = _base64(few_colors(image, colors), "webp", lossless=True, quality=50, method=2)
        return f"data:image/webp;base64,{data}"

    def html(self) -> str:
        narrow = self._narrow and (
            f'<source media="screen and (max-width:500px)" srcset="{self._url(self._narrow, 48)}">'
        )
        return (
            f'<picture>{narrow or ""}<img class="cl-figure{"" if self.is_photo else " cl-plot"}" '
            f'alt="{escape(self.alt)}" width="{self.width}" style="max-width:100%;height:auto" '
            f'src="{self._url(self._image, 128)}"></picture>'
        )

    def encode(self) -> dict[str, Any]:
        return {"html": self.html()}

    def png(self) -> str:
        """A plain copy, for viewers that show no HTML."""
        small = self._image.resize((self.width, self.height), Image.Resampling.LANCZOS)
        return _base64(few_colors(small, 64), "png")

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        html = f"<div><style>{DARK_PLOTS}</style>{self.html()}</div>"
        return {"text/html": html, "image/png": self.png(), "text/plain": repr(self)}


def figure(fig: Figure, alt: str) -> RenderedFigure:
    """Close a matplotlib figure and return it as a compact picture, described by `alt`."""
    if not isinstance(fig, Figure):
        raise TypeError(f"Expected a matplotlib Figure (try ax.figure), got {type(fig).__name__}.")
    return RenderedFigure(fig, alt)
