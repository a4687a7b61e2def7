"""Pearson correlations of the model's columns and the response."""

import numpy as np
import pandas as pd

from regreport.result import copied, result
from regreport.stats.inference.distributions import t_p_value
from regreport.stats.problem import Problem, ProblemResult, remembered


@result
class Correlations(ProblemResult):
    """The square matrix, with the response last."""

    p_values: pd.DataFrame = copied()
    """Two-sided, on the effective n. The diagonal is NaN."""

    @property
    def critical_value(self) -> float:
        """The size beyond which a correlation is significant."""
        df = self.problem.n - 2
        t = float(self.problem.confidence.t_critical(df))
        return t / np.sqrt(df + t**2)


@remembered
def correlations(problem: Problem) -> Correlations:
    matrix, df = problem.model.moments().correlations, problem.n - 2
    with np.errstate(all="ignore"):
        p_values = t_p_value(matrix * np.sqrt(df / (1 - matrix**2)), df)
    np.fill_diagonal(p_values, np.nan)
    names = [*problem.columns, problem.response.name]
    table, tests = (pd.DataFrame(values, names, names) for values in (matrix, p_values))
    return Correlations(table=table, p_values=tests, problem=problem)
