"""One list of headings, sentences, tables and pictures, shown as plain text or as HTML."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

from clusterlab.show.page import standalone

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LINE_LENGTH = 80
LONGEST_UNWRAPPED = 20
_STYLE = """
.cl-report{max-width:52em;line-height:1.45;overflow-wrap:anywhere}
.cl-report p{margin:.5em 0}
.cl-report .cl-pictures{display:flex;flex-wrap:wrap;align-items:start;break-inside:avoid}
.cl-report h1{font-size:1.5em}.cl-report h2{font-size:1.2em}
.cl-report .cl-table{overflow-x:auto;overflow-wrap:normal;animation:cl-more linear;
animation-timeline:scroll(self inline)}
@keyframes cl-more{0%,90%{box-shadow:inset -1.2em 0 1em -1em #888}}
.cl-report table{border-collapse:collapse;margin:.6em 0;font-variant-numeric:tabular-nums}
.cl-report td,.cl-report th{padding:.2em .6em;text-align:right;border-bottom:1px solid #8885}
.cl-report tr>:first-child{text-align:left}
.cl-report tbody th{font-weight:normal}
.cl-report .cl-long{overflow-wrap:anywhere;min-width:9em}
@media(max-width:500px){.cl-report td,.cl-report th{padding:.2em .3em;font-size:.85em}}
@media print{
.cl-report{font-size:10pt}.cl-report h2{break-after:avoid}.cl-report tr{break-inside:avoid}
.cl-report .cl-table{overflow:visible;overflow-wrap:anywhere}.cl-report .cl-long{min-width:0}
.cl-report img{zoom:.8}}
"""


@dataclass
class Heading:
    text: str
    level: int = 2


@dataclass
class Picture:
    """A figure that is drawn only when shown, so that printing never loads matplotlib."""

    draw: Callable[[], "Figure"]
    alt: str


Block: TypeAlias = Heading | list[Picture] | pd.DataFrame | str


class Document:
    """A result that prints in a terminal and displays in Jupyter."""

    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "".join(map(_text, self._blocks())).strip()

    def _repr_html_(self) -> str:
        return _fragment(self._blocks(), outer_headings=2)

    def _page(self) -> str:
        blocks = self._blocks()
        title = next(block.text for block in blocks if isinstance(block, Heading))
        return standalone(title, "<style>main{max-width:52em}</style>" + _fragment(blocks, 0))


def closed(fig: "Figure") -> "Figure":
    """Take a figure out of pyplot's hands, which would otherwise keep it and show it unasked."""
    import matplotlib.pyplot as plt

    plt.close(fig)
    return fig


def _text(block: Block) -> str:
    if isinstance(block, list):
        return ""
    if isinstance(block, Heading):
        text = f"\n{block.text}\n{'-' * len(block.text)}"
    elif isinstance(block, str):
        text = textwrap.fill(block, LINE_LENGTH, subsequent_indent="  ", break_on_hyphens=False)
    else:
        table = block.rename_axis(index=None, columns=block.index.name)
        text = table.to_string(line_width=LINE_LENGTH) + "\n"
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text) + "\n"  # a terminal would obey these


def _fragment(blocks: list[Block], outer_headings: int) -> str:
    body = "\n".join(_html(block, outer_headings) for block in blocks)
    # The classes keep MathJax from reading the text between two dollar signs as a formula.
    classes = "cl-report tex2jax_ignore mathjax_ignore"
    return f'<style>{_STYLE}</style><div class="{classes}">\n{body}\n</div>'


def _html(block: Block, outer_headings: int) -> str:
    if isinstance(block, list):
        from clusterlab.show.pictures import DARK_PLOTS, figure

        images = "".join(figure(picture.draw(), picture.alt).html() for picture in block)
        return f'<style>{DARK_PLOTS}</style><div class="cl-pictures">{images}</div>'
    if isinstance(block, Heading):
        tag = f"h{block.level + outer_headings}"
        return f"<{tag}>{_literal(block.text)}</{tag}>"
    if isinstance(block, str):
        return f"<p>{_literal(block)}</p>"
    return "".join(map(_table, _page_wide_parts(block)))


def _page_wide_parts(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Split a table by columns into parts that each fit across a printed page."""

    def width(*texts: object) -> int:
        return 2 + min(LONGEST_UNWRAPPED, max(len(str(text)) for text in texts))

    room = LINE_LENGTH + 20 - width(table.index.name, *table.index)
    start, taken = 0, 0
    for place, (name, cells) in enumerate(table.items()):
        if taken + width(name, *cells) > room:
            yield table.iloc[:, start:place]
            start, taken = place, 0
        taken += width(name, *cells)
    yield table.iloc[:, start:]


def _table(table: pd.DataFrame) -> str:
    def cell(tag: str, text: object, attributes: str = "") -> str:
        attributes += ' class="cl-long"' * (len(str(text)) > LONGEST_UNWRAPPED)
        return f"<{tag}{attributes}>{_literal(text)}</{tag}>"

    head = "".join(cell("th", name) for name in (table.index.name, *table.columns))
    rows = "".join(
        "<tr>" + cell("th", name, ' scope="row"') + "".join(cell("td", t) for t in texts) + "</tr>"
        for name, *texts in table.itertuples()
    )
    # A table that scrolls must be reachable by keyboard.
    return (
        f'<div class="cl-table" tabindex="0"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{rows}</tbody></table></div>"
    )


def _literal(text: object) -> str:
    """Escape text. JupyterLab's MathJax cannot pair dollar signs that sit in separate elements."""
    return escape(str(text)).replace("$", "<span>$</span>")
