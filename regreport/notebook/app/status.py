"""What the app tells the user: progress, mistakes, and questions about the data."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import ipywidgets as widgets

from regreport.data.terms import Finding
from regreport.document.language.wording import count
from regreport.errors import AmbiguousDataError, Choice, Question, RegreportError, UndefinedError
from regreport.notebook.app.layouts import without_absent
from regreport.notebook.app.option_schema import all_schemas, choices, in_words, title_of
from regreport.notebook.app.screen_wording import advised_settings, message_for, on_screen
from regreport.notebook.app.state import IncompleteError
from regreport.notebook.app.widget_factory import (
    WidgetFactory,
    close_all,
    reveal,
    toggle_class,
    verbatim,
)
from regreport.stats.analyses.audit import Audit

MOST_QUESTIONS = 20


class Status:
    """A bar with Cancel while work runs, and an offer to run it again after Cancel."""

    def __init__(
        self, ui: WidgetFactory, cancel: Callable[[], None], resume: Callable[[], None]
    ) -> None:
        self._session = ui.session
        self.working = False
        self.text = ui.hint()
        self.bar = ui.make(widgets.FloatProgress, "rra-progress", max=1)
        self.cancel = ui.button("Cancel", cancel, "rra-cancel")
        self.resume = ui.button("Run again", resume, "rra-resume")
        self.widget = ui.row("rra-status", self.text, self.bar, self.cancel, self.resume)

    def set(self, text: str, *, working: bool = False, cancelled: bool = False) -> None:
        self.working = working
        self.text.value, self.bar.value = verbatim(text), 0
        with self.widget.hold_sync():
            toggle_class(self.widget, "rra-working", working)
            toggle_class(self.widget, "rra-cancelled", cancelled)

    def advance(self, label: str, done: int, total: int | None) -> None:
        with self._session.updating():
            if self.working:
                self.text.value = verbatim(f"{label}…")
                self.bar.value = done / total if total else 0


class WarningCount:
    """A button that counts the audit's warnings. They bear on every tab, so it is always shown."""

    def __init__(self, ui: WidgetFactory, clicked: Callable[[], None]) -> None:
        self.widget = ui.button("", clicked, "rra-warning-count rra-hidden")
        self.advice = ""
        self.remedies: list[Choice] = []
        self.serious = False

    def set(self, audit: Audit) -> None:
        texts = [own.text for own in audit.findings if own.severity != "note"]
        self.serious = any(own.severity == "serious" for own in audit.findings)
        self.advice = " ".join(own.advice for own in audit.findings if not own.options)
        self.remedies = [_remedy(own) for own in audit.findings if own.options]
        with self.widget.hold_sync():
            self.widget.description = count(len(texts), "data warning").capitalize()
            self.widget.tooltip = "\n".join(texts)
            toggle_class(self.widget, "rra-stale", False)
            reveal(self.widget, texts)

    def outdate(self) -> None:
        """Dim the button; hiding it would make it blink at each click."""
        self.serious = False
        toggle_class(self.widget, "rra-stale", True)

    def drop_if_outdated(self) -> None:
        if "rra-stale" in self.widget._dom_classes:
            reveal(self.widget, False)


class Notices:
    """The message above the results, and the buttons that answer it."""

    def __init__(self, ui: WidgetFactory) -> None:
        self._ui = ui
        self.refusal, self.message = ui.html(), ui.html("rra-message")
        self.questions = ui.column("rra-questions")
        self.widget = ui.column("rra-notices", self.refusal, self.message, self.questions)

    def refuse(self, error: Exception | None) -> None:
        """Say why the last click changed nothing; or with None, no longer."""
        text = message_for(error, self._ui.session.columns) if error else ""
        self.refusal.value = verbatim(text, "rra-error")

    def explain(self, error: Exception, details: str) -> None:
        """Say why the visible tab has no results."""
        text = message_for(error, self._ui.session.columns)
        if isinstance(error, AmbiguousDataError):
            self.ask(error.questions)
        elif isinstance(error, IncompleteError | UndefinedError):
            self.say(text)
        else:
            self.say(text, "error", "" if isinstance(error, RegreportError) else details)
            self.offer_settings(str(error))
            self._offer_to_fit()

    def _offer_to_fit(self) -> None:
        session = self._ui.session
        if session.state.mismatch and (fitted := without_absent(session.state)) != session.state:
            text = "Go on without the columns that these data lack"
            button = self._ui.button(text, partial(session.go_to, fitted))
            self.questions.children += (self._ui.row("rra-choices", button),)

    def say(self, text: str, tone: Literal["note", "error"] = "note", details: str = "") -> None:
        more = details and f"<details><summary>Details</summary>{verbatim(details)}</details>"
        self.message.value = verbatim(text, f"rra-{tone}") + more

    def ask(self, questions: Sequence[Question]) -> None:
        later = len(questions) - MOST_QUESTIONS
        more = f" {later} more questions follow these." if later > 0 else ""
        self.say(f"The data can be read in more than one way. Click the right reading.{more}")
        self.questions.children = [self._card(question) for question in questions[:MOST_QUESTIONS]]

    def offer_settings(self, text: str, remedies: Sequence[Choice] = ()) -> None:
        """A message's advice in Python, such as missing="impute", becomes a button."""
        advised = [*remedies, *advised_settings(text)]
        self.questions.children = [self._buttons(advised)] if advised else []

    def clear(self) -> None:
        self.say("")
        cards, self.questions.children = self.questions.children, ()
        for card in cards:
            close_all(card)

    def _card(self, question: Question) -> widgets.Widget:
        ui = self._ui
        text = ui.html("", verbatim(on_screen(question.text, ui.session.columns)))
        return ui.column("rra-question", text, self._buttons(question.choices))

    def _buttons(self, offered: Sequence[Choice]) -> widgets.Widget:
        buttons = (self._ui.button(own.label, partial(self._answer, own)) for own in offered)
        return self._ui.row("rra-choices", *buttons)

    def _answer(self, choice: Choice) -> None:
        self._ui.session.add(choice.options)


def _remedy(finding: Finding) -> Choice:
    """A finding's options, under the names that they have on the screen."""
    settings = (f"{title_of(name)} to {_shown(name, to)}" for name, to in finding.options.items())
    return Choice(f"Set {' and '.join(settings)}", finding.options)


def _shown(option: str, value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{in_words(own)} for {name}" for name, own in value.items())
    if isinstance(value, list):
        return ", ".join(value)
    return in_words(value, option) if value in choices(all_schemas()[option]) else value
