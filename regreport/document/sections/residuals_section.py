"""Residual plots. Cases are counted in the cells of a grid, so none can be read off a point."""

import numpy as np
import pandas as pd
from scipy import special

from regreport.arrays import Floats
from regreport.document.blocks import Figure
from regreport.document.charts import Axis, Guide, Panels, Scatter
from regreport.document.formats import show
from regreport.document.language.bases import base, sample_note
from regreport.document.language.direction import is_binary
from regreport.document.language.wording import (
    agree,
    capital,
    count,
    number,
    portion,
    sentences,
    series,
)
from regreport.document.parts import text
from regreport.document.sections import Draft, NotApplicable
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.problem import Problem, require_error
from regreport.stats.analyses.fit import fit

GRID = 36
QUANTILES = 99
FEWEST_TO_JUDGE = 30
OUTLYING = 3
INFLUENTIAL = 1
UNEVEN_SPREAD = 1.5
SKEWED, HEAVY_TAILED, CURVED = 1.0, 3.0, 0.02
# A pattern must also be this many standard errors from none, or small samples would all have one.
SURE = 3


def write(problem: Problem, options: ReportSpec) -> Draft:
    if problem.source is None:
        raise NotApplicable("A correlation matrix has no rows, so it has no residuals.")
    require_error(problem, problem.intercept)
    rows = fit(problem, problem.names, problem.intercept).sampled_diagnostics()
    rows = rows[np.isfinite(rows["studentized"])]
    if len(rows) < 3:
        raise UndefinedError("Too few cases have a residual to plot.")
    fitted, residuals = rows["fitted"].to_numpy(), rows["studentized"].to_numpy()

    patterns = _patterns(fitted, residuals)
    influential = int((rows["cooks_d"] > INFLUENTIAL).sum())
    if is_binary(problem.response):
        headline = "The residuals fall in two bands, as they must when the response has two values"
    elif len(rows) < FEWEST_TO_JUDGE:
        headline = "There are too few cases to judge the shape of the residuals"
    elif patterns:
        headline = f"The residuals show {series(patterns)}"
    else:
        headline = "The residuals show no marked curve, skew or uneven spread"
    if influential:
        finding = f"{capital(count(influential, 'case'))} {agree(influential, 'has', 'have')} "
        finding += f"a Cook’s distance above {INFLUENTIAL}, enough to move the coefficients"
    else:
        largest = rows["cooks_d"].max()
        distance = show(largest, "decimal3") if largest >= 0.001 else "under 0.001"
        finding = f"No single case dominates the fit: the largest Cook’s distance is {distance}"
    summary = text(_summary(problem, rows, patterns))
    return Draft(headline, [summary, _figure(problem, rows, finding)])


def _patterns(fitted: Floats, residuals: Floats) -> list[str]:
    n = len(residuals)
    if n < FEWEST_TO_JUDGE:
        return []
    z, found = (residuals - residuals.mean()) / residuals.std(), []
    if np.ptp(fitted) > 0:
        x = (fitted - fitted.mean()) / fitted.std()
        bend = x**2 - 1 - np.mean(x**3) * x
        explained = (bend @ z) ** 2 / max(bend @ bend, 1e-9 * n) / n
        if explained > max(CURVED, SURE**2 / n):
            found.append("a curve")
        spreads = z[x <= np.quantile(x, 1 / 3)].std(), z[x >= np.quantile(x, 2 / 3)].std()
        if max(spreads) > min(spreads) * max(UNEVEN_SPREAD, np.exp(SURE * np.sqrt(3 / n))):
            found.append("uneven spread")
    if abs(np.mean(z**3)) > max(SKEWED, SURE * np.sqrt(6 / n)):
        found.append("skew")
    elif np.mean(z**4) - 3 > max(HEAVY_TAILED, SURE * np.sqrt(24 / n)):
        found.append("heavy tails")
    return found


def _summary(problem: Problem, rows: pd.DataFrame, patterns: list[str]) -> str:
    outlying = int((rows["studentized"].abs() > OUTLYING).sum())
    expected = len(rows) * 2 * special.ndtr(-OUTLYING)
    normal = f"about {number(expected)}" if expected >= 1 else "fewer than one"
    scale, binary = problem.response.scale, is_binary(problem.response)
    return sentences(
        f"In the full model, {portion(outlying, len(rows), 'case')} "
        f"{'lie' if outlying > 1 else 'lies'} more than three standard deviations from the fit; "
        f"normal errors would give {normal}.",
        "a curve" in patterns
        and not binary
        and "A straight line misses part of the relationship, so the shares describe only its "
        "linear part.",
        (binary or bool(set(patterns) - {"a curve"}))
        and (
            "The standard errors are design-based, and do not assume an even spread."
            if problem.design_based
            else "The p-values assume normal errors of even spread, so read those near 0.05 with "
            "care."
        ),
        scale is not None
        and not binary
        and "Any diagonal bands come from the steps of the rating scale.",
    )


def _figure(problem: Problem, rows: pd.DataFrame, finding: str) -> Figure:
    residuals, up = rows["studentized"].to_numpy(), Axis(title="Studentised residual")
    zero = (Guide(axis="y", at=0),)

    def against(column: str, title: str) -> Scatter:
        cells = np.c_[_snapped(rows[column].to_numpy()), _snapped(residuals)]
        points, counts = np.unique(cells, axis=0, return_counts=True)
        x, y = map(tuple, points.T.tolist())
        return Scatter(
            x=x, y=y, counts=counts.tolist(), x_axis=Axis(title=title), y_axis=up, guides=zero
        )

    steps = min(QUANTILES, len(rows))
    levels = (np.arange(steps) + 0.5) / steps
    normal = Scatter(
        x=special.ndtri(levels).round(2).tolist(),
        y=np.quantile(residuals, levels, method="hazen").round(1).tolist(),
        x_axis=Axis(title="Normal quantile"),
        y_axis=up,
        diagonal=True,
    )
    sampled = sample_note(problem, "Plots and counts")
    return Figure(
        finding=finding + (sampled and " (in a sample of the cases)"),
        title="Residuals of the full model",
        alt=f"Residuals against fitted values, normal quantiles and leverage. {finding}.",
        chart=Panels(
            titles=("Against the fit", "Against the normal", "Against leverage"),
            panels=(against("fitted", "Fitted value"), normal, against("leverage", "Leverage")),
        ),
        base=base(problem),
        note=sentences(
            "Cases are grouped on a grid, and darker points stand for more of them.",
            sampled,
            not sampled
            and len(rows) < problem.tally.cases
            and "A case that alone decides a coefficient has no residual, and is left out.",
            len(problem.factors) > 1 and "The residuals are those of the first imputation.",
        ),
    )


def _snapped(values: Floats) -> Floats:
    """To a grid of round steps whose lines owe nothing to any one case."""
    span = np.ptp(values) or abs(values[0]) or 1
    power = 10 ** np.floor(np.log10(span / GRID))
    step = power * next(size for size in (1, 2, 2.5, 5, 10) if size * power >= span / GRID)
    return np.round(values / step) * step + 0.0
