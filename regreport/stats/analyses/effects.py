"""The fitted response along one predictor, with the others at their means."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.terms import Variable
from regreport.data.transforms import LINEAR
from regreport.errors import UndefinedError
from regreport.stats.analyses.probabilities import mean_with_limits
from regreport.stats.model import ProbabilityModel, TermNames
from regreport.stats.problem import Problem

STEPS = 40
TRIMMED = 0.01


def predictions(
    problem: Problem, names: TermNames, intercept: bool, columns: Floats
) -> pd.DataFrame:
    """predicted, low and high, in the response's own units, from (the model's columns, rows)."""
    if isinstance(problem.model, ProbabilityModel):
        means = mean_with_limits(problem, names, columns, problem.model.worth)
        return pd.DataFrame(dict(zip(("predicted", "low", "high"), means, strict=True)))
    fitted = problem.estimate(names, intercept)
    predicted, gradients = fitted.solution.predict(columns, fitted.effects)
    variance, df = fitted.variances(gradients.T)
    margin = problem.confidence.t_critical(df) * np.sqrt(variance)
    limits = {"predicted": predicted, "low": predicted - margin, "high": predicted + margin}
    return pd.DataFrame({name: problem.response.in_own_units(v) for name, v in limits.items()})


def effect_curve(
    problem: Problem, names: TermNames, intercept: bool, variable: Variable, min_base: int
) -> pd.DataFrame:
    """`predictions`, indexed by values of a numeric variable in its own units."""
    grid = _grid(problem, variable, min_base)
    columns = np.tile(problem.model.moments().means[:-1, None], len(grid))
    own = [problem.columns.index(column) for column in variable.columns]
    columns[own] = variable.basis.columns(grid) if variable.basis else grid
    used = columns[problem.columns_of(names)]
    return predictions(problem, names, intercept, used).set_axis(pd.Index(grid, name=variable.name))


def _grid(problem: Problem, variable: Variable, min_base: int) -> Floats:
    """Round values between the tails, each of which holds `min_base` cases or more."""
    if variable.curved and variable.basis and LINEAR not in variable.basis.parts:
        raise UndefinedError("Other predictors determine the straight part of this curve.")
    first = problem.sample().values[0][problem.columns.index(variable.columns[0])]
    values = np.sort(variable.in_own_units(first))
    tail = min(max(min_base - 1, int(TRIMMED * len(values))), len(values) - 1)
    low, high = values[tail], values[-1 - tail]
    if low >= high:
        raise UndefinedError("Too few cases differ from the rest to draw the link.")
    power = 10 ** np.floor(np.log10((high - low) / STEPS))
    step = power * next(size for size in (5, 2, 1) if size * power <= (high - low) / STEPS * 1.001)
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step
