"""One list of headings, sentences, tables and pictures, shown as plain text or as HTML."""

import re
import textwrap
from dataclasses import dataclass
from html import escape
from typing import TypeAlias

import pandas as pd

WIDTH = 80
LISTED = 12
_STYLE = """
.cl-report{max-width:52em;line-height:1.45;overflow-wrap:anywhere}
.cl-report p{margin:.5em 0}
.cl-report div{overflow-x:auto;overflow-wrap:normal}
.cl-report table{border-collapse:collapse;margin:.6em 0;font-variant-numeric:tabular-nums}
.cl-report td,.cl-report th{padding:.2em .7em;text-align:right;border-bottom:1px solid #8885}
.cl-report tr>:first-child{text-align:left}
"""


@dataclass
class Heading:
    text: str


@dataclass
class Picture:
    """A function of ``charts`` by name, so that matplotlib loads only when it is drawn."""

    chart: str
    arguments: tuple
    alt: str


Block: TypeAlias = Heading | Picture | pd.DataFrame | str


class Document:
    """A result that prints in a terminal and displays in Jupyter."""

    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "".join(map(_text, self._blocks())).strip()

    def _repr_html_(self) -> str:
        body = "\n".join(map(_html, self._blocks()))
        # The classes keep MathJax from reading the text between two dollar signs as a formula.
        classes = "cl-report tex2jax_ignore mathjax_ignore"
        return f'<style>{_STYLE}</style><div class="{classes}">\n{body}\n</div>'

    def _page(self, title: str) -> str:
        return (
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width,initial-scale=1">'
            f"<title>{escape(title)}</title>"
            '<body style="font-family:system-ui,sans-serif;max-width:52em;margin:2em auto;'
            f'padding:0 1em">{self._repr_html_()}</body></html>\n'
        )


def listing(items: list) -> str:
    """Join the first few items, and count the rest."""
    more = f" and {len(items) - LISTED:,} more" if len(items) > LISTED else ""
    return ", ".join(map(str, items[:LISTED])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _text(block: Block) -> str:
    if isinstance(block, Picture):
        return ""
    if isinstance(block, Heading):
        text = f"\n{block.text}\n{'-' * len(block.text)}"
    elif isinstance(block, str):
        text = textwrap.fill(block, WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    else:
        table = block.rename_axis(index=None, columns=block.index.name)
        text = table.to_string(line_width=WIDTH) + "\n"
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text) + "\n"  # a terminal would obey these


def _html(block: Block) -> str:
    if isinstance(block, Picture):
        from clusterlab.tables import charts

        return charts.html(getattr(charts, block.chart), block.arguments, block.alt)
    if isinstance(block, Heading):
        return f"<h3>{_literal(block.text)}</h3>"
    if isinstance(block, str):
        return f"<p>{_literal(block)}</p>"
    head = "".join(f"<th>{_literal(name)}</th>" for name in (block.index.name, *block.columns))
    rows = ("".join(f"<td>{_literal(text)}</td>" for text in row) for row in block.itertuples())
    return f"<div><table><tr>{head}</tr><tr>{'</tr><tr>'.join(rows)}</tr></table></div>"


def _literal(text: object) -> str:
    """Escape text. JupyterLab's MathJax cannot pair dollar signs that sit in separate elements."""
    return escape(str(text)).replace("$", "<span>$</span>")
