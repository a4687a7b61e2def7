"""The compiled cache, tried on a package of two tiny kernels beside a copy of `jit.py`."""

import os
import shutil
import subprocess
import sys

import pytest

from regreport.kernels import jit

CALLEE = "from tiny.jit import kernel\n@kernel\ndef offset():\n    return {}\n"
CALLER = """
from tiny.inner.callee import offset
from tiny.jit import kernel
@kernel
def shifted(x):
    return x + offset()
"""
RUN = "from tiny.caller import shifted; print(shifted(10), len(shifted.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    (tmp_path / "tiny" / "inner").mkdir(parents=True)
    shutil.copy(jit.__file__, tmp_path / "tiny")
    (tmp_path / "tiny" / "inner" / "callee.py").write_text(CALLEE.format(1))
    (tmp_path / "tiny" / "caller.py").write_text(CALLER)
    return tmp_path / "tiny"


def run(package, before=""):
    """The kernel's answer in a new process, and whether it came from the cache."""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", before + RUN]
    done = subprocess.run(
        command, cwd=package.parent, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    answer, hits = map(int, done.stdout.split())
    return answer, bool(hits)


def test_a_change_to_another_file_recompiles_the_caller(package):
    assert [run(package), run(package)] == [(11, False), (11, True)]
    (package / "inner" / "callee.py").write_text(CALLEE.format(2))
    assert run(package) == (12, False)


def test_loading_from_the_cache_imports_no_compiler(package):
    run(package)
    barred = "import sys; sys.modules['numba.np.linalg'] = None; "  # importing it now fails
    assert run(package, barred) == (11, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_failed_write_stops_nothing_and_revives_no_old_code(package):
    run(package)
    (package / "inner" / "callee.py").write_text(CALLEE.format(2))
    index = next(package.rglob("caller*.nbi"))
    old_index = index.read_bytes()
    room_for_the_index_only = "from resource import *; setrlimit(RLIMIT_FSIZE, (4096, 4096)); "
    assert run(package, room_for_the_index_only) == (12, False)
    assert index.read_bytes() != old_index
    assert run(package) == (12, False)


def zeroed_inside(data):
    """Still a valid pickle: only the machine code is damaged."""
    start = len(data) // 4
    return data[:start] + bytes(64) + data[start + 64 :]


@pytest.mark.parametrize(
    ("suffix", "damages"),
    [
        ("nbi", [lambda data: b"", lambda data: data[:-9], lambda data: data[::-1]]),
        ("nbc", [lambda data: b"", lambda data: data[:-9], lambda data: data[::-1], zeroed_inside]),
    ],
)
def test_a_damaged_cache_is_replaced(package, suffix, damages):
    run(package)
    for damage in damages:
        for path in package.rglob(f"*.{suffix}"):
            path.write_bytes(damage(path.read_bytes()))
        assert run(package) == (11, False)
    assert run(package) == (11, True)
