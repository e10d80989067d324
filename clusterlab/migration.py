"""Lets ``pickle`` load models from 0.1.0 and 0.2.0, which name modules that have since moved."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

_OLD_MODULES = (
    *("estimator", "metrics", "solution", "kmedoids", "kmedoids.estimator"),
    *("kmeans", "kmeans.blocks", "kmeans.estimator", "kmeans.nearest"),
)
_NEW_HOMES = {
    "KMeans": "fitting.kmeans.estimator",
    "KMedoids": "fitting.kmedoids.estimator",
    "Metric": "measures.metrics",
    "Restart": "fitting.estimator",
    "_checked": "fitting.kmeans.blocks",  # These two are in the lazy labels of a Dask fit.
    "nearest_centers": "fitting.kmeans.fast",
}


def _find(module: str, name: str) -> Any:
    if name not in _NEW_HOMES:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return getattr(import_module(f"clusterlab.{_NEW_HOMES[name]}"), name)


def register_old_modules() -> None:
    for name in _OLD_MODULES:
        module = ModuleType(f"clusterlab.{name}")
        vars(module)["__getattr__"] = partial(_find, module.__name__)
        sys.modules[module.__name__] = module
