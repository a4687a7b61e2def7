"""The codebook: a line for each column, which opens into the controls that change its reading."""

from collections.abc import Iterator
from functools import partial
from html import escape

import ipywidgets as widgets

from regreport.data.phrases import counted
from regreport.notebook.app.checklist import matching
from regreport.notebook.app.column_cards import BINS, Card, cards_of
from regreport.notebook.app.column_editor import ColumnEditor
from regreport.notebook.app.state import IncompleteError, State
from regreport.notebook.app.tabs import Step, Tab
from regreport.notebook.app.widget_factory import Pool, reveal, toggle_class

PAGE = 20
_EVIDENCE = {
    "user": "your choice",
    "file": "from the file’s labels",
    "data": "clear from the data",
    "guess": "a guess",
}


class _ColumnLine:
    def __init__(self, tab: "CodebookTab", place: int) -> None:
        ui = tab.ui
        self.button = ui.button("", partial(tab.fold, place), "rra-fold")
        self.summary = ui.html("rra-summary")
        self.head = ui.column("rra-column-head", self.button, self.summary)
        self.widget = ui.column("rra-column", self.head)


class CodebookTab(Tab):
    title = "Codebook"
    needs_results = False

    def controls(self) -> list[widgets.Widget]:
        ui = self.ui
        self._cards: list[Card] = []
        self._unfolded: str | None = None
        self._limit, self._is_stale = PAGE, False
        self._editor: ColumnEditor | None = None
        self.search = ui.search("Search the codebook", self._search)
        self.lines = Pool(ui, "rra-columns", partial(_ColumnLine, self))
        self.more = ui.button("", self._extend, "rra-link rra-hidden")
        return [self.search, self.lines.widget, self.more]

    @property
    def editor(self) -> ColumnEditor:
        self._editor = self._editor or ColumnEditor(self.ui)
        return self._editor

    def invalidate(self) -> None:
        self._is_stale = True
        toggle_class(self.lines.widget, "rra-stale", True)

    def sync(self) -> None:
        if not self._is_stale:
            self._draw()

    def steps(self, state: State) -> Iterator[Step]:
        if state.spec.correlation_n is not None:
            yield partial(self._list, [], 0)
            raise IncompleteError("A correlation matrix has no answers to read.")
        # The columns in the model come first.
        spec, found = state.resolved, matching(self.session.labels, self.search.value)
        used = dict.fromkeys([spec.response, *self.session.predictors])
        names = [*(name for name in used if name in found), *(n for n in found if n not in used)]
        yield partial(self._list, cards_of(state, names[: self._limit]), len(names))

    def fold(self, place: int) -> None:
        name = self._cards[place].name
        self._unfolded = None if name == self._unfolded else name
        self.sync()

    def _search(self, _: str) -> None:
        self._limit = PAGE
        self.redo()

    def _extend(self) -> None:
        self._limit += PAGE
        self.redo()

    def _list(self, cards: list[Card], found: int) -> None:
        self._cards, self._is_stale = cards, False
        self.more.description = f"Show more ({found - len(cards):,} left)"
        reveal(self.more, found > len(cards))
        self._draw()
        toggle_class(self.lines.widget, "rra-stale", False)

    def _draw(self) -> None:
        labels = self.session.labels
        for line, card in zip(self.lines.resized(len(self._cards)), self._cards, strict=True):
            label, is_open = labels[card.name], card.name == self._unfolded
            line.button.description = line.button.tooltip = label
            line.summary.value = _summary(card, label)
            toggle_class(line.button, "rra-unfolded", is_open)
            if is_open:
                self.editor.show(card)
            line.widget.children = (line.head, self.editor.widget) if is_open else (line.head,)


def _summary(card: Card, label: str) -> str:
    gaps = sum(value.rows for value in card.values if value.gap)
    parts = [*[card.name] * (card.name != label), card.use]
    parts += [card.left_out or card.reading]
    parts += [counted(gaps, "non-answer")] if gaps else []
    evidence = f'<em class="rra-{card.evidence}">{_EVIDENCE[card.evidence]}</em>'
    if not card.in_model and card.evidence != "file":  # it was read by itself, in passing
        evidence = ""
    words = f'<span class="mathjax_ignore">{escape(" · ".join(parts))} {evidence}</span>'
    return words + _distribution(card)


def _distribution(card: Card) -> str:
    """A small bar chart, with the non-answers in another colour."""
    bars = [(rows, False) for rows in card.histogram]
    bars = bars or [(value.rows, bool(value.gap)) for value in card.values[: 2 * BINS]]
    most = max((rows for rows, _ in bars), default=0) or 1
    tones = {True: ' class="rra-gap"', False: ""}
    marks = "".join(f'<i{tones[gap]} style="height:{rows / most:.0%}"></i>' for rows, gap in bars)
    return f'<span class="rra-spark" aria-hidden="true">{marks}</span>'
