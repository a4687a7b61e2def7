"""Belsley, Kuh and Welsch's condition indices and variance proportions."""

import numpy as np
import pandas as pd

from regreport.errors import UndefinedError
from regreport.result import Result, result
from regreport.stats.problem import Problem, fits_exactly

INTERCEPT = "Intercept"


@result
class Collinearity(Result):
    """A row per eigenvalue, largest first: SAS's COLLIN, or if `centered` its COLLINOINT."""

    table: pd.DataFrame
    problem: Problem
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
    fits_exactly(problem, names, intercept or centered)
    columns = problem.columns_of(names)
    labels = [problem.columns[column] for column in columns]
    whole = problem.factor.with_constant()
    matrix = whole[int(centered) :, columns + 1]
    if intercept and not centered:
        matrix, labels = np.c_[whole[:, 0], matrix], [INTERCEPT, *labels]
    if not labels:
        raise UndefinedError("A model with no predictors has no condition indices.")
    unit = matrix / np.linalg.norm(matrix, axis=0)
    _, singular, directions = np.linalg.svd(unit, full_matrices=False)
    variances = (directions / singular[:, None]) ** 2
    table = pd.DataFrame(
        np.c_[singular**2, singular[0] / singular, variances / variances.sum(axis=0)],
        index=pd.RangeIndex(1, len(labels) + 1, name="number"),
        columns=["eigenvalue", "condition_index", *labels],
    )
    return Collinearity(table=table, problem=problem, centered=centered)
