"""How each residual resembles the one before it."""

from functools import partial
from typing import NamedTuple

import numpy as np

from regreport.arrays import Floats
from regreport.data.terms import Rows
from regreport.errors import UndefinedError
from regreport.stats.model import Solution, TermNames
from regreport.stats.problem import Problem, remembered


class DurbinWatson(NamedTuple):
    d: float
    """Near 2 if the errors are independent, and near 0 if each follows the last."""
    autocorrelation: float
    """Of the first order."""
    dates: str | None
    """The column that ordered the rows, or None for the order of the file."""


@remembered
def durbin_watson(
    problem: Problem, names: TermNames, intercept: bool, by_date: bool
) -> DurbinWatson:
    """Of the weighted residuals of the first imputation. A frequency repeats its row."""
    source = problem.require_rows("residuals")
    if problem.model.fits_exactly(names, intercept):
        raise UndefinedError("The model fits exactly, so its residuals have no autocorrelation.")
    work = partial(_residuals, problem.estimate(names, intercept).solution, source.frequencies)
    squares = steps = products = 0.0
    last = np.empty(0)
    for residuals, copies in (source.in_time_order if by_date else source.map)("Residuals", work):
        series, last = np.append(last, residuals), residuals[-1:]
        squares += copies @ residuals**2
        steps += np.sum(np.diff(series) ** 2)
        products += series[1:] @ series[:-1] + (copies - 1) @ residuals**2
    dates = source.time_order.column if by_date else None
    return DurbinWatson(float(steps / squares), float(products / squares), dates)


def _residuals(solution: Solution, frequencies: bool, rows: Rows) -> Floats:
    """Each row's weighted residual, and the number of cases that it stands for."""
    residuals = (
        rows.values[-1] - solution.predict(rows.values[solution.columns], solution.effects)[0]
    )
    ones, weights = np.ones(len(residuals)), rows.weights_or_ones
    return np.array([residuals, weights] if frequencies else [residuals * np.sqrt(weights), ones])
