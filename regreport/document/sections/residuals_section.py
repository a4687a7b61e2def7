"""Residual plots. Each point is the mean of several cases, so none can be read off."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import special

from regreport.arrays import Floats
from regreport.document.blocks import Figure, Table
from regreport.document.charts import Axis, Guide, Panels, Scatter
from regreport.document.language.bases import base, cases_noun, sample_note
from regreport.document.language.direction import is_binary
from regreport.document.language.naming import column_label, names_of
from regreport.document.language.wording import (
    agree,
    capital,
    count,
    number,
    portion,
    quoted,
    sentences,
    series,
)
from regreport.document.parts import TableColumn, table, text
from regreport.document.sections import Draft, NotApplicable
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.fit import fit
from regreport.stats.analyses.microaggregation import grouped_points
from regreport.stats.analyses.residual_checks import (
    FEWEST_TO_JUDGE,
    INFLUENTIAL,
    ResidualChecks,
    residual_checks,
)
from regreport.stats.problem import Problem

PATTERNS = {
    "curve": "a curve",
    "uneven_spread": "uneven spread",
    "skew": "skew",
    "heavy_tails": "heavy tails",
}
SPREAD = {
    "model": "The p-values assume normal errors of even spread, so read those near {alpha:g} with "
    "care.",
    "design": "The standard errors are design-based, and do not assume an even spread.",
    "robust": "The standard errors are robust, and do not assume an even spread.",
    "newey_west": "The standard errors are Newey and West’s, and do not assume an even spread.",
}


def write(problem: Problem, options: ReportSpec) -> Draft:
    if problem.source is None:
        raise NotApplicable("A correlation matrix has no rows, so it has no residuals.")
    checks = residual_checks(problem)
    rows, patterns, influential = checks.rows, checks.patterns, checks.influential
    if is_binary(problem.response):
        headline = "The residuals fall in two bands, as they must when the response has two values"
    elif len(rows) < FEWEST_TO_JUDGE:
        headline = "There are too few cases to judge the shape of the residuals"
    elif patterns:
        headline = f"The residuals show {series(map(PATTERNS.__getitem__, patterns))}"
    else:
        headline = "The residuals show no marked curve, skew or uneven spread"
    case = cases_noun(problem).removesuffix("s")
    if influential:
        finding = f"{capital(count(influential, case))} {agree(influential, 'has', 'have')} "
        finding += f"a Cook’s distance above {INFLUENTIAL}, enough to move the coefficients"
    else:
        finding = f"No single {case} dominates the fit: no Cook’s distance is above {INFLUENTIAL}"
    summary = text(_summary(problem, checks))
    figure = _figure(problem, rows, finding, options.min_base)
    # These statistics need every row, which for large data is worth it only in a series.
    wanted = problem.sample().complete or problem.sampling.errors == "newey_west"
    tables = [_statistics(problem)] if wanted else []
    return Draft(headline, [summary, figure, *tables])


def _summary(problem: Problem, checks: ResidualChecks) -> str:
    rows, patterns = checks.rows, checks.patterns
    outlying, expected = checks.outlying, checks.expected_outlying
    normal = f"about {number(expected)}" if expected >= 1 else "fewer than one"
    scale, binary = problem.response.scale, is_binary(problem.response)
    return sentences(
        f"In the full model, {portion(outlying, len(rows), cases_noun(problem).removesuffix('s'))} "
        f"{'lie' if outlying > 1 else 'lies'} more than three standard deviations from the fit; "
        f"normal errors would give {normal}.",
        "curve" in patterns and not binary and _curve_sentence(problem, checks),
        (binary or bool(set(patterns) - {"curve"}))
        and SPREAD[problem.sampling.errors].format(alpha=problem.confidence.alpha),
        scale is not None
        and not binary
        and "Any diagonal bands come from the steps of the rating scale.",
    )


def _curve_sentence(problem: Problem, checks: ResidualChecks) -> str:
    if not checks.curved:
        return "The model misses a curve, so the shares describe only the part that it fits."
    along = names_of(problem).listed(checks.curved, 4)
    return (
        f"The model misses a curve in {along}, so the shares describe only the part that it fits."
    )


def _statistics(problem: Problem) -> Table:
    full = fit(problem, problem.names, problem.intercept)
    serial = full.durbin_watson(by_date=True)
    order = quoted(column_label(problem, serial.dates)) if serial.dates else "the file"
    columns = [
        TableColumn("Durbin-Watson D", [serial.d], "decimal3"),
        TableColumn("First-order autocorrelation", [serial.autocorrelation], "decimal3"),
    ]
    with suppress(UndefinedError):
        columns.append(TableColumn("PRESS", [full.press], "number"))
    note = f"Rows are in the order of {order}. D is near 2 if neighbouring rows are independent."
    return table("Residual statistics of the full model", columns, note=note, stub=0)


def _figure(problem: Problem, rows: pd.DataFrame, finding: str, min_base: int) -> Figure:
    residuals, up = rows["studentized"].to_numpy(), Axis(title="Studentised residual")
    zero = (Guide(axis="y", at=0),)

    clusters = problem.sample().clusters
    units = rows.index.to_numpy() if clusters is None else clusters[rows.index]

    def against(values: Floats | pd.Series, title: str, diagonal: bool = False) -> Scatter:
        points, counts = grouped_points(np.c_[values, residuals], units, min_base)
        x, y = map(tuple, points.T.tolist())
        across, guides = Axis(title=title), () if diagonal else zero
        return Scatter(
            x=x,
            y=y,
            counts=tuple(counts),
            x_axis=across,
            y_axis=up,
            guides=guides,
            diagonal=diagonal,
        )

    levels = (rows["studentized"].rank(method="first") - 0.5) / len(rows)
    normal = against(special.ndtri(levels), "Normal quantile", diagonal=True)
    fitted = "Fitted log" if problem.response.logged else "Fitted value"
    sampled = sample_note(problem, "Plots and counts")
    return Figure(
        finding=finding + (sampled and " (in a sample of the cases)"),
        title="Residuals of the full model",
        alt=f"Residuals against fitted values, normal quantiles and leverage. {finding}.",
        chart=Panels(
            titles=("Against the fit", "Against the normal", "Against leverage"),
            panels=(
                against(rows["fitted"], fitted),
                normal,
                against(rows["leverage"], "Leverage"),
            ),
        ),
        base=base(problem),
        note=sentences(
            f"Each point is the mean of neighbouring {cases_noun(problem)}, and darker points "
            "stand for more.",
            sampled,
            not sampled
            and len(rows) < problem.sampling.cases
            and "A case that alone decides a coefficient has no residual, and is left out.",
            problem.sampling.imputed and "The residuals are those of the first imputation.",
        ),
    )
