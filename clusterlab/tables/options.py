"""The arguments of ``cluster_table``, kept so that the call can be changed and written out."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from clusterlab.tables.cells import tidy


@dataclass(frozen=True)
class Options:
    """``table`` is Python source: the name of the user's variable, or a path in quotes."""

    table: str = "table"
    k: Any = None
    columns: Any = None
    method: str = "auto"
    exclude: Any = ()
    compare: Any = None
    scale: bool = True
    log: Any = True
    missing: Any = ()
    min_present: float = 0.5
    keep_extreme: bool = False
    sheet: str | None = None
    header: int | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    random_state: Any = 0

    @property
    def call(self) -> str:
        pairs = [(field, getattr(self, field.name)) for field in fields(self)[1:]]
        given = [f"{field.name}={value!r}" for field, value in pairs if value != field.default]
        return f"cl.cluster_table({', '.join([self.table, *given])})"

    def marks(self, name: str | None = None) -> set[str]:
        """The texts that the user counts as missing in the column ``name``, or in every column."""
        marks = self.missing.get(name, ()) if isinstance(self.missing, dict) else self.missing
        return set(map(tidy, [marks] if isinstance(marks, str | int | float) else marks))


def plain(value: Any) -> Any:
    """An argument in built-in types, whose ``repr`` can be run."""
    if isinstance(value, Mapping):
        return {tidy(key): plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | range):
        return (tuple if isinstance(value, tuple) else list)(map(plain, value))
    return value.item() if isinstance(value, np.generic) else value


def resolve(wanted: str | Iterable | Mapping, names: list[str]) -> dict[str, Any]:
    """Turn an argument that names columns into a map from each name to its value, or None."""
    if not isinstance(wanted, Mapping):
        wanted = dict.fromkeys([wanted] if isinstance(wanted, str) else wanted)
    found = {tidy(name): value for name, value in wanted.items()}
    for name in sorted(found.keys() - set(names)):
        close = difflib.get_close_matches(name, names, 1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The table has {names[:30]}."
        raise ValueError(f"There is no column {name!r}. {hint}")
    return found
