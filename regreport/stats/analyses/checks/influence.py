"""A few rows that move the answer: those with a far-off value, or a large Cook's distance."""

from typing import NamedTuple

import numpy as np

from regreport.arrays import Bools, Floats
from regreport.data.terms import Variable, with_positions
from regreport.stats.analyses.checks.retests import Retest, refit, sampled_rows
from regreport.stats.analyses.checks.shares import Shift, shift
from regreport.stats.problem import Problem, remembered

FEWEST_CASES = 20
MOST_ROWS, ROWS_FOR_EACH = 10, 40
"""A few rows are at most ten, and at most one in forty."""
FAR_OFF = 6
"""In standard deviations of the column's other values."""
NOTABLE_VARIANCE = 1.2
"""The ratio of a column's variance with its far-off values to that without."""
INFLUENTIAL = 0.5


class Influence(NamedTuple):
    rows: int | None
    """How many were left out; None if the data are so large that a sample stood in for them."""
    far_off: tuple[Variable, ...]
    """The variables in which those rows have a far-off value, the worst first."""
    shift: Shift

    @property
    def retest(self) -> Retest | None:
        """A sample would fail tests for its size alone."""
        return Retest("influence", self.shift.refit) if self.rows else None


@remembered
def influence(problem: Problem) -> Influence | None:
    rows, complete = sampled_rows(problem), problem.sample().complete
    size = len(rows.index)
    if size < max(FEWEST_CASES, 2 * len(problem.columns)):
        return None
    few = min(MOST_ROWS, max(size // ROWS_FOR_EACH, 1))
    suspicion, ratios = np.zeros(size), {}
    deviations = problem.model.moments().standard_deviations
    for place, variable in _amounts(problem):
        values = rows.values[place]
        distance = _distances(values, few)
        far = distance > FAR_OFF
        if far.any() or not complete:
            # A sample may lack the far-off value, but the variance of all the rows shows it.
            whole = values.var() if complete else deviations[place] ** 2
            weights = None if complete or rows.weights is None else rows.weights[~far]
            ratio = whole / (np.cov(values[~far], aweights=weights, ddof=0) or np.inf)
            if ratio > NOTABLE_VARIANCE:
                ratios[variable], suspicion = ratio, np.maximum(suspicion, distance * far)
    solution = problem.estimate(problem.names, True).solution
    cooks = np.nan_to_num(solution.diagnostics(rows.values, rows.weights)["cooks_d"])
    suspicion = np.maximum(suspicion, np.minimum(cooks, FAR_OFF) * (cooks > INFLUENTIAL))
    dropped = _largest(suspicion, few)
    if not (dropped.any() or ratios):
        return None
    without = refit(problem, rows.take(np.flatnonzero(~dropped)))
    far_off = tuple(sorted(ratios, key=ratios.__getitem__, reverse=True))
    return Influence(int(dropped.sum()) if complete else None, far_off, shift(problem, without))


def _amounts(problem: Problem) -> list[tuple[int, Variable]]:
    """Each with the position of its first column. A rating or a category has no far-off value."""
    placed = with_positions((*problem.variables, problem.response))
    return [(int(own[0]), v) for v, own in placed if not (v.levels or v.scale or v.parents)]


def _distances(values: Floats, few: int) -> Floats:
    """From the mean, in standard deviations, of the values without a few at each end."""
    inner = np.partition(values, (few, len(values) - few - 1))[few:-few]
    return np.abs(values - inner.mean()) / (inner.std() if np.ptp(inner) else np.inf)


def _largest(values: Floats, count: int) -> Bools:
    chosen = np.zeros(len(values), bool)
    chosen[np.argpartition(-values, count)[:count]] = True
    return chosen & (values > 0)
