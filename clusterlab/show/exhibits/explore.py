"""Controls that switch among a function's results, all computed when the cell runs."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from numbers import Real
from typing import TYPE_CHECKING, Any

from clusterlab.show.exhibit import Exhibit, Json
from clusterlab.show.player import Player, play, race
from clusterlab.support.progress import Progress
from clusterlab.trace import Trace

if TYPE_CHECKING:
    from clusterlab.show.pictures import RenderedFigure

MOST_COMBINATIONS = 120


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else getattr(value, "__name__", str(value))


def _label(name: str) -> str:
    return "K" if name == "k" else name.replace("_", " ")


def _control(name: str, values: list[Any], default: Any) -> Json:
    """One argument and its choices: a slider over numbers, otherwise buttons."""
    texts = [_text(value) for value in values]
    numbers = all(isinstance(value, Real) and not isinstance(value, bool) for value in values)
    return {
        "label": _label(name),
        "texts": texts,
        "at": texts.index(_text(default)) if _text(default) in texts else 0,
        "slider": numbers and len(values) > 2,
        "plays": name in ("step", "iteration"),
    }


def _view(function: Callable[..., Any], arguments: Json) -> "Player | RenderedFigure":
    result = function(**arguments)
    if isinstance(result, Trace):
        return play(result)
    if isinstance(result, Mapping):
        return race(result)
    if isinstance(result, Player):
        return result
    from clusterlab.show import pictures  # Python in the browser has no matplotlib.

    if isinstance(result, pictures.RenderedFigure):
        return result
    if isinstance(fig := getattr(result, "figure", None), pictures.Figure):  # Axes have one too.
        setting = ", ".join(f"{_label(name)} = {_text(value)}" for name, value in arguments.items())
        titles = filter(None, [fig.get_suptitle(), *(ax.get_title() for ax in fig.axes)])
        return pictures.figure(fig, "; ".join([f"Plot for {setting}", *titles]))
    raise TypeError(
        "The function must return a Trace, a dict of Traces, a player or a figure, "
        f"but returned {type(result).__name__}."
    )


class Explorer(Exhibit):
    """A function's results under controls, as :func:`explore` returns them."""

    kind, scripts = "explore", ("explore.js",)

    def __init__(self, function: Callable[..., Any], choices: dict[str, list[Any]]) -> None:
        defaults = {key: arg.default for key, arg in inspect.signature(function).parameters.items()}
        self._controls = [_control(name, choices[name], defaults.get(name)) for name in choices]
        self._views = []
        combinations = list(product(*map(enumerate, choices.values())))
        with Progress("Recording the choices", len(combinations)) as progress:
            for combination in combinations:
                places, values = zip(*combination, strict=True)
                view = _view(function, dict(zip(choices, values, strict=True)))
                if list(places) == [control["at"] for control in self._controls]:
                    self._opening = view
                self._views.append(view.encode())
                progress.advance()

    def recorded(self) -> Json:
        return {"controls": self._controls, "views": self._views}

    def still(self) -> "RenderedFigure":
        return self._opening.still() if isinstance(self._opening, Player) else self._opening

    def __repr__(self) -> str:
        choices = "; ".join(f"{c['label']} = {', '.join(c['texts'])}" for c in self._controls)
        return f"<Explore {choices}. Showing {self._opening!r}>"


def explore(function: Callable[..., Any], /, **choices: Iterable[Any]) -> Explorer:
    """Put a function's arguments on sliders and buttons. Every combination is computed at once.

    `function` returns a trace, a dict of traces to race, a player or a figure. `choices` lists the
    values of each argument, in at most 120 combinations. The controls open on the function's
    defaults. A slider named ``step`` or ``iteration`` has a play button.
    """
    for name, values in choices.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"{name} must be a list of choices, got {values!r}.")
    lists = {name: list(values) for name, values in choices.items()}
    if not lists or not all(lists.values()):
        raise ValueError("explore needs at least one choice for each control, as in k=[2, 3, 4].")
    if (total := math.prod(map(len, lists.values()))) > MOST_COMBINATIONS:
        raise ValueError(f"These choices make {total:,} combinations; {MOST_COMBINATIONS} at most.")
    return Explorer(function, lists)
