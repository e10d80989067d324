"""K-means and K-medoids that can be watched step by step, and run fast.

Names load on first use, so a program that only fits never imports plotting or Jupyter.
"""

from contextlib import suppress
from importlib import import_module
from typing import Any

from clusterlab.migration import register_old_modules

register_old_modules()
# joblib needs these, and they cannot be imported at exit, when a first fit may still start.
with suppress(ImportError, RuntimeError):
    import_module("concurrent.futures.process"), import_module("concurrent.futures.thread")

_HOMES = {
    "KMeans": "fitting.kmeans.estimator",
    "KMedoids": "fitting.kmedoids.estimator",
    "kmeans_steps": "tracing.kmeans",
    "kmedoids_steps": "tracing.kmedoids",
    "swap_table": "tracing.kmedoids",
    "Step": "trace",
    "Trace": "trace",
    "distance_table": "distances",
    "sse": "scores",
    "sse_parts": "scores",
    "q_index": "scores",
    "q_parts": "scores",
    "silhouette": "scores",
    "silhouette_parts": "scores",
    "choose_k": "choosing",
    "cluster_table": "tables",
    "play": "show",
    "check": "exercises.checking",
}
_MODULES = ("datasets", "show")

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
