"""The benchmarks. Each times regreport from a DataFrame, with a fresh Analysis in every run."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from designs import simulated
from timing import Timed, fastest, installed, time_peer

import regreport as rr
from regreport.kernels.gains.orderings import sampled_gains
from regreport.kernels.jit import NOTICE

ROWS = 1000
STEPPING_LIMIT = 3  # seconds; at 200 terms R's step would take many minutes
SHARE_ERROR = 0.001
IMPORTS = "import pandas, scipy.special, matplotlib.figure, numba, jinja2"


@dataclass(frozen=True)
class Options:
    seed: int
    limit: float
    quick: bool

    def size(self, full: Any, tiny: Any) -> Any:
        return tiny if self.quick else full


@dataclass(frozen=True)
class Row:
    """`correct` is None where there was nothing to check against."""

    case: str
    seconds: float | None = None
    peer: str = ""
    peer_time: Timed | None = None
    ratio: float | None = None
    target: str = ""
    correct: bool | None = None
    note: str = ""


def warm(work: Callable[[], Any]) -> Timed:
    work()  # compiles the kernels, or loads them
    return fastest(work)


def beside(case: str, ours: Timed, peer: str, theirs: Timed, agree: Any, target: str = "") -> Row:
    """A row whose ratio is how many times faster regreport is."""
    correct = None if theirs.answer is None else bool(agree(ours.answer, theirs.answer))
    return Row(case, ours.seconds, peer, theirs, theirs.seconds / ours.seconds, target, correct)


def alone(case: str, ours: Timed, correct: bool | None = None, note: str = "") -> Row:
    return Row(case, ours.seconds, correct=correct, note=note)


def python(*arguments: object, **environment: str) -> str:
    """Run a new process, and return its standard error."""
    command, env = [sys.executable, *map(str, arguments)], os.environ | environment
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # pip compiles a package, but not a checkout
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stderr


def equal(ours: Any, theirs: Any, rtol: float = 1e-8) -> bool:
    return np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, rtol=rtol, atol=1e-12)


def _lmg(frame: pd.DataFrame) -> pd.Series:
    return rr.Analysis(frame, "y").importance(exact=True).table["lmg"]


def importance(options: Options) -> Iterator[Row]:
    few, many = options.size((18, 26), (6, 8))
    frame, wider = (simulated("ratings", terms, ROWS, options.seed) for terms in (few, many))
    ours, ours_wider = warm(partial(_lmg, frame)), warm(partial(_lmg, wider))
    peers = {
        package: time_peer(package, case, frame, options.limit)
        for package, case in {"pingouin": "relimp", "relaimpo": "lmg"}.items()
        if installed(package)
    }
    case = f"Kruskal, Theil and LMG, {few} terms"
    for package, theirs in peers.items():
        yield beside(case, ours, package, theirs, equal, "≥ 1,000")
    adds_up = equal(ours_wider.answer.sum(), rr.Analysis(wider, "y").fit().criteria["r2"])
    note = f"{ours_wider.seconds / 2**many * 1e9:.2g} ns a subset; checked to sum to R²"
    row = alone(f"The same, {many} terms", ours_wider, adds_up, note)
    if peers:
        package = min(peers, key=lambda name: peers[name].seconds)
        scaled = replace(peers[package], seconds=peers[package].seconds * 2 ** (many - few))
        ratio, peer = scaled.seconds / ours_wider.seconds, f"{package}, scaled from {few} terms"
        row = replace(row, peer=peer, peer_time=scaled, ratio=ratio, target="≥ 5,000")
    else:
        yield alone(case, ours)
    yield row


def _best(frame: pd.DataFrame, goal: str) -> tuple[np.ndarray, bool]:
    """The SSE of each size, or which predictors a criterion keeps; and whether that is proven."""
    analysis = rr.Analysis(frame, "y")
    if goal == "sizes":
        found = analysis.subsets(best=1)
        return found.table["sse"].to_numpy(), found.proven
    chosen = analysis.select(goal)
    return frame.columns[:-1].isin(chosen.terms) * 1.0, chosen.proven


def subsets(options: Options) -> Iterator[Row]:
    def agree(ours: tuple[np.ndarray, bool], theirs: np.ndarray) -> bool:
        return ours[1] and equal(ours[0], theirs)

    goals = {"sizes": "Best of each size", "sbc": "Best by SBC", "aic": "Best by AIC"}
    record = []
    for design in ("ratings", "half-true", "noise"):
        for terms in options.size((40, 45, 50), (8,)):
            frame = simulated(design, terms, ROWS, options.seed)
            for goal, title in goals.items():
                case, ours = f"{title}, {design}, {terms} terms", warm(partial(_best, frame, goal))
                if not ours.answer[0].any():  # lmSelect leaves out the intercept-only model
                    best = rr.Analysis(frame, "y").subsets(best=1, criterion=goal)
                    kept = frame.columns[:-1].isin(best.table["terms"].iloc[0]) * 1.0
                    ours = replace(ours, answer=(kept, best.proven))
                if installed("lmSubsets"):
                    theirs = time_peer("lmSubsets", goal, frame, options.limit)
                    peer = "lmSubsets" if goal == "sizes" else "lmSelect"
                    target = "≥ 1" if theirs.seconds > 0.1 else ""
                    record.append(beside(case, ours, peer, theirs, agree, target))
                    yield record[-1]
                else:
                    yield alone(case, ours, note="" if ours.answer[1] else "not proven")
                if goal == "sizes" and terms <= 40 and installed("leaps"):
                    theirs = time_peer("leaps", "regsubsets", frame, options.limit)
                    yield beside(case, ours, "leaps", theirs, agree)
    if record:
        mean = geometric_mean(row.ratio for row in record)
        yield Row("Best subsets, geometric mean", None, "lmSubsets, lmSelect", None, mean, "≥ 2")


def _path(frame: pd.DataFrame, method: str) -> np.ndarray:
    analysis = rr.Analysis(frame, "y", alpha_enter=1, alpha_stay=1e-300)
    return analysis.select(method).table["sse"].to_numpy()


def stepping(options: Options) -> Iterator[Row]:
    """The whole path, as leaps has no rule for stopping. Each peer is given the data frame."""

    def agree(ours: np.ndarray, theirs: np.ndarray) -> bool:
        # The last term's p-value may be too small for any alpha_stay to remove it.
        return equal(ours[: len(theirs) - 1], theirs[:-1])

    for terms in options.size((15, 50, 200), (6,)):
        frame = simulated("ratings", terms, max(ROWS, 10 * terms), options.seed)
        for method in ("forward", "backward"):
            case, ours = f"{method.title()}, {terms} terms", warm(partial(_path, frame, method))
            peers = {"regsubsets": "leaps", "step": "stats"}
            for peer in (peer for peer, package in peers.items() if installed(package)):
                limit = min(options.limit, STEPPING_LIMIT)
                theirs = time_peer(peers[peer], f"{peer}_{method}", frame, limit)
                yield beside(case, ours, peer, theirs, agree, "≥ 2")
            if not installed("stats"):
                yield alone(case, ours)


def sampled(options: Options) -> Iterator[Row]:
    """ls-spa is given the fewest orderings, found by doubling, that are within the stated error."""
    terms = options.size(100, 12)
    frame = simulated("ratings", terms, ROWS, options.seed)
    centred = frame - frame.mean()
    triangle = np.linalg.qr(centred / np.linalg.norm(centred, axis=0), mode="r")
    gains = sampled_gains(triangle, np.ones(terms, np.int64), error=SHARE_ERROR / 20, seed=1).gains
    reference = gains.lmg[0] / gains.lmg.sum()

    def miss(shares: Any) -> float:
        return np.abs(shares - reference).max()

    ours = warm(lambda: rr.Analysis(frame, "y").importance(exact=False).table["lmg_share"])
    case, note = f"Sampled importance, {terms} terms", f"worst share off by {miss(ours.answer):.1g}"
    if not installed("ls_spa"):
        yield alone(case, ours, note=note)
        return
    for samples in 2 ** np.arange(7, 20):
        theirs = time_peer("ls_spa", "shapley", frame, options.limit, samples, 1)
        if theirs.answer is None or miss(theirs.answer) < SHARE_ERROR:
            break
    on_all_cores = time_peer("ls_spa", "shapley", frame, options.limit, samples, -1)
    theirs = min(theirs, on_all_cores, key=lambda timed: timed.seconds)
    if theirs.answer is not None:
        note += f", ls-spa's by {miss(theirs.answer):.1g} with {samples:,} pairs of orderings"
    row = beside(case, ours, "ls-spa", theirs, lambda a, b: miss(a) < 2 * SHARE_ERROR > miss(b))
    yield replace(row, target="≥ 10", note=note)


def fit(options: Options) -> Iterator[Row]:
    rows, terms = options.size((2_000_000, 30), (5000, 5))
    frame = simulated("half-true", terms, rows, options.seed)

    def table() -> np.ndarray:
        columns = ["estimate", "std_error", "t", "p", "ci_low", "ci_high"]
        return rr.Analysis(frame, "y").fit().table[columns].to_numpy().T.ravel()

    case, ours = f"Regression table, {rows:,} rows by {terms}", warm(table)
    tracemalloc.start()
    table()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    row = alone(case, ours)
    if installed("statsmodels"):
        theirs = time_peer("statsmodels", "table", frame, options.limit)
        row = beside(case, ours, "statsmodels", theirs, partial(equal, rtol=1e-6), "≥ 8")
    yield replace(row, note=f"allocates {peak / frame.memory_usage().sum():.0%} of the data's size")


def process(options: Options) -> Iterator[Row]:
    """Here the ratio is regreport's time over that of the imports, so less is better."""

    def row(case: str, ours: Timed, target: str, correct: bool) -> Row:
        ratio = ours.seconds / imports.seconds
        return Row(case, ours.seconds, "imports alone", imports, ratio, target, correct)

    imports = warm(partial(python, "-c", IMPORTS))
    with tempfile.TemporaryDirectory() as folder:
        data, html, pdf = (Path(folder, name) for name in ("data.csv", "out.html", "out.pdf"))
        arguments = ["render", data, "--response", "y", "-o", html, "-o", pdf]
        render = partial(python, "-m", "regreport", *arguments)
        for terms, target in options.size({35: "≤ 15", 15: "≤ 5"}, {4: ""}).items():
            simulated("ratings", terms, ROWS, options.seed).to_csv(data, index=False)
            ours = warm(render)
            written = html.stat().st_size > 0 and pdf.read_bytes().startswith(b"%PDF")
            yield row(f"Whole process, HTML and PDF, {terms} terms", ours, target, written)
        first = fastest(partial(render, NUMBA_CACHE_DIR=str(Path(folder, "cache"))), runs=1)
        yield row("The first run ever, with compilation", first, "≤ 30", NOTICE in first.answer)


def bootstrap(options: Options) -> Iterator[Row]:
    terms, resamples = options.size((10, 1000), (4, 200))
    frame = simulated("ratings", terms, ROWS, options.seed)

    def agree(table: pd.DataFrame, theirs: np.ndarray) -> bool:
        lmg, widths = theirs.reshape(2, -1)
        return equal(table["lmg"], lmg) and equal(table["lmg_high"] - table["lmg_low"], widths, 0.3)

    ours = warm(
        lambda: rr.Analysis(frame, "y", resamples=resamples).importance(intervals=True).table
    )
    case = f"{resamples:,} resamples, {terms} terms"
    if installed("relaimpo"):
        theirs = time_peer("relaimpo", "bootstrap", frame, options.limit, resamples)
        row = beside(case, ours, "boot.relimp", theirs, agree, "≥ 300")
        yield replace(row, note="equal estimates; interval widths within 30%")
    else:
        yield alone(case, ours)


def beal(options: Options) -> Iterator[Row]:
    rows = options.size(1000, 100)
    ours, case = (
        warm(lambda: rr.studies.beal(rows, options.seed).table),
        f"Beal's study, n = {rows}",
    )
    if not installed("statsmodels"):
        yield alone(case, ours)
        return
    truths = options.size([["x1"], ["x3", "x5", "x8"], ["x1", "x2", "x4", "x6", "x9"]], [["x1"]])
    frames = [rr.datasets.beal(rows, options.seed, terms=terms) for terms in truths]
    listings = [rr.Analysis(frame, "y", intercept="both").subsets().table for frame in frames]
    sse = np.concatenate([np.sort(listing["sse"]) for listing in listings])
    together = pd.concat([frames[0].drop(columns="y"), *(frame["y"] for frame in frames)], axis=1)
    theirs = time_peer("statsmodels", "subset_loop", together, options.limit)
    theirs = replace(theirs, seconds=theirs.seconds * 2046 / len(truths))
    peer = f"statsmodels, scaled from {len(truths)} of 2,046 true models"
    row = beside(case, ours, peer, theirs, lambda _, loop: equal(sse, loop, 1e-6), "≥ 100")
    yield replace(row, note="every subset's SSE checked for those models")


def harder(options: Options) -> Iterator[Row]:
    """Weights, categorical terms and ill-conditioned data, for regreport alone."""
    for design in ("ratings", "weighted", "categorical", "ill-conditioned"):
        yield from _harder(design, options)


def _harder(design: str, options: Options) -> Iterator[Row]:
    def analyses(terms: int) -> Callable[[], rr.Analysis]:
        frame = simulated(design, terms, ROWS, options.seed)
        return partial(rr.Analysis, frame, "y", weights="weight" if "weight" in frame else None)

    def shares(title: str, terms: int, **how: bool) -> Row:
        analysis = analyses(terms)
        ours = warm(lambda: analysis().importance(**how).table)
        adds_up = equal(ours.answer["lmg"].sum(), analysis().fit().criteria["r2"])
        return alone(f"{title}, {design}, {terms} terms", ours, adds_up, "checked to sum to R²")

    yield shares("Exact importance", options.size(24, 6), exact=True)
    yield shares("Sampled importance", options.size(100, 8), exact=False)
    yield shares("Importance with intervals", options.size(35, 4), intervals=True)
    terms = options.size(50, 6)
    analysis = analyses(terms)
    ours = warm(lambda: analysis().subsets(best=1).proven)
    note = "proven" if ours.answer else "not proven"
    yield alone(f"Best of each size, {design}, {terms} terms", ours, note=note)


def reports(options: Options) -> Iterator[Row]:
    """Four formats from Python, on large problems and with every feature on."""

    def timed(case: str, frame: pd.DataFrame, **settings: Any) -> Row:
        formats = (".html", ".pdf", ".pptx", ".xlsx")
        ours = fastest(lambda: rr.Analysis(frame, "y", **settings).report().render(*formats))
        return alone(f"Report, {case}", ours)

    for rows, terms in options.size([(1000, 50), (2000, 200), (2_000_000, 20)], [(200, 4)]):
        yield timed(f"{rows:,} rows by {terms}", simulated("ratings", terms, rows, options.seed))
    for rows, terms in options.size([(1000, 15), (20_000, 35)], [(400, 4)]):
        frame, random = (
            simulated("categorical", terms, rows, options.seed),
            np.random.default_rng(0),
        )
        frame = frame.mask((random.random(frame.shape) < 0.15) & (frame.columns != "y")).assign(
            weight=random.lognormal(0, 0.5, rows),
            household=np.arange(rows) // 2,
            wave=np.arange(rows) * 4 // rows,
        )
        case = f"{rows:,} rows by {terms}: weights, clusters, categories, imputation, 4 waves"
        yield timed(case, frame, weights="weight", cluster="household", missing="impute", by="wave")


JOBS = {
    job.__name__: job
    for job in (
        importance,
        subsets,
        stepping,
        sampled,
        fit,
        process,
        bootstrap,
        beal,
        harder,
        reports,
    )
}
