"""Real browsers and a real JupyterLab. A page that logs an error fails its test."""

import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import PATIENCE, running_lab
from tests.browser.site_fixtures import live, local, require, served, site, visit  # noqa: F401

# For each engine, its programs' names and Playwright's options. A stock Firefox lacks Playwright's
# own protocol, and this channel speaks WebDriver BiDi to it.
ENGINES = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), {}),
    "firefox": (("firefox-esr", "firefox"), {"channel": "moz-firefox"}),
}
expect.set_options(timeout=PATIENCE / 4)


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@contextmanager
def launched(playwright, engine):
    names, options = ENGINES[engine]
    program = next(filter(None, map(shutil.which, names)), None)
    require(program, " or ".join(names))
    with getattr(playwright, engine).launch(executable_path=program, **options) as browser:
        yield browser


@pytest.fixture(scope="session")
def chromium(playwright):
    with launched(playwright, "chromium") as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox(playwright):
    with launched(playwright, "firefox") as browser:
        yield browser


@pytest.fixture(scope="session")
def browser(chromium):
    return chromium


@pytest.fixture
def open_page(browser):
    """Opens pages with the options of Playwright's ``new_context``.

    Console errors that match the pattern `expected_errors` are allowed.
    """
    contexts, errors = [], []

    def open_page(expected_errors=None, **options):
        def note(line):
            if line.type == "error" and not (
                expected_errors and re.search(expected_errors, line.text)
            ):
                errors.append(line.text)

        contexts.append(
            browser.new_context(**{"viewport": {"width": 1100, "height": 900}} | options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", note)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture(scope="session")
def lab(chromium, tmp_path_factory):
    with running_lab(chromium, tmp_path_factory.mktemp("lab")) as lab:
        yield lab
