"""Beal's study in words and figures."""

from collections.abc import Sequence

import pandas as pd

from regreport.document.blocks import Block, Document, Figure, KeyFigures, Section, Table
from regreport.document.charts import Axis, Bar, Bars, Lines
from regreport.document.language.wording import (
    METHOD_NAMES,
    capital,
    method_name,
    percent,
    sentences,
)
from regreport.document.parts import TableColumn, key_figure, line, notice, point, table, text
from regreport.document.study_report import assemble, methods_section
from regreport.document.views import blocks_of
from regreport.spec import METHODS, ReportSpec
from regreport.stats.beal import ALPHA, GROUPS, PAPER, BealResult, BealSettings

FOUND = Axis(title="True models found", format="percent")
# One order for every run, so that a method keeps its colour.
LINE_ORDER = sorted(METHODS, key=lambda method: -PAPER[1000][method])
PAPER_FIGURES = {1000: (1, 2), 100: (3, 4)}


@blocks_of.register
def _view(run: BealResult) -> tuple[Block, ...]:
    return _by_method(run), _comparison([run])


def beal_document(runs: Sequence[BealResult], options: ReportSpec) -> Document:
    """The runs differ only in sample size, and the first leads."""
    figures = (figure(run) for run in runs for figure in (_by_method, _by_size))
    sections = [
        _findings(runs),
        Section(name="selection", title="Results by method and model size", blocks=tuple(figures)),
        _methods(runs[0].settings),
    ]
    subtitle = "Beal’s study, rerun on simulated data"
    return assemble("Which selection method finds the true model?", subtitle, sections, options)


def _ranked(run: BealResult) -> pd.Series:
    return (run.table.percent_correct / 100).sort_values(ascending=False, kind="stable")


def _findings(runs: Sequence[BealResult]) -> Section:
    first, ranked = runs[0], _ranked(runs[0])
    leaders = []
    for run in runs:
        places = ("Best", "Second")[: 4 // len(runs)]
        for place, (method, share) in zip(places, _ranked(run).items(), strict=False):
            label = f"{METHOD_NAMES[method]} at n = {run.settings.n:,}"
            leaders.append(key_figure(label, share, "percent", f"{place} of the nine methods"))
    opening = text(
        "Each of the 1,023 subsets of ten simulated predictors was made the true model, once with",
        "an intercept and once without. Nine selection methods then tried to find it. A method",
        "is right only if it picks exactly the true predictors and intercept.",
    )
    caveat = sentences(
        "The paper does not say how its coefficients were drawn.",
        "Drawing them uniformly from 10 to 100, with its noise of 2, reproduces its percentages:",
        "that is a calibration, not a blind replication.",
        "Such effects dwarf the noise, so a method seldom loses by missing one. Where effects are "
        "weak, as in many surveys, the ranking of the methods can change."
        if first.settings.calibrated
        else f"This run differs from that calibration. {_law(first.settings)}",
    )
    calibration = notice("The coefficients are a calibration", caveat)
    return Section(
        name="findings",
        title="Key findings",
        headline=f"{capital(method_name(ranked.index[0]))} finds {percent(ranked.iloc[0])} of the "
        f"true models at n = {first.settings.n:,}; the next best method finds "
        f"{percent(ranked.iloc[1])}",
        blocks=(opening, KeyFigures(items=tuple(leaders)), _comparison(runs), calibration),
    )


def _comparison(runs: Sequence[BealResult]) -> Table:
    order = _ranked(runs[0]).index
    columns, gaps = [TableColumn("Method", [METHOD_NAMES[method] for method in order])], []
    for run in runs:
        shares, size = run.table.loc[order] / 100, f"n = {run.settings.n:,}"
        best = [int(shares.percent_correct.argmax())]
        columns.append(TableColumn(f"This run, {size}", shares.percent_correct, "percent1", best))
        if shares.paper.notna().all():
            columns.append(TableColumn(f"Paper, {size}", shares.paper, "percent"))
            gaps.append(100 * (shares.percent_correct - shares.paper).abs().max())
    finding = f"The largest gap to the paper is {max(gaps):.1f} points" if gaps else None
    note = None
    if gaps and not runs[0].settings.calibrated:
        note = "This run’s noise or coefficients are not those that reproduce the paper."
    return table("True models found, by method", columns, finding=finding, note=note)


def _by_method(run: BealResult) -> Figure:
    ranked, bars = _ranked(run), []
    for group, (ours, paper) in run.by_group.sort_values("percent_correct")[::-1].iterrows():
        printed = f" (paper: {paper:.0f}%)" if pd.notna(paper) else ""
        bars += [
            Bar(
                label=METHOD_NAMES[method],
                value=share,
                tone="accent" if method == ranked.index[0] else "main",
                group=f"{capital(group)}: {ours:.0f}% on average{printed}",
            )
            for method, share in ranked.items()
            if method in GROUPS[group]
        ]
    finding = (
        f"At n = {run.settings.n:,}, {method_name(ranked.index[0])} finds the most true models "
        f"({percent(ranked.iloc[0])}) and {method_name(ranked.index[-1])} the fewest "
        f"({percent(ranked.iloc[-1])})"
    )
    return _figure(run, 0, finding, "by method", Bars(bars=tuple(bars), axis=FOUND))


def _by_size(run: BealResult) -> Figure:
    shares = run.by_size[LINE_ORDER] / 100
    best = shares[_ranked(run).index[0]]
    finding = (
        f"At n = {run.settings.n:,}, {method_name(best.name)} finds from {percent(best.min())} to "
        f"{percent(best.max())} of the true models, depending on their size"
    )
    chart = Lines(
        lines=tuple(line(METHOD_NAMES[method], own) for method, own in shares.items()),
        x_axis=Axis(title="Predictors in the true model", format="count"),
        y_axis=FOUND,
    )
    note = "The ends rest on few models: 20 with one predictor, 20 with nine and 2 with all ten."
    return _figure(run, 1, finding, "by their size", chart, note)


def _figure(
    run: BealResult, place: int, finding: str, split: str, chart: Bars | Lines, note: str = ""
) -> Figure:
    n = run.settings.n
    number = f" (the paper’s Figure {PAPER_FIGURES[n][place]})" if n in PAPER_FIGURES else ""
    return Figure(
        finding=finding,
        title=f"True models found, {split}{number}",
        alt=f"Chart of the share of true models found, {split}. {finding}.",
        chart=chart,
        base=f"Base: {len(run.models):,} true models, each with {n:,} simulated cases",
        note=note or None,
    )


def _law(settings: BealSettings) -> str:
    law = settings.coefficients
    drawn = "standard normal" if law == "normal" else f"uniform from {law[0]:g} to {law[1]:g}"
    return (
        f"The coefficients, intercept included, are {drawn}, and the noise is normal with a "
        f"standard deviation of {settings.noise:g}."
    )


def _methods(settings: BealSettings) -> Section:
    points = (
        point(
            "Predictors.",
            "The ten are simulated as in the paper’s code, from normal, lognormal, uniform and",
            "exponential distributions; x5, x6, x9 and x10 are built from others. The code draws",
            "x4 with mean 50 and standard deviation 10, though its comment says otherwise.",
            "Each sample size has one draw of the predictors, which all true models share.",
        ),
        point("Responses.", "Each true model has its own coefficients and noise.", _law(settings)),
        point(
            "Criteria.",
            "AIC, Sawa’s BIC, Schwarz’s SBC, Mallows’ Cp, adjusted R² and RMSE are as SAS PROC REG",
            "defines them. Each picks its best among the subsets with an intercept and without.",
        ),
        point(
            "Heuristics.",
            f"Forward, backward and stepwise selection enter and remove terms at p = {ALPHA}.",
            "They are told whether the true model has an intercept. The paper does not say so,",
            "but its percentages appear only then.",
        ),
        point(
            "Reference.",
            "Beal, D. J. Information Criteria Methods in SAS for Multiple Linear Regression",
            "Models. Paper SA05.",
        ),
    )
    return methods_section(points, settings.seed)
