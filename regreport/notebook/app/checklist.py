"""A searchable list of names to tick."""

from collections.abc import Callable, Collection, Mapping
from html import escape

import ipywidgets as widgets

from regreport.data.names import fold
from regreport.notebook.app.widget_factory import WidgetFactory, reveal, verbatim

PAGE = 40
BREAK = '<span class="rra-break"></span>'
"""Where a long name may wrap. ipywidgets takes <wbr> out of a label."""


class Checklist:
    """Ticks for any number of names. Only a page of them exists as widgets."""

    def __init__(
        self, ui: WidgetFactory, css: str, tick: Callable[[Collection[str], bool], None]
    ) -> None:
        self._ui, self._tick = ui, tick
        self._labels: Mapping[str, str] = {}
        self._ticked: Collection[str] = ()
        self._locked: Collection[str] = ()
        self._query, self._limit = "", PAGE
        self._matches: list[str] = []
        self._only: Collection[str] | None = None
        """What was ticked when the rest was hidden, so that a line stays when it is unticked."""
        self._boxes: list[widgets.Checkbox] = []
        self._count = ui.hint()
        self._list = ui.column("rra-ticks")
        self._more = ui.button("Show more", self._extend, "rra-link")
        self.narrow = ui.button("", self._narrow, "rra-link")
        self.tools = ui.row(
            "rra-tools",
            self._count,
            ui.button("All", lambda: tick(self._matches, True), "rra-link"),
            ui.button("None", lambda: tick(self._matches, False), "rra-link"),
        )
        foot = ui.row("rra-foot", self._more, self.narrow)
        self.widget = ui.column(css, self.tools, self._list, foot)

    def show(
        self, labels: Mapping[str, str], ticked: Collection[str], locked: Collection[str] = ()
    ) -> None:
        self._labels, self._ticked, self._locked = labels, set(ticked), locked
        self._draw()

    def search(self, query: str) -> None:
        """All and None then apply to the matches, on this page or not."""
        self._query, self._limit, self._only = query, PAGE, None
        self._draw()

    def _narrow(self) -> None:
        self._only = self._ticked if self._only is None else None
        self._draw()

    def _extend(self) -> None:
        self._limit += PAGE
        self._draw()

    def _draw(self) -> None:
        found = matching(self._labels, self._query)
        wanted = self._labels if self._only is None else {*self._only, *self._ticked}
        self._matches = [name for name in found if name in wanted]
        shown = self._matches[: self._limit]
        self._boxes += [self._box(place) for place in range(len(self._boxes), len(shown))]
        for name, box in zip(shown, self._boxes, strict=False):
            label = self._labels[name]
            aside = "" if label == name else f' <span class="rra-name">{escape(name)}</span>'
            text = f"{escape(label)}{aside}".replace("_", f"_{BREAK}")
            with box.hold_sync():
                box.description = f'<span class="mathjax_ignore">{text}</span>'
                box.value, box.disabled = name in self._ticked, name in self._locked
        self._list.children = self._boxes[: len(shown)]
        ticked = sum(name in self._ticked for name in self._labels)
        among = f", {len(found)} found" if self._query.strip() else f" of {len(self._labels)}"
        self._count.value = verbatim(f"{ticked} ticked{among}")
        self._more.description = f"Show more ({len(self._matches) - len(shown)} left)"
        reveal(self._more, len(shown) < len(self._matches))
        self.narrow.description = "Only ticked" if self._only is None else "Show unticked"
        reveal(self.narrow, self._only is not None or (ticked and len(found) > PAGE))

    def _box(self, place: int) -> widgets.Checkbox:
        return self._ui.make(
            widgets.Checkbox,
            "",
            lambda ticked: self._tick(self._matches[place : place + 1], ticked),
            indent=False,
            description_allow_html=True,
        )


def matching(labels: Mapping[str, str], query: str) -> list[str]:
    """The names that have every word of the query in them or in their labels."""
    words = fold(query).replace("*", " ").split()
    texts = {name: fold(f"{name} {label}") for name, label in labels.items()}
    return [name for name, text in texts.items() if all(word in text for word in words)]
