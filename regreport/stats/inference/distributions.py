"""Tail probabilities, from scipy.special because scipy.stats is slow to import."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from regreport.arrays import Floats

CONFIDENCE = 0.95
SIGNIFICANCE = 0.05


def t_p_value(t: ArrayLike, df: ArrayLike) -> Floats:
    """Two-sided."""
    return 2 * special.stdtr(df, -np.abs(t))


def t_critical(df: ArrayLike) -> Floats:
    return special.stdtrit(df, (1 + CONFIDENCE) / 2)


def f_log_p_value(f: ArrayLike, df1: ArrayLike, df2: ArrayLike) -> Floats:
    """The log of F's upper tail, which still ranks strong terms where the tail underflows."""
    with np.errstate(all="ignore"):
        p = special.fdtrc(df1, df2, f)
        if not np.any(p < 1e-290):
            return np.log(p)
        # The incomplete beta function's series is all but geometric this far out.
        a, b = np.divide(df2, 2), np.divide(df1, 2)
        x = a / (a + b * np.asarray(f))
        leading = a * np.log(x) + b * np.log1p(-x) - np.log(a) - special.betaln(a, b)
        return np.where(p < 1e-290, leading - np.log1p(-x * (a + b) / (a + 1)), np.log(p))


def holm(p_values: Floats) -> Floats:
    """Holm's correction for making all of these tests. NaN is no test."""
    order = np.argsort(p_values)
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * remaining), 1)
    return corrected
