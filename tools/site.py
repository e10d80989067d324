"""Build the site from the stored notebooks: ``python -m tools.site FOLDER``.

Sphinx reads one source tree, so the course and the manual are gathered in a temporary one. It
mirrors the repository, and links between their files work in both places.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from html import escape
from pathlib import Path

import nbformat
from sklearn.datasets import make_blobs
from sphinx.cmd.build import build_main

import clusterlab as cl
from tools.checks import render
from tools.notebooks import COURSE, ROOT


def opening_animation() -> str:
    """A real K-means run from a poor start, for the landing page."""
    groups = [(0, 0), (3, 6), (7, 0), (10, 6), (14, 1)]
    X, _ = make_blobs(300, centers=groups, cluster_std=1.15, random_state=0)
    trace = cl.kmeans_steps(X, [(-1, 2), (1, -1), (2, 5), (5, 1), (4, 4)])
    return cl.play(trace, autoplay=True, loop=True).html()


def lesson_card(path: Path) -> str:
    """A link to a lesson, showing its title and the question that it opens with."""
    opening = render(nbformat.read(path, as_version=4).cells[0].source)
    title = re.sub(r"^\d+\W+", "", opening.select("h1")[0].get_text())
    text = " ".join(" ".join(p.get_text() for p in opening.select("p")).split())
    questions = [part for part in re.split(r"(?<=[.?!]) ", text) if part.endswith("?")]
    return (
        f'<li><a href="notebooks/{path.stem}.html"><strong>{escape(title)}</strong>'
        f"<span>{escape(' '.join(questions[:1]))}</span></a></li>"
    )


def gather(source: Path) -> None:
    """Fill `source` with everything that Sphinx reads."""
    for folder, pattern in {"notebooks": "*.ipynb", "docs": "*.*", "figures": "*.*"}.items():
        (source / folder).mkdir(parents=True)
        for path in (ROOT / folder).glob(pattern):
            shutil.copy(path, source / folder)
    (source / "docs/index.md").rename(source / "index.md")
    cards = "".join(map(lesson_card, COURSE))
    (source / "lessons.html").write_text(f'<ol class="lessons">{cards}</ol>', encoding="utf-8")
    (source / "animation.html").write_text(opening_animation(), encoding="utf-8")


def add_download_scripts(pages: Path) -> None:
    """Wrap each notebook in a script, the only kind of file that a page on file:// may read."""
    for path in pages.glob("_sources/notebooks/*.ipynb"):
        arguments = json.dumps([path.name, path.read_text(encoding="utf-8")])
        path.with_suffix(".ipynb.js").write_text(f"saveNotebook(...{arguments});")


def build(target: Path) -> bool:
    """Write the site into `target`, and say whether it built without a single warning."""
    with tempfile.TemporaryDirectory() as scratch:
        source, pages = Path(scratch, "source"), Path(scratch, "pages")
        gather(source)
        options = [
            "--fail-on-warning",
            "--quiet",
            "-c",
            ROOT / "docs",
            "-d",
            Path(scratch, "trees"),
        ]
        status = build_main([str(part) for part in (*options, source, pages)])
        add_download_scripts(pages)
        shutil.copytree(pages, target, dirs_exist_ok=True)
    return status == 0


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the site from the stored notebooks.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not build(folder):
        sys.exit("The site has warnings, which count as errors.")
    print(f"Built {(folder / 'index.html').resolve().as_uri()}")


if __name__ == "__main__":
    main()
