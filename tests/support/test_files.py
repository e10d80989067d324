import os
from unittest.mock import Mock

import pytest

from clusterlab.support.files import write_atomically


def new(draft):
    draft.write_text("new")


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    def fail_midway(draft):
        new(draft)
        raise KeyboardInterrupt

    (old := tmp_path / "run.html").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_atomically(old, fail_midway)
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "old"


def test_the_home_folder_is_expanded(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert write_atomically("~/run.html", new) == tmp_path / "run.html"
    assert (tmp_path / "run.html").read_text() == "new"


def test_links_and_permissions_are_kept(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o640)
    mode = real.stat().st_mode  # Windows keeps only whether it can be written.
    (link := tmp_path / "link.svg").symlink_to(real)
    write_atomically(link, lambda draft: draft.write_text(draft.suffix))
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode) == (".svg", mode)


def test_a_new_file_gets_the_usual_permissions(tmp_path):
    new(tmp_path / "plain")
    saved = write_atomically(tmp_path / "saved", new)
    assert saved.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_what_cannot_be_written_is_named(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match="no folder"):
        write_atomically(tmp_path / "nowhere" / "a.csv", new)
    with pytest.raises(FileExistsError, match="not a file"):
        write_atomically(tmp_path, new)
    (locked := tmp_path / "locked.csv").write_text("old")
    monkeypatch.setattr(os, "access", lambda place, mode: place != locked)  # chmod stops no root
    with pytest.raises(PermissionError, match=r"locked\.csv is read-only"):
        write_atomically(locked, new)
    assert locked.read_text() == "old"


@pytest.mark.parametrize(("platform", "mode"), [("win32", 0o777), ("linux", 0o700)])
def test_a_draft_is_private_unless_it_would_stay_so(tmp_path, monkeypatch, platform, mode):
    """Windows turns 0o700, and no other mode, into an access list that a moved file keeps."""
    mkdir = Mock(wraps=os.mkdir)
    monkeypatch.setattr(os, "mkdir", mkdir)
    monkeypatch.setattr("clusterlab.support.files.sys", Mock(platform=platform))
    assert write_atomically(tmp_path / "a.csv", new).read_text() == "new"
    assert mkdir.call_args.args[1] == mode
