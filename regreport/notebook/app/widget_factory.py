"""Making widgets whose events go to the session, and updating them with few messages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, Generic, TypeVar

import ipywidgets as widgets

from regreport.document.language.naming import clip
from regreport.notebook.app.session import Session

Made = TypeVar("Made", bound=widgets.DOMWidget)
Line = TypeVar("Line")
BREAK = '<span class="rra-break"></span>'
"""Where a long name may wrap. ipywidgets takes <wbr> out of a label."""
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
        """A widget with `css` classes. `edited` gets each value that the user enters.

        Every input needs a `description`. It is the accessible name, and shows only on a checkbox.
        """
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

    def field(self, title: str, *controls: widgets.Widget, hint: str = "") -> widgets.VBox:
        hints = [self.hint(hint)] if hint else []
        return self.column("rra-field", self.label(title), *hints, *controls)

    def text(self, name: str, edited: Callable[[str], object] | None, **more: Any) -> widgets.Text:
        return self.make(widgets.Text, more.pop("css", ""), edited, description=name, **more)

    def search(
        self, name: str, typed: Callable[[str], object], prompt: str = "Search names and labels"
    ) -> widgets.Text:
        return self.text(name, typed, placeholder=prompt, continuous_update=True)

    def dropdown(self, name: str, chosen: Callable[[Any], object] | None) -> widgets.Dropdown:
        return self.make(widgets.Dropdown, "", chosen, description=name)

    def pills(
        self, name: str, chosen: Callable[[Any], object], options: Sequence[Any], **more: Any
    ) -> widgets.ToggleButtons:
        css = more.pop("css", "rra-views")
        return self.make(
            widgets.ToggleButtons, css, chosen, description=name, options=options, **more
        )

    def checkbox(self, name: str, ticked: Callable[[bool], object]) -> widgets.Checkbox:
        return self.make(
            widgets.Checkbox,
            "rra-tick",
            ticked,
            description=name,
            indent=False,
            description_allow_html=True,
        )

    def menu(self, name: str, chosen: Callable[[Any], object], css: str = "") -> widgets.Dropdown:
        """A list whose first entry is a prompt, to which it returns after each choice."""

        def choose(value: Any) -> None:
            menu.index = 0
            if value not in (None, NOTHING):
                chosen(value)

        menu = self.make(widgets.Dropdown, f"rra-menu {css}", choose, description=name)
        return menu


class Pool(Generic[Line]):
    """A column of like lines. Each is made once, by its place, and filled anew at each change."""

    def __init__(self, ui: WidgetFactory, css: str, make: Callable[[int], Line]) -> None:
        self._make = make
        self._made: list[Line] = []
        self.lines: list[Line] = []
        self.widget = ui.column(css)

    def resized(self, count: int) -> list[Line]:
        self._made += map(self._make, range(len(self._made), count))
        self.lines = self._made[:count]
        self.widget.children = [getattr(line, "widget", line) for line in self.lines]
        return self.lines


def asset(name: str) -> str:
    """A file's text. Given its path, anywidget would start a thread that watches it."""
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def captions(labels: Mapping[str, str], names: Iterable[str] | None = None) -> dict[str, str]:
    """A list's entries, from the caption "name: label" to the column's name."""
    named = ((name, labels.get(name, name)) for name in (labels if names is None else names))
    return {
        name if label.lower() == name.lower() else f"{name}: {clip(label, 90)}": name
        for name, label in named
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


def close_all(widget: widgets.Widget) -> None:
    for child in getattr(widget, "children", ()):
        close_all(child)
    widget.close()


def caption(label: str, aside: str = "") -> str:
    """A checkbox's HTML: a label that may wrap at underscores, and a note in small type."""
    note = f' <span class="rra-name">{escape(aside)}</span>' if aside else ""
    text = (escape(label) + note).replace("_", f"_{BREAK}")
    return f'<span class="mathjax_ignore">{text}</span>'


def verbatim(text: str, css: str = "") -> str:
    """HTML that shows the text as it is, dollar signs included."""
    return text and f'<div class="mathjax_ignore tex2jax_ignore {css}">{escape(text)}</div>'
