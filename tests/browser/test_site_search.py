"""What the site's search puts first."""

import re
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.browser.site_fixtures import LESSONS


@pytest.fixture(scope="module")
def search(browser, local):
    with browser.new_page() as page:

        def search(query):
            page.goto(f"{local}search.html?{urlencode({'q': query})}")
            return page.locator("#search-results > li").first

        yield search


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("k-means++", "notebooks/06_"),
        ("k-means", "notebooks/02_"),
        ("SSE", "notebooks/03_"),
        ("what is the silhouette", "notebooks/08_"),
        ("swap_table", "docs/api"),
        ("conda", "docs/install"),
    ],
)
def test_search_puts_the_right_page_first_with_an_excerpt(search, query, first):
    best = search(query)
    assert best.locator("a").first.get_attribute("href").startswith(first)
    assert len(best.locator("p").first.inner_text()) > 40
    assert query.split()[-1].lower() in best.inner_text().lower()


@pytest.mark.parametrize(
    ("query", "entry"),
    [
        ("cl.KMedoids", "KMedoids"),
        ("KMedoids.predict", ".predict"),
        ("clusterlab.show.race()", "show.race"),
    ],
)
def test_search_for_a_name_leads_to_its_entry(search, query, entry):
    link = search(query).locator("h3 a").first.get_attribute("href")
    assert link.startswith("docs/api.html") and link.endswith(entry)


def test_search_leads_to_a_terms_definition_and_holds_no_solution(search, site):
    best = search("medoid")
    [path, anchor] = re.split(r"\?.*#", best.locator("h3 a").first.get_attribute("href"))
    section = BeautifulSoup((site / path).read_bytes(), "html.parser").find(id=anchor)
    assert path == LESSONS[0] and "medoid" in [term.text for term in section.select("strong")]
    index = (site / "searchindex.js").read_text()
    lesson = BeautifulSoup((site / LESSONS[3]).read_bytes(), "html.parser")
    folded = [p.text for p in lesson.select("section > details p")]
    plain = [text for text in folded if text.isascii() and len(text) > 40 and "\\" not in text]
    assert plain and not any(text in index for text in plain)


def test_search_says_when_it_finds_nothing_and_keeps_the_query_as_text(search):
    page = search("<b>zebra</b> ([").page
    expect(page.locator("#search-status")).to_contain_text("Nothing was found")
    expect(page.get_by_label("Words to find")).to_have_value("<b>zebra</b> ([")
