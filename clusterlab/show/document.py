"""One list of headings, sentences, tables and pictures, shown as plain text or as HTML."""

import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from html import escape
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import pandas as pd

from clusterlab.show.page import source, standalone

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LINE_LENGTH = 80
PAGE_WIDTH = 100  # characters of a table that fit across a printed page
LONGEST_UNWRAPPED = 20


class Heading(NamedTuple):
    text: str
    level: int = 2


class Picture(NamedTuple):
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

    def __str__(self) -> str:
        """The text in characters that ``print`` can write: a Windows pipe has few."""
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        return repr(self).replace("−", "-").encode(encoding, "backslashreplace").decode(encoding)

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
        text = re.sub(" +\n", "\n", table.to_string(line_width=LINE_LENGTH) + "\n")
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text) + "\n"  # a terminal would obey these


def _is_words(cells: pd.Series) -> bool:
    return 2 * sum(bool(re.match(r"\W*\d", str(text))) for text in cells) < len(cells)


def _fragment(blocks: list[Block], outer_headings: int) -> str:
    body = "\n".join(_html(block, outer_headings) for block in blocks)
    # The classes keep MathJax from reading the text between two dollar signs as a formula.
    classes = "cl-report tex2jax_ignore mathjax_ignore"
    return f'<style>{source("document.css")}</style><div class="{classes}">\n{body}\n</div>'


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
    columns = [(table.index.name, table.index), *table.items()]
    longest = (max(len(str(text)) for text in (name, *cells)) for name, cells in columns)
    first, *widths = (2 + min(LONGEST_UNWRAPPED, length) for length in longest)
    start = 0
    for place in range(len(widths)):
        if first + sum(widths[start : place + 1]) > PAGE_WIDTH:
            yield table.iloc[:, start:place]
            start = place
    yield table.iloc[:, start:]


def _table(table: pd.DataFrame) -> str:
    def row(tag: str, name: object, *texts: object) -> str:
        cells = (_cell(text, tag, is_words) for text, is_words in zip(texts, words, strict=True))
        return f"<tr>{_cell(name, 'th', True)}{''.join(cells)}</tr>"

    words = [_is_words(cells) for _, cells in table.items()]
    head = row("th", table.index.name, *table.columns)
    body = "".join(row("td", *texts) for texts in table.itertuples())
    # A table that scrolls must be reachable by keyboard.
    return f'<div class="cl-table" tabindex="0"><table><thead>{head}</thead>{body}</table></div>'


def _cell(text: object, tag: str, is_words: bool) -> str:
    classes = "cl-words " * is_words + "cl-long" * (len(str(text)) > LONGEST_UNWRAPPED)
    attributes = f' class="{classes.strip()}"' if classes else ""
    return f"<{tag}{attributes}>{_literal(text)}</{tag}>"


def _literal(text: object) -> str:
    """Escape text. JupyterLab's MathJax cannot pair dollar signs that sit in separate elements."""
    return escape(str(text)).replace("$", "<span>$</span>")
