"""Which links survive the retests: nesting, time order, a few rows and uneven spread."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.errors import DataError, UndefinedError
from regreport.stats.analyses.checks.drift import drift
from regreport.stats.analyses.checks.influence import influence
from regreport.stats.analyses.checks.nesting import nesting
from regreport.stats.analyses.checks.retests import (
    ColumnSets,
    Retest,
    Threat,
    spread_retest,
    term_columns,
    tests_of,
)
from regreport.stats.inference.distributions import holm
from regreport.stats.problem import Problem, remembered

Found = TypeVar("Found")

ALONE = 0.2
"""The part of alpha at which one term's corrected test stands in for a retest's joint test.

One erratic term can swamp a joint test in which others are clear.
"""


def attempt(check: Callable[[Problem], Found | None], problem: Problem) -> Found | None:
    """None where there are no rows, or the model or its refit cannot be tested."""
    if problem.source is None or problem.forced.all():
        return None
    try:
        problem.model.require_error(True)
        return check(problem)
    except (DataError, UndefinedError):
        return None


@dataclass(frozen=True)
class Verdict:
    passes: bool
    """Whether the terms that are not forced pass together, as asked and in every retest."""
    failed: Threat | None
    """The first threat to overturn that, if it held in the model as asked."""
    p: float
    """Of that joint test, in the retest that failed or else as asked."""
    clear: frozenset[str]
    """The terms whose own corrected test passes, as asked and in every retest."""
    doubted: Mapping[str, Threat]
    """The terms that were clear as asked, each with the first threat that undoes it."""
    retested: Mapping[Threat, pd.Series]
    """Each term's uncorrected p-value in each retest that undoes a link."""


def retests(problem: Problem) -> list[Retest]:
    """One for each threat that the data show."""
    found = attempt(drift, problem), attempt(nesting, problem), attempt(influence, problem)
    tried = [*(own.retest for own in found if own), attempt(spread_retest, problem)]
    return [retest for retest in tried if retest]


def objections(problem: Problem, sets: ColumnSets) -> dict[Threat, Floats]:
    """`Retest.objections`, by threat."""
    plain, raised = tests_of(problem, sets), {}
    for retest in retests(problem):
        try:
            raised[retest.threat] = retest.objections(sets, plain)
        except UndefinedError:
            continue
    return raised


@remembered
def verdict(problem: Problem) -> Verdict:
    alpha, free = problem.confidence.alpha, ~problem.forced
    sets = term_columns(problem)
    sets.append(tuple(np.array(problem.columns)[np.repeat(free, problem.widths)]))
    tests = tests_of(problem, sets)
    plain = tests.p
    p, clear = float(plain[-1]), (holm(plain[:-1]) < alpha) & free & (plain[-1] < alpha)
    failed, retested = None, {}
    doubted: dict[str, Threat] = {}
    for threat, raised in objections(problem, sets).items():
        own = np.maximum(plain, raised)
        corrected = holm(own[:-1])
        holds = own[-1] < alpha or np.any(corrected[free] < ALONE * alpha)
        if plain[-1] < alpha and not holds and failed is None:
            failed, p = threat, float(own[-1])
        survives = (corrected < alpha) & holds
        doubted |= dict.fromkeys(problem.named(clear & ~survives), threat)
        clear &= survives
    for retest in retests(problem):
        if retest.threat in doubted.values():
            retested[retest.threat] = pd.Series(retest.tests(sets, tests).p[:-1], problem.names)
    passes = bool(plain[-1] < alpha) and failed is None
    return Verdict(passes, failed, p, frozenset(problem.named(clear)), doubted, retested)
