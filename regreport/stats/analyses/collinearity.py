"""Belsley, Kuh and Welsch's condition indices and variance proportions."""

import numpy as np
import pandas as pd

from regreport.errors import UndefinedError
from regreport.result import result
from regreport.stats.model import INTERCEPT
from regreport.stats.problem import Problem, ProblemResult


@result
class Collinearity(ProblemResult):
    """A row per eigenvalue, largest first: SAS's COLLIN, or if `centered` its COLLINOINT."""

    centered: bool

    @property
    def condition_index(self) -> float:
        """The largest one."""
        return float(self.table.iloc[-1, 1])


def collinearity(
    problem: Problem, names: tuple[str, ...], intercept: bool, centered: bool
) -> Collinearity:
    if not centered:
        problem.require_rows("uncentred condition index; ask for centered=True")
    problem.model.fits_exactly(names, intercept or centered)  # raises if it cannot be fitted
    columns, constant = problem.columns_of(names), intercept and not centered
    labels = [INTERCEPT] * constant + [problem.columns[column] for column in columns]
    if not labels:
        raise UndefinedError("A model with no predictors has no condition indices.")
    singular, directions = problem.model.principal_axes(columns, constant, centered)
    variances = (directions / singular[:, None]) ** 2
    table = pd.DataFrame(
        np.c_[singular**2, singular[0] / singular, variances / variances.sum(axis=0)],
        index=pd.RangeIndex(1, len(labels) + 1, name="number"),
        columns=["eigenvalue", "condition_index", *labels],
    )
    return Collinearity(table=table, problem=problem, centered=centered)
