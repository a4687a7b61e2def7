"""Download and Save, for the report and for the spec."""

from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath

from regreport.errors import OutputError
from regreport.files import protect, write_files
from regreport.notebook.app.jobs import Finish, Job, Jobs
from regreport.notebook.app.state import State
from regreport.notebook.app.transfer import Download
from regreport.notebook.app.widget_factory import reveal, verbatim
from regreport.notebook.folder import absolute, from_here, typed_path

Render = Callable[[State, Path], bytes]
"""The content of a file that is to have this path."""


class SaveBar:
    """A file name with Download and Save. Each is a job, on the choices at the click."""

    def __init__(
        self, jobs: Jobs, name: str, render: Render, inputs: Callable[[State], list[Path]]
    ) -> None:
        """`inputs` are the files that it must never replace."""
        ui = jobs.ui
        self._jobs, self._session, self._render, self._inputs = jobs, ui.session, render, inputs
        self._taken: Path | None = None
        self.suffix = PurePath(name).suffix
        self.name = ui.text("The file’s name", lambda _: self.ask(None), css="rra-grow", value=name)
        self.download = ui.button("Download", self._download, "rra-primary")
        self.save = ui.button("Save", self._save)
        self.save.tooltip = "Save it beside the notebook, or at the path that you type"
        self.replace = ui.button("Replace it", lambda: self._save(self._taken), "rra-danger")
        self.question = ui.hint()
        self._asking = ui.row("rra-answer rra-hidden", self.question, self.replace)
        self.widget = ui.column("", ui.row("", self.name, self.download, self.save), self._asking)

    @property
    def file(self) -> str:
        name = typed_path(self.name.value)
        if not name:
            raise OutputError("Type a name for the file.")
        return name if name.lower().endswith(self.suffix) else name + self.suffix

    def ask(self, taken: Path | None) -> None:
        """Whether to replace this file; or with None, no longer."""
        self._taken = taken
        self.question.value = (
            verbatim(f"{self.file} exists. Give another name, or:") if taken else ""
        )
        reveal(self._asking, taken)

    def _download(self) -> None:
        name = PurePath(self.file).name
        self._start(f"Making {name}", f"{name} was not downloaded.", Path(name), self._send)

    def _save(self, replaceable: Path | None = None) -> None:
        try:
            path = absolute(self.file)
            taken = path.exists()
        except OSError as error:
            raise OutputError(f"Cannot write {self.file}: {error}. Choose another name.") from None
        self.ask(None)
        if not path.parent.is_dir():
            raise OutputError(f"There is no folder {from_here(path.parent)}. Create it first.")
        protect(self._inputs(self._session.state), [path])
        if taken and path != replaceable:
            self.ask(path)
        else:
            self._start(f"Saving {self.file}", f"{self.file} was not saved.", path, _write)

    def _start(
        self, doing: str, undone: str, path: Path, deliver: Callable[[Path, bytes, Job], None]
    ) -> None:
        state = self._session.state

        def work() -> Finish:
            return partial(deliver, path, self._render(state, path))

        self._jobs.run(doing, work, undone, holds=state)

    def _send(self, path: Path, content: bytes, job: Job) -> None:
        file = self._jobs.ui.make(Download, "", name=path.name, content=content)
        job.succeed(f"Sent {path.name} to your browser.", file)


def _write(path: Path, content: bytes, job: Job) -> None:
    write_files({path: content})
    job.succeed(f"Saved {from_here(path)}.")
