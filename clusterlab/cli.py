"""The ``clusterlab`` command: copy the course into a folder and open it in JupyterLab."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from clusterlab.support.files import write_atomically


def lessons() -> list[Path]:
    """The course's notebooks: inside the installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    home = package if (package / "notebooks").is_dir() else package.parent
    return sorted(home.glob("notebooks/[0-9][0-9]_*.ipynb"))


def copy_if_absent(source: Path, target: Path) -> bool:
    """Copy a file unless anything has the target's name, and say whether it was copied."""
    if os.path.lexists(target):
        return False
    write_atomically(target, lambda draft: draft.write_bytes(source.read_bytes()))
    return True


def trust(notebooks: Sequence[Path]) -> None:
    """Let Jupyter run the stored players of notebooks with exactly this content."""
    import nbformat
    from nbformat.sign import NotebookNotary

    with closing(NotebookNotary()) as notary:
        for path in notebooks:
            notary.sign(nbformat.read(path, as_version=4))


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
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command with `argv`, by default the program's own arguments."""
    options = parse(argv)
    folder = options.folder.expanduser().absolute()
    course = lessons()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        copied = [path for path in course if copy_if_absent(path, folder / path.name)]
    except FileExistsError:
        sys.exit(f"clusterlab: {folder} is a file; name a folder for the course")
    except OSError as error:
        sys.exit(f"clusterlab: cannot copy the course into {folder}: {error.strerror or error}")
    print(f"Copied {len(copied)} of {len(course)} notebooks into {folder}")
    if len(copied) < len(course):
        print("Those already there are untouched. Rename or delete one to get a fresh copy.")
    # Signing our originals, never the folder's files, leaves anything else in it untrusted.
    trust(course)
    if options.no_launch:
        return

    from jupyterlab.labapp import LabApp

    # Containers run as root. Lab still listens on loopback only, behind its token.
    arguments = [f"--ServerApp.root_dir={folder}", "--allow-root"]
    if course[0] in copied:  # A returning reader gets the tabs that they left open instead.
        arguments.append(f"--LabApp.default_url=/lab/tree/{course[0].name}")
    if options.no_browser:
        arguments.append("--no-browser")
    if options.port is not None:
        arguments.append(f"--port={options.port}")
    LabApp.launch_instance(arguments)
