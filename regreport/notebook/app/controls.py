"""Editors for the options that are a single value."""

from typing import Any

import ipywidgets as widgets

from regreport.data.names import ROLES
from regreport.document.compose import LOGO_TYPES
from regreport.document.language.wording import count
from regreport.notebook.app.option_schema import Schema, choices, in_words
from regreport.notebook.app.upload import Upload
from regreport.notebook.app.widget_factory import NOTHING, WidgetFactory, captions, offer
from regreport.notebook.folder import from_here, listing, typed_path
from regreport.spec import ReportSpec

_UPLOADS = {"logo": tuple(LOGO_TYPES), "slide_template": (".pptx", ".potx")}


class Control:
    """One option: `sync` shows its value, and an edit sets it."""

    widget: widgets.Widget

    def __init__(self, ui: WidgetFactory, name: str, schema: Schema) -> None:
        self.ui, self.session, self.name, self.schema = ui, ui.session, name, schema

    @property
    def value(self) -> Any:
        spec = self.session.spec
        return getattr(spec.report if self.name in ReportSpec.model_fields else spec, self.name)

    def set(self, value: Any) -> None:
        self.session.set(self.name, value)

    def sync(self) -> None:
        raise NotImplementedError


class ChoiceControl(Control):
    """One of a fixed set, or one column."""

    def __init__(self, ui: WidgetFactory, name: str, schema: Schema) -> None:
        super().__init__(ui, name, schema)
        self.widget = ui.make(widgets.Dropdown, "", self._choose)

    def _choose(self, value: Any) -> None:
        self.set(None if value == NOTHING else value)

    def sync(self) -> None:
        value, options = self.value, [(in_words(own), own) for own in choices(self.schema)]
        if self.name in ROLES:
            value = getattr(self.session.resolved, self.name)
            options = list(captions(self.session.labels).items())
        if self.schema["default"] is None:
            options.insert(0, ("None" if self.name in ROLES else "Automatic", NOTHING))
            value = NOTHING if value is None else value
        if all(value != own for _, own in options):
            own = f"Your own: {count(len(value), 'term')}" if isinstance(value, tuple) else value
            options.append((own, value))
        offer(self.widget, options, value)


class DateControl(Control):
    def __init__(self, ui: WidgetFactory, name: str, schema: Schema) -> None:
        super().__init__(ui, name, schema)
        self.widget = ui.make(widgets.DatePicker, "", self.set)

    def sync(self) -> None:
        self.widget.value = self.value


class TextControl(Control):
    """Text or a number, which the Spec itself checks. Empty stands for the default."""

    def __init__(self, ui: WidgetFactory, name: str, schema: Schema) -> None:
        super().__init__(ui, name, schema)
        self.widget = ui.make(widgets.Text, "", self._edit)

    def _edit(self, text: str) -> None:
        self.set(text.strip() or self.schema["default"])
        self.sync()

    def sync(self) -> None:
        self.widget.value = "" if self.value is None else str(self.value)


class PathControl(Control):
    """A path, with the folder's files as suggestions. A logo or a template can be uploaded."""

    def __init__(self, ui: WidgetFactory, name: str, schema: Schema) -> None:
        super().__init__(ui, name, schema)
        self._suffixes = _UPLOADS.get(name)
        self.path = ui.make(widgets.Combobox, "rra-grow", self._edit, placeholder="Its path")
        self.widget = ui.row("", self.path)
        if self._suffixes:
            self.upload = Upload(ui, self._suffixes, lambda path: self._edit(from_here(path)))
            self.widget.children += (self.upload.widget,)

    def _edit(self, text: str) -> None:
        self.set(typed_path(text) or None)
        self.sync()

    def sync(self) -> None:
        self.path.value = from_here(self.value) if self.value else ""
        self.path.options = listing(self._suffixes)
