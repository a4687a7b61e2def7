"""Time regreport beside whichever peers are installed, and print a Markdown table.

A ratio is the peer's time over regreport's, except where the target is an upper limit (≤) or the
peer is a reference such as the imports: there it is regreport's over the peer's.
The exit status is 1 if any answers differ.
"""

import argparse
import os
import platform
import sys

import jobs
import likelihood_jobs
import waits
from jobs import Options, Row
from timing import R_PACKAGES, installed

JOBS = jobs.JOBS | likelihood_jobs.JOBS | waits.JOBS
COLUMNS = ["Case", "regreport", "Peer", "Peer's time", "Ratio", "Target", "Check", "Note"]
PEERS = ["pingouin", "ls_spa", "statsmodels", *sorted(R_PACKAGES)]


def rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def duration(seconds: float) -> str:
    return f"{rounded(seconds)} s" if seconds >= 1 else f"{rounded(seconds * 1000)} ms"


def cells(row: Row) -> list[str]:
    at_least = "> " if row.peer_time and row.peer_time.answer is None else ""
    return [
        row.case,
        "" if row.seconds is None else duration(row.seconds),
        row.peer,
        "" if row.peer_time is None else at_least + duration(row.peer_time.seconds),
        "" if row.ratio is None else at_least + rounded(row.ratio),
        row.target,
        {True: "passed", False: "**FAILED**", None: ""}[row.correct],
        row.note,
    ]


def print_line(texts: list[str]) -> None:
    print("|", " | ".join(texts), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="job", help=f"of {', '.join(JOBS)}; default all")
    parser.add_argument("--seed", type=int, default=1, help="for the simulated data")
    parser.add_argument("--limit", type=float, default=90, help="seconds for each case of a peer")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to check that it runs")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.jobs if name not in JOBS]:
        parser.error(f"there is no job {unknown[0]!r}; choose from {', '.join(JOBS)}")
    options = Options(arguments.seed, arguments.limit, arguments.quick)

    absent = ", ".join(peer for peer in PEERS if not installed(peer)) or "none"
    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores.")
    print(f"Simulated data, seed {options.seed}. Peers not installed: {absent}.\n")
    print_line(COLUMNS)
    print_line(["---", "--:", "---", "--:", "--:", "--:", "---", "---"])
    failed = False
    for name in arguments.jobs or JOBS:
        for row in JOBS[name](options):
            print_line(cells(row))
            failed |= row.correct is not None and not row.correct
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
