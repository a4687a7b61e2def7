"""Pearson correlations of the model's columns and the response."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.result import Result, result
from regreport.stats.inference.distributions import t_p_value
from regreport.stats.problem import Problem, remembered


@result
class Correlations(Result):
    """The square matrix, with the response last."""

    table: pd.DataFrame
    p_values: pd.DataFrame
    """Two-sided, on the effective n. The diagonal is NaN."""
    problem: Problem


def correlation_matrix(root: Floats) -> Floats:
    """From a centred factor. A constant column, possible without an intercept, gives NaN."""
    with np.errstate(invalid="ignore"):
        unit = root / np.linalg.norm(root, axis=0)
    matrix = np.clip(unit.T @ unit, -1, 1)
    np.fill_diagonal(matrix, 1)
    return matrix


@remembered
def correlations(problem: Problem) -> Correlations:
    matrix, df = correlation_matrix(problem.factor.root), problem.n - 2
    with np.errstate(all="ignore"):
        p_values = t_p_value(matrix * np.sqrt(df / (1 - matrix**2)), df)
    np.fill_diagonal(p_values, np.nan)
    names = [*problem.columns, problem.response.name]
    return Correlations(
        table=pd.DataFrame(matrix, names, names),
        p_values=pd.DataFrame(p_values, names, names),
        problem=problem,
    )
