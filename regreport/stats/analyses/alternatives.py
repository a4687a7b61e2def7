"""The importance measures of other tools: Johnson, first, last, Pratt and conditional dominance."""

import pandas as pd

from regreport.errors import UndefinedError
from regreport.result import result
from regreport.stats.analyses.importance import EXACT_BY_DEFAULT, importance_space
from regreport.stats.problem import Problem, ProblemResult, remembered


@result
class Alternatives(ProblemResult):
    """A row per term that is not forced, in units of R².

    `johnson` and `pratt` each add up to the R² that these terms add, so they have shares, though
    Pratt's can be negative. `first` and `last` add up to nothing in particular.
    """


@result
class Dominance(ProblemResult):
    """A row per term that is not forced, and a column per number of other such terms in the model.

    A cell is the mean gain in R² from adding the term. A row's mean is the term's LMG.
    """

    @property
    def dominates(self) -> pd.DataFrame:
        """Whether the row's term adds more than the column's at every size."""
        gains, terms = self.table.to_numpy(), self.table.index
        return pd.DataFrame((gains[:, None] > gains).all(axis=2), terms, terms)


@remembered
def alternatives(problem: Problem) -> Alternatives:
    columns = importance_space(problem).other_gains()
    return Alternatives(table=pd.DataFrame(columns, _terms(problem)), problem=problem)


@remembered
def dominance(problem: Problem) -> Dominance:
    space = importance_space(problem)
    count = len(space.widths)
    if count > EXACT_BY_DEFAULT:
        raise UndefinedError(
            f"Conditional dominance visits every subset, so it stops at {EXACT_BY_DEFAULT} terms, "
            f"and there are {count}. Join some with groups, or use the LMG importance, which is "
            "its mean over the sizes."
        )
    gains = space.gains(by_size=True).lmg_by_size
    assert gains is not None
    sizes = pd.RangeIndex(count, name="other_terms")
    table = pd.DataFrame(gains[0] * (space.base_loss / space.null_loss), _terms(problem), sizes)
    return Dominance(table=table, problem=problem)


def _terms(problem: Problem) -> pd.Index:
    return pd.Index(problem.named(~problem.forced), name="term")
