"""The page's Python in WebKit, Safari's engine, through Debian's WebKitWebDriver."""

import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from tests.browser.site_fixtures import LESSON, require


@pytest.fixture
def webkit(monkeypatch):
    program = shutil.which("WebKitWebDriver")
    require(program and shutil.which("Xvfb"), "WebKitWebDriver and Xvfb")
    # Xvfb finds a free display, and prints its number once it is ready.
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            monkeypatch.setenv("DISPLAY", f":{screen.stdout.readline().strip()}")
            with webdriver.WebKitGTK(service=webdriver.WebKitGTKService(program)) as browser:
                yield browser
        finally:
            screen.terminate()


def test_typed_code_runs_and_survives_a_reload(live, webkit):
    def find(selector):
        return webkit.find_element(By.CSS_SELECTOR, f".tag_exercise {selector}")

    code, wait = "np.arange(4).sum() / 4", WebDriverWait(webkit, 180, poll_frequency=0.2)
    webkit.get(live + LESSON)
    editor = wait.until(lambda _: find(".cm-content"))
    # The theme scrolls smoothly, and WebDriver does not wait for that.
    webkit.execute_script(
        "arguments[0].scrollIntoView({ behavior: 'instant', block: 'center' })", editor
    )
    editor.click()
    editor.send_keys(Keys.CONTROL, "a")
    editor.send_keys(code)
    editor.send_keys(Keys.SHIFT, Keys.ENTER)
    wait.until(lambda _: "inish" in find(".status").text)
    assert find(".cell_output").text == "np.float64(1.5)"
    webkit.refresh()
    assert wait.until(lambda _: find(".cm-content")).get_property("textContent") == code
