"""The Python side of worker.js. It runs in the reader's browser, with NumPy alone."""

import ast
import io
import json
import linecache
import pkgutil
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import numpy as np

import clusterlab as cl
from tools.site.page_names import assigned_by, changed_in_place, read_by

# More than a reader will scroll through, and a bound on what an endless loop can print.
LONGEST_OUTPUT = 20_000
Cell = dict[str, str]  # its name and source

# The library reads Iris from scikit-learn, which the page lacks. The build puts a copy here.
IRIS = Path(__file__).with_name("iris.npz")
if IRIS.exists():
    cl.datasets.iris = lambda: tuple(np.load(IRIS).values())


def call(request: str, on_print: Callable[[str], object]) -> str:
    """Answer a JSON request, ``[module:function, argument]``, with the function's result."""
    target, argument = json.loads(request)
    printed = Printed(on_print)
    with redirect_stdout(printed), redirect_stderr(printed):
        return json.dumps(pkgutil.resolve_name(target)(argument), allow_nan=False)


class Printed(io.TextIOBase):
    """Hands text on at once, so that the reader sees what a loop printed before they stop it."""

    def __init__(self, on_print: Callable[[str], object]) -> None:
        self._on_print, self._room = on_print, LONGEST_OUTPUT

    def write(self, text: str) -> int:
        if text and self._room >= 0:
            self._on_print(shortened(text, self._room))
            self._room -= len(text)
        return len(text)


def shortened(text: str, length: int = LONGEST_OUTPUT) -> str:
    return text if len(text) <= length else f"{text[:length]}\n(The rest is not shown.)\n"


def displayed(value: Any) -> dict[str, str]:
    if value is None or value is ...:
        return {}
    shown = value._repr_mimebundle_() if hasattr(type(value), "_repr_mimebundle_") else {}
    if "text/html" in shown:
        return {"html": shown["text/html"]}
    if hasattr(type(value), "_repr_html_"):
        return {"html": value._repr_html_()}
    return {"text": shortened(shown.get("text/plain", repr(value)))}


def explained(error: BaseException, cells: list[Cell]) -> str:
    """The error, with the reader's lines that led to it and none of the library's."""
    files = {f"<{cell['name']}>" for cell in cells}
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename in files]
    text = "".join([*report.stack.format(), *report.format_exception_only()])
    for cell in cells:
        text = text.replace(f'File "<{cell["name"]}>"', cell["name"])
    text = text.partition("\nThe module")[0]  # Pyodide's advice on packages does not apply here.
    return shortened(text.replace(", in <module>", "").rstrip())


class Statement(NamedTuple):
    node: ast.stmt
    code: CodeType  # An expression's code gives its value.


def statements(cell: Cell) -> list[Statement]:
    file, source = f"<{cell['name']}>", cell["source"]
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    return [
        Statement(node, compile(ast.Expression(node.value), file, "eval"))
        if isinstance(node, ast.Expr)
        else Statement(node, compile(ast.Module([node], []), file, "exec"))
        for node in ast.parse(source, file).body
    ]


class Scope:
    """A lesson's variables, as far as they can be computed in the page."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {"__name__": "__main__", "np": np, "cl": cl}
        self._lacking: dict[str, str] = {}  # for each variable left out, the package that it needs

    def missing_package(self, error: BaseException) -> str | None:
        """The package for want of which `error` was raised, if that is its cause."""
        if isinstance(error, ModuleNotFoundError):
            return (error.name or "a package").partition(".")[0]
        return self._lacking.get(error.name or "") if isinstance(error, NameError) else None

    def _variables(self, names: Iterable[str]) -> set[str]:
        """Those that are not modules: ``np.sum(x)`` changes no `np`."""
        return {name for name in names if not isinstance(self.names.get(name), ModuleType)}

    def _changed(self, statement: Statement) -> set[str]:
        return self._variables([*assigned_by(statement.code), *changed_in_place(statement.node)])

    def attempt(self, statement: Statement) -> str | None:
        """Run a statement, or else name the package that it needs."""
        try:
            eval(statement.code, self.names)
        except Exception as error:
            if not (package := self.missing_package(error)):
                raise
            # An older value must not stand in for the one that Jupyter would have.
            for name in self._changed(statement):
                self.names.pop(name, None)
                self._lacking[name] = package
            return package
        return None

    def catch_up(self, cell: Cell) -> None:
        """Run an earlier cell for its variables, without what it prints or displays."""
        body = statements(cell)
        if body and isinstance(body[-1].node, ast.Expr) and not self._changed(body[-1]):
            body.pop()
        with redirect_stdout(Printed(len)), redirect_stderr(Printed(len)):
            for statement in body:
                self.attempt(statement)

    def outputs(self, cell: Cell) -> Iterator[dict[str, Any]]:
        """Run a cell. It shows its last expression, as in Jupyter, and every verdict on the way."""
        body = statements(cell)
        for statement in body:
            value = eval(statement.code, self.names)
            if isinstance(passed := getattr(value, "passed", None), bool):
                yield displayed(value) | {"passed": passed}
            elif statement is body[-1] and (shown := displayed(value)):
                yield shown

    def relied_on(self, cells: list[Cell]) -> list[str]:
        """The names of the earlier cells on whose variables the last cell's result depends."""
        links = {}
        for cell in cells:
            reads: set[str] = set()
            changes: set[str] = set()
            assigned: set[str] = set()
            try:
                body = statements(cell)
            except SyntaxError:
                continue
            for statement in body:
                reads |= read_by(statement.code) - assigned
                assigned |= assigned_by(statement.code)
                changes |= self._changed(statement)
            links[cell["name"]] = reads, changes
        needed, _ = links.pop(cells[-1]["name"], (set(), set()))
        found: list[str] = []
        while sources := [name for name, (_, changes) in links.items() if changes & needed]:
            found += sources
            needed = needed.union(*(links.pop(name)[0] for name in sources))
        return found


def run_cell(cells: list[Cell]) -> dict[str, Any]:
    """Run the last cell with the earlier ones' variables in scope, and describe what to show."""
    scope = Scope()  # New each time: a function that the reader has deleted must not linger.
    notes, broken, outputs, fault = [], [], [], None
    with warnings.catch_warnings(action="default"):
        for cell in cells[:-1]:
            try:
                scope.catch_up(cell)
            except BaseException as error:
                broken.append(cell["name"])
                heading = f"{cell['name']} has an error, so its variables may be missing:"
                notes.append(f"{heading}\n{explained(error, cells)}")
        try:
            for output in scope.outputs(cells[-1]):
                outputs.append(output)
        except BaseException as error:
            fault = explained(error, cells)
            if package := scope.missing_package(error):
                fault += f"\nThis needs {package}, and the page has NumPy only."
                fault += " For other packages, run the lesson in Jupyter."
    uses = broken + scope.relied_on(cells)
    return {"outputs": outputs, "error": fault, "notes": notes, "uses": uses}
