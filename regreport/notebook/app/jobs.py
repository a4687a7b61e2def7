"""Opening, uploading, saving and downloading. Each job has a line, with Cancel, until it ends."""

from collections.abc import Callable
from functools import partial

import ipywidgets as widgets

from regreport.notebook.app.background import Worker
from regreport.notebook.app.screen_wording import message_for
from regreport.notebook.app.state import State
from regreport.notebook.app.widget_factory import (
    WidgetFactory,
    close_all,
    toggle_class,
    verbatim,
)

Finish = Callable[["Job"], None]
"""A job's last step, and its only one with an effect. It is not taken after Cancel."""
Offer = tuple[str, Callable[[], object]]
MOST_OUTCOMES = 2


class Job:
    def __init__(
        self, jobs: "Jobs", doing: str, undone: str, holds: State | None, transient: bool
    ) -> None:
        ui = self._ui = jobs.ui
        self._jobs, self._undone, self._holds = jobs, undone, holds
        self.transient = transient
        """Whether its outcome shows only until the next click."""
        self.running, self.succeeded = True, False
        self.worker = Worker(lambda _, done, total: self.advance(done, total))
        self._message = f"{doing}…"
        self.text = ui.html("rra-grow")
        self._bar = ui.make(widgets.FloatProgress, "rra-progress", max=1)
        # Separate buttons, so that a late click on Cancel does not dismiss "Saved".
        self.cancel = ui.button("Cancel", self._cancel)
        self.cancel.tooltip = f"Cancel: {doing}"
        self.dismiss = ui.button("Dismiss", self.drop)
        self.widget = ui.row("rra-job", self.text, self._bar, self.cancel)
        self.sync()

    def advance(self, done: int, total: int | None) -> None:
        with self._ui.session.updating():
            self._bar.value = done / total if total else 0

    def succeed(self, text: str, link: widgets.Widget | None = None) -> None:
        self.succeeded = True
        self._end(text, link)

    def fail(self, error: Exception, offer: Offer | None = None) -> None:
        toggle_class(self.widget, "rra-failed", True)
        text = f"{self._undone} {message_for(error, self._ui.session.columns)}"
        self._end(text, self._ui.button(*offer) if offer else None)

    def drop(self) -> None:
        """Take its line away, and stop it if it runs."""
        self.running = False
        self.worker.cancel()
        self._jobs.remove(self)

    def close(self) -> None:
        for part in (self.widget, self._bar, self.cancel, self.dismiss):
            close_all(part)

    def sync(self) -> None:
        """Say which choices its file holds."""
        text = verbatim(self._message)
        if self._holds and (self.running or self.succeeded):
            earlier = self._holds != self._ui.session.state
            which = "earlier choices, not those on the screen" if earlier else "the present choices"
            text += verbatim(f"With {which}: {self._holds.summary}.", "rra-holds")
        self.text.value = text

    def _cancel(self) -> None:
        if self.running:
            self.worker.cancel()
            self._end(f"Cancelled. {self._undone}")

    def _end(self, text: str, extra: widgets.Widget | None = None) -> None:
        self.running, self._message = False, text
        self.widget.children = [*filter(None, (self.text, extra, self.dismiss))]
        self.sync()


class Jobs:
    """The lines of the jobs that run, and of the last ones that ended."""

    def __init__(self, ui: WidgetFactory) -> None:
        self.ui = ui
        self.listed: list[Job] = []
        self._workers: list[Worker] = []
        self.widget = ui.column("rra-jobs")

    def add(
        self, doing: str, undone: str, holds: State | None = None, transient: bool = False
    ) -> Job:
        """`undone` says what did not happen, should it fail. It makes a file of `holds`."""
        kept = [job for job in self.listed if job.succeeded][1 - MOST_OUTCOMES :]
        for ended in [job for job in self.listed if not job.running and job not in kept]:
            ended.drop()
        job = Job(self, doing, undone, holds, transient)
        self.listed.append(job)
        self.widget.children += (job.widget,)
        return job

    def run(
        self,
        doing: str,
        work: Callable[[], Finish],
        undone: str,
        holds: State | None = None,
        transient: bool = False,
    ) -> Job:
        """Add a job whose `work` is done in the background, and changes nothing by itself."""
        job = self.add(doing, undone, holds, transient)
        self._workers = [*(worker for worker in self._workers if worker.busy), job.worker]
        job.worker.start(partial(self._carry_out, job, work))
        return job

    def _carry_out(self, job: Job, work: Callable[[], Finish]) -> None:
        updating = self.ui.session.updating
        try:
            finish = work()
            with updating():
                finish(job)
        except Exception as error:  # a background thread's error would be lost
            with updating():
                job.fail(error)

    def remove(self, job: Job) -> None:
        if job in self.listed:
            self.listed.remove(job)
            self.widget.children = [own.widget for own in self.listed]
            job.close()

    def drop_transient(self) -> None:
        for job in [job for job in self.listed if job.transient and not job.running]:
            job.drop()

    def sync(self) -> None:
        for job in self.listed:
            job.sync()

    def wait(self) -> None:
        for worker in self._workers:
            worker.wait()

    def cancel(self) -> None:
        for worker in self._workers:
            worker.cancel()
