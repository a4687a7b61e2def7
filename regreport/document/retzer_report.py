"""Retzer and Pflughoeft's experiment in words and figures."""

from collections.abc import Mapping

import pandas as pd

from regreport.document.blocks import Block, Document, Figure, Section, Table
from regreport.document.charts import Axis, Guide, Lines
from regreport.document.formats import show
from regreport.document.language.wording import p_value, percent
from regreport.document.parts import Headings, TableColumn, columns_of, line, point, table, text
from regreport.document.study_report import assemble, methods_section
from regreport.document.views import blocks_of
from regreport.spec import ReportSpec
from regreport.stats.retzer import SAMPLES, TERMS, RetzerResult

PLACES = ("first", "second", "third", "last")
COEFFICIENTS: Headings = {
    "estimate": ("Estimate", "decimal4"),
    "paper_estimate": ("Paper’s estimate", "decimal4"),
    "std_error": ("Standard error", "decimal4"),
    "p": ("p", "p"),
    "paper_p": ("Paper’s p", "p"),
}
INDICES: Headings = {
    "condition_index": ("Condition index", "decimal1"),
    "paper": ("Paper’s index", "decimal1"),
    "centered": ("Centred index", "decimal1"),
}
INFORMATION: Headings = {
    "theil_bits": ("Bits", "decimal4"),
    "paper_bits": ("Paper’s bits", "decimal4"),
    "bits_low": ("Range, low", "decimal4"),
    "bits_high": ("Range, high", "decimal4"),
    "theil_share": ("Share", "percent1"),
    "rank": ("Rank by bits", "count"),
    "p_rank": ("Rank by p", "count"),
}


@blocks_of.register
def _view(study: RetzerResult) -> tuple[Block, ...]:
    return _information(study), _parting(study)


def collinearity_document(study: RetzerResult, options: ReportSpec) -> Document:
    information = (_information(study), _shares(study))
    matrices, fits = _correlations(study), _regressions(study)
    sections = [
        _findings(study),
        Section(name="importance", title="Information", blocks=information),
        Section(name="correlations", title="Correlations", blocks=matrices, appendix=True),
        Section(name="regression", title="Regression tables", blocks=fits, appendix=True),
        _methods(study),
    ]
    subtitle = "Retzer and Pflughoeft’s experiment, rerun on simulated data"
    return assemble("Where p-values and information part ways", subtitle, sections, options)


def _findings(study: RetzerResult) -> Section:
    ours = study.table
    x2, x4 = ours.loc["x2"], ours.loc["x4"]
    by_bits, by_p = (", ".join(ours.sort_values(rank).index) for rank in ("rank", "p_rank"))
    design = text(
        "The simulated response is x1 + x3 plus noise. x2 is unrelated to it. x4 has no effect of",
        f"its own either, but it is built to correlate with x3 at {_rho(study.rho)}.",
        "A p-value asks what a predictor adds once all the others are in the model. Theil’s",
        "information averages what it adds over every order of entry.",
    )
    outcome = text(
        f"In this sample of {study.n:,}, x4 has {_share(x4.theil_share)} of the information",
        f"({p_value(x4.p)}) and x2 has {_share(x2.theil_share)} ({p_value(x2.p)}).",
        "Information credits x4 for what it tells about the response, which does not mean that",
        "changing x4 would change the response.",
    )
    return Section(
        name="findings",
        title="Key findings",
        headline=f"In this sample both information and p-values rank the predictors {by_bits}"
        if by_bits == by_p
        else f"Information ranks the predictors {by_bits}; p-values rank them {by_p}",
        blocks=(design, outcome, _parting(study)),
    )


def _rho(rho: float) -> str:
    return f"{rho:zg}".replace("-", "−")


def _share(share: float) -> str:
    return show(share, "percent1")


def _parting(study: RetzerResult) -> Figure:
    sweep, parting = study.sweep, study.parting
    by_p = percent(sweep.ahead_by_p.mean())
    finding = (
        f"From a correlation of {_rho(parting)}, information nearly always puts x4 above x2; "
        f"p-values do in {by_p} of samples"
        if parting is not None
        else f"With {study.n} cases, information puts x4 above x2 in at most "
        f"{percent(sweep.ahead_by_information.max())} of samples; p-values do in {by_p}"
    )
    lines = {"By information": sweep.ahead_by_information, "By p-value": sweep.ahead_by_p}
    title = "How often x4, the proxy, ranks above x2, the unrelated predictor"
    return _swept(study, finding, title, "Samples with x4 above x2", lines)


def _shares(study: RetzerResult) -> Figure:
    sweep = study.sweep
    finding = (
        f"As the correlation goes from 0 to {_rho(sweep.index[-1])}, x4’s share rises from "
        f"{_share(sweep.x4.iloc[0])} to {_share(sweep.x4.iloc[-1])}, and x3’s falls"
    )
    lines = {term: sweep[term] for term in TERMS}
    return _swept(study, finding, "Mean share of the information", "Theil share", lines)


def _swept(
    study: RetzerResult, finding: str, title: str, y_title: str, lines: Mapping[str, pd.Series]
) -> Figure:
    return Figure(
        finding=finding,
        title=title,
        alt=f"Line chart over the correlation of x3 and x4. {finding}.",
        chart=Lines(
            lines=tuple(line(name, own) for name, own in lines.items()),
            x_axis=Axis(title="Correlation of x3 and x4", format="decimal1"),
            y_axis=Axis(title=y_title, format="percent"),
            guides=(Guide(axis="x", at=study.rho, label="This run"),),
        ),
        base=f"Base: {SAMPLES:,} simulated samples of {study.n:,} cases at each correlation",
    )


def _beside_paper(stub: str, frame: pd.DataFrame, headings: Headings) -> list[TableColumn]:
    """The paper's columns are left out where it has no figures."""
    return [TableColumn(stub, frame.index), *columns_of(frame.dropna(axis=1, how="all"), headings)]


def _information(study: RetzerResult) -> Table:
    ours = study.table
    by_bits, by_p = (PLACES[ours.at["x4", rank] - 1] for rank in ("rank", "p_rank"))
    return table(
        "Theil’s information (the paper’s Table 5)",
        _beside_paper("Predictor", ours, INFORMATION),
        finding=f"x4 is {by_bits} by information and {by_p} by p-value",
        note=f"The range holds the bits of 95% of {SAMPLES:,} fresh samples.",
    )


def _correlations(study: RetzerResult) -> tuple[Block, ...]:
    matrices = {"Correlations in this run": study.correlations}
    if study.as_in_paper:
        matrices["Correlations in the paper’s Table 2"] = study.paper_correlations
    headings: Headings = {name: (name, "decimal2") for name in study.correlations}
    return tuple(
        table(title, _beside_paper("Variable", own, headings)) for title, own in matrices.items()
    )


def _regressions(study: RetzerResult) -> tuple[Block, ...]:
    full, reduced = study.full, study.reduced
    floor = "The paper prints any smaller p-value as 0.0001." if study.as_in_paper else None
    return (
        table(
            "All four predictors (the paper’s Table 3)",
            _beside_paper("Term", full, COEFFICIENTS),
            finding=f"Beside x3, x4 has a coefficient of {_coefficient(full)}",
            note=floor,
        ),
        table(
            "x1 and x4 alone (the paper’s Table 4)",
            _beside_paper("Term", reduced, COEFFICIENTS),
            finding=f"Without x3, x4 has a coefficient of {_coefficient(reduced)}",
            note=floor,
        ),
        table(
            "Condition indices of the two models",
            _beside_paper("Model", study.condition_indices.rename(str.capitalize), INDICES),
            note="The paper’s index is SAS’s COLLIN, which is not centred and so also reflects the "
            "predictors’ means of 10. The centred index reflects only their correlations.",
        ),
    )


def _coefficient(model: pd.DataFrame) -> str:
    return f"{show(model.at['x4', 'estimate'], 'decimal2')} ({p_value(model.at['x4', 'p'])})"


def _methods(study: RetzerResult) -> Section:
    points = (
        point(
            "Design.",
            "The four predictors are normal with mean 10 and standard deviation 2. The paper does",
            "not state its response; y = x1 + x3 plus standard normal noise fits its Table 3.",
            "Its printed formula for x4 gives a correlation of 0.89, so we use the one that fits",
            "its tables: x4 = 10 + ρ(x3 − 10) + 2√(1 − ρ²) z, with z standard normal.",
        ),
        point(
            "Information.",
            "A predictor’s bits are −log₂(1 − r²), where r is its partial correlation with the",
            "response given the predictors before it, averaged over all 24 orders. They add up to",
            "−log₂(1 − R²). The paper’s Equation 3 lacks the minus sign.",
        ),
        point(
            "Comparison.",
            "The paper’s tables come from one sample with ρ = 0.7 and n = 1,000, whose seed is",
            "unknown, so a rerun can match them only within sampling spread."
            if study.as_in_paper
            else "unknown. This run has other settings, so the paper’s figures are not shown.",
        ),
        point(
            "Reference.",
            "Retzer, J. and Pflughoeft, K. Measuring the Information Content of Regressors in the",
            "Linear Model Using PROC REG and SAS IML.",
        ),
    )
    return methods_section(points, study.seed)
