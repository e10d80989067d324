"""Which global names a statement reads and changes. It runs in the reader's browser."""

import ast
import dis
from collections.abc import Iterator
from types import CodeType


def read_by(code: CodeType) -> set[str]:
    """The global names that `code` looks up, also in the functions that it defines."""
    lookups = ("LOAD_NAME", "LOAD_GLOBAL")
    names = {step.argval for step in dis.get_instructions(code) if step.opname in lookups}
    return names.union(*(read_by(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def assigned_by(code: CodeType) -> set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_NAME"}


def changed_in_place(node: ast.AST) -> Iterator[str]:
    """Names such as `runs` in ``runs[0] = run`` and ``runs.append(run)``."""
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return
        case (
            ast.Subscript(value=owner, ctx=ast.Store())
            | ast.Attribute(value=owner, ctx=ast.Store())
            | ast.Expr(value=ast.Call(func=ast.Attribute(value=owner)))
        ):
            while isinstance(owner, ast.Subscript | ast.Attribute):
                owner = owner.value
            if isinstance(owner, ast.Name):
                yield owner.id
    for child in ast.iter_child_nodes(node):
        yield from changed_in_place(child)
