"""A control for every option, made from the Spec's own schema, so a new one appears by itself."""

import ipywidgets as widgets

from regreport.data.names import ROLES
from regreport.notebook.app.controls import (
    ChoiceControl,
    Control,
    DateControl,
    PathControl,
    TextControl,
)
from regreport.notebook.app.entries import ListControl, PairsControl, TableControl
from regreport.notebook.app.option_schema import Schema, alternatives, choices, schemas_of, title_of
from regreport.notebook.app.widget_factory import WidgetFactory
from regreport.spec import ReportSpec, Spec

PICKED = ("response", "predictors")
"""The options that have a page of their own."""
_FIRST = ("weights", "weight_kind", "missing")
"""Most surveys need these, so they are in sight without scrolling."""


def control_for(ui: WidgetFactory, name: str, schema: Schema) -> Control:
    kinds = alternatives(schema)
    typed = [kind for kind in kinds if not choices(kind) and kind.get("type") != "array"]
    if name in ROLES or (choices(schema) and not typed):
        return ChoiceControl(ui, name, schema)
    if kinds[0].get("format") == "date":
        return DateControl(ui, name, schema)
    if kinds[0].get("format") == "path":
        return PathControl(ui, name, schema)
    if schema.get("items", {}).get("type") == "array":
        return PairsControl(ui, name, schema)
    collections = {"array": ListControl, "object": TableControl}
    return collections.get(schema.get("type", ""), TextControl)(ui, name, schema)


class OptionsPage:
    """The options by their groups. A group's widgets are made when it is first opened."""

    def __init__(self, ui: WidgetFactory, model: type[Spec] | type[ReportSpec], first: str) -> None:
        self._ui = ui
        self.controls: dict[str, Control] = {}
        self._groups: dict[str, dict[str, Schema]] = {first: {}}
        schemas = schemas_of(model).items()
        for name, schema in sorted(schemas, key=lambda item: item[0] not in _FIRST):
            if "group" in schema and name not in PICKED:
                self._groups.setdefault(schema["group"], {})[name] = schema
        self.widget = ui.make(
            widgets.Accordion,
            "rra-options",
            children=[ui.column("") for _ in self._groups],
            titles=[group.capitalize() for group in self._groups],
            selected_index=0,
        )
        self.widget.observe(lambda _: ui.session.handle(self.sync), "selected_index")

    def sync(self) -> None:
        if (place := self.widget.selected_index) is not None:
            group, box = list(self._groups.values())[place], self.widget.children[place]
            if not box.children:
                box.children = [self._field(name, schema) for name, schema in group.items()]
            for name in group:
                self.controls[name].sync()

    def _field(self, name: str, schema: Schema) -> widgets.Widget:
        ui = self._ui
        control = self.controls[name] = control_for(ui, name, schema)
        title = ui.label(title_of(name))
        css = f"rra-field rra-option-{name}"
        return ui.column(css, title, ui.hint(schema["description"]), control.widget)
