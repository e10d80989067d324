import errno
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
from nbformat.sign import NotebookNotary

from clusterlab import cli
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
    def fail(path):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(Path, "read_bytes", fail)
    with pytest.raises(SystemExit, match="Input/output error"):
        cli.main(["course", "--no-launch"])
    assert list(Path("course").iterdir()) == []
