"""A searchable list of names to tick."""

from collections.abc import Callable, Collection, Mapping
from typing import TypeVar
from unicodedata import combining, normalize

import ipywidgets as widgets

from regreport.data.names import fold
from regreport.notebook.app.widget_factory import Pool, WidgetFactory, caption, reveal, verbatim

Name = TypeVar("Name", bound=str)
PAGE = 40
_PLAIN_MARKS = str.maketrans("‘’ʼ´`“”„–—−", "'''''\"\"\"---")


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
        self._notes: Mapping[str, str] = {}
        self.boxes = Pool(ui, "rra-ticks", self._box)
        self._count = ui.hint()
        self._more = ui.button("Show more", self._extend, "rra-link rra-hidden")
        self.narrow = ui.button("", self._narrow, "rra-link rra-hidden")
        self.tools = ui.row(
            "rra-tools",
            self._count,
            ui.button("All", lambda: tick(self._matches, True), "rra-link"),
            ui.button("None", lambda: tick(self._matches, False), "rra-link"),
        )
        foot = ui.row("rra-foot", self._more, self.narrow)
        self.widget = ui.column(css, self.tools, self.boxes.widget, foot)

    def show(
        self,
        labels: Mapping[str, str],
        ticked: Collection[str],
        locked: Collection[str] = (),
        notes: Mapping[str, str] | None = None,
    ) -> None:
        """Beside a label stands its note, or else its name where that differs."""
        self._notes = notes or {}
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
        for name, box in zip(shown, self.boxes.resized(len(shown)), strict=True):
            label = self._labels[name]
            with box.hold_sync():
                box.description = caption(
                    label, self._notes.get(name, "" if label == name else name)
                )
                box.value, box.disabled = name in self._ticked, name in self._locked
        ticked = sum(name in self._ticked for name in self._labels)
        among = f", {len(found)} found" if self._query.strip() else f" of {len(self._labels)}"
        self._count.value = verbatim(f"{ticked} ticked{among}")
        self._more.description = f"Show more ({len(self._matches) - len(shown)} left)"
        reveal(self._more, len(shown) < len(self._matches))
        self.narrow.description = "Only ticked" if self._only is None else "Show unticked"
        reveal(self.narrow, self._only is not None or (ticked and len(found) > PAGE))

    def _box(self, place: int) -> widgets.Checkbox:
        return self._ui.checkbox(
            "", lambda ticked: self._tick(self._matches[place : place + 1], ticked)
        )


def after_ticking(before: Collection[Name], names: Collection[Name], ticked: bool) -> set[Name]:
    return {*before, *names} if ticked else {*before} - {*names}


def matching(labels: Mapping[str, str], query: str) -> list[str]:
    """The names that have every word of the query in them or in their labels."""
    if not (words := _as_typed(query).replace("*", " ").split()):
        return list(labels)
    texts = {name: _as_typed(f"{name} {label}") for name, label in labels.items()}
    return [name for name, text in texts.items() if all(word in text for word in words)]


def _as_typed(text: str) -> str:
    """Without the curly quotes, dashes and accents that nobody types in a search."""
    parts = normalize("NFKD", text.translate(_PLAIN_MARKS))
    return fold("".join(part for part in parts if not combining(part)))
