"""A pytest plugin that checks a notebook's outputs, prose and solutions in one execution.

Strict nbval compares each code cell with its stored output. In the same kernel,
we run each folded solution as a reader who pasted it would, and evaluate each
``<span data-check="expression">12.35</span>``.
"""

import ast
import inspect
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from nbval.plugin import IPyNbCell, IPyNbFile

from tools.notebooks import COURSE, KERNEL_ENVIRONMENT, KERNEL_LINK

# Encoders differ between builds of one library, so image bytes are not compared.
IMAGE_BYTES = r"(data:image/(?:png|jpeg|gif|webp);base64,)[A-Za-z0-9+/=]+"

# A beginner should not wait for a compiler.
UNCOMPILED_LESSONS = COURSE[:4]
NOTHING_COMPILED = "import sys\nassert 'numba' not in sys.modules, 'this lesson loads Numba'"


def agrees(value: object, shown: str) -> bool:
    """Whether `shown` is `value` at the precision shown; text must match exactly."""
    if isinstance(value, str):
        return value == shown
    digits = re.sub(r"[,\s]", "", shown).replace("−", "-")
    if not re.fullmatch(r"[-+]?\d+(\.\d+)?%?", digits):
        return str(value) == shown
    scale = 100 if digits.endswith("%") else 1
    places = len(digits.rstrip("%").partition(".")[2])
    actual = Decimal(f"{float(value) * scale:.15g}")  # type: ignore[arg-type]
    error = abs(actual - Decimal(digits.rstrip("%")))
    return actual.is_finite() and 2 * error <= Decimal(10) ** -places


def claim_code(expression: str, shown: str) -> str:
    """Code that fails unless `expression` gives `shown`, leaving the reader's names alone."""
    message = f"the prose says {shown}, but {expression} is "
    comparison = f"import re\nfrom decimal import Decimal\n{inspect.getsource(agrees)}"
    return (
        f"_value = ({expression})\n"
        f"exec({comparison!r}, _prose := {{}})\n"
        f"assert _prose['agrees'](_value, {shown!r}), {message!r} + repr(_value)"
    )


def solution_code(source: str) -> str:
    """The solution, with each ``cl.check(...)`` statement required to pass."""
    lines = []
    for statement in ast.parse(source).body:
        line = ast.unparse(statement)
        if line.startswith("cl.check("):
            line = f"_result = {line}\nassert _result.passed, _result"
        lines.append(line)
    return "\n".join(lines)


def render(markdown: str) -> BeautifulSoup:
    """A Markdown cell as the reader's browser gets it."""
    return BeautifulSoup(MarkdownIt().enable("table").render(markdown), "html.parser")


def hidden_checks(markdown: str) -> Iterator[tuple[str, str]]:
    """The name and code of each check in a Markdown cell. Claims may use a solution's names."""
    page = render(markdown)
    for block in page.select("details code.language-python"):
        yield "solution", solution_code(block.get_text())
    claims = page.select("[data-check]")
    if len(claims) != markdown.count("data-check"):
        yield "prose", "raise SyntaxError('a data-check span is malformed and shows as text')"
    for claim in claims:
        yield f"prose {claim.get_text()}", claim_code(str(claim["data-check"]), claim.get_text())


class CheckedNotebook(IPyNbFile):
    """nbval's collector, with the hidden checks added and no way for a cell to opt out."""

    def setup(self) -> None:
        with pytest.MonkeyPatch.context() as patch:
            for name, value in KERNEL_ENVIRONMENT.items():
                patch.setenv(name, value)
            super().setup()
        self.sanitize_patterns[IMAGE_BYTES] = r"\1"
        self.sanitize_patterns[KERNEL_LINK] = ""

    def collect(self) -> Iterator[IPyNbCell]:
        self.nb = nbformat.read(self.path, as_version=4)
        self.seen = Counter[str]()
        # Stored outputs show the exercises unsolved, so their solutions wait until the end.
        solved: list[IPyNbCell] = []
        for number, cell in enumerate(self.nb.cells, start=1):
            if cell.cell_type != "code":
                checks = [self.hidden(number, *check) for check in hidden_checks(cell.source)]
                if "cl.check(" in cell.source:
                    solved += checks
                else:
                    yield from checks
                continue
            if cell.source.startswith("cl.show.watch("):
                solved.append(self.hidden(number, "solutions", f"assert {cell.source}.agrees"))
            if cell.execution_count is None:
                # nbval would pass it without comparing anything.
                cell.source += "\nraise AssertionError('this cell was never executed')"
            yield self.item(number, "output", cell)
        yield from solved
        if self.path in UNCOMPILED_LESSONS:
            yield self.hidden(len(self.nb.cells), "nothing compiled", NOTHING_COMPILED)

    def hidden(self, number: int, name: str, code: str) -> IPyNbCell:
        return self.item(number, name, nbformat.v4.new_code_cell(code))

    def item(self, number: int, name: str, cell: nbformat.NotebookNode) -> IPyNbCell:
        options = defaultdict(bool, check=name == "output")
        # Under xdist, only one of two items with the same name would run.
        self.seen[name := f"cell {number} {name}"] += 1
        name += f" ({self.seen[name]})" * (self.seen[name] > 1)
        return IPyNbCell.from_parent(self, name=name, cell_num=number, cell=cell, options=options)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CheckedNotebook | None:
    if file_path.suffix == ".ipynb":
        return CheckedNotebook.from_parent(parent, path=file_path)
    return None
