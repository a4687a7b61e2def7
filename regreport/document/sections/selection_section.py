"""Which terms each method keeps, and why."""

from collections.abc import Iterable
from contextlib import suppress
from typing import cast

import pandas as pd

from regreport.document.blocks import Block, Figure, Heading, Table
from regreport.document.charts import Axis, Heatmap, Lines, Panels
from regreport.document.language.bases import base
from regreport.document.language.chances import is_linear, r2_name
from regreport.document.language.naming import names_of
from regreport.document.language.wording import (
    METHOD_NAMES,
    agree,
    capital,
    count,
    method_name,
    portion,
    sentences,
    series,
    unless_proven,
)
from regreport.document.parts import (
    TableColumn,
    figure,
    line,
    notice,
    numbers,
    small,
    statistics,
    table,
    text,
)
from regreport.document.sections import Draft, NotApplicable
from regreport.document.sections.likelihood_methods import ONLY_TWO_CRITERIA
from regreport.document.sections.recovery_view import describe as describe_recovery
from regreport.errors import UndefinedError
from regreport.spec import CRITERIA, HEURISTICS, Criterion, ReportSpec
from regreport.stats.analyses.claim_tests import overall_test
from regreport.stats.analyses.limits import for_report_searches
from regreport.stats.analyses.recovery import recovery
from regreport.stats.analyses.selection import Comparison, Selection, compare, select
from regreport.stats.analyses.subsets import Subsets, best_of_each_width
from regreport.stats.problem import Problem

MOST_MODELS = 30
MOST_STEPS = 60
MOST_ROWS_WITH_UNKEPT = 20
SIZES_BEFORE_BEST = 2
CUT_SHORT = "The search was cut short, so a model marked “not proven” is the best that it found."


def write(problem: Problem, options: ReportSpec) -> Draft:
    if len(problem.terms) == 1:
        raise NotApplicable("One predictor leaves no choice among terms.")
    problem = for_report_searches(problem)
    comparison = compare(problem)
    headline, blocks = describe_comparison(comparison)
    with suppress(UndefinedError):  # the comparison above gives the reason
        fitting, proven = best_of_each_width(problem)
        # Where searches are cut short, a criterion's own may have found a better model.
        chosen = comparison.table.loc[list(problem.model.criteria)]
        models = pd.concat([fitting, chosen], ignore_index=True)
        if (~problem.forced).sum() > 2:  # two points make no curve
            proven = proven and chosen["proven"].all()
            blocks = [*blocks, *_by_size(problem, models, proven, wide=problem.widths.max() > 1)]
    return Draft(headline, [*blocks, *_trust(problem), *_step_logs(problem)])


def _trust(problem: Problem) -> list[Block]:
    heading = Heading(text="Which method to trust")
    if not is_linear(problem):
        return [small("Only a linear model’s methods are tested on simulated data.")]
    if problem.spec.resamples == 0:
        return [small("Resampling was switched off, so the methods were not tested on these data.")]
    try:
        return [heading, *describe_recovery(recovery(problem), charted=False)]
    except UndefinedError as error:
        reason = names_of(problem).said(error)
        return [small("The methods were not tested on simulated data.", reason)]


def describe_comparison(result: Comparison) -> Draft:
    problem, names, kept = result.problem, names_of(result.problem), result.kept
    kept = kept.loc[_strongest_first(problem, kept.index)]
    frame = result.table.loc[kept.columns]
    unproven = unless_proven(frame["proven"].all())
    methods = [
        METHOD_NAMES[method] + ("" if proven else " (not proven)")
        for method, proven in frame["proven"].items()
    ]
    everyone = f"all {count(len(frame), 'method')}" if len(frame) > 2 else "both methods"
    fewest, most, total = int(frame["size"].min()), int(frame["size"].max()), len(kept)
    if most == 0:
        headline = "No method keeps any term"
    elif len(frame) == 1:
        headline = f"{capital(method_name(frame.index[0]))} keeps {portion(most, total, 'term')}"
    elif not result.kept_by_some:
        headline = f"{capital(everyone)} keep {portion(most, total, 'term')}"
    elif fewest == most:
        headline = f"The methods each keep {portion(most, total, 'term')}, but not the same"
    elif total == 1:
        headline = "The methods disagree on the one term"
    else:
        kept_from = f"from {fewest} to" if fewest else "up to"
        headline = f"The methods keep {kept_from} {most} of the {total} terms"
    headline += unproven

    blocks: list[Block] = [
        text(_agreement(result, unproven), not is_linear(problem) and ONLY_TWO_CRITERIA)
    ]
    reasons: dict[str, list[str]] = {}
    for method, reason in result.undefined.items():
        reasons.setdefault(reason, []).append(method_name(method))
    blocks += [
        notice(f"Undefined: {series(own, 9)}", names.said(why)) for why, own in reasons.items()
    ]

    shown = kept.loc[kept.sum(axis=1).sort_values(ascending=False, kind="stable").index]
    if len(shown) > MOST_ROWS_WITH_UNKEPT and len(result.kept_by_none) < len(shown):
        shown = shown[shown.any(axis=1)]
    blocks.append(
        figure(
            problem,
            "Which method keeps which term",
            Heatmap(
                rows=tuple(names.of(shown.index)),
                columns=tuple(methods),
                values=tuple(map(numbers, shown.to_numpy(float))),
                scale="marks",
            ),
            headline,
            "Grid of terms by selection method",
            "A square marks a term that is kept.",
            len(shown) < total and "Terms that no method keeps are not listed.",
            bool(unproven) and CUT_SHORT,
        )
    )
    columns = [TableColumn("Method", methods), *_model_columns(problem, frame)]
    blocks.append(table("The model that each method chooses", columns, note=unproven and CUT_SHORT))
    return Draft(headline, blocks)


def _strongest_first(problem: Problem, terms: Iterable[str]) -> list[str]:
    """In the order in which forward selection takes them, since a sentence names only a few."""
    entered: list[str] = []
    with suppress(UndefinedError):
        entered = select(problem, "forward").table["term"].tolist()
    places = {name: place for place, name in enumerate((*problem.named(problem.forced), *entered))}
    return sorted(terms, key=lambda name: places.get(name, len(places)))


def _agreement(result: Comparison, unproven: str) -> str:
    problem, names = result.problem, names_of(result.problem)
    forced = problem.named(problem.forced)
    always = [name for name in _strongest_first(problem, result.kept_by_all) if name not in forced]
    some, never = _strongest_first(problem, result.kept_by_some), result.kept_by_none
    evidence = False
    with suppress(UndefinedError):
        evidence = overall_test(problem).passes
    everyone = "Every method that can run" if result.undefined else "Every method"
    return sentences(
        bool(forced)
        and f"{names.listed(forced)} {agree(forced, 'is', 'are')} forced into every model.",
        bool(always) and f"{everyone} keeps {names.listed(always, 4)}{unproven}.",
        bool(some) and f"The methods disagree on {names.listed(some, 4)}{unproven}.",
        bool(never) and f"No method keeps {names.listed(never, 4, 'or')}{unproven}.",
        bool(always or some)
        and not evidence
        and "Selection keeps some terms even in pure noise, and no overall test shows that these "
        "are more than that.",
    )


def _model_columns(problem: Problem, frame: pd.DataFrame) -> list[TableColumn]:
    pooled = problem.spec.intercept == "both"
    return [
        TableColumn("Terms", frame["size"].astype(int), "count"),
        *([TableColumn("Intercept", frame["intercept"].astype(bool))] if pooled else []),
        *statistics(frame),
    ]


def _by_size(
    problem: Problem, frame: pd.DataFrame, proven: bool, among: str = "", *, wide: bool = False
) -> list[Block]:
    """Each criterion's best value at each size; nothing if there is only one size.

    With `wide`, a size is a number of coefficients and not of terms.
    """
    if frame["size"].nunique() < 2:
        return []
    losses = frame.reindex(columns=CRITERIA)
    losses = losses.assign(adj_r2=-losses["adj_r2"]).dropna(axis=1, how="all")
    if "sbc" not in losses:
        return []
    best = {name: int(frame.at[row, "size"]) for name, row in losses.idxmin().items()}
    sizes, unit = frame["size"], "coefficient" if wide else "term"
    if wide:
        widths = dict(zip(problem.names, problem.widths.tolist(), strict=True))
        sizes = frame["terms"].map(lambda terms: sum(map(widths.__getitem__, terms))).rename("size")
    least = losses.groupby([frame["intercept"], sizes]).min()
    # The smallest models are so much worse that, on their scale, the rest would be a flat line.
    turns = [own[name].dropna() for _, own in least.groupby(level=0) for name in best]
    start = min(turn.idxmin()[1] for turn in turns if len(turn)) - SIZES_BEFORE_BEST
    shown = least[least.index.get_level_values("size") >= start]
    panels = [_size_panel(shown[name], -1 if name == "adj_r2" else 1, unit) for name in best]
    unproven = unless_proven(proven)
    sbc, aic = count(best["sbc"], "term"), count(best["aic"], "term")
    finding = f"{among}Schwarz’s SBC is lowest with {sbc}, and AIC with {aic}{unproven}"
    if sbc == aic:
        finding = f"{among}Schwarz’s SBC and AIC are both lowest with {sbc}{unproven}"
    exhibit = figure(
        problem,
        f"Criteria of the best model of each size{unproven}",
        Panels(titles=tuple(METHOD_NAMES[name] for name in best), panels=tuple(panels)),
        finding,
        f"Line charts of the criteria against the number of {unit}s",
        "The marked point is the best: the highest adjusted R², and the lowest of the others."
        if "adj_r2" in best
        else "The marked point is the lowest, which is the best.",
        len(shown) < len(least)
        and f"Models with fewer than {count(start, unit)} fit worse, and are left off.",
    )
    return [exhibit]


def _size_panel(losses: pd.Series, sign: int, unit: str) -> Lines:
    """`losses` is by intercept and size, and `sign` turns it back into the criterion."""
    curves = {intercept: own.droplevel(0) for intercept, own in losses.dropna().groupby(level=0)}
    lines = tuple(
        line("With an intercept" if intercept else "Without an intercept", sign * own, own.argmin())
        for intercept, own in reversed(curves.items())
    )
    return Lines(lines=lines, x_axis=Axis(title=f"{unit.title()}s", format="count"), y_axis=Axis())


def describe_subsets(result: Subsets) -> list[Block]:
    order = f"in order of {method_name(result.criterion)}" if result.criterion else "by size"
    listing = _models(result.problem, result.table, f"Subsets, {order}", result.proven)
    if result.criterion:
        return [listing, _by_place(result.problem, result.table, result.criterion, result.proven)]
    return [listing, *_by_size(result.problem, result.table, result.proven, "Of these models, ")]


def _by_place(problem: Problem, frame: pd.DataFrame, criterion: Criterion, proven: bool) -> Figure:
    values = frame[criterion].head(MOST_MODELS)
    curve = line(criterion, values.set_axis(range(1, len(values) + 1)), marked=0)
    across, up = Axis(title="Place", format="count"), Axis(title=METHOD_NAMES[criterion])
    title = f"{METHOD_NAMES[criterion]} of the leading models"
    return Figure(
        finding="",
        title=title + unless_proven(proven),
        alt=f"Line chart. {title}, from the best.",
        chart=Lines(lines=(curve,), x_axis=across, y_axis=up),
        base=base(problem),
    )


def describe_selection(result: Selection) -> list[Block]:
    problem, names = result.problem, names_of(result.problem)
    kept = portion(len(result.terms), len(problem.terms), "term")
    summary = text(
        f"{capital(method_name(result.method))} keeps {kept}{unless_proven(result.proven)}"
        + (f": {names.listed(result.terms, 30)}." if result.terms else "."),
        not result.intercept and "The model has no intercept.",
    )
    if result.method in HEURISTICS:
        return [summary, _step_log(result), _path(result)] if len(result.table) else [summary]
    title = f"Leading models by {method_name(result.method)}"
    models, criterion = result.table, cast(Criterion, result.method)
    return [
        summary,
        _models(problem, models, title, result.proven),
        _by_place(problem, models, criterion, result.proven),
    ]


def _models(problem: Problem, frame: pd.DataFrame, title: str, proven: bool) -> Table:
    names, head = names_of(problem), frame.head(MOST_MODELS)
    listed = [", ".join(names.of(terms)) or "(no terms)" for terms in head["terms"]]
    return table(
        title + unless_proven(proven),
        [TableColumn("Model", listed), *_model_columns(problem, head)],
        note=_head_note(len(head), len(frame), "models"),
    )


def _head_note(shown: int, total: int, things: str) -> str:
    return "" if shown == total else f"The first {shown} of {total:,} {things}."


def _step_logs(problem: Problem) -> list[Block]:
    logs: dict[str, Selection] = {}
    for method in HEURISTICS:
        with suppress(UndefinedError):
            logs[method] = select(problem, method)
    same = {"forward", "stepwise"} <= logs.keys() and (
        logs["forward"].table["term"].tolist() == logs["stepwise"].table["term"].tolist()
    )
    if same:
        del logs["stepwise"]
    spec = problem.spec
    rules = text(
        f"A term enters at p ≤ {spec.alpha_enter:g} and is removed at p > {spec.alpha_stay:g}.",
        *(
            f"{capital(method_name(method))} {'removes' if method == 'backward' else 'enters'} "
            "no term."
            for method, log in logs.items()
            if log.table.empty
        ),
        same and "Stepwise selection does just as forward selection does.",
    )
    tables = [_step_log(log) for log in logs.values() if len(log.table)]
    return [Heading(text="Step logs"), rules, *tables] if logs else []


def _step_log(result: Selection) -> Table:
    steps, method = result.table, method_name(result.method)
    head = steps.head(MOST_STEPS)
    labels = names_of(result.problem).of(head["term"])
    columns = [
        TableColumn("Step", head.index, "count"),
        TableColumn("Term", labels),
        TableColumn("Action", head["action"].str.capitalize()),
        TableColumn("F" if is_linear(result.problem) else "χ² per DF", head["f"], "decimal2"),
        TableColumn("p", head["p"], "p"),
        *statistics(head, "r2", "cp", "aic", "sbc"),
    ]
    note = _head_note(len(head), len(steps), "steps")
    return table(f"Steps of {method}", columns, stub=2, note=note)


def _path(result: Selection) -> Figure:
    steps = result.table
    finding = f"{capital(method_name(result.method))} stops after {count(len(steps), 'step')}"
    across = Axis(title="Step", format="count")
    r2 = r2_name(result.problem)
    chart = Lines(lines=(line(r2, steps["r2"]),), x_axis=across, y_axis=Axis(title=r2))
    title, alt = f"{r2} after each step", f"Line chart of {r2} by step"
    return figure(result.problem, title, chart, finding, alt)
