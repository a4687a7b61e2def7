"""Average effects on a probability, and how well the fitted values tell the answers apart."""

from typing import NamedTuple

import numpy as np
from scipy import special

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows


class TopOdds(NamedTuple):
    """The log odds of the highest answer, in a model's own columns."""

    columns: Ints
    intercept: float
    slopes: Floats
    indicators: list[Ints]
    """The places of the columns of categories and of yes/no answers, by variable."""
    origins: Floats
    """Each such column's lower value: 0, or 1 where the answers are coded 1 and 2."""


def summed_effects(odds: TopOdds, rows: Rows) -> Floats:
    """A row per column: its effect, and the effect's gradient by the intercept and the slopes.

    An indicator's effect is the change from the reference level, and any other's is the slope.
    """
    weights = rows.weights_or_ones
    values = np.vstack([np.ones(len(weights)), rows.values[odds.columns]])
    log_odds = np.append(odds.intercept, odds.slopes) @ values
    chance = special.expit(log_odds)
    density = weights * chance * (1 - chance)
    gradients = np.outer(odds.slopes, values @ (density * (1 - 2 * chance)))
    gradients[:, 1:] += density.sum() * np.eye(len(odds.slopes))
    sums = np.c_[odds.slopes * density.sum(), gradients]
    for places in odds.indicators:
        reference = log_odds - odds.slopes[places] @ (values[places + 1].T - odds.origins[places]).T
        before = special.expit(reference)
        for place in places:
            after = special.expit(reference + odds.slopes[place])
            gradient = values @ (weights * (after * (1 - after) - before * (1 - before)))
            gradient[places + 1] = gradient[0] * odds.origins[places]
            gradient[place + 1] += weights @ (after * (1 - after))
            sums[place] = np.append(weights @ (after - before), gradient)
    return sums


def concordance(fitted: Floats, levels: Ints, weights: Floats) -> float:
    """Of two cases with different answers, the chance that the higher has the higher fitted value.

    A tie counts as a half.
    """
    distinct, ranks = np.unique(fitted.round(12), return_inverse=True)
    table = np.zeros((levels.max() + 1, len(distinct)))
    np.add.at(table, (levels, ranks), weights)
    lower = table.cumsum(axis=0) - table
    pairs = table.sum(axis=1) @ lower.sum(axis=1)
    return float(np.sum(table * (lower.cumsum(axis=1) - lower / 2)) / (pairs or np.nan))


def tjur(fitted: Floats, levels: Ints, weights: Floats) -> float:
    """The mean fitted probability of the yeses, less that of the noes."""
    with np.errstate(invalid="ignore"):
        no, yes = np.bincount(levels, weights * fitted, 2) / np.bincount(levels, weights, 2)
    return float(yes - no)
