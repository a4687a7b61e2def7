"""Download and Save, for the report and for the spec."""

import secrets
import threading
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path, PurePath

import ipywidgets as widgets

from regreport.errors import OutputError
from regreport.notebook.app.background import Worker
from regreport.notebook.app.widget_factory import WidgetFactory, reveal, run_once, verbatim
from regreport.notebook.folder import absolute, from_here, typed_path
from regreport.progress import Cancelled, Monitor, monitored

Write = Callable[[Path], None]


class SaveBar:
    """A file name with Download and Save. `writer()` binds the current state to a `Write`."""

    def __init__(
        self,
        ui: WidgetFactory,
        name: str,
        download: Callable[[], None],
        writer: Callable[[], Write],
    ) -> None:
        self._session, self._writer = ui.session, writer
        self._taken: Path | None = None
        self.suffix = PurePath(name).suffix
        self.worker = Worker()
        self.name = ui.make(widgets.Text, "rra-grow", lambda _: self.say(""), value=name)
        self.download = ui.button("Download", download, "rra-primary")
        self.save = ui.button("Save", self._save)
        self.save.tooltip = "Save it beside the notebook, or at the path that you type"
        self.replace = ui.button("Replace it", self._replace, "rra-danger rra-hidden")
        self.cancel = ui.button("Cancel saving", lambda: self._stop.set(), "rra-hidden")
        self._stop = threading.Event()
        self.outcome = ui.hint()
        self.widget = ui.column(
            "",
            ui.row("", self.name, self.download, self.save),
            ui.row("rra-answer", self.outcome, self.replace, self.cancel),
        )

    @property
    def file(self) -> str:
        name = typed_path(self.name.value)
        if not name:
            raise OutputError("Type a name for the file.")
        return name if name.lower().endswith(self.suffix) else name + self.suffix

    def say(self, text: str, taken: Path | None = None) -> None:
        self.outcome.value, self._taken = verbatim(text), taken
        reveal(self.replace, taken)
        reveal(self.cancel, False)

    def send(self, content: bytes) -> None:
        """Start a download. The link is made only now, as the click may have committed an edit."""
        name = escape(PurePath(self.file).name)
        address = f"data:application/octet-stream;base64,{b64encode(content).decode()}"
        link = f'<a download="{name}" href="{address}">{name}</a>'
        link += run_once(
            f"sessionStorage.rra{secrets.token_hex(8)}", "this.previousSibling.click()"
        )
        self.say("")
        self.outcome.value = f'<span class="mathjax_ignore">Sent to your browser: {link}</span>'

    def _replace(self) -> None:
        self._save(self._taken)

    def _save(self, replaceable: Path | None = None) -> None:
        try:
            path = absolute(self.file)
            taken = path.exists()
        except OSError as error:
            raise OutputError(f"Cannot write {self.file}: {error}. Choose another name.") from None
        if taken and path != replaceable:
            self.say(f"{self.file} exists. Give another name, or:", path)
        else:
            write = self._writer()
            self.say(f"Saving {self.file}…")
            reveal(self.cancel, True)
            # A new worker and its own event, so that nothing but Cancel saving stops the save.
            self.worker, self._stop = Worker(), threading.Event()
            self.worker.start(partial(self._write, write, path, self._stop))

    def _write(self, write: Write, path: Path, stop: threading.Event) -> None:
        try:
            with monitored(Monitor(lambda *_: None, stop)):
                write(path)
        except Cancelled:
            with self._session.updating():
                self.say(f"Cancelled: {from_here(path)} was not saved.")
        except Exception as error:  # the user must hear of any failure to save
            with self._session.updating():
                self.say("")
                self._session.say(f"{from_here(path)} was not saved. {error}", "error")
        else:
            with self._session.updating():
                self.say(f"Saved {from_here(path)}.")
