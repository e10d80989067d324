"""The built site, from file:// and from a web server under a sub-path."""

import os
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from tools.notebooks import COURSE, ROOT
from tools.site.measure import serving

LESSONS = [f"notebooks/{path.stem}.html" for path in COURSE]
MANUAL = [f"docs/{path.stem}.html" for path in ROOT.glob("docs/*.md") if path.stem != "index"]
PAGES = ["index.html", *LESSONS, *sorted(MANUAL)]
SUB_PATH = "some/project"
LESSON = LESSONS[1]
STILL = {"reduced_motion": "reduce"}
FAILED_REQUEST = "Failed to load resource|net::ERR"
UNRENDERED_MATHS = "article .math:not(:has(mjx-container svg))"
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "color_scheme": "dark"}
DESKTOP = {"viewport": {"width": 1400, "height": 900}, "color_scheme": "light"}


def require(found, need):
    """Skip the test for want of a program, or in CI fail it."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {need} on PATH")


def build_once(folder):
    """The first of the test processes to come builds the site, and the others wait for it."""
    finished = folder.parent / "exit status"
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        deadline = time.monotonic() + 900
        while not (finished.exists() and finished.read_text()):
            assert time.monotonic() < deadline, "another process began the site and never ended"
            time.sleep(0.2)
    else:
        built = subprocess.run([sys.executable, "-m", "tools.site", folder], cwd=ROOT)
        finished.write_text(str(built.returncode))
    assert finished.read_text() == "0", "the site did not build"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Build the site, or copy the one that CLUSTERLAB_SITE names."""
    own = tmp_path_factory.getbasetemp()
    if built := os.environ.get("CLUSTERLAB_SITE"):
        return shutil.copytree(built, own / "server" / SUB_PATH)
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "server" / SUB_PATH
    build_once(folder)
    return folder


@pytest.fixture(scope="session")
def served(site):
    with serving(site.parents[1]) as address:
        yield f"{address}{SUB_PATH}/"


@pytest.fixture(scope="session")
def local(site):
    return f"{site.as_uri()}/"


@pytest.fixture(scope="session")
def live(site, served):
    """The served site, for tests that need what npm provides."""
    require((site / "_static/python").is_dir(), "npm")
    return served


def leave_out(page, script):
    page.context.route(f"**/{script}", lambda route: route.fulfill(content_type="text/javascript"))


@pytest.fixture
def visit(open_page):
    """Open a page of the site. A request for anything else is stopped, and fails the test."""
    outside = []

    def stop(route):
        outside.append(route.request.url)
        route.abort()

    def visit(base, name, maths=False, **options):
        page = open_page(**options)
        page.context.route(lambda url: not url.startswith(base), stop)
        if not maths:  # Setting the formulas is most of the work of opening a lesson.
            leave_out(page, "tex-svg-full.js*")
        page.goto(base + name)
        expect(page.locator(".cl-root:not([data-ready])")).to_have_count(0)
        expect(page.locator(".tag_exercise:not(:has(.status))")).to_have_count(0)
        page.evaluate("window.MathJax?.startup?.promise")
        return page

    yield visit
    assert outside == []
