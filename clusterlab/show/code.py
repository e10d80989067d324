"""Show the library's own functions. They are read from its source, so they cannot drift."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from clusterlab.core.kmeans import lloyd_steps
from clusterlab.core.kmedoids import pam
from clusterlab.show.scene import Scene

# How to find the lines of the loop that carry out each kind of frame.
_LINES = {
    "start": ["def "],
    "assign": ["= assign(", "= np.array(medoids)"],
    "update": ["= update("],
    "try": ["for candidate", "S = "],
}


def _parts(function: Callable[..., Any]) -> tuple[str, list[str], list[str]]:
    """A function's signature without annotations, its docstring's lines, and the lines after."""
    text = textwrap.dedent(inspect.getsource(function))
    tree, lines = ast.parse(text).body[0], text.splitlines()
    if not isinstance(tree, ast.FunctionDef):
        raise TypeError(f"Expected a function made by def, got {function!r}.")
    for node in ast.walk(tree.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    first = tree.body[0]
    begin = first.lineno - 1
    end = first.end_lineno if ast.get_docstring(tree) else begin
    return f"def {tree.name}({ast.unparse(tree.args)}):", lines[begin:end], lines[end:]


def encode_loop(scene: Scene) -> dict[str, Any]:
    """The lines of the loop that made a run, and for each frame the lines that it carries out."""
    frames = scene.frames
    signature, _, body = _parts(lloyd_steps if scene.trace.method == "kmeans" else pam)
    lines = [signature, *body]

    def find(text: str) -> list[int]:
        return [number for number, line in enumerate(lines) if text in line]

    marked: list[list[int]] = []
    for before, frame in zip([frames[0], *frames], frames, strict=False):
        if frame.kind == "swap":
            swapped = frame.cost < before.cost and before.kind != "try"
            marked.append(find("if min(S) < 0") + (find("] = candidate") if swapped else []))
        else:
            marked.append([line for text in _LINES.get(frame.kind, []) for line in find(text)])
    if scene.trace.stop == "converged":
        marked[-1] = marked[-1] + find("return")[:1]
    return {"lines": lines, "marked": marked}


class SourceCode(str):
    """Python code, as :func:`source` returns it."""

    __repr__ = str.__str__

    def _repr_markdown_(self) -> str:
        return f"````python\n{self}\n````"


def source(*functions: Callable[..., Any], docstrings: bool = True) -> SourceCode:
    """The code of some functions, highlighted and without annotations, for a cell's last line."""
    texts = []
    for function in functions:
        signature, docstring, body = _parts(function)
        texts.append("\n".join([signature, *(docstring if docstrings else []), *body]))
    return SourceCode("\n\n\n".join(texts))
