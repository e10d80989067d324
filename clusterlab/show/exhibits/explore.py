"""Controls that recompute in a notebook, and switch among recorded results on a page."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from numbers import Real
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clusterlab.show.exhibit import Json, LiveExhibit
from clusterlab.show.pictures import RenderedFigure
from clusterlab.show.player import Player, play, race
from clusterlab.support.progress import Progress
from clusterlab.trace import Trace

MOST_COMBINATIONS = 120


class Control:
    """One argument and its choices: a slider over numbers, otherwise buttons."""

    def __init__(self, name: str, choices: Iterable[Any], default: Any) -> None:
        if isinstance(choices, str) or not isinstance(choices, Iterable):
            raise TypeError(f"{name} must be a list of choices, got {choices!r}.")
        self.name, self.values = name, list(choices)
        if not self.values:
            raise ValueError(f"{name} has no choices.")
        self.label = "K" if name == "k" else name.replace("_", " ")
        self.texts = [_text(value) for value in self.values]
        self.first = self.texts.index(_text(default)) if _text(default) in self.texts else 0

    def encode(self) -> dict[str, Any]:
        numbers = all(isinstance(v, Real) and not isinstance(v, bool) for v in self.values)
        return {
            "label": self.label,
            "texts": self.texts,
            "at": self.first,
            "slider": numbers and len(self.values) > 2,
            "plays": self.name in ("step", "iteration"),
        }


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else getattr(value, "__name__", str(value))


class Explorer(LiveExhibit):
    """A function's results under controls, as :func:`explore` returns them."""

    kind, scripts = "explore", ("python.js", "live.js", "explore.js")

    def __init__(self, function: Callable[..., Any], choices: Mapping[str, Iterable[Any]]) -> None:
        defaults = {key: arg.default for key, arg in inspect.signature(function).parameters.items()}
        self.function = function
        self.controls = [Control(key, values, defaults.get(key)) for key, values in choices.items()]
        if not self.controls:
            raise ValueError("explore needs at least one list of choices, such as k=[2, 3, 4].")
        self._total = math.prod(len(control.values) for control in self.controls)
        if self._total > MOST_COMBINATIONS:
            raise ValueError(
                f"These choices make {self._total:,} combinations. Each is recorded for readers "
                f"with no kernel, so at most {MOST_COMBINATIONS} are allowed."
            )
        self._first = tuple(control.first for control in self.controls)
        self._opening = self.compute(self._first)
        self._recording = self._record()

    def compute(self, picks: tuple[int, ...]) -> Player | RenderedFigure:
        chosen = list(zip(self.controls, picks, strict=True))
        result = self.function(**{control.name: control.values[at] for control, at in chosen})
        if isinstance(result, Trace):
            return play(result)
        if isinstance(result, Mapping):
            return race(result)
        if isinstance(result, Axes):
            result = result.figure
        if isinstance(result, Figure):
            setting = ", ".join(f"{control.label} = {control.texts[at]}" for control, at in chosen)
            titles = filter(None, [result.get_suptitle(), *(ax.get_title() for ax in result.axes)])
            return RenderedFigure(result, "; ".join([f"Plot for {setting}", *titles]))
        if isinstance(result, Player | RenderedFigure):
            return result
        raise TypeError(
            "The function must return a Trace, a dict of Traces, a player or a figure, "
            f"but returned {type(result).__name__}."
        )

    def _record(self) -> list[dict[str, Any]]:
        views = []
        with Progress("Recording the choices", self._total) as progress:
            for picks in product(*(range(len(control.values)) for control in self.controls)):
                views.append(
                    (self._opening if picks == self._first else self.compute(picks)).encode()
                )
                progress.advance()
        return views

    def recorded(self) -> Json:
        controls = [control.encode() for control in self.controls]
        return {"controls": controls, "views": self._recording}

    def still(self) -> RenderedFigure:
        return self._opening.still() if isinstance(self._opening, Player) else self._opening

    def answer(self, request: list[int]) -> Json:
        return self.compute(tuple(request)).encode()

    def __repr__(self) -> str:
        choices = "; ".join(f"{c.label} = {', '.join(c.texts)}" for c in self.controls)
        return f"<Explore {choices}. Showing {self._opening!r}>"


def explore(function: Callable[..., Any], /, **choices: Iterable[Any]) -> Explorer:
    """Put a function's arguments on sliders and buttons.

    With a kernel, moving a control calls the function again. Every combination is also recorded
    at once, so that the controls still work in a stored notebook and on a page.

    Parameters
    ----------
    function
        Returns a trace, a dict of traces to race, a player, a matplotlib figure or a
        :func:`figure`. The controls open on its default values, or else on the first choices.
    **choices
        A list of values for each argument; at most 120 combinations. A slider named ``step`` or
        ``iteration`` has a play button.

    Examples
    --------
    >>> import clusterlab as cl
    >>> X, _ = cl.datasets.blobs(60)
    >>> controls = explore(lambda k: cl.kmeans_steps(X, k, random_state=0), k=[2, 3, 4])
    """
    return Explorer(function, choices)
