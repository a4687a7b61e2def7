"""The regression tables of the full model and of the chosen one."""

import math

import pandas as pd

from regreport.document.blocks import Block, Figure, Heading, Table
from regreport.document.charts import Axis, Dots, Guide
from regreport.document.formats import Format, show
from regreport.document.language.chances import (
    is_linear,
    r2_name,
    speaks_in_points,
    what_is_explained,
)
from regreport.document.language.direction import is_binary
from regreport.document.language.naming import names_of
from regreport.document.language.wording import (
    capital,
    count,
    method_name,
    p_value,
    percent,
    portion,
    quoted,
    sentences,
    unless_proven,
)
from regreport.document.parts import (
    MOST_CHARTED,
    Headings,
    TableColumn,
    columns_of,
    dots,
    figure,
    notice,
    statistics,
    table,
    text,
)
from regreport.document.sections import Draft, likelihood_tables
from regreport.document.sections.effect_plots import effect_figures, parents_in, straight_slopes
from regreport.document.sections.interaction_plots import interaction_figures
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.fit import Fit, fit
from regreport.stats.analyses.limits import for_report_searches
from regreport.stats.analyses.selection import select
from regreport.stats.problem import Problem

COEFFICIENT_COLUMNS: Headings = {
    "estimate": ("Estimate", "number"),
    "std_error": ("Standard error", "number"),
    "t": ("t", "decimal2"),
    "p": ("p", "p"),
    "p_holm": ("Holm p", "p"),
    "ci_low": ("Lower {confidence}", "number"),
    "ci_high": ("Upper {confidence}", "number"),
    "beta": ("Beta", "decimal3"),
    "vif": ("VIF", "decimal2"),
}
ERROR_NOTES = {
    "design": "Standard errors are design-based.",
    "robust": "Standard errors are robust (HC3).",
    "newey_west": "Standard errors are Newey and West’s.",
}
ANOVA_COLUMNS: Headings = {
    "df": ("DF", "count"),
    "ss": ("Sum of squares", "number"),
    "ms": ("Mean square", "number"),
    "f": ("F", "decimal2"),
    "p": ("p", "p"),
    "p_holm": ("Holm p", "p"),
}


def write(problem: Problem, options: ReportSpec) -> Draft:
    names, headline, full = names_of(problem), "The full model cannot be fitted", None
    try:
        full = fit(problem, problem.names, problem.intercept)
        headline = _headline(full, "The full model")
        blocks = describe(full, charted=len(problem.columns) > 1)
    except UndefinedError as error:
        blocks = [notice("Undefined", names.said(error))]
    try:
        model, how, proven = _chosen_model(problem, options)
        unproven, kept = (
            unless_proven(proven),
            portion(len(model.terms), len(problem.terms), "term"),
        )
        opening = f"{capital(how)} {kept}{unproven}"
        if model is full:
            blocks.insert(1, text(f"{opening}, so the full model is also the chosen one."))
            return Draft(headline, blocks)
        chosen = _chosen(model, opening, f"the chosen model{unproven}", options, full)
    except UndefinedError as error:
        chosen = [notice("No model can be chosen", names.said(error))]
    first, second = Heading(text="The full model"), Heading(text="The chosen model")
    return Draft(headline, [first, *blocks, second, *chosen])


def _chosen_model(problem: Problem, options: ReportSpec) -> tuple[Fit, str, bool]:
    """The fit, the words for how it was chosen, and whether that choice is proven."""
    if isinstance(options.model, tuple):
        terms = problem.terms_matching(options.model, "model")
        return fit(problem, terms, problem.intercept), "the model that was specified has", True
    choice = select(for_report_searches(problem), options.model)
    return choice.fit, f"{method_name(options.model)} keeps", choice.proven


def _chosen(
    model: Fit, opening: str, called: str, options: ReportSpec, full: Fit | None
) -> list[Block]:
    if not model.terms:
        mean = model.intercept and model.problem.source is not None
        same = "value, the mean," if is_linear(model.problem) else "chances"
        rest = text(f"{opening}.", mean and f"It predicts the same {same} for every case.")
        return [rest, *([_coefficients(model, called)] if mean else [])]
    comparable = full is not None and full.intercept == model.intercept
    against = f", against {show(full.criteria['r2'], 'decimal3')}" if full and comparable else ""
    summary = text(
        f"{opening}. Its {r2_name(model.problem)} is {show(model.criteria['r2'], 'decimal3')}"
        f"{against}{against and ' for the full model'}.",
        not model.intercept and _NO_INTERCEPT,
        isinstance(options.model, str)
        and "Its p-values are optimistic, because the same data chose its terms. Claims of "
        "significance rest on the full model.",
    )
    return [summary, *_tables(model, called)]


_NO_INTERCEPT = (
    "It has no intercept, so its R² is measured about zero and cannot be compared with that of a "
    "model that has one."
)


def _headline(model: Fit, subject: str) -> str:
    response = names_of(model.problem).response
    if model.exact:
        return f"{subject} reproduces {response} exactly, so it has no tests"
    explained = f"the {what_is_explained(model.problem)} in"
    what = explained if model.intercept else "the uncentred sum of squares of"
    return f"{subject} accounts for {percent(model.criteria['r2'])} of {what} {response}"


def describe(model: Fit, *, charted: bool = True) -> list[Block]:
    problem, called = model.problem, "the full model" if _is_full(model) else "the model"
    if not model.terms:
        empty = text("The model has no terms.")
        return [empty, _coefficients(model, called)] if len(model.table) else [empty]
    linear, tests, alpha = is_linear(problem), model.term_tests, problem.confidence.alpha
    p = model.anova["p"].iloc[0] if linear else model.likelihood_ratio["p"]
    passing = int((tests["p_holm"] < alpha).sum())
    verdict = _headline(model, capital(called)) + "." if model.exact else "It cannot be tested."
    if not math.isnan(p):
        verdict = "The overall F test" if linear else "The likelihood-ratio test"
        verdict += " passes " if p < alpha else " does not pass "
        verdict += f"({p_value(p)})."
    if p < alpha and _is_full(model) and len(tests) > 1:
        verdict += f" After Holm’s correction, {portion(passing, len(tests), 'term')} "
        verdict += f"{'are' if passing > 1 else 'is'} significant at {100 * alpha:g}%."
    summary = text(
        verdict,
        not _is_full(model) and "If the same data chose these terms, the p-values are optimistic.",
        not model.intercept and _NO_INTERCEPT,
        linear
        and is_binary(problem.response)
        and "The response has two values, so the model is linear in the probability, and can "
        "predict one below 0 or above 1.",
        not linear
        and bool(held := likelihood_tables.separated(problem) & set(model.terms))
        and f"The full model has no settled estimate for {names_of(problem).listed(sorted(held))}, "
        "so do not rely on the size shown.",
        problem.source is None
        and "A correlation matrix has no means or units, so there is no intercept to show and "
        "the estimates are standardised.",
    )
    charted = charted and len(straight_slopes(model)) > 0
    figures = [*interaction_figures(model), *effect_figures(model)]
    figures += [_figure(model, called)] if charted else []
    return [summary, *figures, *_tables(model, called)]


def _is_full(model: Fit) -> bool:
    return model.terms == model.problem.names


def _figure(model: Fit, called: str) -> Figure:
    if speaks_in_points(model.problem):
        return likelihood_tables.effects_figure(model, called)
    names, slopes = names_of(model.problem), straight_slopes(model)
    shown = slopes.loc[slopes["beta"].abs().nlargest(MOST_CHARTED).index]
    shown = shown.sort_values("beta", ascending=False, kind="stable")
    units = shown["beta"] / shown["estimate"]
    largest = slopes["beta"].abs().idxmax()
    size = show(slopes.at[largest, "beta"], "decimal2")
    which = "largest " if len(slopes) > 1 else ""
    finding = f"The {which}standardised coefficient is {size}, for {quoted(names.columns[largest])}"
    lane = dots("Beta", shown["beta"], shown["ci_low"] * units, shown["ci_high"] * units)
    return figure(
        model.problem,
        f"Standardised coefficients (beta) of {called}",
        Dots(
            labels=tuple(names.columns[name] for name in shown.index),
            series=(lane,),
            axis=Axis(format="decimal2"),
            guides=(Guide(axis="x", at=0),),
        ),
        finding,
        "Dot chart of standardised coefficients",
        not model.exact
        and f"Lines are {model.problem.confidence} intervals, not corrected for the number of "
        "terms.",
        len(shown) < len(slopes) and f"The {len(shown)} largest of {len(slopes)} are shown.",
        any(v.curved for t in model.problem.terms if t.name in model.terms for v in t.variables)
        and "A curve has no one coefficient, and is left off.",
        bool(parents_in(model))
        and "A predictor in an interaction has no one coefficient, and is left off.",
    )


def _tables(model: Fit, called: str) -> list[Block]:
    problem, anova, criteria = model.problem, model.anova, pd.DataFrame([model.criteria])
    adjusted = problem.sampling.has_effective_n
    sizes: Headings = {"n": ("Effective n" if adjusted else "n", "count"), "k": ("k", "count")}
    blocks: list[Block] = [_coefficients(model, called)]
    if not is_linear(problem):
        blocks += likelihood_tables.odds_tables(model, called)
    if (tests := model.term_tests)["df"].max() > 1:
        if not _is_full(model):
            del tests["p_holm"]
        terms = TableColumn("Term", names_of(problem).of(tests.index))
        title = f"Tests of whole terms in {called}"
        note = (
            "A predictor is tested together with its interactions." if parents_in(model) else None
        )
        wald: Headings = {} if is_linear(problem) else {"f": ("Wald χ² per DF", "decimal2")}
        columns = columns_of(tests, {**ANOVA_COLUMNS, **wald})
        blocks.append(table(title, [terms, *columns], note=note))
    fitted = [*columns_of(criteria, sizes), *statistics(criteria)]
    if not is_linear(problem):
        test = likelihood_tables.likelihood_ratio_table(model, called)
        meanings = likelihood_tables.fit_note(problem)
        return [*blocks, test, table(f"Fit of {called}", fitted, note=meanings, stub=0)]
    return [
        *blocks,
        table(
            f"Analysis of variance of {called}",
            [TableColumn("Source", anova.index), *columns_of(anova, ANOVA_COLUMNS)],
            note="Sums of squares are scaled to the effective n. F allows for the design and any "
            "imputation, so it is not the ratio of the mean squares."
            if adjusted
            else "F is a Wald test, so it is not the ratio of the mean squares."
            if problem.sampling.errors != "model"
            else None,
        ),
        table(f"Fit of {called}", fitted, stub=0),
    ]


def _coefficients(model: Fit, called: str) -> Table:
    problem, frame = model.problem, model.table
    corrected = _is_full(model) and len(model.terms) > 1 and model.term_tests["df"].max() == 1
    if corrected:
        frame["p_holm"] = pd.Series(model.term_tests["p_holm"].to_numpy(), problem.columns)
    labels = [names_of(problem).columns[name] for name in frame.index]
    note = sentences(
        not is_linear(problem) and likelihood_tables.coefficient_note(problem),
        ERROR_NOTES.get(problem.sampling.errors),
        bool(parents_in(model))
        and "For a predictor in an interaction, the row holds only where the other one is 0 or in "
        "its reference category: read the effect plot and the tests of whole terms instead.",
        problem.response.logged and f"The response is the log of {names_of(problem).response}.",
        problem.sampling.imputed
        and f"Pooled over {count(problem.sampling.imputations, 'imputation')} by Rubin’s rules.",
    )
    # An estimate needs no more decimals than its standard error has, however near zero it is.
    errors = frame["std_error"]
    fixed = errors.min() >= 0.002 and frame["estimate"].abs().max() + errors.max() < 1e4
    units: Format = "decimal4" if fixed else "number"
    columns = [TableColumn("Term", labels)]
    normal = not (is_linear(problem) or problem.sampling.is_complex or problem.sampling.imputed)
    for name, (heading, format) in COEFFICIENT_COLUMNS.items():
        if name in frame:
            heading = (
                "z" if name == "t" and normal else heading.format(confidence=problem.confidence)
            )
            columns.append(
                TableColumn(heading, frame[name], units if format == "number" else format)
            )
    return table(f"Coefficients of {called}", columns, note=note)
