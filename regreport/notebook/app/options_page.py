"""A control for every option, made from the Spec's own schema, so a new one appears by itself."""

from collections.abc import Mapping, Sequence
from functools import partial

import ipywidgets as widgets

from regreport.data.names import ROLES
from regreport.notebook.app import entries
from regreport.notebook.app.controls import Control, DateControl, TextControl, choice_control
from regreport.notebook.app.file_controls import ColorsControl, PathControl
from regreport.notebook.app.filter_control import FilterControl
from regreport.notebook.app.opening import Opener
from regreport.notebook.app.option_schema import (
    CODING,
    all_schemas,
    alternatives,
    choices,
    hint_of,
    schemas_of,
)
from regreport.notebook.app.widget_factory import WidgetFactory, reveal, toggle_class
from regreport.spec import ReportSpec, Spec

ELSEWHERE = ("response", "predictors", *CODING)
"""The options that the Variables page and the codebook set."""
_PLACES = {
    "Sample": ("weights", "weight_kind", "missing", "where"),
    "Segments and waves": ("by", "focus", "wave", "period", "pairing"),
    "Model": ("family", "intercept", "include", "groups", "interactions"),
    "Errors and tests": ("cluster", "strata", "errors", "confidence", "alpha_enter", "alpha_stay"),
}
"""Any other option is in the group that the Spec gives it."""
_OWN_CONTROLS = {
    "where": FilterControl,
    "include": entries.TermsControl,
    "interactions": entries.PairsControl,
    "groups": entries.GroupsControl,
    "pairing": entries.AnswersControl,
    "commentary": entries.CommentaryControl,
    "sections": entries.SectionsControl,
    "colors": ColorsControl,
}


def groups_of(model: type[Spec] | type[ReportSpec]) -> dict[str, list[str]]:
    """The options of a page, by their group's title."""
    groups = {title: list(names) for title, names in _PLACES.items() if model is Spec}
    placed = {*ELSEWHERE, *(name for names in _PLACES.values() for name in names)}
    for name, schema in schemas_of(model).items():
        if "group" in schema and name not in placed:
            groups.setdefault(schema["group"].capitalize(), []).append(name)
    return groups


def control_for(ui: WidgetFactory, name: str, opener: Opener) -> Control:
    if name in _OWN_CONTROLS:
        return _OWN_CONTROLS[name](ui, name)
    schema = all_schemas()[name]
    kinds = alternatives(schema)
    typed = [kind for kind in kinds if not choices(kind) and kind.get("type") != "array"]
    if name in (*ROLES, "focus") or (choices(schema) and not typed):
        return choice_control(ui, name)
    if kinds[0].get("format") == "path":
        return PathControl(ui, name, opener)
    return (DateControl if kinds[0].get("format") == "date" else TextControl)(ui, name)


class OptionsPage:
    """Groups of options, one open at a time. A group's widgets are made when it is first opened."""

    def __init__(
        self, ui: WidgetFactory, groups: Mapping[str, Sequence[str]], opener: Opener
    ) -> None:
        self._ui, self._opener, self.groups = ui, opener, groups
        self.controls: dict[str, Control] = {}
        self._fields: dict[str, widgets.Widget] = {}
        self.unfolded: str | None = next(iter(groups))
        self.headers = {own: ui.button(own, partial(self._fold, own), "rra-fold") for own in groups}
        self._bodies = {title: ui.column("rra-group") for title in groups}
        parts = (part for title in groups for part in (self.headers[title], self._bodies[title]))
        self.widget = ui.column("rra-options", *parts)

    def sync(self) -> None:
        for title, body in self._bodies.items():
            toggle_class(self.headers[title], "rra-unfolded", title == self.unfolded)
            reveal(body, title == self.unfolded)
        if self.unfolded:
            names, body = self.groups[self.unfolded], self._bodies[self.unfolded]
            body.children = body.children or [self._field(name) for name in names]
            for name in names:
                self.controls[name].sync()
                reveal(self._fields[name], self.controls[name].applies)

    def _fold(self, title: str) -> None:
        self.unfolded = None if title == self.unfolded else title
        self.sync()

    def _field(self, name: str) -> widgets.Widget:
        control = self.controls[name] = control_for(self._ui, name, self._opener)
        hint = hint_of(name, control.schema)
        field = self._fields[name] = self._ui.field(control.title, control.widget, hint=hint)
        field.add_class(f"rra-option-{name}")
        return field
