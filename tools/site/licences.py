"""The licences of everything that the site serves, gathered from the packages themselves.

Pyodide's package has no notices for the libraries that are compiled into it. notices/ holds those,
as the libraries publish them.
"""

import json
import os
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

from tools.notebooks import ROOT
from tools.site.runtime import HERE, NODE_MODULES, WHEELS

# Their scripts and stylesheets are copied into the site. Sphinx has Snowball's stemmer.
SITE_PACKAGES = "sphinx snowballstemmer furo myst-nb sphinx-copybutton django-static-mathjax"
# Parts that other packages bundle under the MIT licence, without its text.
MIT_IN_PAGES = {
    "clipboard.js": "Copyright (c) Zeno Rocha",
    "Feather icons": "Copyright (c) 2013-2023 Cole Bemis",
    "Gumshoe": "Copyright (c) 2019 Chris Ferdinandi",
    "normalize.css": "Copyright (c) Nicolas Gallagher and Jonathan Neal",
    "Tabler icons": "Copyright (c) 2020-2023 Paweł Kuna",
}
MIT_IN_PYODIDE = {
    "HACL*": "Copyright (c) 2016-2022 INRIA, CMU and Microsoft Corporation\n"
    "Copyright (c) 2022-2023 HACL* Contributors",
    "node-lz4": "Copyright (c) 2012 Pierre Curto",
    "stackframe and error-stack-parser": "Copyright (c) 2017 Eric Wendelin and other contributors",
}
# Pyodide depends on these for Node and TypeScript only.
NOT_SERVED = {"ws", "@types/emscripten"}
PYODIDE = """Pyodide is served unmodified, under the Mozilla Public License 2.0 below. Its source,
which names the libraries compiled into it, is at https://github.com/pyodide/pyodide.

"""


def is_licence(name: str) -> bool:
    return Path(name).name.upper().startswith(("LICENSE", "LICENCE", "COPYING", "NOTICE"))


def joined(paths: Iterable[os.PathLike[str]]) -> str:
    return "\n".join(Path(path).read_text(encoding="utf-8") for path in paths)


def mit_licences(copyrights: dict[str, str]) -> Iterator[tuple[str, str]]:
    ours = joined([ROOT / "LICENSE"])
    for name, holder in copyrights.items():
        yield name, f"{holder}\n\n{ours[ours.index('Permission is hereby granted') :]}"


def installed_licence(name: str) -> tuple[str, str]:
    package = distribution(name)
    paths = [file.locate() for file in package.files or [] if is_licence(file.name)]
    return f"{package.name} {package.version}", joined(paths)


def page_licences() -> Iterator[tuple[str, str]]:
    yield "clusterlab", joined([ROOT / "LICENSE"])
    yield from map(installed_licence, SITE_PACKAGES.split())
    yield from mit_licences(MIT_IN_PAGES)


def runtime_licences() -> Iterator[tuple[str, str]]:
    locked = json.loads((ROOT / "package-lock.json").read_bytes())["packages"]
    for folder, package in locked.items():
        name = folder.removeprefix("node_modules/")
        if name == "pyodide":
            # Its npm package has no licence file. axe-core's is the same unaltered MPL text.
            text = PYODIDE + joined([NODE_MODULES / "axe-core/LICENSE"])
            yield f"pyodide {package['version']}", text
            yield "Python", joined([Path(os.__file__).with_name("LICENSE.txt")])
            yield from ((path.stem, joined([path])) for path in sorted(HERE.glob("notices/*")))
            yield from mit_licences(MIT_IN_PYODIDE)
        elif name and name not in NOT_SERVED and not package.get("dev"):
            paths = [path for path in (ROOT / folder).iterdir() if is_licence(path.name)]
            yield f"{name} {package['version']}", joined(paths)
    for wheel in sorted(WHEELS.glob("*.whl")):
        with ZipFile(wheel) as archive:
            texts = [archive.read(name).decode() for name in archive.namelist() if is_licence(name)]
        yield " ".join(wheel.name.split("-")[:2]), "\n".join(texts)
    yield installed_licence("scikit-learn")  # for its copy of Fisher's Iris data


def write_licences(path: Path, live: bool) -> None:
    parts = []
    for name, text in [*page_licences(), *(runtime_licences() if live else [])]:
        if not text:
            raise FileNotFoundError(f"{name} has no licence file")
        parts.append(f"{'=' * 80}\n{name}\n{'=' * 80}\n\n{text.strip()}\n\n")
    # Servers send no charset with .txt; the byte order mark tells the browser.
    path.write_text("".join(parts), encoding="utf-8-sig")
