"""Who leads, in the model as asked and in a refit."""

from typing import NamedTuple

import pandas as pd

from regreport.spec import Measure
from regreport.stats.analyses.checks.retests import term_columns, tests_of
from regreport.stats.analyses.importance import importance, leading_measure
from regreport.stats.inference.distributions import holm
from regreport.stats.problem import Problem

NOTABLE_MOVE = 0.05
"""In a share. Less would let two near-equal drivers that change places count as news."""
MOST_EXACT_TERMS = 16
SURE = 0.2
"""The part of alpha at which a refit's leader is tested. Each refit is another chance to err."""


class Shift(NamedTuple):
    """The shares of the terms that are not forced, before and after."""

    before: pd.Series
    after: pd.Series
    measure: Measure
    refit: Problem
    leader: str | None
    """The term with the largest share in the refit, if its link is sure there."""

    @property
    def moves(self) -> pd.Series:
        return self.after - self.before

    @property
    def changes_leader(self) -> bool:
        first = self.before.idxmax()
        if self.leader is None or self.leader == first:
            return False
        return bool(self.moves[self.leader] - self.moves[first] >= 2 * NOTABLE_MOVE)


def shift(problem: Problem, refit: Problem) -> Shift:
    adjusted = "theil_adjusted" in (leading_measure(problem), leading_measure(refit))
    adjustable = all(each.n > len(each.columns) + 1 for each in (problem, refit))
    measure: Measure = "theil_adjusted" if adjusted and adjustable else "theil"
    exact = None if len(refit.terms) <= MOST_EXACT_TERMS else False
    before = importance(problem, None, None).table[f"{measure}_share"]
    after = importance(refit, None, exact).table[f"{measure}_share"]
    after = after.reindex(before.index).fillna(0.0)
    p = pd.Series(holm(tests_of(refit, term_columns(refit)).p), refit.names)
    top = after.idxmax()
    sure = p.get(top, 1.0) < SURE * problem.confidence.alpha
    return Shift(before, after, measure, refit, top if sure else None)
