"""Long work runs in chunks, which is what gives it threads, a progress bar and Cancel."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from typing import TypeVar

import numba
from tqdm import tqdm

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

QUIET_SECONDS = 1.5


class Cancelled(BaseException):
    """The work was called off. Like KeyboardInterrupt, it passes through `except Exception`."""


@dataclass(frozen=True)
class Monitor:
    """Receives (label, chunks done, chunks in all if known) in place of the progress bar."""

    update: Callable[[str, int, int | None], None]
    cancel: threading.Event = field(default_factory=threading.Event)


_monitor: ContextVar[Monitor | None] = ContextVar("monitor", default=None)
# Set only in a pool's threads; the event says that nobody waits for their results any more.
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


@contextmanager
def monitored(monitor: Monitor) -> Iterator[None]:
    """Send this thread's progress to `monitor`, and stop when its `cancel` is set."""
    token = _monitor.set(monitor)
    try:
        yield
    finally:
        _monitor.reset(token)


def quietly() -> AbstractContextManager[None]:
    """Hide the progress of work inside a loop that shows its own. Cancel still works."""
    outer = _monitor.get()
    return monitored(Monitor(lambda *_: None, outer.cancel if outer else threading.Event()))


def checkpoint() -> None:
    """Raise `Cancelled` if the work has been called off."""
    monitor, abandoned = _monitor.get(), _abandoned.get()
    if (monitor and monitor.cancel.is_set()) or (abandoned and abandoned.is_set()):
        raise Cancelled


def track(label: str, chunks: Iterable[Item], total: int | None = None) -> Iterator[Item]:
    """Yield the chunks, showing progress and checking for Cancel between them."""
    if total is None and isinstance(chunks, Sized):
        total = len(chunks)
    monitor = None if _abandoned.get() else _monitor.get()
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if watched and monitor is None and not _abandoned.get():
        chunks = tqdm(chunks, desc=label, total=total, delay=QUIET_SECONDS, leave=False)
    for done, chunk in enumerate(chunks):
        checkpoint()
        if monitor is not None:
            monitor.update(label, done, total)
        yield chunk


def parallel_map(
    label: str, work: Callable[[Item], Outcome], chunks: Iterable[Item]
) -> Iterator[Outcome]:
    """Yield `work(chunk)` in order, from threads, with only a few chunks in memory at once.

    A chunk should release the GIL and take well under a second. The pool lives for one call, so
    a forked process inherits no dead threads; a call from inside a chunk runs in that thread.
    """
    total = len(chunks) if isinstance(chunks, Sized) else None
    threads = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    if threads == 1 or total == 1 or _abandoned.get():
        yield from map(work, track(label, chunks))
        return

    abandoned = threading.Event()

    def run(chunk: Item) -> Outcome:
        _abandoned.set(abandoned)
        return work(chunk)

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Outcome]] = deque()
    try:
        for chunk in track(label, chunks):
            pending.append(pool.submit(copy_context().run, run, chunk))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            checkpoint()
            yield pending.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)
