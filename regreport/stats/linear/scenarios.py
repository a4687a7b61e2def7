"""True models that could have given the data, from the easiest to find to the hardest.

The data leave two things open: which of the weaker terms are real, and how large each effect is.
So the terms that a lenient test keeps are taken twice: with the weakest effect made smaller, and
with every effect made larger. Those that a strict test keeps are taken with larger effects.
"""

from typing import NamedTuple

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.progress import checkpoint
from regreport.stats.inference.distributions import f_log_p_value
from regreport.stats.linear.space import LinearSpace

# Tuned for coverage on simulated designs: benchmarks/recovery.py checks them.
LENIENT, STRICT = 0.4, 0.15
SCENARIOS = ((LENIENT, -2.5), (LENIENT, 2.0), (STRICT, 1.0))
"""The level of the test that picks the terms, and the shift of effects, in standard errors."""
LEAST_EFFECT = 1.0
"""In standard errors for each column. Fitting a smaller effect would worsen predictions."""


class Scenario(NamedTuple):
    """A true model."""

    members: Bools
    """(terms,)"""
    signal: Floats
    """(columns,): the predictors' triangle times the coefficients."""
    noise: float
    """The standard deviation of the errors."""


def scenarios(
    root: Floats, widths: Ints, forced: Bools, n: float, intercept: bool
) -> list[Scenario]:
    """From one triangle, centred if there is an intercept."""
    space = LinearSpace(root[None], widths, forced, n, intercept)
    found = []
    for level, shift in SCENARIOS:
        kept, f = _supported(space, level)
        members = space.with_forced(kept)
        columns = np.repeat(members, widths)
        predictors, response = root[:-1, :-1][:, columns], root[:-1, -1]
        estimates = np.linalg.lstsq(predictors, response)[0]
        sse = np.sum((response - predictors @ estimates) ** 2) + root[-1, -1] ** 2
        df = n - columns.sum() - intercept
        factors = np.ones(len(widths))
        factors[members & ~forced] = _shifted(f[kept], space.widths[kept], df, shift)
        signal = predictors @ (estimates * np.repeat(factors, widths)[columns])
        found.append(Scenario(members, signal, float(np.sqrt(sse / df))))
    return found


def _supported(space: LinearSpace, level: float) -> tuple[Bools, Floats]:
    """The free terms that backward elimination keeps, and every free term's F statistic.

    The weakest term's p-value must be below `level` at the first step, and far below it at later
    ones. A weak term thus stays if nearly all the others are real, and goes if it is merely the
    luckiest of several with no effect.
    """
    stepper, kept = space.stepper(), np.ones(len(space.widths), bool)
    f = np.zeros(len(kept))
    for step in range(1, len(kept) + 1):
        checkpoint()
        f, df = (own[0] for own in stepper.tests(kept[None], np.zeros(1, np.int64)))
        log_p = np.where(kept, f_log_p_value(f, space.widths, df), -np.inf)
        if log_p.max() < np.log(level * (2 / (step + 1)) ** 2):
            break
        kept[log_p.argmax()] = False
    return kept, f


def _shifted(f: Floats, widths: Ints, df: float, shift: float) -> Floats:
    """The factors that move terms' coefficients by `shift` standard errors of their t values.

    Only the weakest is moved down: one missed term is a failure, and that all were overestimated
    at once is far less likely than that one was.
    """
    chi_square = f * widths
    t = np.sqrt(np.maximum(chi_square - (widths - 1), 0))  # each further column adds 1 by chance
    shifts = shift * ((shift > 0) | (f == f.min(initial=np.inf)))
    moved = t + shifts * np.sqrt(1 + t**2 / (2 * df))
    return np.maximum(moved, LEAST_EFFECT * np.sqrt(widths)) / np.sqrt(chi_square)
