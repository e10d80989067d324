"""The text that search.js searches: every section of every page.

Sphinx's own index has no word counts to rank by, and no text for excerpts under file://.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag

NOT_PROSE = "script, style, svg, button, .headerlink, .cell, div.math, .cards, .cl-root, .backup"
# A search must not give a solution away, nor lead to words that are out of sight.
FOLDED = "details"


def bold_terms(section: Tag) -> Iterator[tuple[str, int]]:
    """Each term in bold, and how far into the section's text it stands."""
    before = ""
    for string in section.find_all(string=True):
        # With a full stop it is a paragraph's heading, such as "Goals."
        if string.find_parent("strong") and not string.endswith("."):
            yield str(string), len(" ".join(before.split()))
        before += string


def sections(html: str) -> Iterator[dict[str, Any]]:
    """Each section and API entry of a page, from last to first, without those nested in it."""
    article = BeautifulSoup(html, "html.parser").select("article")[0]
    for element in article.select(f"{NOT_PROSE}, {FOLDED}"):
        element.extract()
    for formula in article.select("span.math"):
        text = formula.get_text()[2:-2]  # between \( and \)
        formula.replace_with("…" if "\\" in text else text)
    for section in reversed(article.select("section, dl.py")):
        heading = section.select("h1, h2, h3, h4, h5, dt")[0].extract()
        anchor = str(section.get("id") or heading.get("id", ""))
        is_entry = section.name == "dl" and anchor
        yield {
            "anchor": anchor,
            # An API entry goes by the name that a reader types, such as cl.KMeans.predict.
            "title": anchor.replace("clusterlab.", "cl.") if is_entry else heading.get_text(),
            # A lesson sets a term in bold where it defines it.
            "bold": dict(bold_terms(section)),
            "text": " ".join(section.extract().get_text().split()),
        }


def write_search_index(site: Path) -> None:
    paths = [site / "index.html", *sorted(site.glob("notebooks/*.html")), *site.glob("docs/*.html")]
    pages = {
        path.relative_to(site).as_posix(): list(sections(path.read_text(encoding="utf-8")))[::-1]
        for path in paths
    }
    (site / "searchindex.js").write_text(f"const SEARCHED_PAGES = {json.dumps(pages)};")
