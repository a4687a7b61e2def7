"""A result that follows some sliders, for the notebooks of the papers."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from regreport.errors import RegreportError
from regreport.notebook.app.snapshot import StaticCopy
from regreport.notebook.app.widget_factory import verbatim


def live(compute: Callable[[], Any], controls: Sequence[widgets.ValueWidget]) -> None:
    """Display the controls and `compute()`, which is called again whenever one of them changes.

    The result shows in a widget, since JupyterLab ignores updates of an output once the page has
    been reloaded. A static copy serves readers with no kernel, and the exporters.
    """
    shown, copy = widgets.HTML(), StaticCopy()

    def refresh(_: object = None) -> None:
        try:
            bundle = compute()._repr_mimebundle_()
        except RegreportError as error:  # or the last numbers would stay, under the new setting
            bundle = {"text/html": verbatim(str(error))}
        shown.value = f"<style>{copy.hiding_style}</style>{bundle['text/html']}"
        copy.publish(bundle, {})

    for control in controls:
        control.continuous_update = False
        control.observe(refresh, "value")
    display(widgets.VBox([*controls, shown]))
    refresh()
