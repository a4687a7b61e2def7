"""Notices that stay across the top of the app until they are dealt with."""

from collections.abc import Callable
from pathlib import Path

from regreport.data.phrases import joined
from regreport.notebook.app import saved_choices
from regreport.notebook.app.data_source import Source, Stamp, stamp_of
from regreport.notebook.app.opening import Opener
from regreport.notebook.app.option_schema import title_of
from regreport.notebook.app.saved_choices import Record
from regreport.notebook.app.state import State
from regreport.notebook.app.widget_factory import WidgetFactory, reveal, verbatim


class EarlierChoices:
    """Offers the choices of the cell's earlier runs. They go only when restored or forgotten."""

    def __init__(self, ui: WidgetFactory, opener: Opener, forgot: Callable[[], None]) -> None:
        self._session, self._opener, self._forgot = ui.session, opener, forgot
        self.records: list[Record] = []
        self._restored: list[tuple[Record, State]] = []
        self._shown: Record | None = None
        self.text = ui.html("rra-grow")
        self.restore = ui.button("Restore last choices", self._restore, "rra-primary")
        self.forget = ui.button("Forget them", self._forget)
        self.widget = ui.row("rra-banner rra-hidden", self.text, self.restore, self.forget)

    @property
    def waiting(self) -> list[Record]:
        """A restoring that failed or was undone does not count."""
        reached = {id(state) for state in (*self._session.history, self._session.state)}
        restored = [record for record, state in self._restored if id(state) in reached]
        return [record for record in self.records if record not in restored]

    def sync(self) -> None:
        record = next(iter(self.waiting), None)
        if record and record is not self._shown:
            self.text.value = verbatim(f"From an earlier run: {saved_choices.summary_of(record)}.")
        self._shown = record
        reveal(self.widget, record)

    def _restore(self) -> None:
        record = self.waiting[0]
        state = saved_choices.state_of(record, self._session.state)
        self._restored.append((record, state))
        self._opener.restore(state)

    def _forget(self) -> None:
        self.records.remove(self.waiting[0])
        self._forgot()


class ChangedFiles:
    """Says so when the data, the logo or a template on disk is no longer what the app shows."""

    def __init__(self, ui: WidgetFactory, opener: Opener, outdated: Callable[[], None]) -> None:
        self._session, self._opener, self._outdated = ui.session, opener, outdated
        self._stamps: dict[Path, Stamp] = {}
        self.text = ui.html("rra-grow")
        self.reread = ui.button("Read it again", self._reread, "rra-primary")
        self.widget = ui.row("rra-banner rra-warning rra-hidden", self.text, self.reread)

    def sync(self) -> None:
        source = self._session.state.source
        stamps = {path: stamp_of(path) for path in self._session.spec.report.inputs()}
        self._stamps = {path: self._stamps.get(path, now) for path, now in stamps.items()}
        names = [source.name] if source and source.changed else []
        names += [path.name for path, now in stamps.items() if now != self._stamps[path]]
        self.text.value = verbatim(
            f"Changed on disk: {joined(names)}. The app shows what it read before, so its code "
            "and its spec may give something else."
            if names
            else ""
        )
        reveal(self.widget, names)

    def _reread(self) -> None:
        source, self._stamps = self._session.state.source, {}
        if source and source.changed:
            self._opener.replace_data(Source(source.path))
        else:
            self._outdated()


def set_aside(state: State) -> str:
    """The roles and options that are chosen but not in force, and why."""
    choices = state.choices
    roles = choices.role_columns(state.columns)
    reasons = [
        f"“{title_of(role)}” is set aside while {roles[role]} is under “{title_of(earlier)}”."
        for role, earlier in choices.clashes(state.columns).items()
    ]
    if choices.no_intercept and choices.spec.intercept is not False:
        reasons.append("“Intercept” is set aside while the chosen model is a subset without one.")
    return " ".join(reasons)
