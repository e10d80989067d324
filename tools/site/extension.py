"""A Sphinx extension: it gives each lesson its live cells, and tidies the API page."""

import ast
import doctest
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

import clusterlab as cl
from tools.notebooks import COURSE
from tools.site.cells import live_course

# The place before a lesson's practice, to which the landing page links.
PRACTICE = re.compile(r'(?=<div class="cl-root[^>]*data-kind="practice")')


def add_live_parts(app: Sphinx, page: str, _template: str, context: dict[str, Any], _: Any) -> None:
    scripts = ["backup.js"]
    if context.get("page_source_suffix") == ".ipynb":
        context["lesson"] = live_course()[Path(page).name]
        context["body"] = PRACTICE.sub('<span id="practice"></span>', context["body"], count=1)
        scripts += ["notebook.js", "answers.js", "questions.js", "cells.js", "earlier_work.js"]
    elif page == "index":
        # Its practice is that of the lesson on K-means, and counts there.
        context["work_page"] = f"notebooks/{COURSE[1].name}"
        scripts += ["progress.js"]
    for script in scripts:
        app.add_js_file(script, priority=900)  # after site.js


def missing_imports(docstring: str) -> list[str]:
    """What a reader must import before a docstring's examples, which use their module's names."""
    code = "".join(example.source for example in doctest.DocTestParser().get_examples(docstring))
    nodes = list(ast.walk(ast.parse(code)))
    used = [node for node in nodes if isinstance(node, ast.Name)]
    names = {node.id for node in used} - {n.id for n in used if isinstance(n.ctx, ast.Store)}
    names -= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    aliases = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "cl": "clusterlab"}
    lines = [f"import {module} as {alias}" for alias, module in aliases.items() if alias in names]
    for module in (cl, cl.show, cl.datasets):
        if found := names & set(getattr(module, "__all__", dir(module))) - set(aliases):
            lines.append(f"from {module.__name__} import {', '.join(sorted(found))}")
            names -= found
    return lines


def complete_examples(*event: Any) -> None:
    """Start a docstring's first example with its imports, so that it runs when pasted."""
    lines: list[str] = event[-1]
    if imports := missing_imports("\n".join(lines)):
        first = next(at for at, line in enumerate(lines) if line.lstrip().startswith(">>>"))
        indent = lines[first].partition(">>>")[0]
        lines[first:first] = [f"{indent}>>> {line}" for line in imports]


def skip_bare_fields(*event: Any) -> bool | None:
    """A named tuple's fields are described by its class, and have only Python's filler text."""
    member = event[3]
    return str(getattr(member, "__doc__", "")).startswith("Alias for field number") or None


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", add_live_parts)
    app.connect("autodoc-process-docstring", complete_examples, priority=400)
    app.connect("autodoc-skip-member", skip_bare_fields, priority=400)
