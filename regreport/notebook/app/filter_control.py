"""The filter: choose a column, and tick the values to keep."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from regreport.data.coding.answers import named_answers, value_labels
from regreport.data.coding.cells import AnswerSet, to_answer
from regreport.data.phrases import listed
from regreport.errors import RegreportError
from regreport.notebook.app.background import Worker
from regreport.notebook.app.checklist import PAGE, Checklist, after_ticking
from regreport.notebook.app.column_cards import Value, values_to_filter
from regreport.notebook.app.column_edits import typed_range
from regreport.notebook.app.entries import ChipsControl
from regreport.notebook.app.state import State
from regreport.notebook.app.widget_factory import NOTHING, WidgetFactory, captions, offer, reveal


class FilterControl(ChipsControl):
    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.reader = Worker()
        self._read_for: tuple[object, str] = (None, NOTHING)
        """The data's columns and the one of them that `_values` are of."""
        self._values: dict[str, Value] | None = {}
        """By their text. None for a column of amounts, which is filtered by a range."""
        self.column = ui.dropdown("The column to filter on", lambda _: self.sync())
        self.values = Checklist(ui, "rra-values", self._tick)
        self.search = ui.search("Search the values", self.values.search, "Search")
        self.ends = [ui.text(end, None, css="rra-grow", placeholder=end) for end in ("From", "To")]
        self.keep = ui.button("Keep", self._keep_range)
        self._range = ui.row("", *self.ends, self.keep)
        parts = self.chips.widget, self.column, self.search, self.values.widget, self._range
        self.widget = ui.column("", *parts)

    def sync(self) -> None:
        session, columns = self.session, self.session.columns
        self.chips.show([(self._summary(name), partial(self._drop, name)) for name in self.value])
        name = self.column.value if self.column.value in columns else NOTHING
        offer(self.column, [("Choose a column…", NOTHING), *captions(session.labels).items()], name)
        if self._read_for[0] is not columns or self._read_for[1] != name:
            self._read_for, self._values, self.search.value = (columns, name), {}, ""
            self.values.search("")
            self.reader.start(partial(self._read, session.state, name))
        values = self._values or {}
        self.values.show(
            {text: value.words for text, value in values.items()},
            self._ticked(),
            notes={text: f"{value.rows:,}" for text, value in values.items()},
        )
        reveal(self.search, len(values) > PAGE)
        reveal(self.values.widget, values)
        reveal(self._range, self._values is None)

    def _read(self, state: State, name: str) -> None:
        with suppress(RegreportError):  # the results say what is wrong with the data
            values = values_to_filter(state, name) if name else []
            with self.session.updating():
                self._values = None if values is None else {str(own.typed): own for own in values}
                self.sync()

    def _summary(self, name: str) -> str:
        labels = value_labels(self.session.columns[name]) if name in self.session.columns else {}
        kept = [labels.get(to_answer(value)) or str(value) for value in self.value[name]]
        return f"{self._label(name)}: {listed(kept, 3)}"

    def _ticked(self) -> list[str]:
        if not self._values:
            return []
        name = self.column.value
        labels = value_labels(self.session.columns[name])
        kept = AnswerSet.typed(named_answers(self.value.get(name, ()), labels))
        return [text for text, value in self._values.items() if value.answer in kept]

    def _tick(self, texts: Collection[str], ticked: bool) -> None:
        wanted = after_ticking(self._ticked(), texts, ticked)
        if kept := [own.typed for text, own in (self._values or {}).items() if text in wanted]:
            self.set(self.value | {self.column.value: kept})
        else:
            self._drop(self.column.value)

    def _keep_range(self) -> None:
        kept = typed_range(*(end.value for end in self.ends))
        self.set(self.value | {self.column.value: [kept]})
