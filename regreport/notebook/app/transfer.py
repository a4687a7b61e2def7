"""Files to and from the browser, with no setting of the server.

ipywidgets' FileUpload sends a file as one message, and the web server under Jupyter and Voilà drops
a message of over 10 MiB without telling the kernel or the user. So upload.js sends it in pieces.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import anywidget
from traitlets import Bool, Bytes, Int, Unicode

from regreport.errors import DataError
from regreport.notebook.app.jobs import Job, Jobs
from regreport.notebook.app.widget_factory import asset

PIECE = 2 * 2**20
LARGEST = 10**9


class Download(anywidget.AnyWidget):
    """A file that the browser downloads once by itself, and again at a click."""

    _esm = asset("download.js")
    name = Unicode().tag(sync=True)
    content = Bytes().tag(sync=True)
    delivered = Bool(False).tag(sync=True)


class UploadButton(anywidget.AnyWidget):
    _esm = asset("upload.js")
    label = Unicode().tag(sync=True)
    accept = Unicode().tag(sync=True)
    piece = Int(PIECE).tag(sync=True)


class Upload:
    """`received` gets the file's name and its whole content."""

    def __init__(
        self,
        jobs: Jobs,
        label: str,
        suffixes: Iterable[str],
        received: Callable[[str, bytes], object],
    ) -> None:
        self._jobs, self._received = jobs, received
        self._job: Job | None = None
        self._name, self._content = "", bytearray()
        self.widget = jobs.ui.make(
            UploadButton, "rra-upload", label=label, accept=",".join(suffixes)
        )
        self.widget.on_msg(self._on_message)

    def _on_message(self, _: object, piece: Mapping[str, Any], buffers: Sequence[bytes]) -> None:
        session = self._jobs.ui.session
        if piece["start"] == 0:
            session.handle(self._begin, piece["name"])
        with session.updating():
            job = self._job
            try:
                if job and job.running:
                    self._add(job, b"".join(buffers), **piece)
            except Exception as error:  # ipywidgets would hide it in the log
                if job:
                    job.drop()
                self._jobs.add("", f"{self._name} was not used.", transient=True).fail(error)
            wanted = bool(job and job.running)
            if not wanted:
                self._content = bytearray()
            self.widget.send({"wanted": wanted})

    def _begin(self, name: str) -> None:
        if self._job:
            self._job.drop()
        self._name, self._content = name, bytearray()
        self._job = self._jobs.add(f"Uploading {name}", f"{name} was not uploaded.")

    def _add(
        self, job: Job, data: bytes, name: str, size: int, start: int, error: str = ""
    ) -> None:
        if error:
            raise DataError(f"The browser could not read it. {error}")
        if size > LARGEST:
            raise DataError(
                f"It is over {LARGEST / 10**9:g} GB, the limit for an upload. Give its path, "
                "or drag it into JupyterLab's file list."
            )
        if (name, start) != (self._name, len(self._content)):
            raise DataError("The upload was interrupted. Upload it again.")
        self._content += data
        job.advance(len(self._content), size)
        if len(self._content) >= size:
            job.drop()
            self._received(name, bytes(self._content))
