"""A static copy of the app's results in the cell's output, for a reader with no kernel.

A live app hides the snapshot with a style inside its widget. With no kernel there is no widget, so
the snapshot shows. After the page is reloaded JupyterLab ignores updates of the output, so each
update is numbered, and a style shows a warning when the page's number is not the latest.
"""

import secrets
from collections.abc import Callable, Sequence
from typing import Any

from IPython.display import display, update_display

from regreport.document.blocks import MIME_TYPE
from regreport.notebook.app import saved_choices
from regreport.notebook.app.tabs import TabContent
from regreport.notebook.app.widget_factory import WidgetFactory

_STYLE = (
    ".jp-OutputArea-child:has(+ .jp-OutputArea-child .rra-snapshot):not(:has(.rra))"
    "{display:none}.rra-snapshot details{margin:.6em 0}.rra-snapshot summary{cursor:pointer}"
)
_NOTE = "These are the regreport app’s last results. Run the cell to start the app again."
_BEHIND = (
    "Since the page was reloaded, the notebook has not kept these results for saving or export. "
    "Run this cell again, and click Restore last choices."
)


class Snapshot:
    def __init__(self, ui: WidgetFactory) -> None:
        self._id = f"rra-{secrets.token_hex(8)}"
        self._number = 0
        self._placed = False
        self._cell: str | None = None
        self._record: saved_choices.Record | None = None
        self._results: Sequence[TabContent] = ()
        self._code = ""
        self.earlier: saved_choices.Record | None = None
        """The choices of the app that this cell showed before."""
        self.warning = ui.html()

    @property
    def hiding_style(self) -> str:
        return f".{self._id},.jp-OutputArea-child:has(.{self._id}){{display:none!important}}"

    def place(self, cell: str | None) -> None:
        """Add the snapshot to the output of the cell with this id."""
        self._placed, self._cell = True, cell
        self.earlier = saved_choices.recall(cell) if cell else None
        self._publish(display)

    def update(
        self, results: Sequence[TabContent], code: str, record: saved_choices.Record | None
    ) -> None:
        """With no `record`, the cell keeps the choices that it had before this run."""
        self._results, self._code, self._record = results, code, record
        if self._placed:
            self._publish(update_display)

    def _publish(self, send: Callable[..., object]) -> None:
        self._number += 1
        record = self._record or self.earlier
        if self._cell and record:
            saved_choices.by_cell[self._cell] = record
        metadata = {saved_choices.KEY: record or {}}
        send(self._bundle(), raw=True, display_id=self._id, metadata=metadata)
        behind = f".jp-NotebookPanel .jp-OutputArea:has(.{self._id}:not(.rra-{self._number}))"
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
        classes = f"rra-snapshot {self._id} rra-{self._number}"
        return {
            "text/html": f'<div class="{classes}"><style>{_STYLE}</style>{body}</div>',
            MIME_TYPE: {"version": 1, "blocks": blocks},
        }
