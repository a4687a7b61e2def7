"""The app: choices on the left, results on the right, and the work that connects them."""

import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from IPython.display import display

from regreport.analysis import Analysis
from regreport.errors import AmbiguousDataError, RegreportError, UndefinedError
from regreport.notebook.app import saved_choices, tabs
from regreport.notebook.app.background import Worker
from regreport.notebook.app.options_page import OptionsPage
from regreport.notebook.app.output_tabs import CodeTab, ReportTab, code_of
from regreport.notebook.app.pickers import OpenPage, VariablesPage
from regreport.notebook.app.session import IncompleteError, Session, State, message_for
from regreport.notebook.app.snapshot import Snapshot
from regreport.notebook.app.status import Notices, Status, WarningCount
from regreport.notebook.app.tabs import Step, Tab, TabContent
from regreport.notebook.app.widget_factory import (
    WidgetFactory,
    reveal,
    run_once,
    toggle_class,
    verbatim,
)
from regreport.spec import ReportSpec, Spec

TABS = (
    tabs.DataTab,
    tabs.CorrelationsTab,
    tabs.SelectionTab,
    tabs.ImportanceTab,
    tabs.SegmentsTab,
    tabs.ModelTab,
    ReportTab,
    CodeTab,
)
STYLE = Path(__file__).with_name("app.css").read_text(encoding="utf-8")
# Keep keys from JupyterLab, where a letter typed in a list is a shortcut: x would cut the cell.
KEEP_KEYS = run_once(
    "window.rraKeepsKeys",
    """document.body.addEventListener("keydown", key => {
        const shortcut = key.ctrlKey || key.metaKey || (key.shiftKey && key.key == "Enter");
        if (key.target.closest(".rra") && !shortcut) key.stopPropagation();
    })""",
)


class Explorer(widgets.VBox):
    """The notebook app, on an analysis, a table, a data file or a spec, if one is given."""

    def __init__(self, source: Any = None) -> None:
        super().__init__(_dom_classes=["rra"])
        session = self.session = Session(
            self._changed, self._sync, lambda *said: self.notices.say(*said)
        )
        ui = WidgetFactory(session)
        self._snapshot, self.notices = Snapshot(ui), Notices(ui)
        self.notices.widget.children += (self._snapshot.warning,)
        self.status = Status(ui, self._cancel, self._redo)
        self.warning_count = WarningCount(ui, self._open_audit)
        self._worker = Worker(self.status.advance)
        self.pages: dict[str, OpenPage | VariablesPage | OptionsPage] = {
            "Open": OpenPage(ui, lambda: self._open_page("Variables")),
            "Variables": VariablesPage(ui),
            "Options": OptionsPage(ui, Spec, first="sample"),
            "Document": OptionsPage(ui, ReportSpec, first="text"),
        }
        self.tabs: dict[str, Tab] = {kind.title: kind(ui, self._redo) for kind in TABS}
        self.page = ui.make(
            widgets.ToggleButtons, "rra-tabs rra-pages", self._open_page, options=list(self.pages)
        )
        self.tab = ui.make(
            widgets.ToggleButtons,
            "rra-tabs rra-titles",
            self._open_tab,
            options=list(self.tabs),
            value="Importance",
        )
        self.undo = ui.button("Undo", session.undo)
        self.restore = ui.button("Restore last choices", self._restore, "rra-primary rra-hidden")
        self.widen = ui.button("Widen", self._widen)
        self.widen.tooltip = "Give the results the whole width"
        self._heading = ui.html("rra-heading")
        self._side, self._main = ui.column("rra-side"), ui.column("rra-main")
        buttons = self.warning_count.widget, self.restore, self.undo, self.widen
        style = STYLE + self._snapshot.hiding_style
        self.children = [
            ui.html("rra-hidden", f"<style>{style}</style>{KEEP_KEYS}"),
            ui.row("rra-top", self._heading, self.status.widget, *buttons),
            ui.row(
                "rra-body",
                ui.column("rra-left", self.page, self._side),
                ui.column("rra-right", self.tab, self.notices.widget, self._main),
            ),
        ]
        with session.updating():
            if source is None:
                self._changed()
            else:
                self.page.value = "Variables"
                session.open(source)
                session.history.clear()
                self._sync()

    @property
    def analysis(self) -> Analysis:
        """What has been clicked so far. A `RegreportError` says what is missing or wrong."""
        return self.session.state.analysis()

    def wait(self) -> None:
        """Return when the visible tab has its results."""
        self._worker.wait()

    def close(self) -> None:
        if worker := getattr(self, "_worker", None):
            worker.cancel()
        super().close()

    def __repr__(self) -> str:
        return "The regreport app, which needs a running notebook."

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_(), raw=True)
        request = getattr(get_ipython(), "parent_header", None) or {}
        # nbconvert, papermill and Voilà allow no input, and ignore output after the cell has ended.
        if not request.get("content", {}).get("allow_stdin"):
            self.wait()
        with self.session.updating():
            self._snapshot.place(request.get("metadata", {}).get("cellId"))
            self._sync()

    @property
    def _visible(self) -> Tab:
        return self.tabs[self.tab.value]

    def _sync(self) -> None:
        """Bring the visible page and tab into line with the state; hidden ones wait."""
        source, page, tab = self.session.state.source, self.pages[self.page.value], self._visible
        name = verbatim(source.name) if source else ""
        self._heading.value = f"<b>regreport</b>{name}"
        self._columns_shown = self.session.columns
        self.undo.disabled = not self.session.history
        reveal(self.restore, self._snapshot.earlier and not self.session.history)
        for part, box in (page, self._side), (tab, self._main):
            part.sync()
            if part.widget not in box.children:
                box.children += (part.widget,)
            for child in box.children:
                reveal(child, child is part.widget)
        reveal(self._main, source)

    def _show_columns(self) -> None:
        if self._columns_shown is not self.session.columns:
            self._sync()

    def _restore(self) -> None:
        self.page.value = "Variables"
        self.session.go_to(saved_choices.state_of(self._snapshot.earlier or {}, self.session.state))

    def _widen(self) -> None:
        wide = self.widen.description == "Widen"
        self.widen.description = "Show choices" if wide else "Widen"
        toggle_class(self, "rra-wide", wide)

    def _open_page(self, title: str) -> None:
        self.page.value = title
        self._sync()

    def _open_tab(self, title: str) -> None:
        if title == ReportTab.title:
            self.page.value = "Document"
        elif self.page.value == "Document":
            self.page.value = "Variables"
        self._start()

    def _open_audit(self) -> None:
        self.tab.value = tabs.DataTab.title
        self._open_tab(self.tab.value)
        self.notices.offer_settings(self.warning_count.advice, self.warning_count.remedies)

    def _changed(self) -> None:
        self.warning_count.outdate()
        for tab in self.tabs.values():
            self._outdate(tab)
        self._start()

    def _redo(self) -> None:
        self._outdate(self._visible)
        self._start()

    def _outdate(self, tab: Tab) -> None:
        tab.content, tab.complete = None, False
        tab.invalidate()
        if tab is self._visible:
            toggle_class(tab.output, "rra-stale", True)
        else:
            tab.output.value = ""

    def _start(self) -> None:
        self._worker.cancel()
        tab = self._visible
        self.notices.clear()
        self.status.set("" if tab.complete else "Working…", working=not tab.complete)
        if not tab.complete:
            self._worker.start(partial(self._work, tab, self.session.state))
        self._sync()

    def _cancel(self) -> None:
        if not self._visible.complete:
            self._end(self._visible)
            self.status.set("Cancelled.", cancelled=True)
            self._worker.start(partial(self._take_snapshot, self.session.state))

    def _work(self, tab: Tab, state: State) -> None:
        """On the background thread: compute each step unlocked, and apply it under the lock."""
        updating = self.session.updating
        try:
            for step in self._steps(tab, state):
                with updating():
                    self._apply(tab, step)
            with updating():
                tab.complete = True
                self._end(tab)
        except Exception as error:  # whatever fails, the app goes on
            details = traceback.format_exc()
            with updating():
                self._explain(error, details)
                self._end(tab)
        self._take_snapshot(state)

    def _steps(self, tab: Tab, state: State) -> Iterator[Step]:
        if state.source is not None:
            state.source.dataset(state.spec)
            yield self._show_columns
        if state.spec.predictors is None:
            self.session.find_usable(state)
            yield self._sync
        if not isinstance(tab, CodeTab):  # the code needs no pass over the data
            yield partial(self.warning_count.set, state.analysis().audit())
        yield from tab.steps(state)

    def _apply(self, tab: Tab, step: Step) -> None:
        if isinstance(step, TabContent):
            tab.content = step
            with tab.output.hold_sync():
                tab.output.value = step.html
                toggle_class(tab.output, "rra-stale", False)
        else:
            step()

    def _end(self, tab: Tab) -> None:
        if tab.content is None:
            tab.output.value = ""
        self.warning_count.drop_if_outdated()
        self.status.set("")

    def _explain(self, error: Exception, details: str) -> None:
        if isinstance(error, AmbiguousDataError):
            self.notices.ask(error.questions)
        elif isinstance(error, IncompleteError | UndefinedError):
            self.notices.say(str(error))
        else:
            expected = isinstance(error, RegreportError)
            self.notices.say(message_for(error), "error", "" if expected else details)
            self.notices.offer_settings(str(error))

    def _take_snapshot(self, state: State) -> None:
        """Store the report if it has been previewed, or else every tab that is up to date."""
        code = ""
        with suppress(RegreportError):
            code = code_of(state) if state.source and state.spec.response else ""
        with self.session.updating():
            if state is self.session.state:
                results = [tab.content for tab in self.tabs.values() if tab.content]
                report = self.tabs[ReportTab.title].content
                record = saved_choices.record_of(state) if self.session.history else None
                shown = [report] if report and report.blocks else results
                self._snapshot.update(shown, code, record)
