"""Brands or segments that differ: the shares again, with `by` entered first."""

from dataclasses import replace
from functools import partial

import numpy as np

from regreport.data.terms import Rows, Term, Variable
from regreport.stats.analyses.checks.retests import refit
from regreport.stats.analyses.checks.shares import Shift, shift
from regreport.stats.inference.row_source import SAMPLE_ROWS
from regreport.stats.problem import Problem, remembered

MOST_SEGMENTS = 200
"""The largest each get a level, and any others share one."""
LEAST_CHANGE = 0.005
"""As a part of what the drivers add to R². Below it the shares are not worked out again."""


@remembered
def within_segments(problem: Problem) -> Shift | None:
    source, by = problem.require_rows("checks"), problem.spec.by
    if by is None or any(variable.name == by for variable in problem.variables):
        return None
    thin = partial(_thinned, min(1.0, SAMPLE_ROWS / problem.sampling.rows), problem.spec.seed)
    rows = Rows.joined(list(source.map("Checking the segments", thin)))
    assert rows.segments is not None
    found, sizes = np.unique(rows.segments, return_counts=True)
    largest = found[np.argsort(-sizes, kind="stable")[:MOST_SEGMENTS]]
    if len(largest) < 2:
        return None
    control = Term(by, by, (Variable(by, by, tuple(map(str, largest))),))
    values = np.vstack([rows.segments == largest[1:, None], rows.values])
    within = refit(problem, replace(rows, values=values), control)
    if abs(added_r2(within) - added_r2(problem)) < LEAST_CHANGE * added_r2(problem):
        return None
    return shift(problem, within)


def added_r2(problem: Problem) -> float:
    """What the terms that are not forced add to those that are."""
    full, forced = (
        problem.model.statistics(names, True)["r2"]
        for names in (problem.names, problem.named(problem.forced))
    )
    return full - forced


def _thinned(share: float, seed: int, rows: Rows) -> Rows:
    if share == 1:
        return rows
    return rows.take(np.flatnonzero(np.random.default_rng(seed).random(len(rows.index)) < share))
