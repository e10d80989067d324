"""Every lesson has the same shape. Its numbers are checked by the plugin in tools/checks.py."""

import re

import nbformat
import pytest

from tools.checks import render
from tools.notebooks import COURSE, storage_faults

LONGEST_CELL = 25
CHECKED_TASK = re.compile(r"""^cl\.check\(\s*["'](\w+)""", re.MULTILINE)


@pytest.fixture(scope="module", params=COURSE, ids=lambda path: path.stem)
def notebook(request):
    return nbformat.read(request.param, as_version=4)


def sources(notebook, cell_type):
    return [cell.source for cell in notebook.cells if cell.cell_type == cell_type]


@pytest.fixture(scope="module")
def prose(notebook):
    return render("\n\n".join(sources(notebook, "markdown")))


def test_lessons_are_numbered_from_one_without_gaps():
    assert COURSE
    assert [int(path.name[:2]) for path in COURSE] == list(range(1, len(COURSE) + 1))


def test_is_stored_clean(notebook):
    nbformat.validate(notebook)
    assert list(storage_faults(notebook)) == [], "run `make notebooks`"


def test_opens_with_a_title_and_a_question(notebook, prose):
    assert notebook.cells[0].source.startswith("# ")
    assert "?" in notebook.cells[0].source
    assert len(prose.select("h1")) == 1


def test_ends_with_a_summary(prose):
    assert "Summary" in prose.select("h2")[-1].get_text()


def test_code_cells_are_short(notebook):
    assert [c for c in sources(notebook, "code") if len(c.splitlines()) > LONGEST_CELL] == []


def test_has_an_animation_a_control_and_checked_prose(notebook, prose):
    code = "\n".join(sources(notebook, "code"))
    assert "cl.play(" in code or "cl.show.race(" in code
    assert "cl.show.explore(" in code
    assert prose.select("[data-check]")


def test_has_three_exercises_each_with_a_folded_solution(prose):
    marks = [
        tag.get_text().partition(":")[0]
        for tag in prose.select("h3, details:not([open]) > summary")
        if tag.get_text().startswith(("Exercise", "Solution"))
    ]
    count = max(3, marks.count("Solution"))
    assert marks == [mark for n in range(1, count + 1) for mark in (f"Exercise {n}", "Solution")]


def test_every_starter_has_a_checked_solution(notebook, prose):
    starters = CHECKED_TASK.findall("\n".join(sources(notebook, "code")))
    solutions = [block.get_text() for block in prose.select("details code.language-python")]
    assert set(starters) <= set(CHECKED_TASK.findall("\n".join(solutions)))


def test_links_work_in_a_copy_of_the_course(prose):
    """A reader's copy holds the notebooks and nothing else."""
    targets = {link["href"].partition("#")[0] for link in prose.select("a[href]")}
    local = {target for target in targets if target and not target.startswith("https://")}
    assert local <= {path.name for path in COURSE}
