"""How every kernel is compiled and cached."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event, serialize
from numba.core.runtime import rtsys

NOTICE = "regreport: compiling its numerical routines for this machine; later runs reuse them."

# Numba stamps compiled code with the kernel's own file only, yet that code includes the routines
# and constants that it uses from other files.
_SOURCES = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("[!.]*.py")))
).digest()


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit`, cached on disk and free of the GIL; bare or with further options."""
    if function is None:
        return partial(kernel, **options)
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # Numba found no writable folder: a read-only install and home
        compiled._cache = _Cache(function)  # as `cache=True` does, with Numba's own class
    return compiled


class _Cache(caching.FunctionCache):
    """A cache that any change to the kernels outdates, and whose failures cost only a recompile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _SOURCES, self._impl.locator.get_source_stamp(), numba.__version__
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler. Compiled code needs only the runtime.
        rtsys.initialize(target_context)
        with suppress(Exception):  # unpickling a damaged file can raise anything
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Stores compiled code with its own stamp, key and checksum.

    Numba writes the index first and reuses file names. After a failed write, or a race between
    two processes, a fresh index can point at old code or at another signature's.
    """

    def save(self, key: Any, data: Any) -> None:
        payload = serialize.dumps((self._source_stamp, key, data))
        super().save(key, (hashlib.sha256(payload).digest(), payload))

    def load(self, key: Any) -> Any:
        checksum, payload = super().load(key) or (None, b"")
        if checksum != hashlib.sha256(payload).digest():
            return None
        stamp, saved_key, data = pickle.loads(payload)
        return data if (stamp, saved_key) == (self._source_stamp, key) else None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}  # so that the next save replaces a damaged index


class _Announcer(event.Listener):
    """Says once why a first run is slow. Numba sends no event when it loads from its cache."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("regreport.")
        if ours and not self.announced:
            self.announced = True
            print(NOTICE, file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
