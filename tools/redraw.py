"""How soon the site's playground shows a change: ``python -m tools.redraw FOLDER``."""

import argparse
import shutil
from itertools import product
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import clusterlab as cl
from clusterlab.show.exhibit import Exhibit
from clusterlab.show.exhibits.playground import CHOICES
from clusterlab.show.page import standalone
from tools.site.measure import serving

# From a move of the pointer until the frame that shows its run has been painted.
STOPWATCH = """root => {
  root.addEventListener("pointermove", (event) => (window.moved = event.timeStamp), true);
  window.times = [];
  new MutationObserver(() => root.ariaBusy === "false" && requestAnimationFrame(() =>
    setTimeout(() => times.push(performance.now() - moved)))
  ).observe(root, { attributeFilter: ["aria-busy"] });
}"""


def open_on_site(page: Page, address: str, exhibit: Exhibit) -> None:
    """Show an exhibit that is in no lesson, with the Python of the site at `address`."""
    scripts = (
        '<script src="_static/work.js" data-page="exhibit"></script>'
        '<script src="_static/python.js" data-live></script>'
    )
    html = standalone("", scripts + exhibit.html())
    url = f"{address}exhibit.html"
    page.route(url, lambda route: route.fulfill(body=html, content_type="text/html"))
    page.goto(url)


def drag_times(page: Page, moves: int) -> list[float]:
    """The milliseconds for each move of a start to a random place."""
    stage, start = (page.locator(name).last.bounding_box() for name in (".cl-stage", ".cl-handle"))
    assert stage and start
    page.mouse.move(start["x"] + start["width"] / 2, start["y"] + start["height"] / 2)
    page.mouse.down()
    times = []
    for x, y in np.random.default_rng(0).uniform(0.1, 0.9, (moves + 1, 2)):
        page.evaluate("times = []")
        page.mouse.move(stage["x"] + x * stage["width"], stage["y"] + y * stage["height"])
        times.append(page.evaluate("new Promise(done => (times.push = done))"))
    page.mouse.up()
    return times[1:]  # The first may have had to load Python.


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the playground of a built site.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--moves", type=int, default=30)
    parser.add_argument("-k", type=int, default=4)
    options = parser.parse_args()
    playground = cl.show.playground(cl.datasets.blobs(500, 4, spread=1.5)[0], options.k)
    with serving(options.folder) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 900})
        open_on_site(page, address, playground)
        page.locator(".cl-root").evaluate(STOPWATCH)
        print(f"500 points, K = {options.k}, {options.moves} moves of a start, in ms")
        for method, metric in product(CHOICES["method"], CHOICES["metric"]):
            for name in "Reset", method, metric:
                page.get_by_role("button", name=name, exact=True).click()
            least, median, high = np.percentile(drag_times(page, options.moves), [0, 50, 90])
            print(f"{method}, {metric}: least {least:.0f}, median {median:.0f}, 90% {high:.0f}")


if __name__ == "__main__":
    main()
