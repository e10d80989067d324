"""For a class: the lessons without their solutions, and worksheets with a key."""

import json
import re
from html import escape

from clusterlab.practice import deal
from clusterlab.practice.problem import Problem, written
from clusterlab.practice.suitable import GRID
from clusterlab.show.page import source, standalone

TITLES = {"kmeans": "K-means", "sse": "SSE", "kmedoids": "K-medoids", "q": "Restarts and Q"}
FIRST_SEED = 1001  # not the problems that the lessons open with
_SOLUTION = re.compile(r"<details[^>]*>\s*<summary>(Solution|Answer).*?</details>", re.DOTALL)


def without_solutions(text: str) -> str:
    """A notebook's JSON with no folded answer or solution."""
    notebook = json.loads(text)
    for cell in notebook["cells"]:
        cell["source"] = _SOLUTION.sub("", "".join(cell["source"])).strip()
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["source"]]
    return json.dumps(notebook, indent=1, ensure_ascii=False)


def _exercise(problem: Problem) -> str:
    """The points on squared paper, whose y axis points up."""
    w, h = GRID
    marks = [f'<path d="M{x} 0V{-h}"/><text x="{x}" y=".7">{x}</text>' for x in range(w + 1)]
    marks += [f'<path d="M0 {-y}H{w}"/><text x="-.5" y="{-y}">{y}</text>' for y in range(h + 1)]
    for i, (x, y) in enumerate(problem.X, 1):
        marks.append(f'<g transform="translate({x} {-y})"><circle r=".16"/><text>X{i}</text></g>')
    return f'<svg viewBox="-1 {-h - 1} {w + 2} {h + 2}">{"".join(marks)}</svg>'


def _key(problem: Problem) -> str:
    steps = ("<br>".join(map(escape, [name, *q.worked])) for name, q in problem.questions.items())
    return f"<ol>{''.join(f'<li>{step}</li>' for step in steps)}</ol>"


def worksheets(count: int, level: int) -> dict[str, str]:
    """The name and HTML of the sheets' file, and of their key's."""
    files = {}
    for name, body in {"worksheets": _exercise, "key": _key}.items():
        html = f"<style>{source('practice_sheet.css')}</style>"
        for sheet, seed in enumerate(range(FIRST_SEED, FIRST_SEED + count), 1):
            html += f'<article class="{name}"><h1>Clustering by hand: sheet {sheet}</h1>'
            for topic, title in TITLES.items():
                problem = deal(topic, level, seed)
                points = " ".join(f"<b>X{i} ({written(x)})</b>" for i, x in enumerate(problem.X, 1))
                html += f"<section><h2>{title} <small>level {level}, problem {seed}</small></h2>"
                html += f"<p>{points}</p><p>{escape(problem.task)}</p>{body(problem)}</section>"
            html += "</article>"
        files[f"{name}-{count}-level-{level}.html"] = standalone(name.capitalize(), html)
    return files
