"""The confidence level and tail probabilities. scipy.stats is avoided: it is slow to import."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from regreport.arrays import Floats


@dataclass(frozen=True)
class Confidence:
    """The level of every interval and test. It prints as a percentage."""

    level: float = 0.95

    @property
    def alpha(self) -> float:
        """A test passes if p is below this."""
        return round(1 - self.level, 12)

    @property
    def tails(self) -> tuple[float, float]:
        """The quantiles at the ends of an interval."""
        return (1 - self.level) / 2, (1 + self.level) / 2

    def t_critical(self, df: ArrayLike) -> Floats:
        return special.stdtrit(df, self.tails[1])

    def wilson(self, fraction: Floats, base: Floats) -> tuple[Floats, Floats]:
        """Wilson's limits for a fraction of so many effective cases."""
        added = self.t_critical(np.inf) ** 2 / base
        centre = (fraction + added / 2) / (1 + added)
        margin = np.sqrt(added * (fraction * (1 - fraction)).clip(0) + added**2 / 4) / (1 + added)
        return (centre - margin).clip(0), (centre + margin).clip(max=1)

    def __str__(self) -> str:
        return f"{100 * self.level:g}%"


def t_p_value(t: ArrayLike, df: ArrayLike) -> Floats:
    """Two-sided."""
    return 2 * special.stdtr(df, -np.abs(t))


def f_log_p_value(f: ArrayLike, df1: ArrayLike, df2: ArrayLike) -> Floats:
    """The log of F's upper tail, which still ranks strong terms where the tail underflows."""
    with np.errstate(all="ignore"):
        p = special.fdtrc(df1, df2, f)
        if np.isinf(df2).any():  # a chi-square test
            p = np.where(np.isinf(df2), special.chdtrc(df1, np.multiply(f, df1)), p)
            df2 = np.minimum(df2, 1e9)
        if not np.any(p < 1e-290):
            return np.log(p)
        # The incomplete beta function's series is nearly geometric this far into the tail.
        a, b = np.divide(df2, 2), np.divide(df1, 2)
        x = a / (a + b * np.asarray(f))
        leading = a * np.log(x) + b * np.log1p(-x) - np.log(a) - special.betaln(a, b)
        return np.where(p < 1e-290, leading - np.log1p(-x * (a + b) / (a + 1)), np.log(p))


def barnard_rubin_df(
    within: Floats, between: Floats, complete_df: Floats | float, imputations: int
) -> Floats:
    """The degrees of freedom of an estimate that is pooled over imputations."""
    with np.errstate(all="ignore"):
        missing = between / (within + between)
        observed = (1 - 2 / (complete_df + 3)) * complete_df * (1 - missing)
        return 1 / (missing**2 / (imputations - 1) + 1 / observed)


def holm(p_values: Floats) -> Floats:
    """Holm's correction for making all of these tests. NaN is no test."""
    order = np.argsort(p_values)
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * remaining), 1)
    return corrected
