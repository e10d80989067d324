"""Editors in the page, and the Python that runs their code."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.site_editors import PATIENCE, lines_of, run, status, write
from tests.browser.site_fixtures import FAILED_REQUEST, LESSON, STILL
from tools.checks import render
from tools.notebooks import COURSE


def solution_after(cells, index):
    prose = "".join(c.source for c in cells[index + 1 : index + 2] if c.cell_type == "markdown")
    own = re.split(r"^#{2,} ", prose, flags=re.MULTILINE)[0]
    solution = render(own).select_one("details code.language-python")
    return solution and solution.get_text()


def words(text):
    """The last digits of a sum depend on the processor."""
    return re.sub(r"\d+\.\d{9,}", lambda number: f"{float(number[0]):.9g}", text).split()


def check_example(output, stored):
    """Unchanged, a cell shows in the page what it showed in Jupyter."""
    data = [each.get("data", {"text/plain": each.get("text")}) for each in stored]
    if any("cl-root" in each.get("text/html", "") for each in data):
        expect(output.locator(".cl-root[data-ready]")).to_be_visible()
    else:
        assert words(output.text_content()) == words("".join(each["text/plain"] for each in data))


@pytest.mark.parametrize("path", COURSE, ids=lambda path: path.stem)
def test_every_example_runs_and_every_typed_solution_passes(visit, live, path):
    page = visit(live, f"notebooks/{path.stem}.html", **STILL)
    stored = nbformat.read(path, as_version=4).cells
    cells = page.evaluate("JSON.parse(document.getElementById('lesson').textContent).cells")
    editable = [cell for cell in cells if cell["editable"]]
    assert any(cell["exercise"] for cell in editable)
    for cell, node in zip(editable, page.locator(".cell:has(.editor)").all(), strict=True):
        is_checked = cell["exercise"] and "\ncl.check(" in cell["source"]
        solution = solution_after(stored, cell["index"]) if cell["exercise"] else None
        if is_checked:
            assert solution, f"no solution follows {cell['source']}"
            expect(run(node)).to_contain_text("Not ")
        output = run(node, solution)
        assert output.locator("pre.failed, pre.note").all_inner_texts() == []
        if is_checked:
            expect(status(node)).to_have_text("Finished: passed.")
        elif cell["source"].startswith("cl.show.watch("):
            expect(output.locator(".cl-agrees")).to_be_visible()
        elif not cell["exercise"]:
            check_example(output, stored[cell["index"]].outputs)


def test_a_result_belongs_to_the_code_that_gave_it(visit, live):
    page = visit(live, LESSON, **STILL)
    example = page.locator(".cell:has(.editor):has([data-kind=play])").first
    example = page.locator(f"[data-work={example.get_attribute('data-work')}]")
    first, second = page.locator(".tag_exercise").all()[:2]
    recorded, original = example.locator(".cl-caption").first.inner_text(), lines_of(example)

    # An example is changed and played, and later cells get its variables.
    write(example, "P = np.array([[0], [2], [40]])\ncl.play(cl.kmeans_steps(P, 1), title='Mine')")
    expect(status(example)).to_have_text("The code has changed. Run to see the result.")
    expect(run(example).locator(".cl-title")).to_have_text("Mine")
    expect(run(first, "P.sum(axis=0) / len(P)")).to_have_text("array([14.])")
    example.get_by_role("button", name="Reset").click()
    assert lines_of(example) == original
    expect(example.locator(".cl-caption").first).to_have_text(recorded)
    expect(status(first)).to_contain_text(re.compile(r"Cell \d+ has changed"))

    # A verdict goes when its code changes, or the code of a function that it used.
    scale = "def scale(X):\n    return (X - X.mean(0)) / X.std(0)"
    write(first, scale)
    verdict = run(second, "cl.check('standardize', scale)\nprint('done')").locator(".passed")
    expect(verdict).to_be_visible()
    for cell in (first, second):
        cell.locator(".cm-content").press("ControlOrMeta+End")
        page.keyboard.type("+1")
        expect(verdict).to_be_hidden()
        expect(status(second)).to_contain_text("has changed")
        page.keyboard.press("Backspace")
        page.keyboard.press("Backspace")
        expect(verdict).to_be_visible()
    write(first, f"{scale} + 1")
    expect(run(second)).to_contain_text("Not yet")
    expect(status(second)).to_have_text("Finished: not passed.")

    # After a reload, no recording stands under the reader's code.
    page.reload()
    expect(status(first)).to_have_text("The code has changed. Run to see the result.")
    expect(first.locator(".cell_output")).to_be_hidden()


def test_errors_name_their_line_and_a_loop_can_be_stopped(visit, live):
    page = visit(live, LESSON, **STILL)
    first, second = page.locator(".tag_exercise").all()[:2]
    write(first, "def halve(x):\n    return x / missing\nprint('hidden')")
    write(second, "print('<b>shown</b>')\nhalve(3)")
    second.get_by_role("button", name="Run").dblclick()
    expect(status(second)).to_have_text("Finished with an error.", **PATIENCE)
    output = second.locator(".cell_output")
    expect(output.locator("pre").first).to_have_text("<b>shown</b>")
    expect(output).to_contain_text(re.compile(r"line 2, in halve\s+return x / missing"))

    write(second, "while True: print(1)")
    page.keyboard.press("Shift+Enter")
    expect(output).to_contain_text("The rest is not shown", **PATIENCE)
    second.get_by_role("button", name="Stop").click()
    expect(output.locator(".failed")).to_contain_text(re.compile("never ends, here or in Exercise"))
    assert output.bounding_box()["height"] < 300
    expect(run(second, "halve.__name__")).to_have_text("'halve'")


def test_python_runs_in_firefox_too(firefox, live):
    with firefox.new_context(**STILL) as context:
        page = context.new_page()
        page.goto(live + LESSON)
        exercise = page.locator(".tag_exercise").first
        exercise.locator(".cm-content").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type("print(np.arange(4).sum() / len('ab'))")
        expect(run(exercise)).to_have_text("3.0")


def test_python_loads_when_wanted_and_a_failed_download_can_be_tried_again(visit, live):
    page = visit(live, LESSON, expected_errors=FAILED_REQUEST, **STILL)
    assert (page.workers, page.evaluate("clusterlabPython.status")) == ([], "idle")
    exercise = page.locator(".tag_exercise").first
    faults = {
        "worker.js": lambda route: route.abort(),
        "pyodide.asm.mjs": lambda route: route.abort(),
        "pyodide.asm.wasm": lambda route: route.fulfill(status=404),
        "packages.zip": lambda route: route.fulfill(body="<html>Sign in to this network"),
    }
    for name, fault in faults.items():
        page.context.route(f"**/{name}", fault)
        expect(run(exercise)).to_contain_text("Python could not be loaded")
        if name == "worker.js":
            page.evaluate("clusterlabPython.call('math:sqrt', 4).catch(() => {})")
            assert page.evaluate("clusterlabPython.status") == "unavailable"
        page.context.unroute(f"**/{name}")
    answer, heard = page.evaluate(
        """async () => {
          const heard = [];
          clusterlabPython.subscribe(({ status, message }) => heard.push(`${status} ${message}`));
          const failure = await clusterlabPython.call("math:sqrt", -1).catch(e => e.message);
          return [[failure, await clusterlabPython.call("builtins:sorted", [2, 1])], heard];
        }"""
    )
    assert answer[0].startswith("ValueError") and answer[1] == [1, 2]
    assert heard[-3:] == ["loading Downloading Python: 100%", "loading Starting Python…", "ready "]
