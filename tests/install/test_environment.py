"""environment.yml asks for what pyproject.toml asks for."""

import tomllib

import yaml
from packaging.requirements import Requirement

from tools.notebooks import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
ENVIRONMENT = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
*CONDA, PIP = ENVIRONMENT["dependencies"]


def test_dependencies_and_their_bounds_match():
    project = PYPROJECT["project"]
    lines = [line for line in CONDA + PIP["pip"] if not line.startswith("--")]
    listed = {Requirement(line.replace("matplotlib-base", "matplotlib")) for line in lines}
    # A line with a marker narrows the wheels for one platform, and pip applies it there.
    everywhere = [line for line in project["dependencies"] if ";" not in line]
    needed = set(map(Requirement, [*everywhere, f"python{project['requires-python']}"]))
    allowed = set(map(Requirement, [*PYPROJECT["dependency-groups"]["dev"], "pip"]))
    assert needed - listed == set()
    assert listed - needed - allowed == set()
