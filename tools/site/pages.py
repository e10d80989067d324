"""The pages, made by Sphinx from the stored notebooks and the manual.

Sphinx reads one source tree, so the course and the manual are gathered in a temporary one. It
mirrors the repository, and links between their files work in both places.
"""

import re
import shutil
import tempfile
from html import escape
from itertools import starmap
from pathlib import Path

import nbformat
from sklearn.datasets import make_blobs
from sphinx.cmd.build import build_main

import clusterlab as cl
from tools.checks import render
from tools.notebooks import COURSE, ROOT
from tools.site.downloads import write_course_archive, write_notebook_scripts
from tools.site.licences import write_licences
from tools.site.runtime import write_runtime
from tools.site.search import write_search_index

PRACTICE = [
    ("kmeans", COURSE[1], "Run K-means"),
    ("sse", COURSE[2], "Add up the SSE"),
    ("kmedoids", COURSE[3], "Price a swap"),
    ("q", COURSE[4], "Choose by Q"),
]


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


def practice_card(topic: str, lesson: Path, title: str) -> str:
    """A link to a lesson's practice. progress.js fills in what the reader has solved."""
    return (
        f'<li><a href="notebooks/{lesson.stem}.html#practice" data-topic="{topic}" '
        f'data-page="notebooks/{lesson.name}"><strong>{title}</strong>'
        '<span class="levels"></span></a></li>'
    )


def gather(source: Path) -> None:
    """Fill `source` with everything that Sphinx reads."""
    for folder, pattern in {"notebooks": "*.ipynb", "docs": "*.*", "figures": "*.*"}.items():
        (source / folder).mkdir(parents=True)
        for path in (ROOT / folder).glob(pattern):
            shutil.copy(path, source / folder)
    (source / "docs/index.md").rename(source / "index.md")
    parts = {
        "animation.html": opening_animation(),
        "practice.html": f"<div>{cl.show.practice('kmeans').html()}</div>",
        "topics.html": f'<ul class="cards topics">{"".join(starmap(practice_card, PRACTICE))}</ul>',
        "lessons.html": f'<ol class="cards lessons">{"".join(map(lesson_card, COURSE))}</ol>',
    }
    for name, html in parts.items():
        (source / name).write_text(html, encoding="utf-8")


def offer_course(install_page: Path, archive: Path) -> None:
    """Put a link in the place of a comment: in the repository, there is no archive to link to."""
    link = (
        f'<p><a class="button" href="../{archive.name}" download>Download the course '
        f"({archive.name}, {archive.stat().st_size / 1e6:.1f} MB)</a></p>"
    )
    text = install_page.read_text(encoding="utf-8")
    install_page.write_text(text.replace("<!-- download link -->", link), encoding="utf-8")


def build(target: Path, live: bool) -> bool:
    """Write the site into `target`, and say whether it built without a single warning.

    A `live` site runs Python in the page, and needs npm.
    """
    with tempfile.TemporaryDirectory() as scratch:
        source, pages, trees = (Path(scratch, name) for name in ("source", "pages", "trees"))
        pages.mkdir()
        if live:
            write_runtime(pages / "_static/python")
        write_licences(pages / "licences.txt", live)
        write_course_archive(pages / "clusterlab.zip")
        gather(source)
        offer_course(source / "docs/install.md", pages / "clusterlab.zip")
        options = ["--fail-on-warning", "--quiet", "-c", ROOT / "docs", "-d", trees]
        status = build_main([str(part) for part in (*options, f"-Alive={live:d}", source, pages)])
        write_notebook_scripts(pages)
        write_search_index(pages)
        shutil.copytree(pages, target, dirs_exist_ok=True)
    return status == 0
