"""What a reader can take away: the whole course, and each lesson's notebook."""

import json
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from tools.notebooks import COURSE, ROOT
from tools.site.runtime import HERE, library_files

# All that make, pip and conda need to install the course.
PROJECT_FILES = "pyproject.toml uv.lock environment.yml CHANGELOG.md LICENSE"


def readers_makefile() -> str:
    """The Makefile, without the targets that need the tests, the tools or the manual."""
    paragraphs = (ROOT / "Makefile").read_text(encoding="utf-8").split("\n\n")
    other_target = re.compile(r"^(?!help:|lab:)[a-z-]+:", re.MULTILINE)
    # The first paragraph is a comment on all the targets.
    return "\n\n".join(text for text in paragraphs[1:] if not other_target.search(text)) + "\n"


def write_course_archive(path: Path) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in [*(ROOT / name for name in PROJECT_FILES.split()), *library_files(), *COURSE]:
            archive.write(file, "clusterlab" / file.relative_to(ROOT))
        archive.write(HERE / "course_readme.md", "clusterlab/README.md")
        archive.writestr("clusterlab/Makefile", readers_makefile())


def write_notebook_scripts(pages: Path) -> None:
    """Wrap each notebook in a script, the only kind of file that a page on file:// may read."""
    for path in pages.glob("_sources/notebooks/*.ipynb"):
        text = json.dumps(path.read_text(encoding="utf-8"))
        path.with_suffix(".ipynb.js").write_text(f"clusterlabNotebook.download({text});")
