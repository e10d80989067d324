"""The built site in Chromium, from file:// and from a web server under a sub-path."""

import ast
import doctest
import os
import re
import subprocess
import sys
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import clusterlab as cl
from clusterlab.practice import TOPICS
from tests.browser.site_fixtures import LESSONS, PAGES, STILL, UNRENDERED_MATHS
from tools.notebooks import COURSE, ROOT

HEAVIEST_PAGE = 1_000_000
# Captions and text alternatives are left out: they name the setting even if the picture is stuck.
DRAWN = """view => [...view.querySelectorAll("img, svg:not(button svg)")]
  .map(node => node.src ?? node.innerHTML).join()"""


@cache
def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def local_targets(path, selector):
    """The file and the anchor that each selected element points at within the site."""
    for element in parse(path).select(selector):
        url = urlsplit(element.get("href") or element.get("src"))
        if not url.scheme:
            yield (path.parent / unquote(url.path or path.name)).resolve(), unquote(url.fragment)


@pytest.mark.parametrize("name", [*PAGES, "search.html"])
def test_links_lead_somewhere(site, name):
    for target, anchor in local_targets(site / name, "a[href], link[href], [src]"):
        assert target.is_file() and target.is_relative_to(site.resolve())
        assert not anchor or parse(target).find(id=anchor), f"{target.name}#{anchor}"


@pytest.mark.parametrize("name", PAGES)
def test_page_is_light_and_its_pictures_are_described(site, name):
    own = {site / name} | {target for target, _ in local_targets(site / name, "article [src]")}
    assert sum(path.stat().st_size for path in own) < HEAVIEST_PAGE
    # Sphinx fills a missing text alternative with the file's path.
    assert len(parse(site / name).select("img:not([alt]), img[alt*='_images/']")) == 0


def test_previous_and_next_walk_the_course_in_order(site):
    path = [(site / name).resolve() for name in ["index.html", *LESSONS]]
    assert [target for target, _ in local_targets(path[0], ".lessons a")] == path[1:]
    for before, after in pairwise(path):
        assert list(local_targets(before, "a.next-page")) == [(after, "")]
        assert list(local_targets(after, "a.prev-page")) == [(before, "")]


def test_each_lesson_offers_its_own_notebook(site):
    for name, notebook in zip(LESSONS, COURSE, strict=True):
        [(download, _)] = local_targets(site / name, ".lesson-bar a[download]")
        assert (download.name, download.read_bytes()) == (notebook.name, notebook.read_bytes())


def test_the_reference_has_every_public_name(site):
    anchors = parse(site / "docs/api.html").select("[id]")
    documented = {tag["id"].removeprefix("module-") for tag in anchors}
    assert {f"clusterlab.{name}" for name in cl.__all__} - documented == set()


def test_the_reference_shows_no_filler_text(site):
    assert "Alias for field" not in parse(site / "docs/api.html").get_text()


def test_every_example_in_the_reference_runs_when_pasted(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names_by_entry = {}  # An entry's later examples may go on from its first.
    for block in parse(site / "docs/api.html").select(".doctest pre"):
        names = names_by_entry.setdefault(id(block.find_parent("dl", class_="py")), {})
        for example in doctest.DocTestParser().get_examples(block.get_text()):
            if not example.exc_msg and not example.options.get(doctest.SKIP):
                exec(example.source, names)
    assert len(names_by_entry) >= 6


def test_the_landing_pages_sample_is_one_cell_that_shows_a_run_that_ends_well(site):
    *setup, last = ast.parse(parse(site / "index.html").select(".highlight-python")[0].text).body
    exec(ast.unparse(ast.Module(setup, [])), names := {})
    player = eval(ast.unparse(last), names)
    assert player.scenes[0].trace.cost == pytest.approx(78.85, abs=0.01)  # Iris's least SSE


def test_each_topic_of_practice_leads_to_the_lesson_that_has_it(site):
    cards = parse(site / "index.html").select(".topics a")
    assert [card["data-topic"] for card in cards] == list(TOPICS)
    for card in cards:
        lesson = (ROOT / card["data-page"]).read_text(encoding="utf-8")
        assert f"<Practice: {card['data-topic']}," in lesson


def test_the_install_page_offers_the_course(site):
    [(archive, _)] = local_targets(site / "docs/install.html", "article a[download]")
    assert archive == site.resolve() / "clusterlab.zip"


def test_the_licences_of_what_is_served_are_shipped(site, live):
    text = (site / "licences.txt").read_text(encoding="utf-8")
    for name in ("pyodide", "numpy", "contourpy", "@codemirror/view", "@lezer/python", "furo"):
        assert f"=\n{name} " in text
    for name in ("expat", "zstd", "mpdecimal", "HACL*", "Emscripten", "snowballstemmer"):
        assert re.search(rf"=\n{re.escape(name)}\s.{{0,2000}}Copyright", text, re.DOTALL)
    for title in ("Mozilla Public License", "PYTHON SOFTWARE FOUNDATION", "Apache License"):
        assert title in text


def test_without_npm_the_recorded_site_builds_and_says_so(tmp_path, visit):
    command = [sys.executable, "-m", "tools.site", tmp_path]
    environment = os.environ | {"PATH": str(tmp_path)}
    said = subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
    assert "recordings only" in said
    page = visit(f"{tmp_path.as_uri()}/", LESSONS[1])
    expect(page.locator(".tag_exercise .status").first).to_contain_text("recordings only")
    check_player(page.locator(".cl-player").first)


def check_player(player):
    first = player.get_attribute("data-step")
    player.locator("button.cl-play").click()
    expect(player).not_to_have_attribute("data-step", first)
    if player.get_attribute("data-playing") == "true":
        player.locator("button.cl-play").click()


def check_control(control):
    """The control's last setting and its first must draw different things."""
    view = control.locator("xpath=ancestor::*[@data-ready][1]")
    slider, drawn = control.locator("input[type=range]"), []
    for key, position in (("End", -1), ("Home", 0)):
        if slider.count():
            slider.press(key)
        else:
            control.locator("button[aria-pressed]").nth(position).click()
        drawn.append(view.evaluate(DRAWN))
    assert len(set(drawn)) == 2, control.inner_text()


def verdict(question, answer):
    if question.locator("[type=radio]").count():
        question.get_by_label(answer, exact=True).press("Space")
    else:
        question.locator("input").select_text()
        question.page.keyboard.type(answer)
    question.page.keyboard.press("Enter")
    return question.locator(".verdict").inner_text()


def check_every_question_takes_its_answer_and_refuses_another(page):
    questions = page.locator(".questions > :not(.actions)").all()
    assert questions
    for question, span in zip(questions, page.locator("[data-ask]").all(), strict=True):
        right = span.text_content()
        choices = (span.get_attribute("data-choices") or "987").split("|")
        assert verdict(question, next(each for each in choices if each != right)) == "✗ Not yet"
        assert verdict(question, right) == "✓ Right"
        # With no word of rounding, the answer is exact.
        if "." in right and not choices[1:] and "decimal" not in question.inner_text():
            assert verdict(question, f"{right}1") == "✗ Not yet"


@pytest.mark.parametrize("name", LESSONS)
def test_players_controls_and_questions_work_with_no_server(visit, local, name):
    page = visit(local, name, **STILL)
    check_every_question_takes_its_answer_and_refuses_another(page)
    expect(page.locator(".tag_exercise").first).to_contain_text(
        re.compile("def .*make serve", re.S)
    )
    players = page.locator(".cl-player:visible:not([data-last='0'])").all()
    # With no Python, the practice deals no other problem.
    controls = page.locator(".cl-root:not([data-kind=practice]) .cl-control:visible").all()
    assert players or controls
    for control in controls:
        check_control(control)
    for player in players:
        check_player(player)


@pytest.mark.parametrize("base", ["local", "served"])
def test_from_a_moving_landing_page_search_finds_a_lesson_that_downloads(visit, base, request):
    page = visit(request.getfixturevalue(base), "index.html", maths=True)
    player = page.locator(".opening .cl-player")
    expect(player).not_to_have_attribute("data-step", player.get_attribute("data-step"))
    page.get_by_placeholder("Search").press_sequentially("medoid swap")
    page.keyboard.press("Enter")
    page.locator("#search-results a[href*='04_kmedoids']").first.click()
    page.wait_for_url("**/04_kmedoids.html*")
    page.evaluate("MathJax.startup.promise")
    expect(page.locator("p .highlighted").first).to_be_visible()
    expect(page.locator(UNRENDERED_MATHS)).to_have_count(0)
    expect(page.locator(":is(style, svg) .highlighted")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_text("Download this notebook").click()
    notebook = ROOT / "notebooks" / download.value.suggested_filename
    assert notebook.stem == "04_kmedoids"
    assert download.value.path().read_bytes() == notebook.read_bytes()
