"""Under a cap on memory the command works or exits with 3, and keeps its other exit codes."""

import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")
COMMAND = "import os, time, regreport.cli as cli; cli.run = {}; cli.main()"


def capped(cap, folder, *arguments):
    shell = ["sh", "-c", f'ulimit -c 0 && ulimit {cap} && exec "$@"', "sh"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*shell, sys.executable, *arguments], cwd=folder, **pipes)


def ended(process):
    try:
        errors = process.communicate(timeout=120)[1]
    finally:
        process.kill()
    return process.returncode, errors


@pytest.mark.parametrize(
    ("cap", "codes"),
    [
        ("-d 100000", {3}),
        ("-v 300000", {3}),
        ("-v 450000", {3}),
        ("-d 500000", {0, 3}),
        ("-v 1000000", {0, 3}),
        ("-v 8000000", {0}),
    ],
)
def test_a_report_is_written_or_memory_is_named(tmp_path, cap, codes):
    arguments = "-m regreport demo --sections data -o demo.pdf"
    code, errors = ended(capped(cap, tmp_path, *arguments.split()))
    assert code in codes and "Traceback" not in errors
    assert ("Memory ran out" in errors) == (code == 3)
    assert (tmp_path / "demo.pdf").exists() == (code == 0)


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("os.abort", 3, "Memory ran out"),
        ("lambda: os._exit(1)", 3, "Memory ran out"),
        ("lambda: 1 / 0", 1, "ZeroDivisionError"),
        ("lambda: 4", 4, ""),
    ],
)
def test_a_library_that_gives_up_is_told_from_a_bug(tmp_path, command, code, words):
    found, errors = ended(capped("-v 8000000", tmp_path, "-c", COMMAND.format(command)))
    assert found == code and words in errors


@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_stops_the_work(tmp_path, name, code):
    command = COMMAND.format("lambda: print(flush=True) or time.sleep(600)")
    process = capped("-v 8000000", tmp_path, "-c", command)
    process.stdout.readline()
    process.send_signal(signal.Signals[name])
    assert ended(process)[0] == code  # the pipes close only when the child has gone too
