"""How soon Python is ready in the page, and its bytes: ``python -m tools.site.measure FOLDER``."""

import argparse
import gzip
import shutil
import statistics
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

# From the first request until a first exercise has been checked.
FIRST_ANSWER = """async () => {
  const source = "cl.check('sse', lambda X, labels: 0)";
  const start = performance.now();
  let ready;
  clusterlabPython.subscribe(({ status }) => status === "ready" && (ready = performance.now()));
  const cells = [{ name: "", source }];
  const { error } = await clusterlabPython.call("tools.site.page_kernel:run_cell", cells);
  if (error) throw new Error(error);
  return [ready - start, performance.now() - start];
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object, **__: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Serve `folder` on a free loopback port, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def first_visit(browser: Browser, url: str) -> list[float]:
    with browser.new_context() as context:  # with an empty cache
        page = context.new_page()
        page.goto(url)
        page.evaluate("window.MathJax?.startup.promise")
        return page.evaluate(FIRST_ANSWER)


def print_size(name: str, paths: list[Path]) -> None:
    contents = [path.read_bytes() for path in paths]
    plain, zipped = sum(map(len, contents)), sum(len(gzip.compress(each)) for each in contents)
    print(f"{name}: {plain / 1e6:.2f} MB, or {zipped / 1e6:.2f} MB with gzip")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a built site in Chromium.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    site = options.folder
    editor = site / "_static/python/editor.js"
    heaviest = max(site.glob("notebooks/*.html"), key=lambda path: path.stat().st_size)
    print_size(f"Heaviest page, {heaviest.name}", [heaviest])
    print_size("Editor", [editor])
    print_size("Python", [path for path in editor.parent.iterdir() if path != editor])
    with serving(site) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        url = f"{address}notebooks/{heaviest.name}"
        runs = [first_visit(browser, url) for _ in range(options.runs)]
    for name, times in zip(("Python ready", "First check"), zip(*runs, strict=True), strict=True):
        median, longest = statistics.median(times) / 1000, max(times) / 1000
        print(f"{name}: median {median:.1f} s, longest {longest:.1f} s, of {len(times)} visits")


if __name__ == "__main__":
    main()
