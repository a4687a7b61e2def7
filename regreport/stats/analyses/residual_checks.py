"""What the full model's residuals show: a curve, uneven spread, skew, outliers, influence."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from regreport.arrays import Floats
from regreport.errors import UndefinedError
from regreport.stats.problem import Problem, remembered

FEWEST_TO_JUDGE = 30
OUTLYING = 3
INFLUENTIAL = 1
UNEVEN_SPREAD, SKEWED, HEAVY_TAILED, CURVED = 1.5, 1.0, 3.0, 0.02
# A pattern must also be this many standard errors from none, or small samples would all have one.
SURE = 3


class ResidualChecks(NamedTuple):
    rows: pd.DataFrame
    """The diagnostics of those rows of the problem's sample that have a residual."""
    patterns: list[str]
    """Of "curve", "uneven_spread", "skew" and "heavy_tails"."""
    influential: int
    outlying: int
    expected_outlying: float
    """If the errors were normal."""
    curved: list[str]
    """The predictors along which the residuals bend, the most marked first."""


@remembered
def residual_checks(problem: Problem) -> ResidualChecks:
    problem.model.require_error(problem.intercept)
    solution, sample = problem.estimate(problem.names, problem.intercept).solution, problem.sample()
    rows = pd.DataFrame(solution.diagnostics(sample.values[0], sample.weights))
    rows = rows[np.isfinite(rows["studentized"])]
    if len(rows) < 3:
        raise UndefinedError("Too few cases have a residual to plot.")
    patterns = _patterns(rows["fitted"].to_numpy(), rows["studentized"].to_numpy())
    curved = _curved(problem, rows) if len(rows) >= FEWEST_TO_JUDGE else []
    return ResidualChecks(
        rows=rows,
        patterns=list(dict.fromkeys(["curve"] * bool(curved) + patterns)),
        curved=curved,
        influential=int((rows["cooks_d"] > INFLUENTIAL).sum()),
        outlying=int((rows["studentized"].abs() > OUTLYING).sum()),
        expected_outlying=len(rows) * 2 * special.ndtr(-OUTLYING),
    )


def _curved(problem: Problem, rows: pd.DataFrame) -> list[str]:
    """Tries each numeric predictor's own square and cube, which a flat fitted line would hide."""
    sample, residuals = problem.sample(), rows["studentized"].to_numpy()
    values = sample.values[0][:-1, rows.index]
    values = values - values.mean(axis=1, keepdims=True)
    values /= np.abs(values).max(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    numeric = [variable for variable in problem.variables if not variable.levels]
    roots = np.ones(len(rows)) if sample.weights is None else np.sqrt(sample.weights[rows.index])
    model = np.vstack([values * roots, roots])
    inverse = np.linalg.pinv(model @ model.T, hermitian=True)
    # The more predictors are tried, the further from none the largest is by chance.
    sure, explained = SURE**2 + 2 * np.log(2 * len(problem.variables)), dict[str, float]()
    for variable in numeric:
        x = values[problem.columns.index(variable.columns[0])]
        for power in (x * x * roots, x * x * x * roots):
            bend = power - inverse @ (model @ power) @ model
            if bend @ bend <= 1e-9 * (power @ power):  # the model has it already
                continue
            bend /= np.linalg.norm(bend)
            effect = bend @ residuals
            # HC3's variance, or uneven spread along a skewed predictor would pass for a curve.
            deleted = (residuals - effect * bend) / np.maximum(1 - bend**2, 1e-10)
            if effect**2 > max(CURVED * (residuals @ residuals), sure * bend**2 @ deleted**2):
                explained.setdefault(variable.name, effect**2)
    return sorted(explained, key=explained.__getitem__, reverse=True)


def _patterns(fitted: Floats, residuals: Floats) -> list[str]:
    n = len(residuals)
    if n < FEWEST_TO_JUDGE:
        return []
    z, found = (residuals - residuals.mean()) / residuals.std(), []
    if np.ptp(fitted) > 0:
        x = (fitted - fitted.mean()) / fitted.std()
        bend = x**2 - 1 - np.mean(x**3) * x  # the part of x² that a line does not fit
        explained = (bend @ z) ** 2 / max(bend @ bend, 1e-9 * n) / n
        if explained > max(CURVED, SURE**2 / n):
            found.append("curve")
        spreads = z[x <= np.quantile(x, 1 / 3)].std(), z[x >= np.quantile(x, 2 / 3)].std()
        if max(spreads) > min(spreads) * max(UNEVEN_SPREAD, np.exp(SURE * np.sqrt(3 / n))):
            found.append("uneven_spread")
    if abs(np.mean(z**3)) > max(SKEWED, SURE * np.sqrt(6 / n)):
        found.append("skew")
    elif np.mean(z**4) - 3 > max(HEAVY_TAILED, SURE * np.sqrt(24 / n)):
        found.append("heavy_tails")
    return found
