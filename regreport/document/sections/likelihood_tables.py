"""What a logistic or ordinal fit shows in place of a linear one's betas and sums of squares."""

import pandas as pd

from regreport.document.blocks import Figure, Table
from regreport.document.charts import Axis, Dots, Guide
from regreport.document.language.chances import highest_answer
from regreport.document.language.naming import names_of
from regreport.document.language.wording import amount, quoted, sentences
from regreport.document.parts import MOST_CHARTED, TableColumn, aligned, dots, figure, table
from regreport.document.sections.effect_plots import straight_slopes
from regreport.stats.analyses.audit import audit
from regreport.stats.analyses.fit import Fit
from regreport.stats.problem import Problem

STEP = "Each is for one more unit of the predictor, or for a category against its reference."


def coefficient_note(problem: Problem) -> str:
    beta = "Beta is the slope per standard deviation, over π/√3."
    if problem.model.family == "logistic":
        return f"Estimates are log odds of {highest_answer(problem)}. {beta}"
    return (
        "Slopes are log odds of a higher answer. A row such as "
        f"{problem.model.intercept_names(True)[0]} is the threshold between two answers. {beta}"
    )


def separated(problem: Problem) -> set[str]:
    """The terms whose estimates are held finite, and so have no size worth quoting."""
    unsettled = (f for f in audit(problem).findings if f.kind in ("separation", "not_converged"))
    return {name for finding in unsettled for name in finding.columns}


def effects_figure(model: Fit, called: str) -> Figure:
    problem, names, slopes = model.problem, names_of(model.problem), straight_slopes(model)
    # Predictors differ in their units, so the standardised coefficient chooses and orders them.
    shown = slopes.loc[slopes["beta"].abs().nlargest(MOST_CHARTED).index]
    first, size = shown.index[0], shown["effect"].iloc[0]
    finding = (
        f"The average effect of {quoted(names.columns[first])} is {amount(size)} percentage points"
    )
    return figure(
        problem,
        f"Average effects on the chance of {highest_answer(problem)} in {called}",
        Dots(
            labels=tuple(names.columns[name] for name in shown.index),
            series=(dots("Effect", shown["effect"], shown["effect_low"], shown["effect_high"]),),
            axis=Axis(title="Percentage points", format="decimal1"),
            guides=(Guide(axis="x", at=0),),
        ),
        finding,
        "Dot chart of average effects",
        STEP,
        len(shown) > 1 and "The largest standardised coefficient comes first.",
        f"Lines are {problem.confidence} intervals, not corrected for the number of terms.",
        len(shown) < len(slopes) and f"The first {len(shown)} of {len(slopes)} are shown.",
        len(slopes) < len(problem.columns_of(model.terms))
        and "A term that has no one coefficient is left off.",
    )


def odds_tables(model: Fit, called: str) -> list[Table]:
    problem, slopes = model.problem, straight_slopes(model)
    if slopes.empty:
        return []
    columns = [TableColumn("Term", [names_of(problem).columns[name] for name in slopes.index])]
    lower, upper = (f"{side} {problem.confidence}" for side in ("Lower", "Upper"))
    for name, heading in (("odds_ratio", "Odds ratio"), ("effect", "Average effect")):
        own = slopes[[name, f"{name}_low", f"{name}_high"]]
        format = aligned(pd.Series(own.to_numpy().ravel()))
        moves = (own[name] - (name == "odds_ratio")).abs()
        if (
            moves.median() >= 0.1
            and own.abs().max(axis=None) < 1e4
            and own[name].abs().min() > 0.01
        ):
            format = "decimal2"
        titles = zip((heading, lower, upper), own, strict=True)
        columns += [TableColumn(title, own[column], format) for title, column in titles]
    note = sentences(
        STEP,
        problem.model.family == "ordinal" and "Odds are those of a higher answer.",
        f"An average effect is the change in the chance of {highest_answer(problem)}, in "
        "percentage points, averaged over the cases.",
    )
    return [table(f"Odds ratios and average effects in {called}", columns, note=note)]


def likelihood_ratio_table(model: Fit, called: str) -> Table:
    problem, test, deviances = model.problem, model.likelihood_ratio, model.anova["deviance"]
    columns = [
        TableColumn("Deviance with no terms", [deviances["Total"]], "decimal2"),
        TableColumn("Deviance", [deviances["Error"]], "decimal2"),
        TableColumn("χ²", [test["chi_square"]], "decimal2"),
        TableColumn("DF", [test["df"]], "count"),
        TableColumn("p", [test["p"]], "p"),
    ]
    note = sentences(
        problem.sampling.has_effective_n and "Deviances are scaled to the effective n.",
        (problem.sampling.has_effective_n or problem.sampling.errors != "model")
        and "χ² is adjusted as the standard errors are, so it is not the fall in deviance.",
    )
    return table(f"Likelihood-ratio test of {called}", columns, note=note, stub=0)


def fit_note(problem: Problem) -> str:
    return sentences(
        "McFadden’s R² is the part of the deviance that the terms remove, and runs lower than a "
        "linear model’s R².",
        problem.model.family == "logistic"
        and "Tjur’s measure is the gap between the two answers’ mean predicted chances.",
        "The c statistic is the share of pairs with different answers that the model orders "
        "rightly.",
    )
