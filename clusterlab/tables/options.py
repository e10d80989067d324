"""The arguments of ``cluster_table``, kept so that the call can be changed and written out."""

import difflib
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from clusterlab.tables.cells import tidy


class Options(SimpleNamespace):
    """The arguments by name, their ``defaults``, and the ``table`` as Python source."""

    def changed(self, **arguments: Any) -> "Options":
        return Options(**vars(self) | arguments)

    @property
    def call(self) -> str:
        names = [name for name, usual in self.defaults.items() if getattr(self, name) != usual]
        given = [f"{name}={getattr(self, name)!r}" for name in names]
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
