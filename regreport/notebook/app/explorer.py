"""The app: choices on the left, results on the right, and the work that connects them."""

import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import anywidget
import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from IPython.display import display

from regreport.analysis import Analysis
from regreport.errors import RegreportError, UndefinedError
from regreport.notebook.app import saved_choices
from regreport.notebook.app.background import Worker
from regreport.notebook.app.banners import ChangedFiles, EarlierChoices, set_aside
from regreport.notebook.app.client_tabs import ScoresTab, WhatIfTab
from regreport.notebook.app.codebook_tab import CodebookTab
from regreport.notebook.app.data_source import Source
from regreport.notebook.app.jobs import Jobs
from regreport.notebook.app.opening import Opener, state_for
from regreport.notebook.app.options_page import OptionsPage, groups_of
from regreport.notebook.app.output_tabs import CodeTab, ReportTab, code_of
from regreport.notebook.app.pickers import OpenPage, VariablesPage
from regreport.notebook.app.result_tabs import DataTab, ImportanceTab, ModelTab, SelectionTab
from regreport.notebook.app.session import Facts, Session
from regreport.notebook.app.snapshot import Snapshot
from regreport.notebook.app.state import State
from regreport.notebook.app.status import Notices, Status, WarningCount
from regreport.notebook.app.tabs import Step, Tab, TabContent
from regreport.notebook.app.widget_factory import (
    WidgetFactory,
    asset,
    reveal,
    toggle_class,
    verbatim,
)
from regreport.spec import ReportSpec, Spec

TABS = (
    CodebookTab,
    DataTab,
    ScoresTab,
    ImportanceTab,
    WhatIfTab,
    SelectionTab,
    ModelTab,
    ReportTab,
    CodeTab,
)
STYLE = asset("app.css")
_NO_KERNEL = (
    "The kernel was stopped. Save the notebook, which keeps your choices. "
    "Run the cell again, and click Restore last choices."
)
_BY_CELL: "WeakValueDictionary[str, Explorer]" = WeakValueDictionary()


class _PageHooks(anywidget.AnyWidget):
    _esm = asset("page_hooks.js")


class Explorer(widgets.VBox):
    """The notebook app, on an analysis, a table, a data file or a spec, if one is given."""

    def __init__(self, source: Any = None) -> None:
        super().__init__(_dom_classes=["rra"])
        session = self.session = Session(self._changed, self._clear_errors, self._refuse)
        ui = WidgetFactory(session)
        self._snapshot, self.notices, self.jobs = Snapshot(ui), Notices(ui), Jobs(ui)
        self.status = Status(ui, self._cancel, self._redo)
        self.warning_count = WarningCount(ui, self._open_audit)
        self._worker = Worker(self.status.advance)
        opener = Opener(session, self.jobs, self._opened)
        self.earlier = EarlierChoices(ui, opener, self._record)
        self.changed_files = ChangedFiles(ui, opener, self._changed)
        self.restore = self.earlier.restore
        self.pages: dict[str, OpenPage | VariablesPage | OptionsPage] = {
            "Open": OpenPage(ui, opener),
            "Variables": VariablesPage(ui),
            "Options": OptionsPage(ui, groups_of(Spec), opener),
            "Document": OptionsPage(ui, groups_of(ReportSpec), opener),
        }
        self.tabs: dict[str, Tab] = {kind.title: kind(self.jobs, self._redo) for kind in TABS}
        self._lay_out(ui)
        with session.updating():
            if source is not None:  # there is no work to lose, so it need not be read first
                self.page.value = "Variables"
                given = source if isinstance(source, Source) else Source(source)
                session.state = state_for(given, session.state)
            self._changed()

    def _lay_out(self, ui: WidgetFactory) -> None:
        pages, titles = list(self.pages), list(self.tabs)
        self.page = ui.pills("Choices", self._open_page, pages, css="rra-tabs rra-pages")
        self.tab = ui.pills(
            "Results", self._open_tab, titles, css="rra-tabs rra-titles", value="Importance"
        )
        self.undo = ui.button("Undo", self.session.undo)
        self.widen = ui.button("Widen", self._widen)
        self.widen.tooltip = "Give the results the whole width"
        self._heading, self._set_aside = ui.html("rra-heading"), ui.html()
        self._side, self._main = ui.column("rra-side"), ui.column("rra-main")
        self.notices.widget.children += (self._set_aside, self._snapshot.warning)
        self.hooks = ui.make(_PageHooks, "rra-hidden")
        self.hooks.on_msg(lambda _, event, __: self._on_page_event(event))
        top = self._heading, self.status.widget, self.warning_count.widget, self.undo, self.widen
        self.children = [
            ui.html("rra-hidden", f"<style>{STYLE}{self._snapshot.copy.hiding_style}</style>"),
            self.hooks,
            ui.html("rra-no-kernel", verbatim(_NO_KERNEL)),
            ui.row("rra-top", *top),
            self.earlier.widget,
            self.changed_files.widget,
            ui.row(
                "rra-body",
                ui.column("rra-left", self.page, self._side),
                ui.column("rra-right", self.tab, self.notices.widget, self._main),
            ),
            self.jobs.widget,
        ]

    @property
    def analysis(self) -> Analysis:
        """What has been clicked so far. A `RegreportError` says what is missing or wrong."""
        return self.session.state.analysis()

    def wait(self) -> None:
        """Return when the jobs have ended, and the visible tab has its results."""
        self.jobs.wait()
        self._worker.wait()

    def close(self) -> None:
        if worker := getattr(self, "_worker", None):
            worker.cancel()
            self.jobs.cancel()
        super().close()

    def __repr__(self) -> str:
        return "The regreport app, which needs a running notebook."

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_(), raw=True)
        request = getattr(get_ipython(), "parent_header", None) or {}
        # nbconvert, papermill and Voilà allow no input, and ignore output after the cell has ended.
        if not request.get("content", {}).get("allow_stdin"):
            self.wait()
        cell = request.get("metadata", {}).get("cellId")
        records = saved_choices.recall(cell) if cell else []
        if cell and (before := _BY_CELL.get(cell, self)) is not self:
            before.session.handle(before._cancel)  # nobody can see its work any more
        if cell:
            _BY_CELL[cell] = self
        with self.session.updating():
            own = saved_choices.record_of(self.session.state)
            self.earlier.records = [record for record in records if record != own]
            self._snapshot.place(cell, self._choices())
            self._sync()

    @property
    def _visible(self) -> Tab:
        return self.tabs[self.tab.value]

    def _sync(self) -> None:
        """Bring the visible page and tab into line with the state; hidden ones wait."""
        state, page, tab = self.session.state, self.pages[self.page.value], self._visible
        name = verbatim(state.source.name) if state.source else ""
        self._heading.value = f"<b>regreport</b>{name}"
        self._set_aside.value = verbatim(set_aside(state), "rra-note")
        self._shown = self._learned()
        self.undo.disabled = not self.session.history
        for own in (self.jobs, self.earlier, self.changed_files):
            own.sync()
        for part, box in (page, self._side), (tab, self._main):
            part.sync()
            if part.widget not in box.children:
                box.children += (part.widget,)
            for child in box.children:
                reveal(child, child is part.widget)
        reveal(self._main, state.source)

    def _learned(self) -> tuple[object, ...]:
        """What the controls show that only the background work finds out."""
        session = self.session
        return id(session.columns), len(session.state.grids), session.predictors, session.facts

    def _show_learned(self) -> None:
        if self._shown != self._learned():
            self._sync()

    def _on_page_event(self, event: str) -> None:
        """The page has loaded the app, or the pointer has returned to it."""
        with self.session.updating():
            if event == "loaded":
                self._snapshot.count_load()
            self.changed_files.sync()

    def _clear_errors(self) -> None:
        """An error does not outlast the next click."""
        self.notices.refuse(None)
        self.jobs.drop_transient()

    def _refuse(self, error: Exception) -> None:
        self.notices.refuse(error)
        self._sync()

    def _opened(self) -> None:
        self.notices.refuse(None)
        if self.page.value == "Open":
            self._open_page("Variables")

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
        self.tab.value = DataTab.title
        if self._visible.view.index:
            self._visible.view.index = 0
            self._outdate(self._visible)
        self._open_tab(self.tab.value)
        self._offer_remedies()

    def _offer_remedies(self) -> None:
        self.notices.offer_settings(self.warning_count.advice, self.warning_count.remedies)

    def _changed(self) -> None:
        self.warning_count.outdate()
        for tab in self.tabs.values():
            self._outdate(tab)
        self._start()
        self._record()

    def _record(self) -> None:
        self.earlier.sync()
        self._snapshot.keep_choices(self._choices())

    def _choices(self) -> saved_choices.Record:
        record = saved_choices.record_of(self.session.state) or {}
        if record and not self.session.history:
            record["untouched"] = True
        return record | ({"earlier": waiting} if (waiting := self.earlier.waiting) else {})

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
        if self.status.working:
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
                self.notices.explain(error, details)
                if isinstance(error, UndefinedError) and self.warning_count.serious:
                    self._offer_remedies()  # the data are the likely cause
                self._end(tab)
        self._take_snapshot(state)

    def _steps(self, tab: Tab, state: State) -> Iterator[Step]:
        source = state.read()
        yield self._show_learned
        source.find_grids(state.spec)
        with suppress(RegreportError):  # the analysis raises it again, after the codebook is shown
            self.session.find_usable(state)
        yield self._show_learned
        if not tab.needs_results:
            yield from tab.steps(state)
        if not isinstance(tab, CodeTab):  # the code needs no pass over the data
            analysis = state.analysis()
            yield partial(self.warning_count.set, analysis.audit())
            yield partial(setattr, self.session, "facts", Facts.of(analysis))
            yield self._show_learned
        if tab.needs_results:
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

    def _take_snapshot(self, state: State) -> None:
        """Store the report if it has been previewed, or else every tab that is up to date."""
        code = ""
        with suppress(RegreportError):
            code = code_of(state) if state.source and state.spec.response else ""
        with self.session.updating():
            if state is self.session.state:
                results = [tab.content for tab in self.tabs.values() if tab.content]
                report = self.tabs[ReportTab.title].content
                shown = [report] if report and report.blocks else results
                self._snapshot.keep_results(shown, code)
