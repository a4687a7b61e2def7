"""The tests that a claim about the drivers must pass before a report makes it."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.terms import Variable
from regreport.errors import UndefinedError
from regreport.spec import Measure
from regreport.stats.analyses.checks.between import added_r2
from regreport.stats.analyses.checks.outcome import checks
from regreport.stats.analyses.checks.verdict import retests, verdict
from regreport.stats.analyses.importance import Importance, importance, ranks
from regreport.stats.analyses.intervals import Intervals, intervals
from regreport.stats.analyses.probabilities import likelihood_ratio
from regreport.stats.inference.distributions import f_log_p_value, t_p_value
from regreport.stats.problem import Problem, remembered

NOTABLE_CHANCE_R2 = 0.05
COMMON_LEVEL = 0.05


class OverallTest(NamedTuple):
    """Of all the terms that are not forced, given those that are and an intercept."""

    p: float
    """NaN where the design leaves no degrees of freedom, or separation defeats the test."""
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
    p = float(np.exp(f_log_p_value(*fitted.test_slopes(free))))
    if p >= problem.confidence.alpha and is_too_well_separated(problem):
        p = math.nan
    r2 = problem.model.statistics(problem.names, True)["r2"]
    return OverallTest(p, p < problem.confidence.alpha, r2, added_r2(problem))


@remembered
def is_too_well_separated(problem: Problem) -> bool:
    """Whether a real link separates the answers. Wald's test then fails, however strong it is."""
    if not any(finding.kind == "separation" for finding in problem.model.findings()):
        return False
    return likelihood_ratio(problem, problem.names)["p"] < problem.confidence.alpha


def checked_test(problem: Problem) -> OverallTest:
    """The overall test, which passes only if it also survives the checks."""
    test = overall_test(problem)
    if not test.passes:
        return test
    checked = verdict(problem)
    return test._replace(p=checked.p, passes=False) if checked.failed else test


def is_overfitted(problem: Problem) -> bool:
    """Whether chance alone gives a notable part of the full model's R²."""
    unexplained = 1 - overall_test(problem).r2
    return unexplained * len(problem.columns) / (problem.sampling.cases - 1) >= NOTABLE_CHANCE_R2


def importance_to_report(problem: Problem) -> Importance:
    """With intervals where there is a ranking to put them on, and resampling can work."""
    result = importance(problem, None, None)
    if len(result.table) == 1 or not checked_test(problem).passes:
        return result
    with suppress(UndefinedError):
        if nested := checks(problem).nesting:
            return _in_clusters(result, nested.retest.problem)
        return intervals(problem, None, None)
    return result


def _in_clusters(result: Importance, clustered: Problem) -> Importance:
    """With intervals from resampling whole clusters. The p-values stay those of the tables."""
    resampled = intervals(clustered, None, None)
    if resampled.table["theil_adjusted_share"].isna().any():
        return result
    table = resampled.table.assign(**result.table[["p", "p_rank"]])
    return replace(resampled, table=table, problem=result.problem)


def tested_drivers(result: Importance, measure: Measure) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The result's table with `clear` added, and the terms that are reliably ahead of the rest.

    A link is clear if the overall test passes, and so does the term's own after Holm's correction,
    both as asked and under the checks. The table is in order of rank only if the first passes.
    """
    problem, frame, column = result.problem, result.table, f"{measure}_share"
    if frame[column].isna().any():
        raise UndefinedError(
            f"The effective base of {problem.n:,.0f} is too small to adjust the shares of "
            f"{len(problem.columns)} coefficients.",
            "Choose another measure.",
        )
    passes, checked = checked_test(problem).passes, checks(problem)
    # Where a few rows decide the ranking, nothing may be built on it.
    sound = passes and checked.overturn != "influence"
    frame["clear"] = frame.index.isin(checked.verdict.clear) & sound
    if isinstance(result, Intervals):
        frame.update(result.ranking(measure))
    if not passes:
        return frame, ()
    order = ranks(-frame[column].to_numpy(), -frame["theil_bits"].to_numpy()).argsort()
    leaders = result.leaders(measure) if isinstance(result, Intervals) else ()
    return frame.iloc[order], leaders if len(leaders) < len(frame) else ()


class Gap(NamedTuple):
    """Between two categories, with the other terms held equal."""

    lower: str
    higher: str
    size: float
    widest: bool
    """Whether no gap between the categories compared is wider, clear or not."""
    compared: int


def widest_clear_gap(problem: Problem, variable: Variable, min_base: int) -> Gap | None:
    """Corrected for the number of pairs. Rare categories are passed over as extreme by chance."""
    own = [problem.columns.index(column) for column in variable.columns]
    sample = problem.sample()
    cases = (sample.values[0][own] > 0.5).sum(axis=1)
    cases = np.append(sample.size - cases.sum(), cases)
    common = np.flatnonzero(cases >= max(min_base, COMMON_LEVEL * sample.size))
    if len(common) < 2:
        return None
    pairs = np.array(list(combinations(common, 2)))
    contrasts = (np.eye(len(cases))[pairs[:, 1]] - np.eye(len(cases))[pairs[:, 0]])[:, 1:]
    gaps, p = _contrasts(problem, variable, contrasts)
    for retest in retests(problem):
        comparable = variable in retest.problem.variables and retest.baseline is None
        if comparable and not retest.exempt.issuperset(variable.columns):
            p = np.maximum(p, _contrasts(retest.problem, variable, contrasts, retest.df)[1])
    sizes = np.abs(gaps) * (p * len(pairs) < problem.confidence.alpha)
    if not sizes.any():
        return None
    best = sizes.argmax()
    lower, higher = (variable.levels[at] for at in pairs[best][:: 1 if gaps[best] > 0 else -1])
    return Gap(lower, higher, sizes[best], sizes[best] == np.abs(gaps).max(), len(common))


def _contrasts(
    problem: Problem, variable: Variable, contrasts: Floats, df: float | None = None
) -> tuple[Floats, Floats]:
    """Each row's combination of the variable's coefficients, and its p-value."""
    fitted = problem.estimate(problem.names, True)
    own = [fitted.intercepts + problem.columns.index(column) for column in variable.columns]
    gaps = contrasts @ fitted.coefficients[own]
    variances, own_df = fitted.variances(contrasts @ fitted.solution.inverse[own])
    t = gaps / np.sqrt(np.where(variances > 0, variances, np.nan))
    return gaps, t_p_value(t, own_df if df is None else df)


def rating_margin(problem: Problem, error: float, comparisons: int) -> float:
    """Bonferroni's margin, without which one of many equal ratings would often seem low."""
    return NormalDist().inv_cdf(1 - problem.confidence.alpha / 2 / comparisons) * error
