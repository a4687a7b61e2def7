"""A static copy of the app's results in the cell's output, for a reader with no kernel.

A live app hides the snapshot with a style inside its widget. With no kernel there is no widget, so
the snapshot shows. After the page is reloaded JupyterLab ignores updates of the output. So each
load of the app in a page is numbered, and a style warns if the output has an older number.
"""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from IPython.display import display, update_display

from regreport.document.blocks import MIME_TYPE
from regreport.notebook import APP_KEY
from regreport.notebook.app import saved_choices
from regreport.notebook.app.tabs import TabContent
from regreport.notebook.app.widget_factory import WidgetFactory

_STYLE = (
    ".jp-OutputArea-child:has(+ .jp-OutputArea-child .rra-snapshot):not(:has(.jupyter-widgets))"
    "{display:none}.rra-snapshot details{margin:.6em 0}.rra-snapshot summary{cursor:pointer}"
)
_NOTE = "These are the regreport app’s last results. Run the cell to start the app again."
_BEHIND = (
    "Since the page was reloaded, the notebook no longer keeps the app’s results and choices. "
    "Run this cell again, and click Restore last choices."
)


class StaticCopy:
    """An output that follows a widget, and is hidden while the widget holds `hiding_style`."""

    def __init__(self) -> None:
        self.id, self.loads, self.placed = f"rra-{secrets.token_hex(8)}", 0, False
        self.hiding_style = (
            f".{self.id},.jp-OutputArea-child:has(.{self.id}){{display:none!important}}"
        )

    def publish(self, bundle: Mapping[str, Any], record: saved_choices.Record) -> None:
        """The record's key tells the exporters that this output stands for the cell's widget."""
        send, self.placed = update_display if self.placed else display, True
        classes = f"rra-snapshot {self.id} rra-{self.loads}"
        html = f'<div class="{classes}"><style>{_STYLE}</style>{bundle["text/html"]}</div>'
        metadata = {APP_KEY: record}
        send({**bundle, "text/html": html}, raw=True, display_id=self.id, metadata=metadata)


class Snapshot:
    def __init__(self, ui: WidgetFactory) -> None:
        self.copy = StaticCopy()
        self._placed = False
        self._cell: str | None = None
        self._record: saved_choices.Record = {}
        self._results: Sequence[TabContent] = ()
        self._code = ""
        self.warning = ui.html()

    def place(self, cell: str | None, record: saved_choices.Record) -> None:
        """Add the snapshot to the output of the cell with this id."""
        self._placed, self._cell, self._record, self.copy.placed = True, cell, record, False
        self.keep_choices(record)

    def keep_choices(self, record: saved_choices.Record) -> None:
        """At once. The results of other choices go, so that none stands beside these."""
        if record.get("spec") != self._record.get("spec"):
            self._results, self._code = (), ""
        self._record = record
        if self._cell:
            saved_choices.by_cell[self._cell] = record
        self._publish()

    def keep_results(self, results: Sequence[TabContent], code: str) -> None:
        self._results, self._code = results, code
        self._publish()

    def _publish(self) -> None:
        if self._placed:
            self.copy.publish(self._bundle(), self._record)

    def count_load(self) -> None:
        copy = self.copy
        copy.loads += 1
        self._publish()
        behind = f".jp-NotebookPanel .jp-OutputArea:has(.{copy.id}:not(.rra-{copy.loads}))"
        self.warning.value = (
            f"<style>{behind} .rra-behind{{display:block}}</style>"
            f'<div class="rra-error rra-behind">{_BEHIND}</div>'
        )

    def _bundle(self) -> dict[str, Any]:
        body = "<p><i>Run the cell to start the regreport app.</i></p>"
        if self._code:
            body = f"<p><i>{_NOTE}</i></p><details><summary>The code for these choices</summary>"
            body += f"{self._code}</details>{''.join(own.snapshot_html for own in self._results)}"
        blocks = [block.model_dump(mode="json") for own in self._results for block in own.blocks]
        return {"text/html": body, MIME_TYPE: {"version": 1, "blocks": blocks}}
