"""What every tab has: controls, an output, and the steps that fill it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import ipywidgets as widgets

from regreport.document.blocks import Block
from regreport.document.compose import theme_of
from regreport.notebook.app.controls import Control, choice_control
from regreport.notebook.app.jobs import Jobs
from regreport.notebook.app.state import State
from regreport.notebook.app.widget_factory import (
    reveal,
)
from regreport.progress import checkpoint
from regreport.render.html import fragment


class TabContent(NamedTuple):
    """Results as the tab shows them, and as the notebook keeps them."""

    blocks: Sequence[Block]
    html: str
    snapshot_html: str


Step = TabContent | Callable[[], object]
"""Made on the worker's thread, and applied only if nothing has superseded it."""


class Tab:
    """One tab: its `controls`, and an output that its `steps` fill."""

    title: str
    views: tuple[str, ...] = ()
    needs_results = True
    """If not, it shows even while a question or an error holds up the analysis."""

    def __init__(self, jobs: Jobs, redo: Callable[[], None]) -> None:
        ui = jobs.ui
        self.ui, self.session, self.jobs, self.redo = ui, ui.session, jobs, redo
        self.options: dict[str, Control] = {}
        self._pairs: dict[str, widgets.Widget] = {}
        self.content: TabContent | None = None
        """None while the output is empty or stale."""
        self.complete = False
        self.output = ui.html("rra-results")
        controls = self.controls()
        if self.views:
            self.view = ui.pills(f"Views of {self.title}", self._change_view, self.views)
            controls.insert(0, self.view)
        css = f"rra-tab rra-tab-{self.title.lower().replace(' ', '-')}"
        self.widget = ui.column(css, *controls, self.output)

    def controls(self) -> list[widgets.Widget]:
        return []

    def sync(self) -> None:
        """Bring the controls into line with the state."""
        for name, control in self.options.items():
            control.sync()
            reveal(self._pairs[name], control.applies)

    def invalidate(self) -> None:
        """Clear any controls that belong to an earlier state."""

    def steps(self, state: State) -> Iterator[Step]:
        """Compute the results in the background, the quick ones first."""
        raise NotImplementedError

    def _change_view(self, _: object) -> None:
        self.output.value = ""
        self.redo()

    def _bar(self, *names: str) -> widgets.HBox:
        """Options that bear on this tab, repeated here from the left."""
        ui = self.ui
        for name in names:
            control = self.options[name] = choice_control(ui, name)
            self._pairs[name] = ui.row("rra-pair", ui.label(control.title), control.widget)
        return ui.row("rra-bar", *(self._pairs[name] for name in names))


def content_of(state: State, *parts: Sequence[Block]) -> TabContent:
    checkpoint()
    blocks = [block for part in parts for block in part]
    html = fragment(blocks, theme_of(state.spec.report.model_copy(update={"logo": None})))
    return TabContent(blocks, html, html)
