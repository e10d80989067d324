"""Try lessons with only the packages that the page has. cells.py runs this in a new process."""

import json
import math
import sys
from contextlib import redirect_stdout, suppress
from typing import Any

from tools.site.page_kernel import Cell, Scope, statements

IN_THE_PAGE = {*sys.stdlib_module_names, "numpy", "contourpy", "clusterlab", "tools"}


class OnlyWhatThePageHas:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        # sysconfig's data is a module of the standard library with a name of its platform's.
        if name.partition(".")[0] not in IN_THE_PAGE and not name.startswith("_sysconfigdata"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def is_exact(scope: Scope, answer: dict[str, Any]) -> bool | None:
    """Whether the number shown is the whole answer and no rounding, if that can be computed."""
    names = dict(scope.names)
    with suppress(ModuleNotFoundError, NameError):
        exec(answer["solution"], names)
        return math.isclose(eval(answer["expression"], names), answer["shown"])
    return None


def try_lesson(parts: list[dict[str, Any]]) -> None:
    """Give each cell the package that it `needs` and the cells that it `uses`."""
    scope, cells = Scope(), list[Cell]()
    for part in parts:
        if "expression" in part:
            part["exact"] = is_exact(scope, part)
            continue
        cells.append(part)
        packages = [scope.attempt(statement) for statement in statements(part)]
        part["needs"] = next(filter(None, packages), None)
        part["uses"] = scope.relied_on(cells)


if __name__ == "__main__":
    sys.meta_path.insert(0, OnlyWhatThePageHas)
    lessons = json.load(sys.stdin)
    with redirect_stdout(None):
        for parts in lessons.values():
            try_lesson(parts)
    json.dump(lessons, sys.stdout)
