"""Which cells the build lets a reader change."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.site import cells
from tools.site.cells import OPEN_LESSONS, live_course


@pytest.mark.parametrize("path", OPEN_LESSONS, ids=lambda path: path.stem)
def test_every_cell_that_runs_or_plays_an_algorithm_can_be_changed(path):
    stored = nbformat.read(path, as_version=4).cells
    fixed = []
    for cell in live_course()[path.stem]["cells"]:
        original = stored[cell["index"]]
        plays = any("<Player" in repr(output) for output in original.outputs)
        runs = re.search(r"cl\.\w+_steps\(", cell["source"])
        hidden = "hide-input" in original.metadata.get("tags", [])
        if (plays or runs) and not hidden and not cell["editable"]:
            fixed.append(f"{cell['name']} needs {cell['needs']}")
    assert fixed == []


def test_a_cell_is_editable_if_it_runs_with_the_packages_of_the_page(tmp_path, monkeypatch):
    editable = {
        "import pandas as pd\nimport clusterlab as cl": False,
        "X, species = cl.datasets.iris()": True,
        "run = cl.kmeans_steps(X, 3)\npd.Series(run.labels)": False,
        "cl.play(run)": True,
        "cl.show.source(cl.sse)": False,
        "model = cl.KMeans(3).fit(X)": False,
        "model.inertia_": False,
    }
    answers = {"cl.sse([[0], [3]], [0, 0])": "4.5", "28 / 3": "9.33", "model.inertia_": "78.85"}
    spans = "".join(f'<span data-ask="?" data-check="{e}">{n}</span>' for e, n in answers.items())
    lesson = tmp_path / "lesson.ipynb"
    notebook = new_notebook(cells=[*map(new_code_cell, editable), new_markdown_cell(spans)])
    nbformat.write(notebook, lesson)
    for name in ("COURSE", "OPEN_LESSONS"):
        monkeypatch.setattr(cells, name, [lesson])
    found = live_course.__wrapped__()["lesson"]
    assert {cell["source"]: cell["editable"] for cell in found["cells"]} == editable
    assert found["exact"] == dict(zip(answers, [True, False, None], strict=True))
