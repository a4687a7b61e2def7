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
DOMINANT = 0.25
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
    if problem.model.family != "linear":
        raise UndefinedError("The checks of residuals are for a linear model.")
    problem.model.require_error(problem.intercept)
    solution, sample = problem.estimate(problem.names, problem.intercept).solution, problem.sample()
    rows = pd.DataFrame(solution.diagnostics(sample.values[0], sample.weights))
    rows = rows[np.isfinite(rows["studentized"])]
    if len(rows) < 3:
        raise UndefinedError("Too few cases have a residual to plot.")
    patterns = _patterns(rows["fitted"].to_numpy(), rows["studentized"].to_numpy())
    bends = _bends(problem, rows) if len(rows) >= FEWEST_TO_JUDGE else {}
    return ResidualChecks(
        rows=rows,
        patterns=["curve"] * bool(bends) + patterns,
        curved=sorted(filter(None, bends), key=bends.__getitem__, reverse=True),
        influential=int((rows["cooks_d"] > INFLUENTIAL).sum()),
        outlying=int((rows["studentized"].abs() > OUTLYING).sum()),
        expected_outlying=len(rows) * 2 * special.ndtr(-OUTLYING),
    )


def _bends(problem: Problem, rows: pd.DataFrame) -> dict[str | None, float]:
    """The part of the residuals that each marked curve explains, by predictor or None for the fit.

    Each numeric predictor's own square and cube are tried, because a flat fit would hide them.
    """
    sample, room = problem.sample(), 1 - rows["leverage"].to_numpy()
    residuals = rows["studentized"].to_numpy() * np.sqrt(room)
    values = np.vstack([sample.values[0][:-1, rows.index], rows["fitted"]])
    values -= values.mean(axis=1, keepdims=True)
    values /= np.abs(values).max(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    roots = np.ones(len(rows)) if sample.weights is None else np.sqrt(sample.weights[rows.index])
    model = np.vstack([values[:-1] * roots, roots])
    inverse = np.linalg.pinv(model @ model.T, hermitian=True)

    places: dict[str | None, int] = {
        own.name: problem.columns.index(own.columns[0])
        for own in problem.variables
        if not (own.levels or own.parents)
    }
    # The more curves are tried, the further from none the largest is by chance.
    sure, found = SURE**2 + 2 * np.log(2 * len(places) + 1), dict[str | None, float]()
    for name, place in (places | {None: -1}).items():
        square = values[place] ** 2 * roots
        for power in (square, square * values[place]) if name else (square,):
            bend = power - inverse @ (model @ power) @ model
            new = bend @ bend > 1e-9 * (power @ power)  # or else the model has it already
            if new and (part := _explained(bend / np.linalg.norm(bend), residuals, room, sure)):
                found.setdefault(name, part)
    return found


def _explained(bend: Floats, residuals: Floats, room: Floats, sure: float) -> float:
    """The part of the residuals along a unit direction, or 0 if it is slight or may be chance."""
    effect = bend @ residuals
    part = effect**2 / (residuals @ residuals)
    # The variance is robust, or uneven spread would pass for a curve. It is safest from the
    # residuals as they are, but a dominant curve would then swell its own variance.
    if part > DOMINANT:
        residuals = (residuals - effect * bend) / np.maximum(room - bend**2, 1e-10)
    return float(part) if part > CURVED and effect**2 > sure * (bend**2 @ residuals**2) else 0.0


def _patterns(fitted: Floats, residuals: Floats) -> list[str]:
    n = len(residuals)
    if n < FEWEST_TO_JUDGE:
        return []
    z, found = (residuals - residuals.mean()) / residuals.std(), []
    if np.ptp(fitted) > 0:
        x = (fitted - fitted.mean()) / fitted.std()
        spreads = z[x <= np.quantile(x, 1 / 3)].std(), z[x >= np.quantile(x, 2 / 3)].std()
        if max(spreads) > min(spreads) * max(UNEVEN_SPREAD, np.exp(SURE * np.sqrt(3 / n))):
            found.append("uneven_spread")
    if abs(np.mean(z**3)) > max(SKEWED, SURE * np.sqrt(6 / n)):
        found.append("skew")
    elif np.mean(z**4) - 3 > max(HEAVY_TAILED, SURE * np.sqrt(24 / n)):
        found.append("heavy_tails")
    return found
