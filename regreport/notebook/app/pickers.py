"""Choosing the data, and then the response and the predictors."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from regreport import demo
from regreport.data.sources import SUFFIXES
from regreport.errors import DataError
from regreport.notebook.app.checklist import Checklist, matching
from regreport.notebook.app.data_source import DEMO, Source, notebook_tables
from regreport.notebook.app.upload import Upload
from regreport.notebook.app.widget_factory import NOTHING, WidgetFactory, captions, offer, reveal
from regreport.notebook.folder import listing, typed_path

OPENABLE = (*SUFFIXES, ".toml")


class OpenPage:
    def __init__(self, ui: WidgetFactory, opened: Callable[[], None]) -> None:
        self._session, self._opened = ui.session, opened
        self.files = ui.menu("rra-files", self._open)
        self.tables = ui.menu("", self._open_table)
        self.path = ui.make(widgets.Text, "", self._open_path, placeholder="data/june.sav")
        self.upload = Upload(ui, OPENABLE, self._open)
        self.demo = ui.button("Try the demo", lambda: self._open(Source(demo(), DEMO)))
        fields = {
            "A file in this folder": ("Data, or a spec that you saved.", self.files),
            "A file anywhere": ("Type or paste its path, and press Enter.", self.path),
            "A file on your computer": ("It is kept beside this notebook.", self.upload.widget),
            "A table in this notebook": ("", self.tables),
            "A simulated customer survey": ("", self.demo),
        }
        self.widget = ui.column(
            "rra-open",
            *(
                ui.column("rra-field", ui.label(title), ui.hint(hint), control)
                for title, (hint, control) in fields.items()
            ),
            ui.button("Refresh the lists", self.sync, "rra-link"),
        )

    def sync(self) -> None:
        for menu, names in (self.files, listing(OPENABLE)), (self.tables, list(notebook_tables())):
            prompt = "Choose…" if names else "There is none"
            offer(menu, [(prompt, NOTHING), *zip(names, names, strict=True)])

    def _open(self, data: Any) -> None:
        self._session.open(data)
        self._opened()

    def _open_table(self, name: str) -> None:
        if (table := notebook_tables().get(name)) is None:
            raise DataError(f"The notebook no longer has a table called {name}.")
        self._open(Source(table, name))

    def _open_path(self, typed: str) -> None:
        if path := typed_path(typed):
            self._open(path)
            self.path.value = ""


class VariablesPage:
    """One search narrows both lists."""

    def __init__(self, ui: WidgetFactory) -> None:
        session = self._session = ui.session
        self._source = session.state.source
        self.search = ui.make(
            widgets.Text,
            "",
            self._search,
            placeholder="Search names and labels",
            continuous_update=True,
        )
        self.response = ui.make(widgets.Dropdown, "rra-response", self._choose)
        self.predictors = Checklist(ui, "rra-predictors", session.tick_predictors)
        self.usable = ui.button("Usable", lambda: session.set("predictors", None), "rra-link")
        self.usable.tooltip = "Every column but identifiers, dates and free text"
        self.predictors.tools.children += (self.usable,)
        self._lower = ui.column("rra-lower", ui.label("Predictors"), self.predictors.widget)
        self.widget = ui.column(
            "rra-variables", self.search, ui.label("Response"), self.response, self._lower
        )

    def sync(self) -> None:
        if self._source is not self._session.state.source:
            self._source = self._session.state.source
            self._end_search()
        labels, response = self._session.labels, self._session.resolved.response
        found = matching(labels, self.search.value)
        names = found if response in found or not response else [response, *found]
        prompt = [] if response else [("Choose…", NOTHING)]
        offer(self.response, [*prompt, *captions(labels, names).items()], response)
        labels.pop(response, None)
        self.predictors.show(labels if response else {}, self._session.predictors)
        reveal(self._lower, response)

    def _choose(self, name: str | None) -> None:
        if name:
            self._end_search()
            self._session.choose_response(name)

    def _end_search(self) -> None:
        self.search.value = ""
        self.predictors.search("")

    def _search(self, query: str) -> None:
        self.predictors.search(query)
        self.sync()
