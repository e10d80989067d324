"""The exhibits in a real JupyterLab: stored, untrusted, and with a kernel behind them."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from tests.servers import wait_until_listening
from tools.notebooks import KERNEL_ENVIRONMENT, refresh

CELLS = [
    "import clusterlab as cl\nX, _ = cl.datasets.blobs(500, 4)\ncalls = []",
    "cl.play(cl.kmeans_steps(X, X[[0, 4, 8, 12]]), title='From $5 to $9 <b>')",
    "def run(k, metric):\n"
    "    calls.append(k)\n"
    "    if len(calls) > 8:\n"
    "        raise ValueError('the kernel objects')\n"
    "    return cl.kmeans_steps(X, k + 10 * (len(calls) > 7), metric, random_state=0)\n"
    "cl.show.explore(run, k=[2, 3, 4], metric=['euclidean', 'manhattan'])",
    "cl.show.playground(X, 4)",
    "cl.show.start_map(X, X[[0, 4, 1]])",
]
PATIENCE = 120_000  # A cold kernel compiles first.


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """A function from a notebook's name to its address, on a server with its own settings."""
    home = tmp_path_factory.mktemp("lab")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | KERNEL_ENVIRONMENT | {name: str(home / name) for name in folders}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    nbformat.write(notebook, home / "trusted.ipynb")
    assert refresh(home / "trusted.ipynb") == []
    stored = (home / "trusted.ipynb").read_text(encoding="utf-8")
    for name in "untrusted", "live":
        (home / f"{name}.ipynb").write_text(stored.replace("calls", name), encoding="utf-8")
    trust = [sys.executable, "-c", "from nbformat.sign import main; main()", "trusted.ipynb"]
    subprocess.run(trust, cwd=home, env=environment, check=True, capture_output=True)
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"),
        # Otherwise Lab asks outside servers for news, updates and extensions.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command, log = [sys.executable, "-m", "jupyterlab", *options], home / "log.txt"
    with log.open("w") as file:
        server = subprocess.Popen(command, cwd=home, env=environment, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while "is running at" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        info = json.loads(next(home.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")).read_text())
        wait_until_listening(info["port"])
        yield lambda name: f"{info['url']}lab/tree/{name}.ipynb?token={info['token']}&reset"
    finally:
        server.terminate()
        server.wait()


def visit(browser, address):
    """Lab logs errors of its own, so these pages are not watched as `page` is."""
    page = browser.new_page(viewport={"width": 1300, "height": 3600})
    page.goto(address)
    page.locator(".cl-root").nth(3).wait_for(timeout=PATIENCE)
    return page


@pytest.fixture(scope="module")
def live(browser, lab):
    page = visit(browser, lab("live"))
    idle = "jupyterapp.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    page.wait_for_function(idle, timeout=PATIENCE)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".cl-root[data-live]")).to_have_count(3, timeout=PATIENCE)
    yield page
    page.close()


def exhibit(page, kind):
    return page.locator(".jp-OutputArea").filter(has=page.locator(f"[data-kind={kind}]"))


def test_an_untrusted_notebook_shows_stills(browser, lab):
    with visit(browser, lab("untrusted")) as page:
        stills = page.locator(".cl-root img")
        expect(stills).to_have_count(4)
        page.wait_for_function("[...document.images].every(image => image.naturalWidth > 0)")
        assert "500 points" in stills.first.get_attribute("alt")
        assert page.locator(".cl-root").all_inner_texts() == [""] * 4


def test_a_trusted_notebook_works_before_it_is_run(browser, lab):
    with visit(browser, lab("trusted")) as page:
        expect(page.locator(".cl-root[data-ready]")).to_have_count(4)
        explore = exhibit(page, "explore")
        explore.get_by_role("button", name="manhattan").click()
        expect(explore.locator(".cl-title")).to_contain_text("Manhattan")


def test_play_advances_and_keys_stay_in_the_player(live):
    player = exhibit(live, "play").locator(".cl-player")
    expect(player.locator(".cl-title")).to_have_text("From $5 to $9 <b>")
    player.locator(".cl-play").click()
    expect(player).to_have_attribute("data-step", "2")
    live.keyboard.press("Home")
    live.keyboard.press("ArrowRight")
    expect(player).to_have_attribute("data-step", "1")
    expect(player).to_have_attribute("data-playing", "false")


def test_a_control_recomputes_and_an_error_is_shown(live):
    """Only a new call gives K = 12: six are recorded, and the seventh opens the widget."""
    explore = exhibit(live, "explore")
    explore.get_by_role("button", name="manhattan").click()
    expect(explore.locator(".cl-center")).to_have_count(12)
    explore.get_by_role("button", name="euclidean").click()
    expect(explore.get_by_role("alert")).to_have_text("ValueError: the kernel objects")
    expect(explore.locator(".cl-center")).to_have_count(12)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.mouse.up()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_dragging_a_centre_changes_the_result(live):
    playground = exhibit(live, "playground")
    cost, handles = playground.locator(".cl-cost b"), playground.locator(".cl-handle")
    stuck = cost.inner_text()
    box = playground.locator(".cl-stage").bounding_box()
    for index, (x, y) in enumerate([(0.3, 0.25), (0.7, 0.25), (0.3, 0.8), (0.7, 0.7)]):
        target = box["x"] + x * box["width"], box["y"] + y * box["height"]
        drag(live, middle(handles.nth(index)), target)
        expect(playground.locator(".cl-root")).to_have_attribute("aria-busy", "false")
        assert middle(handles.nth(index)) == pytest.approx(target, abs=1.5)
    assert float(cost.inner_text().replace(",", "")) < float(stuck.replace(",", "")) / 2


def test_points_are_added_moved_and_removed_and_the_method_switched(live):
    playground = exhibit(live, "playground")
    stage, cost = playground.locator(".cl-stage"), playground.locator(".cl-cost b")
    box = stage.bounding_box()
    corner, beside = (box["x"] + 15, box["y"] + 15), (box["x"] + 15, box["y"] + 60)
    playground.get_by_role("button", name="Add points").click()
    live.mouse.click(*corner)
    live.wait_for_function(
        "stage => stage.ariaLabel.includes('501 points')", arg=stage.element_handle()
    )
    before = cost.inner_text()
    playground.get_by_role("button", name="Move", exact=True).click()
    drag(live, corner, beside)
    expect(cost).not_to_have_text(before)
    playground.get_by_role("button", name="Remove points").click()
    live.mouse.click(*beside)
    playground.get_by_role("button", name="K-medoids").click()
    expect(
        playground.get_by_role("group", name="K-medoids, Euclidean distance: 500")
    ).to_be_visible()


def test_a_click_on_the_map_plays_that_start(live):
    start_map = exhibit(live, "start-map")
    title = start_map.locator(".cl-player .cl-title")
    before = title.inner_text()
    start_map.locator(".cl-map").click(position={"x": 333, "y": 47})
    expect(title).not_to_have_text(before)
    expect(start_map.locator(".cl-player")).to_have_attribute("data-step", "2")
