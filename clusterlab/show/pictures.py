"""Turn a matplotlib figure into a small picture with a text alternative."""

from base64 import b64encode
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


class RenderedFigure:
    """A rendered figure, as :func:`figure` returns it."""

    def __init__(self, fig: Figure, alt: str, sharpness: float = 1.6) -> None:
        self.alt, self.is_photo = str(alt), any(ax.images for ax in fig.axes)
        self.width, self.height = (round(CSS_DPI * side) for side in fig.get_size_inches())
        plt.close(fig)
        self._image = rasterize(fig, sharpness * CSS_DPI)

    def encode(self) -> dict[str, Any]:
        """The attributes of an ``<img>``."""
        if self.is_photo:
            data = _base64(self._image, "webp", quality=70)
        else:
            data = _base64(
                few_colors(self._image),
                "webp",
                lossless=True,
                quality=50,
                method=2,
            )
        return {
            "class": "cl-figure" if self.is_photo else "cl-figure cl-plot",
            "alt": self.alt,
            "width": self.width,
            "style": "max-width:100%;height:auto",
            "src": f"data:image/webp;base64,{data}",
        }

    def html(self) -> str:
        attributes = (f'{key}="{escape(str(value))}"' for key, value in self.encode().items())
        return f"<img {' '.join(attributes)}>"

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
    """Close a matplotlib figure and return it as a compact picture, for a cell's last line.

    Parameters
    ----------
    fig
        The figure.
    alt
        What it shows, for readers who cannot see it.

    Examples
    --------
    >>> fig, ax = plt.subplots()
    >>> figure(fig, alt="Empty axes")
    <Figure: Empty axes>
    """
    if not isinstance(fig, Figure):
        raise TypeError(f"Expected a matplotlib Figure (try ax.figure), got {type(fig).__name__}.")
    return RenderedFigure(fig, alt)
