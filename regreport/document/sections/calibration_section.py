"""The checks of a logistic or ordinal fit: calibration, and proportional odds."""

import numpy as np
import pandas as pd

from regreport.document.blocks import Block, Figure, Table
from regreport.document.charts import Axis, Chart, Panels, Scatter
from regreport.document.language.bases import sample_note
from regreport.document.language.chances import highest_answer
from regreport.document.language.naming import names_of
from regreport.document.language.wording import agree, amount, p_value, portion, sentences
from regreport.document.parts import Headings, TableColumn, columns_of, figure, notice, table, text
from regreport.document.sections import Draft
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.probabilities import calibration, proportional_odds
from regreport.stats.problem import Problem

TITLE = "Checks of fit"
MOST_PANELS = 3
ODDS_COLUMNS: Headings = {
    "chi_square": ("χ²", "decimal2"),
    "df": ("DF", "count"),
    "p": ("p", "p"),
    "p_holm": ("Holm p", "p"),
}


def write(problem: Problem, options: ReportSpec) -> Draft:
    groups = _spread_thresholds(calibration(problem, problem.names, options.min_base))
    ordinal = problem.model.family == "ordinal"
    within = int(groups["predicted"].round(9).between(groups["low"], groups["high"]).sum())
    headline = (
        "Predicted chances are within the margin of error of what was observed in "
        f"{portion(within, len(groups), 'group')}"
    )
    summary = text(
        "Cases are sorted into groups by the chance that the full model gives them, and each "
        "group’s mean chance is set against what its cases answered.",
        f"Even a true model would leave about {problem.confidence.alpha:.0%} of groups outside "
        "their margins.",
        "Plots of residuals say little of such a response, and are not shown.",
    )
    blocks: list[Block] = [summary, _figure(problem, groups)]
    blocks += _proportional_odds(problem) if ordinal else [_table(problem, groups)]
    return Draft(headline, blocks)


def _spread_thresholds(groups: pd.DataFrame) -> pd.DataFrame:
    """Of many thresholds, those that come nearest to the quartiles of the answers."""
    shares = groups["observed"].groupby(level="at_least").mean()
    if len(shares) <= MOST_PANELS:
        return groups
    quartiles = np.linspace(0, 1, MOST_PANELS + 2)[1:-1]
    return groups.loc[sorted({(shares - share).abs().idxmin() for share in quartiles})]


def _scatter(groups: pd.DataFrame, numbered: bool) -> Scatter:
    across, up = (
        Axis(title=title, format="percent", covers=(0, 1))
        for title in ("Predicted chance", "Observed share")
    )
    x, y = (tuple(groups[name].tolist()) for name in ("predicted", "observed"))
    labels = tuple(map(str, groups.index.get_level_values("group"))) if numbered else None
    counts = None if numbered else tuple(groups["cases"].tolist())
    return Scatter(x=x, y=y, labels=labels, counts=counts, x_axis=across, y_axis=up, diagonal=True)


def _figure(problem: Problem, groups: pd.DataFrame) -> Figure:
    logistic = problem.model.family == "logistic"
    panels = {level: _scatter(own, logistic) for level, own in groups.groupby(level="at_least")}
    titles = tuple(f"An answer of {level:g} or more" for level in panels)
    chart: Chart = Panels(titles=titles, panels=tuple(panels.values()))
    title = "Calibration of the full model"
    if logistic:
        (chart,), title = panels.values(), f"{title}: the chance of {highest_answer(problem)}"
    gap = 100 * (groups["observed"] - groups["predicted"]).abs().max()
    size = f"{amount(gap)} percentage points" if gap >= 0.1 else "under 0.1 of a percentage point"
    return figure(
        problem,
        title,
        chart,
        f"The widest gap between predicted and observed is {size}",
        "Scatter plot of observed shares against predicted chances",
        f"Each point is a group of at least {groups['cases'].min():,} cases, and on the line the "
        "two agree.",
        sample_note(problem, "The groups"),
        problem.sampling.imputed and "The predictors are those of the first imputation.",
    )


def _table(problem: Problem, groups: pd.DataFrame) -> Table:
    headings: Headings = {
        "cases": ("Cases", "count"),
        "predicted": ("Predicted", "percent1"),
        "observed": ("Observed", "percent1"),
        "low": (f"Lower {problem.confidence}", "percent1"),
        "high": (f"Upper {problem.confidence}", "percent1"),
    }
    numbered = TableColumn("Group", groups.index.get_level_values("group"), "count")
    note = "The limits are Wilson’s, for the observed share."
    return table("Calibration by group", [numbered, *columns_of(groups, headings)], note=note)


def _proportional_odds(problem: Problem) -> list[Block]:
    names, alpha = names_of(problem), problem.confidence.alpha
    try:
        tests = proportional_odds(problem, problem.names)
    except UndefinedError as error:
        return [notice("Proportional odds were not tested", names.said(error))]
    p, terms = tests["p"].iloc[0], tests.iloc[1:]
    uneven = terms.index[terms["p_holm"] < alpha].tolist()
    if uneven:
        finding = (
            f"The {agree(uneven, 'effect', 'effects')} of {names.listed(uneven, 3)} "
            f"{agree(uneven, 'differs', 'differ')} from one step of the scale to another"
        )
    elif p < alpha:
        finding = f"Effects differ along the scale ({p_value(p)}), but no one term stands out"
    elif np.isnan(p):
        finding = "Proportional odds cannot be tested in these data"
    else:
        finding = f"There is no clear sign that effects differ along the scale ({p_value(p)})"
    note = sentences(
        "The model gives a term one odds ratio for every step of the scale, and a small p is "
        "evidence against that.",
        bool(uneven or p < alpha)
        and "Read such an odds ratio as an average over the steps. In a large sample the test "
        "detects differences too small to matter.",
        sample_note(problem, "The tests"),
    )
    labels = TableColumn("Term", [tests.index[0], *names.of(terms.index)])
    columns = [labels, *columns_of(tests, ODDS_COLUMNS)]
    return [table("Score tests of proportional odds", columns, finding=finding, note=note)]
