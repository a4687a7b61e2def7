"""The importance measures of other tools: Johnson, first, last, Pratt and conditional dominance."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.errors import UndefinedError
from regreport.kernels.gains.orderings import exact_gains
from regreport.kernels.reorder import whitened
from regreport.kernels.steps import StepwiseFits
from regreport.result import Result, result
from regreport.stats.linear.space import Family
from regreport.stats.problem import Problem, remembered
from regreport.stats.analyses.importance import EXACT_BY_DEFAULT, sharing_family


@result
class Alternatives(Result):
    """A row per term that is not forced, in units of R².

    `johnson` and `pratt` each add up to the R² that these terms add, so they have shares, though
    Pratt's can be negative. `first` and `last` add up to nothing in particular.
    """

    table: pd.DataFrame
    problem: Problem


@result
class Dominance(Result):
    """A row per term that is not forced, and a column per number of other such terms in the model.

    A cell is the mean gain in R² from adding the term. A row's mean is the term's LMG.
    """

    table: pd.DataFrame
    problem: Problem

    @property
    def dominates(self) -> pd.DataFrame:
        """Whether the row's term adds more than the column's at every size."""
        gains, terms = self.table.to_numpy(), self.table.index
        return pd.DataFrame((gains[:, None] > gains).all(axis=2), terms, terms)


@remembered
def alternatives(problem: Problem) -> Alternatives:
    family = sharing_family(problem)
    widths, unit = family.widths, whitened(family.triangles[0], family.widths)
    predictors, response = unit[:-1, :-1], unit[:-1, -1]
    starts = widths.cumsum() - widths
    correlations = response @ predictors
    everything = np.ones((1, len(widths)), bool)
    gains = {
        "johnson": _johnson(predictors, response, starts),
        "first": np.add.reduceat(correlations**2, starts),
        "last": StepwiseFits(family.triangles, widths).toggles(everything)[0][0],
        "pratt": np.add.reduceat(np.linalg.solve(predictors, response) * correlations, starts),
    }
    columns = {name: gain * _unexplained(family) for name, gain in gains.items()}
    for name in ("johnson", "pratt"):
        columns[f"{name}_share"] = gains[name] / (response @ response or 1)
    return Alternatives(table=pd.DataFrame(columns, _terms(problem)), problem=problem)


@remembered
def dominance(problem: Problem) -> Dominance:
    family = sharing_family(problem)
    count = len(family.widths)
    if count > EXACT_BY_DEFAULT:
        raise UndefinedError(
            f"Conditional dominance visits every subset, so it stops at {EXACT_BY_DEFAULT} terms, "
            f"and there are {count}. Join some with groups, or use lmg in importance(), which is "
            "its mean over the sizes."
        )
    gains = exact_gains(family.triangles, family.widths, by_size=True).lmg_by_size
    assert gains is not None
    sizes = pd.RangeIndex(count, name="other_terms")
    table = pd.DataFrame(gains[0] * _unexplained(family), _terms(problem), sizes)
    return Dominance(table=table, problem=problem)


def _johnson(predictors: Floats, response: Floats, starts: Ints) -> Floats:
    """Regress on the nearest orthonormal columns, and hand each one's R² back by its loadings.

    A wide term's stand-ins are handed back as one, along their fitted direction. Squaring column
    by column would make the weights depend on the reference level.
    """
    left, singular, right = np.linalg.svd(predictors)
    loadings, slopes = right.T * singular @ right, response @ left @ right
    handed = np.add.reduceat(loadings * slopes, starts, axis=1)
    return np.add.reduceat(np.sum(handed**2, axis=1), starts)


def _unexplained(family: Family) -> float:
    """The share of the total sum of squares that the forced terms leave."""
    return float((family.base_sse / family.yardstick.sst)[0, 0])


def _terms(problem: Problem) -> pd.Index:
    return pd.Index(problem.named(~problem.forced), name="term")
