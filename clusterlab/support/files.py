"""The one way in which clusterlab writes a file: all at once, or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path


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
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
        draft = Path(folder, path.name)
        write(draft)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut could leave an empty file under the old name
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    return path
