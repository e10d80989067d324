"""A report in Jupyter, whose table of columns can be changed to give a new report."""

import json
from html import escape
from importlib.resources import files
from typing import Any

import pandas as pd

from clusterlab.show import kernel, page
from clusterlab.show.document import Document
from clusterlab.tables.options import Options, resolve

MOST_ROWS = 300  # of the control; the other columns keep their roles
_HTML = """<div class="cl-table-control"{kernel} data-view="{view}" data-limit="{limit}">
<div>{report}</div><script>(() => {{{script}}})()</script></div>"""


class Control:
    """Shows ``report``, and replaces it as the reader asks. A ``limit`` adds an upload button."""

    def __init__(self, report: Any, limit: int = 0) -> None:
        self.report, self._limit = report, limit

    def _view(self) -> dict[str, Any]:
        report, options = self.report, self.report._options
        return {
            "html": Document._repr_html_(report),
            "columns": report.columns.head(MOST_ROWS).reset_index().to_numpy().tolist(),
            "k": options.k if isinstance(options.k, int) else None,
            "ks": report.choice.table.index.tolist(),
            "scale": options.scale,
            "call": report.call,
        }

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        options = revised(self.report._options, self.report.columns, request["changes"])
        self.report = self.report._of(self.report._data.table, options)
        return self._view()

    def _repr_html_(self) -> str:
        view, address = self._view() if self.report else {"html": ""}, kernel.connect(self._answer)
        report = view.pop("html")
        if not (address or self._limit):
            return report
        script = page.source("host.js", "python.js")
        script += (files(__package__) / "control.js").read_text("utf-8")
        data = escape(json.dumps(view))
        return _HTML.format(
            kernel=address, view=data, limit=self._limit, report=report, script=script
        )


def revised(options: Options, columns: pd.DataFrame, changes: list[list]) -> Options:
    """Apply changes, each ``[column, "role" or "scale", value]`` or ``[None, argument, value]``."""
    new, kinds = columns.copy(), resolve(options.columns or (), list(columns.index))
    for name, field, value in changes:
        if name is None:
            options = options.changed(**{field: value})
        else:
            new.loc[name, field] = value
    used, was_used = new[new["role"] == "used"], columns["role"] == "used"
    for name in used.index[was_used[used.index]]:
        if used["scale"][name] == "category":
            kinds[name] = "category"
        elif columns["scale"][name] in ("category", "ordered") and used["scale"][name] != "ordered":
            kinds[name] = "number"
    kinds = {name: kinds.get(name) for name in used.index}
    if not new["role"].equals(columns["role"]):
        options = options.changed(compare=list(new.index[new["role"] == "compared"]))
    if list(kinds) != list(columns.index[was_used]) or any(kinds.values()):
        wanted = kinds if any(kinds.values()) else list(kinds)
        options = options.changed(columns=wanted, exclude=())
    if not (new["scale"].equals(columns["scale"]) and isinstance(options.log, bool)):
        options = options.changed(log=list(used.index[used["scale"] == "log"]) or False)
    return options
