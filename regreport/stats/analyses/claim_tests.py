"""The tests that a claim about the drivers must pass before a report makes it."""

import math
from contextlib import suppress
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.errors import UndefinedError
from regreport.spec import Measure
from regreport.stats.analyses.fit import fit
from regreport.stats.analyses.importance import Importance, importance, ranks
from regreport.stats.analyses.intervals import Intervals, intervals
from regreport.stats.inference.distributions import f_log_p_value
from regreport.stats.problem import Problem, remembered

NOTABLE_CHANCE_R2 = 0.05


class OverallTest(NamedTuple):
    """Of all the terms that are not forced, given those that are and an intercept."""

    p: float
    """NaN where the design leaves no degrees of freedom."""
    passes: bool
    r2: float
    """Of the full model."""
    added_r2: float
    """The part of it that the forced terms leave to the others."""

    @property
    def testable(self) -> bool:
        return not math.isnan(self.p)


@remembered
def overall_test(problem: Problem) -> OverallTest:
    """Forced terms are not tested, or a strong one would let a ranking of noise pass."""
    fitted = problem.estimate(problem.names, True)
    free = np.repeat(~problem.forced, problem.widths)
    slopes = fitted.solution.inverse[fitted.intercepts :][free]
    span = np.linalg.qr((slopes / np.linalg.norm(slopes, axis=1, keepdims=True)).T)[0].T
    r2, forced_r2 = (
        problem.model.statistics(names, True)["r2"]
        for names in (problem.names, problem.named(problem.forced))
    )
    p = float(np.exp(f_log_p_value(*fitted.test(span))))
    return OverallTest(p, p < problem.confidence.alpha, r2, r2 - forced_r2)


def is_overfitted(problem: Problem) -> bool:
    """Whether chance alone gives a notable part of the full model's R²."""
    unexplained = 1 - overall_test(problem).r2
    return unexplained * len(problem.columns) / (problem.sampling.cases - 1) >= NOTABLE_CHANCE_R2


def importance_to_report(problem: Problem) -> Importance:
    """With intervals where there is a ranking to put them on, and resampling can work."""
    result = importance(problem, None, None)
    if len(result.table) > 1 and overall_test(problem).passes:
        with suppress(UndefinedError):
            return intervals(problem, None, None)
    return result


def tested_drivers(result: Importance, measure: Measure) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The result's table with `clear` added, and the terms that are reliably ahead of the rest.

    A link is clear if the overall test passes, and so does the term's own after Holm's correction.
    The table is in order of rank only if the overall test passes.
    """
    problem, frame, column = result.problem, result.table, f"{measure}_share"
    if frame[column].isna().any():
        raise UndefinedError(
            f"The effective base of {problem.n:,.0f} is too small to adjust the shares of "
            f"{len(problem.columns)} coefficients.",
            "Choose another measure.",
        )
    passes, tests = overall_test(problem).passes, fit(problem, problem.names, True).term_tests
    frame["clear"] = (tests["p_holm"] < problem.confidence.alpha) & passes
    if isinstance(result, Intervals):
        frame.update(result.ranking(measure))
    if not passes:
        return frame, ()
    order = ranks(-frame[column].to_numpy(), -frame["theil_bits"].to_numpy()).argsort()
    leaders = result.leaders(measure) if isinstance(result, Intervals) else ()
    return frame.iloc[order], leaders if len(leaders) < len(frame) else ()


def mean_rating(problem: Problem, term: str) -> tuple[float, float]:
    """The mean of the term's columns, and its standard error on the effective n."""
    moments, columns = problem.model.moments(), problem.columns_of([term])
    deviation = float(moments.standard_deviations[columns].mean())
    return float(moments.means[columns].mean()), deviation / problem.n**0.5


def rating_margin(problem: Problem, error: float, comparisons: int) -> float:
    """Bonferroni's margin, without which one of many equal ratings would often seem low."""
    return NormalDist().inv_cdf(1 - problem.confidence.alpha / 2 / comparisons) * error
