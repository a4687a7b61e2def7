"""The benchmarks of logistic and ordinal models."""

from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean

import numpy as np
import pandas as pd
from designs import answered
from jobs import ROWS, SHARE_ERROR, Options, Row, alone, beside, equal, warm
from timing import installed, time_peer

import regreport as rr

REPORT_FORMATS = (".html", ".pdf", ".pptx", ".xlsx")


def _lmg(frame: pd.DataFrame, family: str) -> pd.Series:
    return rr.Analysis(frame, "y", family=family).importance(exact=True).table["lmg"]


def logistic_importance(options: Options) -> Iterator[Row]:
    for family, terms, fitter in (("logistic", 13, "glm"), ("ordinal", 10, "polr")):
        terms = options.size(terms, 4)
        frame = answered(family, terms, ROWS, options.seed)
        case, ours = f"Exact {family} importance, {terms} terms", warm(partial(_lmg, frame, family))
        if installed("domir"):
            theirs = time_peer("domir", f"dominance_{fitter}", frame, options.limit)
            agree = partial(equal, rtol=1e-5)  # polr's optimiser stops early
            yield beside(case, ours, f"domir with {fitter}", theirs, agree, "≥ 100")
        else:
            yield alone(case, ours)


def _best(frame: pd.DataFrame, criterion: str) -> tuple[np.ndarray, bool]:
    chosen = rr.Analysis(frame, "y", family="logistic").select(criterion)
    return frame.columns[:-1].isin(chosen.terms) * 1.0, chosen.proven


def logistic_subsets(options: Options) -> Iterator[Row]:
    def agree(ours: tuple[np.ndarray, bool], theirs: np.ndarray) -> bool:
        return ours[1] and equal(ours[0], theirs)

    ratios = []
    for terms in options.size((25, 30, 35), (6,)):
        frame = answered("logistic", terms, ROWS, options.seed)
        for criterion in ("sbc", "aic"):
            case = f"Best logistic model by {criterion.upper()}, {terms} terms"
            ours = warm(partial(_best, frame, criterion))
            if installed("BranchGLM"):
                theirs = time_peer("BranchGLM", f"logistic_{criterion}", frame, options.limit)
                yield (row := beside(case, ours, "BranchGLM", theirs, agree))
                ratios.append(row.ratio)
            else:
                yield alone(case, ours, note="proven" if ours.answer[1] else "not proven")
    if ratios:
        yield Row("Their geometric mean", ratio=geometric_mean(ratios), target="≥ 10")


def _report(frame: pd.DataFrame, family: str, formats: tuple[str, ...]) -> pd.DataFrame:
    analysis = rr.Analysis(frame, "y", family=family)
    analysis.report().render(*formats)
    return analysis.importance().table


def logistic_reports(options: Options) -> Iterator[Row]:
    """Beside the linear report of the same rows. The ratio is the logistic time over the linear."""
    for terms in options.size((15, 35), (4,)):
        frame = answered("logistic", terms, ROWS, options.seed)
        for title, formats in (("HTML", REPORT_FORMATS[:1]), ("four formats", REPORT_FORMATS)):
            linear, ours = (
                warm(partial(_report, frame, f, formats)) for f in ("linear", "logistic")
            )
            error, note = _share_error(frame, ours.answer)
            case, ratio = f"Logistic report, {terms} terms, {title}", ours.seconds / linear.seconds
            correct = bool(error <= SHARE_ERROR)
            yield Row(case, ours.seconds, "our linear report", linear, ratio, "≤ 2", correct, note)


def _share_error(frame: pd.DataFrame, table: pd.DataFrame) -> tuple[float, str]:
    if len(table) > 16:
        error = table["theil_share_error"].max()
        return error, f"widest margin of a share {error:.5f}"
    exact = rr.Analysis(frame, "y", family="logistic").importance(exact=True).table
    error = (table["theil_share"] - exact["theil_share"]).abs().max()
    return error, f"shares within {error:.5f} of the exact"


JOBS = {job.__name__: job for job in (logistic_importance, logistic_subsets, logistic_reports)}
