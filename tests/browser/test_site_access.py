"""Every page on a phone and on paper, and a page of each kind by keyboard and under axe-core."""

import io
import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.browser.site_editors import write
from tests.browser.site_fixtures import (
    DESKTOP,
    LESSON,
    LESSONS,
    PAGES,
    PHONE,
    STILL,
    UNRENDERED_MATHS,
    leave_out,
)
from tools.site.runtime import NODE_MODULES

SEARCH = "search.html?q=medoid"
# Between them, these pages have every kind of control, output and table that the site has.
SAMPLE = ["index.html", SEARCH, "docs/api.html", *(LESSONS[n - 1] for n in (2, 4, 5, 8, 9))]
AXE = "axe.run({ resultTypes: ['violations'] }).then(report => report.violations)"
UNFOLD = "document.querySelectorAll('article details').forEach(node => node.open = true)"
# Notes each element that takes focus a second time, or where it cannot be seen.
WATCH_FOCUS = """() => {
  const seen = new Set();
  window.walk = { faults: [], stops: 0, ended: false };
  document.head.append(element("style", {}, "* { transition: none !important }"));
  addEventListener("keyup", () => {
    // A radio button may be drawn by its label.
    const node = document.activeElement.closest("label") ?? document.activeElement;
    const box = node.getBoundingClientRect();
    if (walk.ended) return;
    const visible = box.right > 0 && box.left < innerWidth
      && node.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (seen.has(node) || !visible) walk.faults.push(node.outerHTML.slice(0, 200));
    seen.add(node);
    walk.stops++;
    walk.ended = node.matches("footer a[href$='licences.txt']");
  }, true);
}"""
# Elements that hide part of their content to one side.
CUT = """[...document.querySelectorAll("article :is(div, pre)")].filter(node =>
  node.scrollWidth > node.clientWidth + 1 && node.clientWidth > 1
  && getComputedStyle(node).overflowX !== "visible")"""
DESCRIBED = ".map(node => node.className + ': ' + node.innerText.slice(0, 80))"


def check_tab_reaches_the_end_and_always_shows_where_it_is(page):
    page.evaluate(WATCH_FOCUS)
    while not (walk := page.evaluate("walk"))["ended"] and not walk["faults"]:
        for _ in range(10):
            page.keyboard.press("Tab")
        assert page.evaluate("walk.stops") > walk["stops"]
    assert walk["faults"] == []


def check_axe_finds_no_violation(page):
    page.add_script_tag(path=NODE_MODULES / "axe-core/axe.min.js")
    page.add_style_tag(content=".back-to-top { display: flex }")  # Else only after a scroll up.
    found = [
        f"{rule['id']}: {node['html'][:150]}\n{node['failureSummary']}"
        for rule in page.evaluate(AXE)
        for node in rule["nodes"]
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize("name", [*PAGES, SEARCH])
def test_page_reads_on_a_phone_and_on_paper(visit, live, name):
    page = visit(live, name, maths=True, **PHONE, **STILL)
    solutions = page.locator("article section > details > :not(summary)")
    assert solutions.count() >= 3 or name not in LESSONS
    expect(solutions.filter(visible=True)).to_have_count(0)
    expect(page.locator(UNRENDERED_MATHS)).to_have_count(0)
    # MathJax draws a syntax error as merror, and an unknown command in red.
    expect(page.locator("[data-mml-node=merror], mjx-container [fill=red]")).to_have_count(0)
    if name in SAMPLE:
        check_tab_reaches_the_end_and_always_shows_where_it_is(page)
    if name == LESSON:
        assert page.evaluate(f"{CUT}.filter(node => node.querySelector('table')){DESCRIBED}") == []

    page.evaluate(UNFOLD)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    unmarked = f"{CUT}.filter(node => !node.matches('.more-right[tabindex]'))"
    assert page.evaluate(unmarked + DESCRIBED) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    if name in SAMPLE:
        check_axe_finds_no_violation(page)

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins
    assert page.evaluate(CUT + DESCRIBED) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 700


@pytest.mark.parametrize("name", ["index.html", LESSON])
def test_page_is_accessible_on_a_desktop_in_the_light_theme(visit, live, name):
    page = visit(live, name, **DESKTOP, **STILL)
    check_tab_reaches_the_end_and_always_shows_where_it_is(page)
    page.evaluate(UNFOLD)
    check_axe_finds_no_violation(page)


def test_a_printed_lesson_has_the_readers_code_and_only_the_open_solutions(visit, live):
    page = visit(live, LESSON, **STILL)
    page.evaluate(
        """document.querySelectorAll("article section > details").forEach((solution, number) =>
          solution.append(element("p", {}, `Solution${number}ends`)))"""
    )
    page.locator("article section > details > summary").nth(1).click()
    leave_out(page, "worker.js")
    write(page.locator(".tag_exercise").first, "my_own_code")
    page.evaluate("scrollTo({ top: 0, behavior: 'instant' })")
    text = "".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages)
    assert re.findall(r"Solution(\d+)ends", text) == ["1"]
    assert "my_own_code" in text and "Download notebook" not in text


def test_the_menu_opens_and_closes_by_keyboard(visit, served):
    page = visit(served, LESSONS[0], **PHONE)
    button, menu = page.get_by_role("button", name="Menu"), page.locator(".sidebar-drawer")
    expect(menu).to_be_hidden()
    button.press("Enter")
    expect(menu.locator("a").first).to_be_focused()
    expect(menu).to_be_in_viewport(ratio=0.9)
    page.keyboard.press("Escape")
    expect(menu).to_be_hidden()
    expect(button).to_be_focused()


def test_a_figure_enlarges_by_key_or_tap_and_stays_so_when_its_control_moves(visit, served):
    page = visit(served, "notebooks/08_choosing_k.html", **PHONE, **STILL)
    output = page.locator(".cell_output:has(.cl-control input[type=range]):has(img)").first
    figure = output.locator("img")
    small = figure.bounding_box()["width"]
    output.get_by_role("button", name="Enlarge figure").press("Enter")
    before = figure.get_attribute("src")
    output.locator("input[type=range]").first.press("ArrowRight")
    expect(figure).not_to_have_attribute("src", before)
    assert figure.bounding_box()["width"] > 1.5 * small
    figure.tap(position={"x": 50, "y": 50})
    assert figure.bounding_box()["width"] == small
