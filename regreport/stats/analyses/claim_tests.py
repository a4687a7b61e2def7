"""The test that decides whether there is anything to rank."""

import math
from dataclasses import dataclass

import numpy as np

from regreport.stats.inference.distributions import SIGNIFICANCE, f_log_p_value
from regreport.stats.inference.estimation import estimate
from regreport.stats.problem import Problem, remembered
from regreport.stats.analyses.fit import criteria_of


@dataclass(frozen=True)
class OverallTest:
    """Of all the terms that are not forced, given those that are and an intercept."""

    p: float
    """NaN where the design leaves no degrees of freedom."""
    r2: float
    """Of the full model."""
    added_r2: float
    """The part of it that the forced terms leave to the others."""

    @property
    def testable(self) -> bool:
        return not math.isnan(self.p)

    @property
    def passes(self) -> bool:
        return self.p < SIGNIFICANCE


@remembered
def overall_test(problem: Problem) -> OverallTest:
    """Forced terms are not tested: a strong one must not vouch for a ranking of noise."""
    fitted = estimate(problem, problem.names, True)
    slopes = fitted.solution.inverse[1:][np.repeat(~problem.forced, problem.widths)]
    span = np.linalg.qr((slopes / np.linalg.norm(slopes, axis=1, keepdims=True)).T)[0].T
    r2, forced_r2 = (
        criteria_of(problem, names, True)["r2"]
        for names in (problem.names, problem.named(problem.forced))
    )
    return OverallTest(float(np.exp(f_log_p_value(*fitted.test(span)))), r2, r2 - forced_r2)
