"""Running jobs in other processes, so that one that dies takes no other job with it."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

import numba

from regreport.errors import RegreportError, SpecError

Job = TypeVar("Job")
Done = TypeVar("Done")

CONNECT_SECONDS = 15
MOST_ON_WINDOWS = 60
"""Windows can wait on at most 63 handles at once."""


class WorkerError(RegreportError):
    """The process that was making a report died, ran short of memory or disk, or met a bug."""


def _attempt(work: Callable[[Job], Done], job: Job) -> Done | RegreportError:
    try:
        return work(job)
    except RegreportError as error:
        return error
    except OSError as error:
        return WorkerError(str(error))
    except MemoryError:
        return WorkerError("Memory ran out. Use fewer jobs.")
    except Exception as error:
        # As text, because not every exception survives the trip between processes.
        return WorkerError(f"Unexpected {type(error).__name__}: {error}")


def _serve(work: Callable[[Job], Done], pipe: Connection, threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    numba.config.NUMBA_NUM_THREADS = threads  # type: ignore[attr-defined]
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            pipe.send(_attempt(work, pipe.recv()))


def in_processes(
    work: Callable[[Job], Done], jobs: Sequence[Job], processes: int | None
) -> Generator[tuple[int, Done | RegreportError], None, None]:
    """Yield each job's position and result as it ends. By default there is a process a core.

    The standard pools will not do: one dead worker breaks all of an executor's jobs, and hangs
    a `multiprocessing.Pool`.
    """
    context = multiprocessing.get_context("spawn")
    cores = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    processes = min(processes or cores, len(jobs))
    if sys.platform == "win32":
        processes = min(processes, MOST_ON_WINDOWS)
    waiting = deque(enumerate(jobs))
    workers: dict[Any, Any] = {}
    running: dict[Any, int] = {}
    try:
        while waiting or running:
            while len(workers) < min(processes, len(waiting) + len(running)):
                ours, theirs = context.Pipe()
                threads = max(1, cores // processes)
                worker = context.Process(target=_serve, args=(work, theirs, threads), daemon=True)
                worker.start()
                workers[ours] = worker
                theirs.close()
            for pipe in [pipe for pipe in workers if pipe not in running][: len(waiting)]:
                running[pipe], job = waiting.popleft()
                with suppress(ConnectionError):  # its death is reported when it is read
                    pipe.send(job)
            ready: list[Any] = wait(running)
            for pipe in ready:
                try:
                    result = pipe.recv()
                except (EOFError, OSError):
                    result = WorkerError(
                        f"Its process died with code {_stop(pipe, workers.pop(pipe))}. "
                        "If memory ran out, use fewer jobs."
                    )
                else:
                    if isinstance(result, WorkerError):  # its state may spoil the next job
                        _stop(pipe, workers.pop(pipe), patience=0)
                yield running.pop(pipe), result
    finally:
        for pipe, worker in workers.items():
            _stop(pipe, worker, patience=0)


def _stop(pipe: Any, worker: Any, patience: float = 2) -> int:
    worker.join(patience)
    worker.kill()
    worker.join()
    pipe.close()
    return worker.exitcode


def on_scheduler(
    work: Callable[[Job], Done], jobs: Sequence[Job], address: str
) -> Generator[tuple[int, Done | RegreportError], None, None]:
    """As `in_processes`, on the workers of a Dask scheduler."""
    try:
        # Dask is optional, and slow to import.
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise SpecError("A scheduler needs Dask. Install regreport[dask].") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SpecError(f"Cannot reach a Dask scheduler at {address}: {error}") from None

    def submit(index: int) -> Any:
        return client.submit(_attempt, work, jobs[index], pure=False)

    def result_of(future: Any) -> Done | RegreportError:
        try:
            return future.result()
        except Exception as error:
            return WorkerError(f"The cluster could not make it: {type(error).__name__}: {error}")

    with client:
        positions = {submit(index): index for index in range(len(jobs))}
        suspects = []
        for future in as_completed(positions, loop=client.loop):
            index = positions.pop(future)
            if future.status == "error" and isinstance(future.exception(), KilledWorker):
                suspects.append(index)
            else:
                yield index, result_of(future)
        # Dask blames every task that was on a dead worker, so rerun each of them alone.
        for index in suspects:
            yield index, result_of(submit(index))
