"""Choosing the data, and then the response and the predictors."""

from functools import partial

from regreport import demo
from regreport.data.phrases import counted, listed
from regreport.data.sources import SUFFIXES
from regreport.errors import DataError
from regreport.notebook.app import layouts
from regreport.notebook.app.checklist import Checklist, matching
from regreport.notebook.app.data_source import DEMO, Source
from regreport.notebook.app.namespace import notebook_tables
from regreport.notebook.app.opening import Opener
from regreport.notebook.app.option_schema import title_of
from regreport.notebook.app.transfer import Upload
from regreport.notebook.app.widget_factory import (
    NOTHING,
    Pool,
    WidgetFactory,
    captions,
    offer,
    reveal,
    verbatim,
)
from regreport.notebook.folder import keep, listing, typed_path

OPENABLE = (*SUFFIXES, ".toml")
MOST_GRIDS = 3


class OpenPage:
    def __init__(self, ui: WidgetFactory, opener: Opener) -> None:
        self._session, self._opener = ui.session, opener
        self._source = ui.session.state.source
        self.upload = Upload(opener.jobs, "Upload a data file or a spec", OPENABLE, self._receive)
        self.files = ui.menu("A file in this folder", opener.open, "rra-files")
        self.path = ui.text("A file anywhere", self._open_path, placeholder="data/june.sav")
        self.tables = ui.menu("A table in this notebook", self._open_table)
        self.demo = ui.button("Try the demo", lambda: opener.open(Source(demo(), DEMO)))
        self.widget = ui.column(
            "rra-open",
            ui.field(
                "A file on your computer", self.upload.widget, hint="It is kept in this folder."
            ),
            ui.field(self.files.description, self.files, hint="Data, or a spec that you saved."),
            ui.field(self.path.description, self.path, hint="Type its path, and press Enter."),
            ui.field(self.tables.description, self.tables),
            ui.field("A simulated customer survey", self.demo),
            ui.button("Refresh the lists", self.sync, "rra-link"),
        )

    def sync(self) -> None:
        if self._source is not self._session.state.source:  # a mistyped path stays, to be corrected
            self._source, self.path.value = self._session.state.source, ""
        for menu, names in (self.files, listing(OPENABLE)), (self.tables, list(notebook_tables())):
            prompt = "Choose…" if names else "There is none"
            offer(menu, [(prompt, NOTHING), *zip(names, names, strict=True)])

    def _receive(self, name: str, content: bytes) -> None:
        self._opener.open(keep(name, content), uploaded_as=name)

    def _open_table(self, name: str) -> None:
        if (table := notebook_tables().get(name)) is None:
            raise DataError(f"The notebook no longer has a table called {name}.")
        self._opener.open(Source(table, name))

    def _open_path(self, typed: str) -> None:
        if path := typed_path(typed):
            self._opener.open(path)


class _GridOffer:
    def __init__(self, ui: WidgetFactory, place: int) -> None:
        self._session, self._place = ui.session, place
        self.text = ui.hint()
        self.button = ui.button("Stack the brands", self._stack, "rra-primary")
        self.widget = ui.column("rra-offer", self.text, self.button)

    def _stack(self) -> None:
        session, state = self._session, self._session.state
        session.go_to(layouts.stacked(state, state.grids[self._place], session.history))


class VariablesPage:
    """One search narrows both lists."""

    def __init__(self, ui: WidgetFactory) -> None:
        session = self._session = ui.session
        self._source = session.state.source
        self.grids = Pool(ui, "rra-offers", partial(_GridOffer, ui))
        self.unstack = ui.button("Unstack", self._unstack, "rra-link")
        self._stacked = ui.row("rra-tools", ui.hint("A row per respondent and brand"), self.unstack)
        self.search = ui.search("Search the variables", self._search)
        self.response = ui.dropdown("Response", self._choose)
        self.response.add_class("rra-response")
        self.predictors = Checklist(ui, "rra-predictors", session.tick_predictors)
        self.usable = ui.button("Usable", lambda: session.set("predictors", None), "rra-link")
        self.usable.tooltip = "Every column but identifiers, dates and free text"
        self.predictors.tools.children += (self.usable,)
        self._lower = ui.column("rra-lower", ui.label("Predictors"), self.predictors.widget)
        top = self.grids.widget, self._stacked, self.search
        self.widget = ui.column(
            "rra-variables", *top, ui.label("Response"), self.response, self._lower
        )

    def sync(self) -> None:
        session, state = self._session, self._session.state
        if self._source is not state.source:
            self._source = state.source
            self._end_search()
        self._offer_grids()
        labels, response = session.labels, state.resolved.response
        found = [name for name in matching(labels, self.search.value) if state.may_respond(name)]
        names = found if response in found or not response else [response, *found]
        prompt = [] if response else [("Choose…", NOTHING)]
        offer(self.response, [*prompt, *captions(labels, names).items()], response)
        labels.pop(response, None)
        # Of stacked data, the questions about the brands come first.
        labels = dict(sorted(labels.items(), key=lambda own: not state.may_respond(own[0])))
        roles = {name: title_of(role) for role, name in state.choices.role_columns(labels).items()}
        self.predictors.show(labels if response else {}, session.predictors, notes=roles)
        reveal(self._lower, response)

    def _offer_grids(self) -> None:
        state = self._session.state
        grids = [] if state.stacked else state.grids[:MOST_GRIDS]
        for line, grid in zip(self.grids.resized(len(grids)), grids, strict=True):
            asked = counted(len(grid.questions), "question")
            line.text.value = verbatim(f"This file asks {asked} about {listed(grid.brands, 3)}.")
        reveal(self._stacked, state.stacked)

    def _unstack(self) -> None:
        self._session.go_to(layouts.unstacked(self._session.state, self._session.history))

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
