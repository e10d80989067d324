"""A JupyterLab server with its own settings, and what the tests do in it."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat

from tests.servers import wait_until_listening
from tools.notebooks import KERNEL_ENVIRONMENT

PATIENCE = 120_000  # In milliseconds. A cold kernel may have to compile.
NOTEBOOK = "jupyterapp.shell.currentWidget"
FOLDERS = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
OPTIONS = [
    *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"),
    # Otherwise Lab asks outside servers for news, updates and extensions.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


class Lab:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder
        folders = {name: str(folder / name) for name in FOLDERS}
        self.environment = os.environ | KERNEL_ENVIRONMENT | folders

    def start(self):
        command, log = [sys.executable, "-m", "jupyterlab", *OPTIONS], self.folder / "log.txt"
        with log.open("w") as file:
            self._server = subprocess.Popen(
                command, cwd=self.folder, env=self.environment, stdout=file, stderr=file
            )
        deadline = time.monotonic() + PATIENCE / 1000
        while "is running at" not in log.read_text():
            assert self._server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        record = self.folder / f"JUPYTER_RUNTIME_DIR/jpserver-{self._server.pid}.json"
        self._info = json.loads(record.read_text())
        wait_until_listening(self._info["port"])

    def stop(self):
        self._server.terminate()
        self._server.wait()

    def open(self, name, cells=None):
        """A page that shows the notebook `name`, which is first written if `cells` are given.

        Lab logs errors of its own, so this page is not watched as the fixture `page` is.
        """
        if cells is not None:
            notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, self.folder / f"{name}.ipynb")
        page = self.browser.new_page(viewport={"width": 1300, "height": 4200})
        page.set_default_timeout(PATIENCE)
        # In a shared workspace, a reload would also open the other tests' notebooks.
        address = f"{self._info['url']}lab/workspaces/{name}/tree/{name}.ipynb"
        page.goto(f"{address}?token={self._info['token']}&reset")
        self.wait_until_idle(page)
        return page

    def wait_until_idle(self, page):
        page.wait_for_function(
            f"window.jupyterapp && {NOTEBOOK}?.sessionContext?.kernelDisplayStatus === 'idle'"
        )

    def command(self, page, name):
        page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def run_all(self, page):
        self.command(page, "notebook:run-all-cells")
        self.wait_until_idle(page)

    def restart_kernel(self, page):
        page.evaluate(f"async () => {{ await {NOTEBOOK}.sessionContext.restartKernel() }}")
        self.wait_until_idle(page)


@contextmanager
def running_lab(browser, folder):
    lab = Lab(browser, folder)
    try:
        lab.start()
        yield lab
    finally:
        lab.stop()
