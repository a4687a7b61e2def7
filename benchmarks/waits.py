"""What a user waits for. A ratio here is regreport's time over a reference's, so less is better."""

import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from designs import simulated, wide_tracker
from jobs import IMPORTS, ROWS, Options, Row, alone, equal, python, warm
from timing import Timed, fastest

import regreport as rr
from regreport.cli.flags import flag_words

USUAL_TRACKER = {"respondents": 2400, "drivers": 8, "brands": 5, "waves": 6}


def against(
    case: str, ours: Timed, peer: str, theirs: Timed, most: str, correct: Any = None
) -> Row:
    ratio = ours.seconds / theirs.seconds
    return Row(case, ours.seconds, peer, theirs, ratio, most and f"≤ {most}", correct)


@cache
def _imports() -> Timed:
    return _process(partial(python, "-c", IMPORTS))


def _process(run: Callable[[], Any]) -> Timed:
    """The quicker of two runs, after one that fills the caches."""
    run()
    return min((fastest(run, runs=1) for _ in range(2)), key=lambda timed: timed.seconds)


def _rendered(frame: pd.DataFrame, suffix: str, **options: Any) -> Timed:
    """The whole process, from a CSV file. The answer is the start of the file that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        data, output = Path(folder, "data.csv"), Path(folder, f"report{suffix}")
        frame.to_csv(data, index=False)
        arguments = ["render", data, *flag_words(options), "-o", output]
        timed = _process(partial(python, "-m", "regreport", *arguments))
        return Timed(timed.seconds, output.read_bytes()[:4])


@cache
def _default_pdf(options: Options, terms: int) -> Timed:
    frame = simulated("ratings", terms, 2 * ROWS if terms > 100 else ROWS, options.seed)
    return _rendered(frame, ".pdf", response="y")


def usage(options: Options) -> Iterator[Row]:
    ours = warm(partial(python, "-m", "regreport", "--help"))
    yield against("`regreport --help`", ours, "imports alone", _imports(), "0.4")


def csv(options: Options) -> Iterator[Row]:
    rows, terms = options.size((1_000_000, 20), (5000, 4))
    for design, cells in {"half-true": "decimals", "ratings": "ratings"}.items():
        frame = simulated(design, terms, rows, options.seed).round(4)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "data.csv")
            pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path)
            ours = warm(partial(_estimates, path))
            theirs = warm(partial(pyarrow.csv.read_csv, path))
        case = f"A fit from a CSV file of {cells}, {rows:,} rows by {terms}"
        correct = equal(ours.answer, _estimates(frame))
        yield against(case, ours, "Arrow's read", Timed(theirs.seconds, ""), "2.5", correct)


def _estimates(data: Any) -> pd.Series:
    return rr.Analysis(data, "y").fit().table["estimate"]


def pdf(options: Options) -> Iterator[Row]:
    for terms, most in options.size({15: "2.5", 150: "8"}, {4: ""}).items():
        ours, case = _default_pdf(options, terms), f"Whole process, default PDF, {terms} terms"
        yield against(case, ours, "imports alone", _imports(), most, ours.answer == b"%PDF")


def slides(options: Options) -> Iterator[Row]:
    """Each run renders other data, because Typst remembers what it has set."""
    terms = options.size(15, 4)
    frames = [simulated("ratings", terms, ROWS, options.seed + run) for run in range(4)]
    reports = [rr.Analysis(frame, "y").report() for frame in frames]

    def rendering(suffix: str) -> Timed:
        runs = [fastest(partial(report.render, suffix), runs=1) for report in reports]
        return min(runs[1:], key=lambda timed: timed.seconds)

    case = f"Slides, {terms} terms"
    yield against(f"{case}, rendering alone", rendering(".pptx"), "the PDF", rendering(".pdf"), "2")
    ours = _rendered(frames[0], ".pptx", response="y")
    yield against(f"{case}, whole process", ours, "the PDF", _default_pdf(options, terms), "2")


def tracker(options: Options) -> Iterator[Row]:
    sizes = options.size((5000, 10, 21, 12), (600, 3, 3, 3))
    wide, settings = rr.datasets.tracker(*sizes, options.seed), rr.datasets.TRACKER_OPTIONS
    terms = options.size(15, 4)
    frame, peer = simulated("ratings", terms, ROWS, options.seed), f"default PDF, {terms} terms"
    case = "Deck of {:,} respondents, {} brands, {} drivers and {} waves".format(*sizes)

    ours = _rendered(wide, ".pptx", **settings, focus="Alder")
    yield against(f"{case}, whole process", ours, peer, _default_pdf(options, terms), "5")
    ours = warm(lambda: rr.Analysis(wide, **settings).report(focus="Alder").render(".pptx"))
    theirs = warm(lambda: rr.Analysis(frame, "y").report().render(".pdf"))
    yield against("The same, from Python", ours, peer, theirs, "")
    unsplit = settings | {"by": None, "wave": None}
    theirs = warm(lambda: rr.Analysis(wide, **unsplit).report().render(".pdf"))
    yield against("The same", ours, "default PDF of its ratings, unsplit", theirs, "5")


def features(options: Options) -> Iterator[Row]:
    """At the usual size, and at ten times each of its dimensions in turn. Each step runs once."""
    usual = options.size(USUAL_TRACKER, {"respondents": 600, "drivers": 3, "brands": 2, "waves": 2})
    growth = options.size(10, 2)
    _steps(usual, options.seed)  # compiles the kernels, or loads them
    first = _steps(usual, options.seed)
    size = ", ".join(f"{count:,} {name}" for name, count in usual.items())
    yield from (alone(f"{step}: {size}", timed) for step, timed in first.items())
    for name, count in usual.items():
        size = f"{growth * count:,} {name}"
        try:
            steps = _steps(usual | {name: growth * count}, options.seed)
        except rr.RegreportError as error:
            yield Row(size, note="refused: " + " ".join(error.reason.split()))
            continue
        for step, timed in steps.items():
            yield against(f"{step}: {size}", timed, "the usual size", first[step], "")


def _steps(sizes: dict[str, int], seed: int) -> dict[str, Timed]:
    """A step's time leaves out what earlier steps have worked out for it."""
    wide = wide_tracker(**sizes, seed=seed)
    pattern = {"response": "y_{brand}", "predictors": ["x*_{brand}"]}
    by_brand = cache(lambda: rr.Analysis(wide, **pattern, by="brand", weights="weight"))
    by_wave = cache(lambda: by_brand().replace(wave="date", period="month"))
    report = cache(lambda: by_wave().report())
    steps = {
        "Stacking and a fit": lambda: by_brand().fit(),
        "Scores by brand": lambda: by_brand().scores().table,
        "What-if": lambda: by_brand().what_if().table,
        "Scores by brand and wave": lambda: by_wave().scores().table,
        "Composing the report": report,
        "Word": lambda: report().render(".docx"),
        "Slides": lambda: report().render(".pptx"),
    }
    return {step: Timed(fastest(work, runs=1).seconds, "") for step, work in steps.items()}


JOBS = {job.__name__: job for job in (usage, csv, pdf, slides, tracker, features)}
