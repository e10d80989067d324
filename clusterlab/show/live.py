"""The widgets that connect an exhibit to its kernel."""

from typing import Any

import anywidget
import ipywidgets
import traitlets

from clusterlab.show.page import Control, Document, LiveExhibit, pack, script, source, stylesheet


class Screen(anywidget.AnyWidget):
    """Shows the exhibit's answer to each change of a control and each request of the browser."""

    _esm = script("boards.js") + "export default { render };"
    _css = stylesheet() + source("widgets.css")
    kind = traitlets.Unicode().tag(sync=True)
    document = traitlets.Unicode().tag(sync=True)

    def __init__(self, exhibit: LiveExhibit, controls: list[ipywidgets.Widget]) -> None:
        super().__init__(kind=exhibit.kind, layout={"width": "100%"})
        self._exhibit, self._controls = exhibit, controls
        self._shown, self._answers = Document(), 0
        self.on_msg(lambda _widget, requests, _buffers: self.refresh(requests))
        for control in controls:
            control.observe(lambda _change: self.refresh([]), "value")
        self.refresh([])

    def refresh(self, requests: list[Any]) -> None:
        picks = tuple(control.value for control in self._controls)
        try:
            self._shown, error = self._exhibit.answer(picks, requests), ""
        except Exception as fault:  # Jupyter would hide it in a log, and the control seem dead.
            error = f"{type(fault).__name__}: {fault}"
        # The count makes even an unchanged answer arrive: the browser is waiting for it.
        self._answers += 1
        self.document = pack(self._shown | {"error": error, "answer": self._answers})


def _control_widget(control: Control) -> ipywidgets.Widget:
    options = [(text, index) for index, text in enumerate(control.texts)]
    shared = {"options": options, "value": control.first, "description": control.label}
    style = {"description_width": "initial"}
    if control.is_slider:
        # Every value dragged past would otherwise wait its turn in the kernel.
        return ipywidgets.SelectionSlider(**shared, style=style, continuous_update=False)
    return ipywidgets.ToggleButtons(**shared, style=style | {"button_width": "auto"})


def widget(exhibit: LiveExhibit) -> ipywidgets.VBox:
    """The exhibit's controls above its screen."""
    controls = [_control_widget(control) for control in exhibit.controls]
    row = ipywidgets.HBox(controls).add_class("cl-widgets")
    return ipywidgets.VBox([row, Screen(exhibit, controls)])
