"""A button in a notebook that clusters a file from the reader's own computer."""

from base64 import b64decode, b64encode
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from clusterlab.tables.control import Control
from clusterlab.tables.pipeline import cluster_table

MAX_BYTES = 200_000_000


class Upload(Control):
    """Display this in JupyterLab to pick a file, read and change its report, and download it.

    ``options`` go to :func:`cluster_table`. The attribute ``report`` is the one on show, or None.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(None, MAX_BYTES)
        self._options, self._folder = options, TemporaryDirectory()
        self._path = Path(self._folder.name, "upload")

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Serve the browser, which sends the file in parts: Jupyter drops a message over 10 MB."""
        if "start" in request:
            self.report = None
            self._path.unlink(missing_ok=True)
            self._path = self._path.with_name(PureWindowsPath(request["start"]).name)
            self._path.write_bytes(b"")
        elif "part" in request:
            with self._path.open("ab") as file:
                file.write(b64decode(request["part"]))
        elif "save" in request and self.report:
            endings = {"report": "_report.html", "table": f"_clustered{self._path.suffix}"}
            target = self._path.with_name(self._path.stem + endings[request["save"]])
            self.report.save(target)
            return {"name": target.name, "content": b64encode(target.read_bytes()).decode()}
        elif "changes" in request:
            return super()._answer(request)
        else:
            self.report = cluster_table(self._path, **self._options)
            self.report._options = self.report._options.changed(table=repr(self._path.name))
            return self._view()
        return {}

    def __repr__(self) -> str:
        return "<An upload button: display it in JupyterLab>"
