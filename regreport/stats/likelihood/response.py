"""The levels of a yes/no or ordered response."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.terms import Rows
from regreport.errors import SpecError
from regreport.stats.problem import Problem

MOST_LEVELS = 30
NO_INTERCEPT = (
    "A logistic or ordinal model always has an intercept.",
    "Leave out the option intercept, or set family='linear'.",
)


class ResponseLevels(NamedTuple):
    """In rising order."""

    levels: Floats
    weights: Floats
    cases: Floats


def read_levels(problem: Problem, family: str) -> ResponseLevels:
    """Raises `SpecError` if the family does not suit the response or the other options."""
    if problem.spec.intercept is not True:
        raise SpecError(*NO_INTERCEPT)
    if problem.response.logged:
        raise SpecError("A logistic or ordinal response takes no transform.", "Leave it out.")
    source, name = problem.require_rows(f"{family} model"), problem.response.name
    blocks = source.map("Counting the answers", partial(_tally, source.frequencies))
    tally = pd.concat(blocks).groupby(level=0).sum()
    if len(tally) > MOST_LEVELS:
        raise SpecError(
            f"The response {name!r} has more than {MOST_LEVELS} different values, too many for "
            f"family={family!r}.",
            "Use family='linear', or merge its values with recode.",
        )
    if family == "logistic" and len(tally) > 2:
        raise SpecError(
            f"A logistic model needs a response with two values, and {name!r} has {len(tally)}.",
            f"Use family='ordinal', or make it yes or no, as in recode={{{name!r}: 'top2'}}.",
        )
    return ResponseLevels(tally.index.to_numpy(), *tally.to_numpy(float).T)


def _tally(frequencies: bool, rows: Rows) -> pd.DataFrame:
    levels, places = np.unique(rows.values[-1], return_inverse=True)
    weights = np.bincount(places, rows.weights)
    cases = weights if frequencies else np.bincount(places)
    return pd.DataFrame(np.c_[weights, cases], levels).head(MOST_LEVELS + 1)
