import errno
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.sign import NotebookNotary

from clusterlab import cli
from clusterlab.practice import deal
from tools.checks import render
from tools.notebooks import COURSE


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def folder():
    cli.main(["--no-launch"])
    return Path("clusterlab-course")


def contents(paths):
    return {path.name: path.read_bytes() for path in paths}


def is_trusted(path):
    with closing(NotebookNotary()) as notary:
        return notary.check_signature(nbformat.read(path, as_version=4))


def test_copies_the_whole_course(folder):
    assert contents(folder.iterdir()) == contents(COURSE) != {}


def test_keeps_edits_and_restores_what_was_deleted(folder, capsys):
    edited, deleted = folder / COURSE[0].name, folder / COURSE[1].name
    edited.write_text("my work")
    deleted.unlink()
    cli.main([str(folder), "--no-launch"])
    assert edited.read_text() == "my work"
    assert deleted.read_bytes() == COURSE[1].read_bytes()
    assert f"Copied 1 of {len(COURSE)}" in capsys.readouterr().out


def test_never_writes_through_a_link(tmp_path):
    Path(COURSE[0].name).symlink_to(tmp_path / "elsewhere")
    cli.main([".", "--no-launch"])
    assert not (tmp_path / "elsewhere").exists()


def test_trusts_only_pristine_copies(folder):
    changed = nbformat.read(COURSE[0], as_version=4)
    changed.cells.pop()
    for name in (COURSE[0].name, "10_from_a_friend.ipynb"):
        nbformat.write(changed, folder / name)
    cli.main([str(folder), "--no-launch"])
    trusted = {path.name for path in folder.iterdir() if is_trusted(path)}
    assert trusted == {path.name for path in COURSE[1:]}


@pytest.mark.parametrize(("name", "cause"), [("notes", "is a file"), ("notes/in", "Not a dir")])
def test_a_file_in_the_way_is_named(name, cause):
    Path("notes").write_text("mine")
    with pytest.raises(SystemExit, match=f"{name}.*{cause}"):
        cli.main([name, "--no-launch"])
    assert Path("notes").read_text() == "mine"


def test_a_failed_copy_leaves_no_partial_notebook(monkeypatch):
    def fail(path, data):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(Path, "write_bytes", fail)
    with pytest.raises(SystemExit, match="Input/output error"):
        cli.main(["course", "--no-launch"])
    assert list(Path("course").iterdir()) == []


def test_no_solutions_leaves_no_answer_and_the_copies_are_trusted():
    cli.main(["class", "--no-launch", "--no-solutions"])
    for original in COURSE:
        path = Path("class", original.name)
        whole, copy = (nbformat.read(each, as_version=4) for each in (original, path))
        nbformat.validate(copy)
        assert is_trusted(path)
        prose = [
            render("\n\n".join(c.source for c in n.cells if c.cell_type == "markdown"))
            for n in (whole, copy)
        ]
        for title in prose[0].select("details > summary"):
            if title.get_text().startswith(("Solution", "Answer")):
                title.parent.decompose()
        assert prose[1].get_text().split() == prose[0].get_text().split()
        assert not prose[1].select("[data-ask]") and 'cl.check("' not in prose[1].get_text()
        code = [[cell for cell in n.cells if cell.cell_type == "code"] for n in (whole, copy)]
        assert code[0] == code[1]


def test_no_solutions_warns_of_copies_that_were_there(folder, capsys):
    cli.main(["--no-launch", "--no-solutions"])
    assert "may hold solutions" in capsys.readouterr().out


def test_worksheets_differ_and_only_the_key_works_them():
    cli.main(["class", "--worksheets", "3", "--level", "2"])
    key, sheets = (
        BeautifulSoup(path.read_bytes(), "html.parser") for path in sorted(Path("class").iterdir())
    )
    tasks = [[section.p.get_text() for section in page.select("section")] for page in (key, sheets)]
    assert tasks[0] == tasks[1] and len(set(tasks[0])) == 3 * 4
    for question in deal("kmedoids", 2, 1003).questions.values():
        assert question.worked[-1] in key.get_text()
        assert question.worked[-1] not in sheets.get_text()
    with pytest.raises(SystemExit):
        cli.main(["--worksheets", "0"])


def test_lab_opens_lesson_one_until_a_notebook_has_been_opened(folder, monkeypatch):
    calls = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", calls.append)
    monkeypatch.setattr(cli, "Popen", lambda command, **_: calls.append(command[-1]))
    cli.main([])
    (folder / ".ipynb_checkpoints").mkdir()
    cli.main([])
    assert calls[::2] == ["clusterlab.fitting.precompile"] * 2
    assert [COURSE[0].name in " ".join(call) for call in calls[1::2]] == [True, False]
