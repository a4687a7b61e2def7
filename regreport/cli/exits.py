"""The command's exit codes, and how it keeps to them under a cap on memory."""

import ctypes
import errno
import os
import signal
import sys
from collections.abc import Callable, Iterable
from enum import IntEnum
from importlib import import_module

import click

OUT_OF_MEMORY = "Error: Memory ran out. Allow more, or use fewer rows or predictors."
_SPARE_BYTES = 300 * 2**20
"""Enough to load NumPy and SciPy, or any one library."""
_BUG = 70
"""The child's code for a bug, because OpenBLAS exits with 1 when it cannot allocate."""
_PR_SET_PDEATHSIG, _M_ARENA_MAX = 1, -8  # from <linux/prctl.h> and <malloc.h>


class Exit(IntEnum):
    OK = 0
    BUG = 1
    USAGE = 2
    DATA = 3
    STRICT = 4
    OUTPUT = 5
    BATCH = 6
    INTERRUPTED = 130
    TERMINATED = 143


def say(text: str, *, err: bool = False) -> None:
    """Print a line. A full log or a closed pipe neither stops the run nor changes its exit code."""
    try:
        click.echo(text, err=err)
    except OSError:  # what is buffered would fail again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())


def announce(paths: Iterable[str | os.PathLike[str]]) -> None:
    for path in paths:
        say(f"Wrote {click.format_filename(path)}")


def is_out_of_memory(error: Exception) -> bool:
    """Lack of memory also shows as a library that does not load, or a thread that cannot start."""
    if isinstance(error, OSError) and error.errno:
        return error.errno == errno.ENOMEM
    return isinstance(error, MemoryError) or not _has_room()


def _has_room() -> bool:
    try:
        return bool(bytes(_SPARE_BYTES))  # reserved but never touched
    except MemoryError:
        return False


def within_memory_cap(command: Callable[[], int]) -> int:
    """Run the command; under `ulimit -v` or `-d`, in a child process that reserves little.

    OpenBLAS, LLVM, Arrow and Typst end the process when they cannot allocate, so only a parent
    can report it. Call this before any of them is imported.
    """
    if sys.platform != "linux":
        return command()
    import resource

    caps = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    if all(cap == resource.RLIM_INFINITY for cap in caps):
        return command()

    signals = {signal.SIGINT, signal.SIGTERM, signal.SIGCHLD}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if ignored, the child's status would be lost
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    if not (child := os.fork()):
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return _as_child(command)
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        received = signal.sigwaitinfo(signals)
        # A terminal's Ctrl-C has no sender, and has reached the child already.
        if received.si_signo != signal.SIGCHLD and received.si_pid:
            os.kill(child, received.si_signo)
    code = os.waitstatus_to_exitcode(ended[1])
    if code in (1, 127, -signal.SIGABRT, -signal.SIGSEGV):  # 127 is the dynamic loader's
        say(OUT_OF_MEMORY, err=True)
        return Exit.DATA
    return Exit.BUG if code == _BUG else code if code >= 0 else 128 - code


def _as_child(command: Callable[[], int]) -> int:
    libc = ctypes.CDLL(None)
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # killing the command must stop its work
    # By default OpenBLAS and malloc reserve tens of megabytes a core, and Arrow a gigabyte.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
    if hasattr(libc, "mallopt"):  # musl has none
        libc.mallopt(_M_ARENA_MAX, 1)
    # SciPy's OpenBLAS retries for ever if it cannot allocate, so have it allocate now.
    if not _has_room():
        say(OUT_OF_MEMORY, err=True)
        return Exit.DATA
    try:
        import_module("scipy.linalg.blas").dtrsm(1.0, [[1.0]], [[1.0]])
        return command()
    except Exception:
        sys.excepthook(*sys.exc_info())
        return _BUG
