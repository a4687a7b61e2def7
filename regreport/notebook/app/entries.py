"""Editors for the options that are lists or tables. Nothing is typed but names and prose."""

from collections.abc import Callable, Sequence
from functools import partial

import ipywidgets as widgets

from regreport.errors import SpecError
from regreport.notebook.app.checklist import after_ticking
from regreport.notebook.app.choices import expanded
from regreport.notebook.app.controls import Control
from regreport.notebook.app.option_schema import in_words
from regreport.notebook.app.widget_factory import (
    NOTHING,
    Pool,
    WidgetFactory,
    caption,
    captions,
    offer,
    reveal,
)
from regreport.spec import SECTIONS


class Chips:
    """What is set so far. A click on an entry removes it."""

    def __init__(self, ui: WidgetFactory) -> None:
        self._removals: list[Callable[[], object]] = []
        self.buttons = Pool(
            ui,
            "rra-chips",
            lambda place: ui.button("", lambda: self._removals[place](), "rra-chip rra-symbol"),
        )
        self.widget = self.buttons.widget

    def show(self, entries: Sequence[tuple[str, Callable[[], object]]]) -> None:
        self._removals = [remove for _, remove in entries]
        for button, (text, _) in zip(self.buttons.resized(len(entries)), entries, strict=True):
            button.description, button.tooltip = text, f"Remove {text}"


class ChipsControl(Control):
    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.chips = Chips(ui)

    def _label(self, name: str) -> str:
        return self.session.labels.get(name, name)

    def _predictors(self) -> list[tuple[str, str]]:
        return list(captions(self.session.labels, self.session.predictors).items())

    def _remove(self, item: object) -> None:
        self.set([own for own in self.value if own != item])

    def _drop(self, key: str) -> None:
        self.set({other: value for other, value in self.value.items() if other != key})


class TermsControl(ChipsControl):
    """Some of the predictors and groups."""

    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.adder = ui.menu(f"Add to {self.title}", lambda term: self.set([*self.value, term]))
        self.widget = ui.column("", self.chips.widget, self.adder)

    def sync(self) -> None:
        self.chips.show([(self._label(term), partial(self._remove, term)) for term in self.value])
        terms = [*((name, name) for name in self.session.spec.groups), *self._predictors()]
        offer(self.adder, [("Add…", NOTHING), *(own for own in terms if own[1] not in self.value)])


class PairsControl(ChipsControl):
    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.sides = [ui.dropdown(f"The {side} of a pair", None) for side in ("first", "second")]
        self.add = ui.button("Add the pair", self._add)
        self.widget = ui.column("", self.chips.widget, *self.sides, ui.row("", self.add))

    def sync(self) -> None:
        self.chips.show(
            [(" × ".join(map(self._label, own)), partial(self._remove, own)) for own in self.value]
        )
        predictors = self._predictors()
        for side, prompt in zip(self.sides, ("A predictor…", "Another…"), strict=True):
            picked = side.value if side.value in self.session.predictors else NOTHING
            offer(side, [(prompt, NOTHING), *predictors], picked)

    def _add(self) -> None:
        pair = tuple(side.value for side in self.sides)
        if not all(pair):
            raise SpecError("Choose a predictor in both lists first.")
        if pair[0] == pair[1]:
            raise SpecError("Choose two different predictors. A curve is set in the Codebook.")
        self.set(tuple(dict.fromkeys([*self.value, pair])))
        for side in self.sides:
            side.index = 0


class GroupsControl(ChipsControl):
    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.group = ui.text("The group’s name", None, placeholder="A group’s name")
        self.adder = ui.menu("Add a predictor to the group", self._add)
        self.widget = ui.column("", self.chips.widget, self.group, self.adder)

    def sync(self) -> None:
        members = [(group, name) for group, own in self.value.items() for name in own]
        self.chips.show(
            [(f"{g}: {self._label(name)}", partial(self._leave, g, name)) for g, name in members]
        )
        grouped = expanded((name for _, name in members), self.session.columns)
        free = [own for own in self._predictors() if own[1] not in grouped]
        offer(self.adder, [("Add a predictor to it…", NOTHING), *free])

    def _add(self, name: str) -> None:
        if not (group := self.group.value.strip()):
            raise SpecError("Type the group’s name first.")
        self.set(self.value | {group: [*self.value.get(group, ()), name]})

    def _leave(self, group: str, name: str) -> None:
        if left := [own for own in self.value[group] if own != name]:
            self.set(self.value | {group: left})
        else:
            self._drop(group)


class AnswersControl(ChipsControl):
    """A table that only the answers to questions fill, such as the pairing of brands."""

    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.widget = self.chips.widget

    @property
    def applies(self) -> bool:
        return bool(self.value)

    def sync(self) -> None:
        entries = self.value.items()
        self.chips.show(
            [
                (f"{key}: {', '.join(own) or 'none'}", partial(self._drop, key))
                for key, own in entries
            ]
        )


class CommentaryControl(Control):
    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.section = ui.dropdown("The section to comment on", lambda _: self.sync())
        self.text = ui.make(widgets.Textarea, "rra-entry", self._edit, description=self.title)
        self.widget = ui.column("", self.section, self.text)

    def sync(self) -> None:
        entries = [(in_words(own, self.name) + " •" * (own in self.value), own) for own in SECTIONS]
        offer(self.section, entries, self.section.value or SECTIONS[0])
        self.text.value = self.value.get(self.section.value, "")

    def _edit(self, text: str) -> None:
        written = self.value | {self.section.value: text.strip()}
        self.set({section: own for section, own in written.items() if own})


class _SectionLine:
    def __init__(self, ui: WidgetFactory, control: "SectionsControl", place: int) -> None:
        self.box = ui.checkbox("", partial(control.tick, place))
        self.up = ui.button("↑", partial(control.move_up, place), "rra-link rra-symbol")
        self.widget = ui.row("rra-line", self.box, self.up)


class SectionsControl(Control):
    """A tick for each section, in the report's order."""

    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self._order = list(SECTIONS)
        self.lines = Pool(ui, "rra-lines", partial(_SectionLine, ui, self))
        self.widget = self.lines.widget

    def sync(self) -> None:
        # An unticked section keeps its place in the list.
        ticked = iter(dict.fromkeys(self.value))
        self._order = [next(ticked) if own in self.value else own for own in self._order]
        for line, section in zip(self.lines.resized(len(SECTIONS)), self._order, strict=True):
            title = in_words(section, self.name)
            line.box.description, line.box.value = caption(title), section in self.value
            line.up.tooltip = f"Move {title} up"
            reveal(line.up, section in self.value[1:])

    def tick(self, place: int, ticked: bool) -> None:
        wanted = after_ticking(self.value, [self._order[place]], ticked)
        if not wanted:
            raise SpecError("A report needs at least one section.")
        self.set([section for section in self._order if section in wanted])

    def move_up(self, place: int) -> None:
        sections = list(self.value)
        at = sections.index(self._order[place])
        sections.insert(max(at - 1, 0), sections.pop(at))
        self.set(sections)
