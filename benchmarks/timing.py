"""How a case is timed, here and in a peer's own process."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
# peers.R follows the same rule.
MOST_RUNS = 7
ENOUGH_SECONDS = 2.0
R_PACKAGES = {"stats", "relaimpo", "lmSubsets", "leaps", "domir", "BranchGLM"}


@dataclass(frozen=True)
class Timed:
    """With no answer, the case was stopped at the time limit and `seconds` is a lower bound."""

    seconds: float
    answer: Any = None


def fastest(work: Callable[[], Any], runs: int = MOST_RUNS) -> Timed:
    """The least time of several runs; a slow case runs once."""
    times: list[float] = []
    while len(times) < runs and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return Timed(min(times), answer)


@cache
def installed(package: str) -> bool:
    if package not in R_PACKAGES:
        return find_spec(package) is not None
    if shutil.which("Rscript") is None:
        return False
    command = ["Rscript", "-e", f"library({package})"]
    return subprocess.run(command, capture_output=True).returncode == 0


def time_peer(package: str, case: str, frame: pd.DataFrame, limit: float, *more: object) -> Timed:
    """Run a case of peers.py or peers.R. Starting up and reading the data are not timed."""
    script = (
        ["Rscript", HERE / "peers.R"]
        if package in R_PACKAGES
        else [sys.executable, HERE / "peers.py"]
    )
    with tempfile.TemporaryDirectory() as folder:
        data, started, result = (Path(folder) / name for name in ("data", "started", "result"))
        frame.to_numpy(np.float64).T.tofile(data)
        command = [str(part) for part in (*script, package, case, folder, len(frame), *more)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not started.exists():
                time.sleep(0.05)
            try:
                # Repeats begin only within ENOUGH_SECONDS, so the run then under way is over limit.
                status = process.wait(limit + ENOUGH_SECONDS)
            except subprocess.TimeoutExpired:
                return Timed(limit)
            finally:
                process.kill()
        if status:
            raise subprocess.CalledProcessError(status, command)
        numbers = np.fromfile(result)
    return Timed(numbers[0], numbers[1:])
