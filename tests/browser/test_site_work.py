"""The reader's work: kept in the browser, downloaded, and loaded again."""

import json
import re

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.site_editors import lines_of, write
from tests.browser.site_fixtures import (
    FAILED_REQUEST,
    LESSON,
    LESSONS,
    PHONE,
    STILL,
    SUB_PATH,
    leave_out,
)
from tools.notebooks import COURSE, ROOT

CODE = "mine = 'é </script>'"
# All that the site of release 0.2.0 stored for a reader who wrote in every editor and field.
RELEASED = json.loads((ROOT / "tests/site/work_0.2.0.json").read_bytes())
ON_SHOW = """() => [
  ...[...document.querySelectorAll(".cm-content")].map(node =>
    [...node.children].map(line => line.textContent).join("\\n")),
  ...[...document.querySelectorAll(".earlier-work :is(pre, code)")].map(node => node.textContent),
  ...[...document.querySelectorAll(".questions :is([type=text], :checked)")].map(n => n.value),
]"""


@pytest.fixture
def open_lesson(visit, live):
    """Typing starts Python's download, which these tests can do without."""

    def open_lesson(name=LESSON, **options):
        page = visit(live, name, **STILL, **options)
        leave_out(page, "worker.js")
        return page

    return open_lesson


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return download.value.path()


def load(page, file):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Load my work").click()
    chooser.value.set_files(file)


def test_work_survives_a_reload_downloads_in_the_notebook_and_resets(open_lesson):
    page = open_lesson(**PHONE, expected_errors=FAILED_REQUEST)
    exercise = page.locator(".tag_exercise").first
    form = page.locator(".questions:has([type=text])").first
    editor, field = exercise.locator(".cm-content"), form.locator("[type=text]").first
    original = editor.inner_text()
    write(exercise, CODE)
    field.press_sequentially("123.25")

    page.context.route("**/editor.js", lambda route: route.abort())
    page.reload()
    expect(exercise).to_contain_text(re.compile(f"{CODE}.*not be loaded", re.DOTALL))
    page.context.unroute("**/editor.js")
    page.reload()
    expect(editor).to_have_text(CODE)
    expect(field).to_have_value("123.25")

    notebook = nbformat.read(downloaded(page, "Download notebook"), as_version=4)
    nbformat.validate(notebook)
    pairs = zip(notebook.cells, nbformat.read(COURSE[1], as_version=4).cells, strict=True)
    changed = {cell.cell_type: cell for cell, stored in pairs if cell != stored}
    assert (changed["code"].source, changed["code"].outputs) == (CODE, [])
    assert "exercise" in changed["code"].metadata.tags
    assert "`123.25`" in changed["markdown"].source

    exercise.get_by_role("button", name="Reset").click()
    exercise.get_by_role("button", name="Undo reset").click()
    expect(editor).to_have_text(CODE)
    for part in (exercise, form):
        part.get_by_role("button", name="Reset").dblclick()
    page.reload()
    expect(editor).to_have_text(original, use_inner_text=True)
    expect(field).to_have_value("")


def test_tab_indents_until_escape_and_a_second_tab_follows_the_first(open_lesson):
    page = open_lesson()
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".cm-content").first).to_be_attached()
    exercise = page.locator(".tag_exercise").first
    write(exercise, "x / 2")
    page.keyboard.press("Tab")
    assert lines_of(exercise) == ["    x / 2"]
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(exercise.get_by_role("button", name="Run")).to_be_focused()
    expect(other.locator(".tag_exercise .cm-content").first).to_have_text("x / 2")


def test_all_work_moves_to_another_browser_and_overwrites_nothing_unasked(open_lesson, tmp_path):
    home = open_lesson()
    write(home.locator(".tag_exercise").first, CODE)
    exhibits = {"practice:kmeans": '{"solved": [2, 1, 0]}', "playground:absent": "[[1, 2]]"}
    home.evaluate("all => all.map(pair => clusterlabWork.save(...pair))", list(exhibits.items()))
    home.evaluate("localStorage.setItem('clusterlab:/other/_sources/index.md:key', 'not ours')")
    file = downloaded(home, "Download all my work")
    assert b"not ours" not in file.read_bytes()

    away = open_lesson("index.html")
    said, card = away.locator(".backup .status"), away.locator("a[data-topic=kmeans]")
    expect(card).to_contain_text("Level 1: none yet")
    (tmp_path / "cut.json").write_bytes(file.read_bytes()[:-20])
    for wrong in (tmp_path / "cut.json", COURSE[0]):
        load(away, wrong)
        expect(said).to_contain_text(f"{wrong.name} is not a whole file")
    load(away, file)
    expect(said).to_have_text("Loaded 3 pieces of work.")
    expect(card).to_contain_text(re.compile("Level 1: 2 solved.*2: 1 solved.*3: none yet"))
    # The landing page's own practice counts as the lesson's.
    away.evaluate("""clusterlabWork.save("practice:kmeans", '{"solved": [3, 1, 0]}')""")
    expect(card).to_contain_text("Level 1: 3 solved")
    card.click()
    expect(away.locator(".cl-root[data-kind=practice]")).to_be_in_viewport()
    exercise = away.locator(".tag_exercise").first
    expect(exercise.locator(".cm-content")).to_have_text(CODE)
    assert away.evaluate("clusterlabWork.load('playground:absent')") == "[[1, 2]]"

    write(exercise, "newer")
    for choice, count, code in [("Keep this browser", 0, "newer"), ("Use the file", 2, CODE)]:
        load(away, file)
        away.get_by_role("button", name=choice).click()
        expect(said).to_contain_text(f"Loaded {count} piece")
        expect(exercise.locator(".cm-content")).to_have_text(code)


def test_work_that_the_browser_refuses_is_announced_and_can_be_downloaded(open_lesson):
    page = open_lesson()
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    exercise = page.locator(".tag_exercise").first
    write(exercise, "mine")
    expect(exercise).to_contain_text("not saving your work")
    [piece] = json.loads(downloaded(page, "Download all my work").read_bytes())["pieces"]
    assert piece["value"] == "mine"


def test_work_stored_by_the_released_site_opens_whole(open_lesson, live):
    page = open_lesson("index.html")
    gone = f"clusterlab:/{SUB_PATH}/_sources/notebooks/{COURSE[0].name}"
    stored = RELEASED | {f"{gone}:my_gone": "a = '<b>'\nb = 2", f"{gone}:answer:Gone:1": "41"}
    page.evaluate("all => Object.assign(localStorage, all)", stored)
    for name, path in zip(LESSONS, COURSE, strict=True):
        page.goto(live + name)
        expect(page.locator(".tag_exercise:not(:has(.editor))")).to_have_count(0)
        shown = page.evaluate(ON_SHOW)
        mine = [value for key, value in stored.items() if f"/{path.name}:" in key]
        assert mine and all(shown.count(value) >= mine.count(value) for value in mine), name
    pieces = json.loads(downloaded(page, "Download all my work").read_bytes())["pieces"]
    assert sorted(piece["value"] for piece in pieces) == sorted(stored.values())
