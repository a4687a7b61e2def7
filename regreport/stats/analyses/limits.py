"""Whether the data can bear a search or resampling, and how many resamples to take."""

import math
from dataclasses import replace

import numpy as np

from regreport.errors import UndefinedError
from regreport.stats.inference.resampling import SUBSAMPLE_SHARE, Resampler
from regreport.stats.inference.row_source import SAMPLE_ROWS
from regreport.stats.model import ModelSpace
from regreport.stats.problem import Problem, remembered

MOST_TERMS = 600
MOST_PROVEN_IN_REPORT = 100
MOST_RESAMPLES, FEWEST_RESAMPLES = 1000, 200
USUAL_WORK, MOST_WORK = 1e10, 1.5e12
"""In multiply-adds: what the default number of resamples aims at, and what it may not pass."""
FEWEST_CLUSTERS = 5
SPARE_ROWS = 3


def require_tractable(problem: Problem) -> None:
    """An ordering or a best model costs the cube of the columns, and more terms need more."""
    terms, columns = len(problem.terms), len(problem.columns)
    if terms * columns**3 > MOST_TERMS**4:
        raise UndefinedError(
            f"Importance and subsets take up to {MOST_TERMS} terms, or fewer if they are wide, "
            f"and there are {terms:,} in {columns:,} columns.",
            "Name fewer predictors, or merge categories.",
        )


@remembered
def for_report_searches(problem: Problem) -> Problem:
    """A report makes five searches. With many terms each finds its model long before its proof."""
    many = (~problem.forced).sum() > MOST_PROVEN_IN_REPORT and problem.model.family == "linear"
    return replace(problem, hurried=True) if many else problem


def comparable_space(problem: Problem, intercept: bool) -> ModelSpace:
    """The subsets, if the full model leaves an error by which they can be judged."""
    problem.model.require_error(intercept)
    parameters = len(problem.columns) + intercept
    if problem.n <= parameters:
        raise UndefinedError(
            f"The rows are worth {problem.n:,.0f} independent cases, too few to compare models "
            f"with up to {parameters} parameters.",
            "Use fewer predictors.",
        )
    return problem.space(intercept)


def comparable_spaces(problem: Problem) -> list[ModelSpace]:
    """The subsets with an intercept, those without, or both, as the spec asks."""
    require_tractable(problem)
    intercepts = (True, False) if problem.spec.intercept == "both" else (problem.intercept,)
    return [comparable_space(problem, intercept) for intercept in intercepts]


def resampler_of(problem: Problem) -> Resampler:
    """Raises `UndefinedError` where resampling cannot work."""
    problem.model.require_error(True)
    cases, clusters = problem.sampling.cases, problem.sampling.clusters
    parameters = len(problem.columns) + 1
    if SUBSAMPLE_SHARE * cases < parameters + SPARE_ROWS:
        needed = math.ceil((parameters + SPARE_ROWS) / SUBSAMPLE_SHARE)
        raise UndefinedError(
            f"Resampling a model with {parameters} parameters needs at least {needed} rows, and "
            f"there are {cases}."
        )
    if clusters is not None and clusters < FEWEST_CLUSTERS:
        raise UndefinedError(
            f"Resampling needs at least {FEWEST_CLUSTERS} clusters, and there are {clusters}."
        )
    return Resampler(problem.sample(), problem.spec.seed)


def require_affordable(problem: Problem, work: float, most: float = MOST_WORK) -> None:
    """Keep a default run short. A number of resamples that the user gave is always run."""
    if problem.spec.resamples == "auto" and work > most:
        raise UndefinedError(
            f"With {len(problem.columns):,} columns of predictors, this much resampling would take "
            "longer than a default run should.",
            "Set resamples to a number to run it anyway.",
        )


def asked_count(problem: Problem) -> int | None:
    """The spec's number of resamples, or None where it leaves that to the problem's size."""
    asked = problem.spec.resamples
    if asked in (0, 1):
        raise UndefinedError("Resampling is switched off.", "Set resamples to 'auto' or a number.")
    return None if asked == "auto" else asked


def resample_count(problem: Problem, *, sharing: int = 1) -> int:
    """The spec's number, or one that fits the problem's size when `sharing` problems need one."""
    problem.require_rows("intervals or stability")
    size, rows = len(problem.columns) + 2, min(problem.sampling.cases, SAMPLE_ROWS)
    cost = rows * (size**2 / 2 + 200) + 20 * size**3
    require_affordable(problem, cost * FEWEST_RESAMPLES)
    usual = np.clip(USUAL_WORK / sharing / cost // 100 * 100, FEWEST_RESAMPLES, MOST_RESAMPLES)
    return asked_count(problem) or int(usual)
