"""The exhibits in a real JupyterLab: with a kernel, after it has gone, and untrusted."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.gestures import (
    drag,
    expect_points,
    middle,
    press,
    shown_cost,
    spot,
    wait_for_answer,
)
from tests.browser.lab import NOTEBOOK

CELLS = [
    "import clusterlab as cl\nX, _ = cl.datasets.blobs(200, 4)",
    "cl.play(cl.kmeans_steps(X, X[[0, 4, 8, 12]]), title='From $5 to $9 <b>')",
    "def run(k, metric):\n"
    "    return cl.kmeans_steps(X, k, metric, random_state=0)\n"
    "cl.show.explore(run, k=[2, 3, 4], metric=['euclidean', 'manhattan'])",
    "playground = cl.show.playground(X, 4)\nplayground",
    "cl.show.start_map([[0, 0], [0, 2], [3, 0], [3, 2]], [[1.5, 0]])",
]
NEXT_REQUEST_HANGS = """
import pathlib, time
from clusterlab.show.exhibits import playground as module

def hang(request, play=module._play):
    if request["data"] == "rings":
        module._play = play
        pathlib.Path("hanging").touch()
        while True:
            time.sleep(0.01)
    return play(request)

module._play = hang
"""
SLOW_STEP = """
import pathlib, time
from clusterlab.support import progress

progress.quiet = lambda: False
with progress.Progress("Waiting", 2) as bar:
    bar.appear()
    while not pathlib.Path("seen").exists():
        time.sleep(0.01)
"""


def exhibit(page, kind):
    return page.locator(f".cl-root[data-kind={kind}]")


@pytest.fixture(scope="module")
def running(lab):
    with lab.open("running", CELLS) as page:
        lab.run_all(page)
        expect(exhibit(page, "start-map").locator(".cl-hint")).to_contain_text("any square")
        yield page


@pytest.fixture
def playground(running):
    press(playground := exhibit(running, "playground"), "Reset")
    wait_for_answer(playground)
    return playground


def test_a_player_takes_its_own_keys_and_leaves_the_shortcuts_to_lab(lab, running):
    player = exhibit(running, "play").locator(".cl-player")
    expect(player.locator(".cl-title")).to_have_text("From $5 to $9 <b>")
    player.locator(".cl-stage").click()
    for key in "End", "Home", "ArrowRight", "ArrowDown":
        running.keyboard.press(key)
    expect(player).to_have_attribute("data-step", "1")
    assert running.evaluate(f"{NOTEBOOK}.content.activeCellIndex") == 1
    assert running.evaluate(f"{NOTEBOOK}.model.dirty")
    running.keyboard.press("Control+s")
    running.wait_for_function(f"!{NOTEBOOK}.model.dirty")
    assert nbformat.read(lab.folder / "running.ipynb", 4).cells[1].outputs
    running.keyboard.press("Shift+Enter")
    expect(running.locator(".jp-InputPrompt").nth(1)).to_have_text(f"[{len(CELLS) + 1}]:")


def execute(page, code):
    """Run code in the page's kernel, and return the text of its `answer`."""
    ask = f"""async code => (await {NOTEBOOK}.sessionContext.session.kernel.requestExecute(
        {{code, user_expressions: {{answer: "answer"}}}}).done).content.user_expressions.answer"""
    return page.evaluate(ask, code).get("data", {}).get("text/plain")


def test_an_explorer_keeps_its_own_data(running):
    execute(running, "X = X[:9]")
    press(explore := exhibit(running, "explore"), "manhattan")
    expect(explore.get_by_label("Manhattan distance: 200 points")).to_be_visible()


def test_stop_ends_a_live_request_and_the_controls_work_again(lab, running, playground):
    execute(running, NEXT_REQUEST_HANGS)
    press(playground, "rings")
    while not (lab.folder / "hanging").exists():
        running.wait_for_timeout(20)
    lab.command(running, "notebook:interrupt-kernel")
    expect(playground.get_by_role("alert")).to_have_text("Stopped: the kernel was interrupted.")
    wait_for_answer(playground)
    press(playground, "rings")
    expect_points(playground, "300 points")


def test_dragged_starts_give_a_better_run_and_huddled_restores_them(running, playground):
    stuck, handles = shown_cost(playground), playground.locator(".cl-handle")
    home = middle(handles.first)
    for index, share in enumerate([(0.3, 0.25), (0.7, 0.25), (0.3, 0.8), (0.7, 0.7)]):
        target = spot(playground.locator(".cl-stage"), *share)
        drag(running, middle(handles.nth(index)), target)
        wait_for_answer(playground)
        assert middle(handles.nth(index)) == pytest.approx(target, abs=1.5)
    assert shown_cost(playground) < stuck / 2
    press(playground, "huddled")
    assert shown_cost(playground) == stuck and middle(handles.first) == pytest.approx(home)


def test_a_large_centre_marker_can_be_dragged(running, playground):
    rings = [middle(handle) for handle in playground.locator(".cl-handle").all()]
    centers = [middle(center) for center in playground.locator(".cl-center").all()]
    index = max(range(4), key=lambda k: abs(complex(*centers[k]) - complex(*rings[k])))
    target = spot(playground.locator(".cl-stage"), 0.9, 0.1)
    drag(running, centers[index], target)
    assert middle(playground.locator(".cl-handle").nth(index)) == pytest.approx(target, abs=1.5)


def test_points_are_added_moved_and_erased_and_the_kernel_has_them(running, playground):
    stage, cost = playground.locator(".cl-stage"), playground.locator(".cl-cost b")
    corner, beside = spot(stage, 0.03, 0.04), spot(stage, 0.03, 0.2)
    press(playground, "Brush")
    running.mouse.click(*corner)
    expect_points(playground, "201 points")
    before = cost.inner_text()
    press(playground, "Move")
    drag(running, corner, beside)
    expect(cost).not_to_have_text(before)
    wait_for_answer(playground)
    assert execute(running, "answer = len(playground.trace.X)") == "201"
    press(playground, "Erase")
    running.mouse.click(*beside)
    press(playground, "K-medoids")
    expect(playground.get_by_label("K-medoids, Euclidean distance: 200 points")).to_be_visible()


def test_numbers_are_typed_on_a_full_screen_and_lab_takes_none_of_the_keys(running, playground):
    press(playground, "Full screen")
    press(playground, "your own")
    playground.get_by_label("Your numbers").press_sequentially("a b\n1 1\n2 2\n3 3\n4 5")
    press(playground, "Use these numbers")
    expect_points(playground, "4 points")
    assert playground.bounding_box()["width"] == pytest.approx(1300, abs=1)
    press(playground, "Leave full screen")
    expect(running.locator(".jp-Cell")).to_have_count(len(CELLS))


def test_a_click_on_the_map_plays_that_start(running):
    start_map = exhibit(running, "start-map")
    running.mouse.click(*spot(start_map.locator(".cl-map"), 0.5, 0.5))
    expect(start_map.locator(".cl-player .cl-title")).to_contain_text("The run from (1.")
    expect(start_map.locator(".cl-player")).to_have_attribute("data-step", "2")


def test_a_challenge_is_judged_and_a_progress_bar_leaves_nothing_behind(lab):
    challenge = "cl.show.playground([[0, 0], [1, 0], [4, 0], [5, 0]], 2, challenge='empty cluster')"
    with lab.open("challenge", [SLOW_STEP, f"import clusterlab as cl\n{challenge}"]) as page:
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        first = page.locator(".jp-OutputArea").first
        expect(first).to_contain_text("Waiting:")
        (lab.folder / "seen").touch()
        root = exhibit(page, "playground")
        expect(root.locator(".cl-hint")).to_contain_text("Drag a start")
        expect(first).to_have_text("")
        expect(root.locator(".cl-verdict")).to_contain_text("Not yet.")
        far = spot(root.locator(".cl-stage"), 0.5, 0.01)
        near = spot(root.locator(".cl-stage"), 0.5, 0.5)
        for handle, target in zip(root.locator(".cl-handle").all(), (far, near), strict=True):
            drag(page, middle(handle), target)
        expect(root.locator(".cl-verdict")).to_contain_text("You broke it.")
        lab.command(page, "docmanager:save")
    outputs = nbformat.read(lab.folder / "challenge.ipynb", 4).cells[0].outputs
    assert [output.get("data") for output in outputs] == [{}]


def assert_recordings_work(page):
    expect(page.locator(".cl-root[data-ready]")).to_have_count(4)
    for kind, name in ("explore", "manhattan"), ("playground", "Manhattan"):
        press(exhibit(page, kind), name)
        expect(exhibit(page, kind).locator(".cl-title")).to_contain_text("Manhattan")
    for kind in "playground", "start-map":
        expect(exhibit(page, kind).locator(".cl-hint")).to_contain_text("Run All Cells")
    press(exhibit(page, "start-map"), exhibit(page, "start-map").get_by_text("SSE 9").inner_text())
    expect(exhibit(page, "start-map").locator(".cl-cost b")).to_have_text("9")
    assert "Error" not in "".join(page.locator(".jp-OutputArea").all_inner_texts())


def test_exhibits_and_a_drawing_survive_reopening_and_a_restart(lab, running, playground):
    press(playground, "Brush")
    running.mouse.click(*spot(playground.locator(".cl-stage"), 0.03, 0.04))
    expect_points(playground, "201 points")
    lab.command(running, "docmanager:save")
    running.reload()  # The kernel still lives.
    lab.wait_until_idle(running)
    expect(playground.locator(".cl-hint")).to_contain_text("Drag a start")
    expect_points(playground, "201 points")

    lab.restart_kernel(running)
    expect(playground.locator(".cl-hint")).to_contain_text("Your drawing is kept")
    expect_points(playground, "201 points")
    lab.run_all(running)  # As the hint advises.
    expect(playground.locator(".cl-hint")).to_contain_text("Drag a start")
    wait_for_answer(playground)
    assert execute(running, "answer = len(playground.trace.X)") == "201"

    lab.command(running, "docmanager:save")
    lab.restart_kernel(running)
    running.reload()
    expect_points(playground, "201 points")
    press(playground, "Reset")
    expect_points(playground, "200 points")
    assert_recordings_work(running)

    notebook = nbformat.read(lab.folder / "running.ipynb", 4)
    notebook.cells[0].source += "  # No longer what was signed."
    for cell in notebook.cells:
        cell.metadata.pop("trusted", None)
    nbformat.write(notebook, lab.folder / "untrusted.ipynb")
    with lab.open("untrusted") as page:
        expect(page.locator(".cl-root img")).to_have_count(4)
        page.wait_for_function("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.locator(".cl-root").all_inner_texts() == [""] * 4
