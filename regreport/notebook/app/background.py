"""Work that runs off the kernel's thread, where the newest job supersedes the others."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from regreport.progress import Cancelled, Monitor, monitored

Progress = Callable[[str, int, int | None], None]
SECONDS_BETWEEN_UPDATES = 0.15


class Worker:
    """Each job has its own thread, so a new one never waits for a cancelled one to stop."""

    def __init__(self, progress: Progress = lambda *_: None) -> None:
        self._progress = progress
        self._cancel = threading.Event()
        self._thread: threading.Thread | None = None
        self._last_update = 0.0

    def start(self, job: Callable[[], None]) -> None:
        self.cancel()
        self._cancel = threading.Event()
        self._last_update = time.monotonic()
        monitor = Monitor(self._update, self._cancel)
        thread = threading.Thread(target=_run, args=(job, monitor), name="regreport", daemon=True)
        thread.start()
        self._thread = thread

    def cancel(self) -> None:
        """The job raises `Cancelled` at its next checkpoint."""
        self._cancel.set()

    @property
    def busy(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def wait(self) -> None:
        """Return when the newest job has ended."""
        while (thread := self._thread) is not None and thread.is_alive():
            thread.join()

    def _update(self, label: str, done: int, total: int | None) -> None:
        if (now := time.monotonic()) - self._last_update >= SECONDS_BETWEEN_UPDATES:
            self._last_update = now
            self._progress(label, done, total)


def _run(job: Callable[[], None], monitor: Monitor) -> None:
    with suppress(Cancelled), monitored(monitor):
        job()
