"""Players, controls and pictures that work in Jupyter and on a page with no kernel."""

from importlib import import_module
from typing import Any

# Names load on first use: the players need only NumPy, and so run where matplotlib cannot.
_HOMES = {
    "COLORS": "palette",
    "MARKERS": "palette",
    "Player": "player",
    "clusters": "plots",
    "explore": "exhibits.explore",
    "figure": "pictures",
    "panels": "plots",
    "play": "player",
    "playground": "exhibits.playground",
    "practice": "exhibits.practice",
    "race": "player",
    "restarts": "player",
    "source": "code",
    "start_map": "exhibits.start_map",
    "swap_picker": "exhibits.swap_picker",
    "watch": "exhibits.watch",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
