"""Making widgets whose events go to the session, and updating them with few messages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any, TypeVar

import ipywidgets as widgets

from regreport.document.language.naming import clip
from regreport.notebook.app.session import Session

Made = TypeVar("Made", bound=widgets.DOMWidget)
NOTHING = ""
"""A prompt's value in a list. ipywidgets shows a list whose value is None as blank."""


class WidgetFactory:
    """Makes widgets for one session. They share a layout and styles, to save on messages."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._layout = widgets.Layout()
        self._styles: dict[type, widgets.Widget] = {}

    def make(
        self, kind: type[Made], css: str, edited: Callable[[Any], object] | None = None, **more: Any
    ) -> Made:
        """A widget with `css` classes. `edited` gets each value that the user enters."""
        if style := getattr(getattr(kind, "style", None), "klass", None):
            more["style"] = self._styles.get(style) or self._styles.setdefault(style, style())
        if hasattr(kind, "continuous_update"):
            more.setdefault("continuous_update", False)
        widget = kind(layout=self._layout, _dom_classes=css.split(), **more)
        if edited is not None:
            widget.observe(lambda change: self.session.handle(edited, change["new"]), "value")
        return widget

    def button(self, text: str, clicked: Callable[[], object], css: str = "") -> widgets.Button:
        button = self.make(widgets.Button, css, description=text)
        button.on_click(lambda _: self.session.handle(clicked))
        return button

    def html(self, css: str = "", value: str = "") -> widgets.HTML:
        return self.make(widgets.HTML, css, value=value)

    def label(self, text: str) -> widgets.HTML:
        return self.html("rra-label", verbatim(text))

    def hint(self, text: str = "") -> widgets.HTML:
        return self.html("rra-hint", verbatim(text))

    def column(self, css: str, *children: widgets.Widget) -> widgets.VBox:
        return self.make(widgets.VBox, css, children=children)

    def row(self, css: str, *children: widgets.Widget) -> widgets.HBox:
        return self.make(widgets.HBox, f"rra-row {css}", children=children)

    def menu(self, css: str, chosen: Callable[[Any], object]) -> widgets.Dropdown:
        """A list whose first entry is a prompt, to which it returns after each choice."""

        def choose(value: Any) -> None:
            menu.index = 0
            if value not in (None, NOTHING):
                chosen(value)

        menu = self.make(widgets.Dropdown, css, choose)
        return menu


def captions(labels: Mapping[str, str], names: Iterable[str] | None = None) -> dict[str, str]:
    """A list's entries, from the caption "name: label" to the column's name."""
    return {
        name if labels.get(name, name) == name else f"{name}: {clip(labels[name], 90)}": name
        for name in (labels if names is None else names)
    }


def offer(widget: widgets.Widget, options: Sequence[tuple[str, Any]], value: Any = NOTHING) -> None:
    """Set a list's entries and its choice, sending only what differs."""
    with widget.hold_sync():
        if list(widget.options) != list(options):
            widget.options = options
        values = [own for _, own in options]
        widget.index = values.index(value) if value in values else None


def toggle_class(widget: widgets.DOMWidget, css: str, present: bool) -> None:
    (widget.add_class if present else widget.remove_class)(css)


def reveal(widget: widgets.DOMWidget, visible: object) -> None:
    toggle_class(widget, "rra-hidden", not visible)


def run_once(flag: str, script: str) -> str:
    """HTML that runs a script unless the JavaScript `flag` is set. Widgets ignore <script>."""
    handler = escape(f"if (!{flag}) {{ {flag} = 1; {script} }}")
    return f'<img hidden src="data:," onerror="{handler}">'


def verbatim(text: str, css: str = "") -> str:
    """HTML that shows the text as it is, dollar signs included."""
    return text and f'<div class="mathjax_ignore tex2jax_ignore {css}">{escape(text)}</div>'
