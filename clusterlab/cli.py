"""The ``clusterlab`` command: copy the course into a folder and open it in JupyterLab."""

import argparse
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from subprocess import DEVNULL, Popen

from clusterlab.exercises.handouts import without_solutions, worksheets
from clusterlab.support.files import write_atomically


def lessons() -> list[Path]:
    """The course's notebooks: inside the installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    home = package if (package / "notebooks").is_dir() else package.parent
    return sorted(home.glob("notebooks/[0-9][0-9]_*.ipynb"))


def write_if_absent(target: Path, text: str) -> bool:
    """Write a file unless anything has its name, and say whether it was written."""
    if os.path.lexists(target):
        return False
    write_atomically(target, lambda draft: draft.write_bytes(text.encode()))
    return True


def trust(notebooks: Iterable[str]) -> None:
    """Let Jupyter run the stored players of notebooks with exactly this content."""
    import nbformat
    from nbformat.sign import NotebookNotary

    with closing(NotebookNotary()) as notary:
        for text in notebooks:
            notary.sign(nbformat.reads(text, as_version=4))


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="clusterlab",
        description="Copy the course into DIR and open it in JupyterLab. "
        "Files that are already there are never changed.",
    )
    parser.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        default="clusterlab-course",
        help="where your copy lives (default: %(default)s)",
    )
    parser.add_argument("--no-launch", action="store_true", help="only copy")
    parser.add_argument("--no-browser", action="store_true", help="only print Lab's address")
    parser.add_argument("--port", type=int, help="the port for Lab to listen on")
    parser.add_argument("--no-solutions", action="store_true", help="leave out every answer")
    parser.add_argument("--worksheets", metavar="N", type=int, help="only write N sheets and a key")
    parser.add_argument("--level", type=int, choices=(1, 2, 3), default=1, help="of the sheets")
    options = parser.parse_args(argv)
    if options.worksheets is not None and not 1 <= options.worksheets <= 1000:
        parser.error("--worksheets takes a number from 1 to 1000")
    return options


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command with `argv`, by default the program's own arguments."""
    options = parse(argv)
    folder = options.folder.expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if options.worksheets:
            files = worksheets(options.worksheets, options.level)
        else:
            edition = without_solutions if options.no_solutions else str
            files = {path.name: edition(path.read_bytes().decode()) for path in lessons()}
        copied = [name for name, text in files.items() if write_if_absent(folder / name, text)]
    except FileExistsError:
        sys.exit(f"clusterlab: {folder} is a file; name a folder for the course")
    except OSError as error:
        sys.exit(f"clusterlab: cannot copy the course into {folder}: {error.strerror or error}")
    what = f"files ({', '.join(files)})" if options.worksheets else "notebooks"
    print(f"Copied {len(copied)} of {len(files)} {what} into {folder}")
    if len(copied) < len(files):
        print("Those already there are untouched. Rename or delete one to get a fresh copy.")
    if options.no_solutions and len(copied) < len(files):
        print("They may hold solutions. For a copy to hand out, name an empty folder.")
    if options.worksheets:
        return
    # Signing our originals, never the folder's files, leaves anything else in it untrusted.
    trust(files.values())
    if options.no_launch:
        return

    from jupyterlab.labapp import LabApp

    Popen([sys.executable, "-Pm", "clusterlab.fitting.precompile"], stdin=DEVNULL, stderr=DEVNULL)
    # Containers run as root. Lab still listens on loopback only, behind its token.
    arguments = [f"--ServerApp.root_dir={folder}", "--allow-root"]
    # Lab makes this folder when it opens a notebook. A returning reader gets their tabs back.
    if not (folder / ".ipynb_checkpoints").exists():
        arguments.append(f"--LabApp.default_url=/lab/tree/{min(files)}")
    if options.no_browser:
        arguments.append("--no-browser")
    if options.port is not None:
        arguments.append(f"--port={options.port}")
    LabApp.launch_instance(arguments)
