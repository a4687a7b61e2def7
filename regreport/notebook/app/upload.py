"""An upload that needs no setting of the server.

ipywidgets' FileUpload sends a file as one message, and the web server under Jupyter and Voilà drops
a message of over 10 MiB without telling the kernel or the user. So upload.js sends it in pieces.
"""

import json
from base64 import b64decode
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path

import ipywidgets as widgets
from traitlets import Unicode

from regreport.errors import DataError
from regreport.notebook.app.widget_factory import WidgetFactory
from regreport.notebook.folder import keep

PIECE = 2 * 2**20
LARGEST = 10**9
_SCRIPT = Path(__file__).with_name("upload.js").read_text(encoding="utf-8")


class _Pipe(widgets.Text):
    """A text box that does not send each piece back to the browser."""

    value = Unicode().tag(sync=True, echo_update=False)


class Upload:
    """The file is written beside the notebook, so that a spec can name it."""

    def __init__(
        self, ui: WidgetFactory, suffixes: Iterable[str], kept: Callable[[Path], object]
    ) -> None:
        self._kept = kept
        self._name, self._content = "", bytearray()
        self.pipe = ui.make(_Pipe, "rra-hidden", self._receive)
        button = (
            '<button class="jupyter-button" onclick="this.nextSibling.click()">Upload…</button>'
            f'<input type="file" hidden accept="{",".join(suffixes)}" '
            f'onchange="({escape(_SCRIPT)})(this, {PIECE})">'
        )
        self.widget = ui.column("rra-upload", ui.html("", button), self.pipe)

    def _receive(self, message: str) -> None:
        wanted = False
        try:
            wanted = self._add(**json.loads(message))
        finally:
            self.pipe.value = "next" if wanted else "stop"
            if not wanted:
                self._content = bytearray()

    def _add(self, name: str, size: int, start: int = 0, data: str = "", error: str = "") -> bool:
        """Whether another piece is wanted."""
        if error:
            raise DataError(f"The browser could not read {name}. {error}")
        if size > LARGEST:
            raise DataError(
                f"{name} is over {LARGEST / 10**9:g} GB, the limit for an upload. Give its path, "
                "or drag it into JupyterLab's file list."
            )
        if start == 0:
            self._name, self._content = name, bytearray()
        if (name, start) != (self._name, len(self._content)):
            raise DataError(f"The upload of {name} was interrupted. Upload it again.")
        self._content += b64decode(data)
        if len(self._content) < size:
            return True
        self._kept(keep(name, bytes(self._content)))
        return False
