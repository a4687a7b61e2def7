"""Editors for the options that are lists or tables, for people who write no Python."""

import csv
import io
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import ipywidgets as widgets
import pandas as pd

from regreport.data.coding.cells import parse, plain
from regreport.data.dataset import Dataset
from regreport.data.names import fold
from regreport.document.theme import DEFAULT_COLORS
from regreport.errors import RegreportError, SpecError
from regreport.notebook.app.background import Worker
from regreport.notebook.app.controls import Control
from regreport.notebook.app.data_source import first_rows
from regreport.notebook.app.option_schema import Schema, alternatives, choices, in_words
from regreport.notebook.app.widget_factory import NOTHING, WidgetFactory, captions, offer, reveal

MOST_VALUES = 100


class _Collection(Control):
    """What is set so far, in one list widget however long it is."""

    def _frame(self, picked: Callable[[Any], None] | None, *buttons: widgets.Button) -> widgets.Box:
        self.listed = self.ui.make(widgets.Select, "rra-listed", picked)
        self.remove = self.ui.button("Remove", self._remove, "rra-link")
        self._set = self.ui.column("", self.listed, self.ui.row("", self.remove, *buttons))
        return self._set

    def _list(self, entries: list[tuple[str, Any]], selected: Any) -> None:
        offer(self.listed, entries, selected)
        self.listed.rows = min(max(len(entries), 2), 12)
        reveal(self._set, entries)

    def _selected(self) -> Any:
        if self.listed.value is None and len(self.value) > 1:
            raise SpecError("Click an entry in the list first.")
        return next(iter(self.value)) if self.listed.value is None else self.listed.value

    def _remove(self) -> None:
        raise NotImplementedError

    def _column_box(self, typed: Callable[[str], None]) -> widgets.Combobox:
        """The browser searches its suggestions; a label or a wildcard may be typed instead."""
        return self.ui.make(
            widgets.Combobox,
            "",
            lambda text: typed(self._column(text.strip())),
            placeholder="A column, or a wildcard such as q1*",
        )

    def _suggest_columns(self, box: widgets.Combobox) -> None:
        box.options = tuple(captions(self.session.labels))

    def _column(self, text: str) -> str:
        """The name that a suggestion or a label stands for. A column's own name comes first."""
        labels, typed = self.session.labels, fold(text)
        if typed in map(fold, labels):
            return text
        entries = [*captions(labels).items(), *((label, name) for name, label in labels.items())]
        found = {name for words, name in entries if fold(words) == typed}
        return found.pop() if len(found) == 1 else text


class ListControl(_Collection):
    """Columns, colours, or some of a fixed set in an order."""

    def __init__(self, ui: WidgetFactory, name: str, schema: Schema) -> None:
        super().__init__(ui, name, schema)
        self._choices = choices(schema["items"])
        adding = [ui.button("Move up", self._raise, "rra-link")]
        if self._choices:
            form = self.adder = ui.menu("", self._add)
        elif "#" in schema["items"].get("pattern", ""):
            self.adder = ui.make(widgets.ColorPicker, "rra-grow", value=DEFAULT_COLORS[0])
            form = ui.row("", self.adder, ui.button("Add", lambda: self._add(self.adder.value)))
        else:
            form = self.adder = self._column_box(self._add)
            adding = []
        self.widget = ui.column("", self._frame(None, *adding), form)

    def sync(self) -> None:
        items = self.value
        shown = [(in_words(item) if self._choices else item, item) for item in items]
        self._list(shown, self.listed.value)
        if self._choices:
            absent = [(in_words(item), item) for item in self._choices if item not in items]
            offer(self.adder, [("Add…", NOTHING), *absent])
            reveal(self.adder, absent)
        elif isinstance(self.adder, widgets.Combobox):
            self._suggest_columns(self.adder)
            self.adder.value = ""

    def _add(self, item: str) -> None:
        if item:
            self.set(tuple(dict.fromkeys([*self.value, item])))
        self.sync()

    def _remove(self) -> None:
        selected = self._selected()
        self.set([item for item in self.value if item != selected])

    def _raise(self) -> None:
        items = list(self.value)
        place = items.index(self._selected())
        items.insert(max(place - 1, 0), items.pop(place))
        self.set(items)


class PairsControl(_Collection):
    """Pairs of columns."""

    def __init__(self, ui: WidgetFactory, name: str, schema: Schema) -> None:
        super().__init__(ui, name, schema)
        self.sides = [self._column_box(lambda _: None) for _ in range(2)]
        self.add = ui.button("Add the pair", self._add)
        self.widget = ui.column("", self._frame(None), *self.sides, ui.row("", self.add))

    def sync(self) -> None:
        self._list([(" × ".join(pair), pair) for pair in self.value], self.listed.value)
        for box in self.sides:
            self._suggest_columns(box)

    def _add(self) -> None:
        pair = tuple(self._column(box.value.strip()) for box in self.sides)
        if not all(pair):
            raise SpecError("Choose a column in both boxes first.")
        self.set(tuple(dict.fromkeys([*self.value, pair])))
        for box in self.sides:
            box.value = ""
        self.sync()

    def _remove(self) -> None:
        selected = self._selected()
        self.set([pair for pair in self.value if pair != selected])


class TableControl(_Collection):
    """Choose a key, and then give its value by typing or from a list."""

    def __init__(self, ui: WidgetFactory, name: str, schema: Schema) -> None:
        super().__init__(ui, name, schema)
        entry = schema["additionalProperties"]
        self._keys = choices(schema.get("propertyNames", {}))
        self._boxes = choices(entry)
        self._kind = alternatives(entry)[0]["type"]
        self._of_columns = entry.get("items") == {"type": "string"}
        self._key = ""
        self._reader = Worker()
        if self._keys:
            keys = [("Choose a section…", ""), *((in_words(key), key) for key in self._keys)]
            self.key = ui.make(widgets.Dropdown, "", self._choose, options=keys)
        elif self._of_columns:
            self.key = ui.make(widgets.Text, "", self._choose, placeholder="A new name")
        else:
            self.key = self._column_box(self._choose)
        prompts = {"array": "Separate several with commas", "object": "One a line: old = new"}
        self.text = ui.make(
            widgets.Textarea if self._keys or self._kind == "object" else widgets.Text,
            "rra-entry",
            self._apply,
            placeholder=prompts.get(self._kind, "Your text"),
        )
        self.known = ui.menu("rra-hidden", self._append)
        self.apply = ui.button("Set", self._press)
        self._form = ui.column("", self.known, ui.row("rra-form", self.text, self.apply))
        self.widget = ui.column("", self._frame(self._choose), self.key, self._form)
        self._stored: Any = None

    def sync(self) -> None:
        entries = []
        for key, value in self.value.items():
            summary = self._written(value).replace("\n", "; ")[:80] or "none"
            entries.append((f"{in_words(key) if self._keys else key}: {summary}", key))
        self._list(entries, self._key)
        if isinstance(self.key, widgets.Combobox):
            self._suggest_columns(self.key)
        # Text that was refused stays, to be corrected.
        if (stored := self.value.get(self._key)) != self._stored:
            self._stored, self.text.value = stored, self._written(stored)
        reveal(self._form, self._key)

    def _choose(self, key: str | None) -> None:
        self._key = self.key.value = key or ""
        self._stored = self.value.get(self._key)
        self.text.value = self._written(self._stored)
        self.sync()
        self._offer_known([])
        source, spec = self.session.state.source, self.session.spec
        if self._of_columns:
            self._offer_known(list(captions(self.session.labels).items()))
        elif self._kind == "string":
            self._offer_known([(in_words(value), value) for value in self._boxes])
        elif source and (dataset := source.opened(spec)):
            names = list(self.session.expanded([self._key]))
            self._reader.start(lambda: self._read_values(dataset, names))

    def _read_values(self, dataset: Dataset, names: list[str]) -> None:
        with suppress(RegreportError):  # the results say what is wrong with the data
            values = _values_of(dataset, names) if names else []
            with self.session.updating():
                self._offer_known([(f"Box: {box}", box) for box in self._boxes] + values)

    def _offer_known(self, known: list[tuple[str, Any]]) -> None:
        prompt = "Add a column…" if self._of_columns else "Add a value…"
        offer(self.known, [(prompt, NOTHING), *known])
        reveal(self.known, known)

    def _append(self, value: Any) -> None:
        text = self.text.value.strip()
        if value in self._boxes:
            self._apply(value)
        elif self._kind == "object":
            self.text.value = f"{'' if text in self._boxes else text}\n{value} = ".lstrip()
        else:
            self._store(list(dict.fromkeys([*self._read(text), value])))

    def _apply(self, text: str) -> None:
        if text.strip():
            self._store(self._read(text.strip()))
        else:
            self._drop(self._key)

    def _press(self) -> None:
        """An empty list is a setting of its own, so it takes the button and not a cleared box."""
        if self._kind == "array" and not self.text.value.strip():
            self._store([])
        else:
            self._apply(self.text.value)

    def _store(self, value: Any) -> None:
        if self._key:
            self.set(self.value | {self._key: value})

    def _drop(self, key: str) -> None:
        self.set({other: value for other, value in self.value.items() if other != key})

    def _remove(self) -> None:
        self._drop(self._selected())
        self._choose("")

    def _read(self, text: str) -> Any:
        if self._kind == "array":
            cells = (cell.strip() for cell in next(csv.reader([text], skipinitialspace=True), []))
            return list(map(self._column if self._of_columns else _code, filter(None, cells)))
        if self._kind == "string" or text in self._boxes:
            return text
        table = {}
        for line in filter(str.strip, text.splitlines()):
            old, _, new = (part.strip() for part in line.rpartition("="))
            if not old or not new:
                raise SpecError(f"Write each line as old = new, such as 5 = 1, not as {line!r}.")
            table[old] = _code(new)
        return table

    @staticmethod
    def _written(value: Any) -> str:
        if isinstance(value, Mapping):
            return "\n".join(f"{old} = {new}" for old, new in value.items())
        if isinstance(value, tuple):
            return ", ".join(map(_quoted, value))
        return value or ""


def _code(text: str) -> int | float | str:
    return plain(number) if isinstance(number := parse(text), float) else text


def _quoted(value: Any) -> str:
    csv.writer(line := io.StringIO(), lineterminator="").writerow([value])
    return line.getvalue()


def _values_of(dataset: Dataset, names: list[str]) -> list[tuple[str, Any]]:
    """The columns' values with their labels; none where there are too many to choose among."""
    labels = {
        parse(code): label
        for name in names
        for code, label in dataset.columns[name].value_labels.items()
    }
    found = set(labels)
    for _, column in first_rows(dataset, names).items():
        found |= set(map(parse, pd.unique(column.dropna())[: MOST_VALUES + 1]))
    values = [value for value in found if value is not None]
    values.sort(key=lambda value: (isinstance(value, str), value))
    return [
        (f"{plain(value)}: {labels[value]}" if value in labels else str(plain(value)), plain(value))
        for value in (values if len(values) <= MOST_VALUES else ())
    ]
