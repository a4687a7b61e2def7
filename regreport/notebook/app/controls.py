"""Editors for the options that are a single value."""

from typing import Any

import ipywidgets as widgets

from regreport.data.names import ROLES
from regreport.notebook.app.option_schema import Schema, all_schemas, choices, in_words, title_of
from regreport.notebook.app.widget_factory import NOTHING, WidgetFactory, captions, offer
from regreport.spec import ReportSpec

Entries = list[tuple[str, Any]]


class Control:
    """One option: `sync` shows its value as it was chosen, and an edit sets it."""

    widget: widgets.Widget

    def __init__(self, ui: WidgetFactory, name: str) -> None:
        self.ui, self.session, self.name, self.title = ui, ui.session, name, title_of(name)

    @property
    def schema(self) -> Schema:
        return all_schemas()[self.name]

    @property
    def value(self) -> Any:
        spec = self.session.chosen
        return getattr(spec.report if self.name in ReportSpec.model_fields else spec, self.name)

    @property
    def applies(self) -> bool:
        """Whether it is worth showing with the other choices."""
        return True

    def set(self, value: Any) -> None:
        self.session.set(self.name, value)

    def sync(self) -> None:
        raise NotImplementedError


class ChoiceControl(Control):
    """One of a fixed set."""

    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.widget = ui.dropdown(self.title, self._choose)

    @property
    def applies(self) -> bool:
        needs = {"weight_kind": "weights", "period": "wave", "focus": "by"}.get(self.name)
        return needs is None or bool(getattr(self.session.chosen, needs))

    def _choose(self, value: Any) -> None:
        self.set(None if value == NOTHING else value)

    def _entries(self) -> Entries:
        default: Entries = [("Automatic", NOTHING)] if self.schema["default"] is None else []
        return default + [(in_words(own, self.name), own) for own in choices(self.schema)]

    def _shown(self) -> Any:
        return self.value

    def _unlisted(self, value: Any) -> str:
        """The caption of a chosen value that is not on offer."""
        return str(value)

    def sync(self) -> None:
        entries, value = self._entries(), NOTHING if (own := self._shown()) is None else own
        if all(value != own for _, own in entries):
            entries.append((self._unlisted(value), value))
        offer(self.widget, entries, value)


class RoleControl(ChoiceControl):
    """One column."""

    def _entries(self) -> Entries:
        stacked = self.name == "cluster" and self.session.state.stacked
        none = [("The respondent" if stacked else "None", NOTHING)]
        own: Entries = [(in_words(False, "weights"), False)] if self.name == "weights" else []
        return [*none, *captions(self.session.labels).items(), *own]

    def _shown(self) -> Any:
        return self.session.state.choices.role_columns(self.session.columns).get(
            self.name, self.value
        )


class MethodControl(ChoiceControl):
    """The selection methods that exist for the kind of model."""

    def _entries(self) -> Entries:
        entries: Entries = [(in_words(method), method) for method in self.session.facts.methods]
        # The last model that was ticked together stays on offer, so trying a method loses nothing.
        now = self.session.state
        alike = (
            own for own in (now, *reversed(self.session.history)) if own.columns is now.columns
        )
        models = (own.choices.spec.report.model for own in alike)
        if (terms := next((own for own in models if isinstance(own, tuple)), None)) is not None:
            entries.append(("Your own terms", terms))
        return entries

    def _unlisted(self, value: Any) -> str:
        return f"{in_words(value)} (not for this kind of model)"


class FocusControl(ChoiceControl):
    """One of the values of `by`."""

    def _entries(self) -> Entries:
        facts = self.session.facts
        segments = facts.segments if facts.by == self.session.spec.by else ()
        return [("None", NOTHING), *((name, name) for name in segments)]

    def _shown(self) -> Any:
        return self.session.spec.report.focus


class DateControl(Control):
    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.widget = ui.make(widgets.DatePicker, "", self.set, description=self.title)

    def sync(self) -> None:
        self.widget.value = self.value


class TextControl(Control):
    """Text or a number, which the Spec itself checks. Empty stands for the default."""

    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self._automatic = self.schema["default"] == "auto"
        self.widget = ui.text(self.title, self._edit, placeholder="Automatic" * self._automatic)

    def _edit(self, text: str) -> None:
        self.set(text.strip() or self.schema["default"])

    def sync(self) -> None:
        unset = self.value is None or (self._automatic and self.value == "auto")
        self.widget.value = "" if unset else str(self.value)


def choice_control(ui: WidgetFactory, name: str) -> ChoiceControl:
    own = {"model": MethodControl, "focus": FocusControl} | dict.fromkeys(ROLES, RoleControl)
    return own.get(name, ChoiceControl)(ui, name)
