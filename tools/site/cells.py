"""Which cells of a lesson run in its page. ``python -m tools.site.cells`` lists them."""

import ast
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import nbformat

from tools.checks import render
from tools.notebooks import COURSE, KERNEL_ENVIRONMENT
from tools.site.runtime import HERE, kernel_files

# Here every cell is tried. Later lessons have large data, so only their tagged cells run.
OPEN_LESSONS = COURSE[:6]
Part = dict[str, Any]  # a code cell, or the answer to a question


def unused(name: str, taken: list[str]) -> str:
    variants = [name, *(f"{name} ({number + 2})" for number in range(len(taken)))]
    return next(variant for variant in variants if variant not in taken)


def storage_key(cell: nbformat.NotebookNode, is_exercise: bool) -> str:
    """What the reader's version is saved under. It outlasts a renumbering of the lesson."""
    if not is_exercise:
        return f"edit-{hashlib.sha256(cell.source.encode()).hexdigest()[:8]}"
    function = re.search(r"^def (\w+)", cell.source, re.MULTILINE)
    return function[1] if function else cell.id


def computes(source: str) -> bool:
    """Whether a cell does more than import, or print the library's code."""
    return not all(
        isinstance(node, ast.Import | ast.ImportFrom)
        or ast.unparse(node).startswith("cl.show.source(")
        for node in ast.parse(source).body
    )


def numeric_answers(markdown: str) -> Iterator[Part]:
    page = render(markdown)
    solution = "\n".join(block.get_text() for block in page.select("details code.language-python"))
    for span in page.select("[data-ask][data-check]:not([data-choices])"):
        text = span.get_text().replace("−", "-").replace(",", "")
        if number := re.fullmatch(r"([-+]?[\d.]+)(%?)", text):
            shown = float(number[1]) / (100 if number[2] else 1)
            yield {"expression": span["data-check"], "solution": solution, "shown": shown}


def parts_of(path: Path) -> Iterator[Part]:
    """The cells that are in scope in the page, and the answers between them."""
    heading, position, names, keys = "", 0, list[str](), list[str]()
    for index, cell in enumerate(nbformat.read(path, as_version=4).cells):
        if cell.cell_type == "markdown":
            yield from numeric_answers(cell.source)
            for title in re.findall(r"^#{2,} (Exercise \d+)?", cell.source, re.MULTILINE):
                heading = title
        if cell.cell_type != "code":
            continue
        position += 1
        tags = cell.metadata.get("tags", [])
        is_exercise = "exercise" in tags
        if is_exercise or "exercise-setup" in tags or path in OPEN_LESSONS:
            names.append(unused(heading if is_exercise and heading else f"Cell {position}", names))
            keys.append(unused(storage_key(cell, is_exercise), keys))
            on_show = path in OPEN_LESSONS and "hide-input" not in tags and computes(cell.source)
            yield {
                "name": names[-1],
                "key": keys[-1],
                "index": index,
                "position": position,  # among the code cells, from 1
                "source": cell.source,
                "exercise": is_exercise,
                "editable": is_exercise or on_show,
            }


def tried(lessons: dict[str, list[Part]]) -> dict[str, list[Part]]:
    """The lessons, with what trial.py finds."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in [*kernel_files(), ("trial.py", (HERE / "trial.py").read_bytes())]:
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        found = subprocess.check_output(
            [sys.executable, "trial.py"],
            input=json.dumps(lessons).encode(),
            cwd=folder,
            env=os.environ | KERNEL_ENVIRONMENT,
        )
    return json.loads(found)


@cache
def live_course() -> dict[str, dict[str, Any]]:
    """For each lesson, its `cells` in scope, and whether each answer's expression is `exact`."""
    course = {}
    for lesson, parts in tried({path.stem: list(parts_of(path)) for path in COURSE}).items():
        cells = [part for part in parts if "source" in part]
        for cell in cells:
            cell["editable"] &= cell["exercise"] or not cell["needs"]
        exact = {part["expression"]: part["exact"] for part in parts if "expression" in part}
        course[lesson] = {"cells": cells, "exact": exact}
    return course


def main() -> None:
    for lesson, live in live_course().items():
        print(lesson)
        for cell in live["cells"]:
            state = "editable" if cell["editable"] else "fixed"
            needs = f", needs {cell['needs']}" if cell["needs"] else ""
            print(f"  {cell['name']:<16}{state + needs:<28}{cell['source'].splitlines()[0][:54]}")


if __name__ == "__main__":
    main()
