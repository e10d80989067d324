"""The one way in which clusterlab writes a file: all at once, or not at all."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4


def write_atomically(path: str | os.PathLike, write: Callable[[Path], object]) -> Path:
    """Let ``write`` fill a draft, which takes the place of ``path`` only when it is complete.

    The draft has the same file name, so ``write`` may choose a format by its ending. ``~`` is
    expanded, a symbolic link is written through, and a file that is replaced keeps its
    permissions. Returns the path that was written.
    """
    path = Path(path).expanduser()
    target = path.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path.name}: there is no folder {target.parent}.")
    if target.exists() and not target.is_file():
        raise FileExistsError(f"Cannot save {path.name}: {target} exists and is not a file.")
    for place in (target, target.parent):
        if place.exists() and not os.access(place, os.W_OK):
            raise PermissionError(f"Cannot save {path.name}: {place} is read-only.")
    draft = target.parent / f".saving-{uuid4().hex[:12]}" / path.name
    # On Windows, 0o700 would give the draft an owner-only access list, which it would keep.
    draft.parent.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        write(draft)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut could leave an empty file under the old name
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)
    return path
