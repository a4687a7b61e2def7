"""Variance inflation and condition indices. Harm is judged by the centred index and the VIF."""

import pandas as pd

from regreport.document.blocks import Block, Cell, Figure, Table
from regreport.document.charts import Axis, Bar, Bars, Guide
from regreport.document.formats import Format, show
from regreport.document.language.naming import names_of
from regreport.document.language.wording import quoted, sentences, series
from regreport.document.parts import MOST_CHARTED, figure, numbers, text
from regreport.document.sections import Draft, NotApplicable
from regreport.spec import ReportSpec
from regreport.stats.analyses.collinearity import Collinearity
from regreport.stats.analyses.fit import fit
from regreport.stats.problem import Problem

NOTABLE_INDEX, HARMFUL_INDEX = 10, 30
NOTABLE_VIF, HARMFUL_VIF = 5, 10
INVOLVED = 0.5
RARE_REFERENCE = 0.1
LEAST_PROPORTION = 0.1
MOST_DIMENSIONS, WEAKEST_SHOWN = 16, 8


def write(problem: Problem, options: ReportSpec) -> Draft:
    if len(problem.columns) == 1:
        raise NotApplicable("One predictor has no other to overlap with.")
    names = problem.named(~problem.members(problem.interactions))
    model = fit(problem, names, problem.intercept)
    # Harm is judged about the means, whether or not the model has an intercept.
    vif = fit(problem, names, True).table["vif"].dropna().sort_values(ascending=False)
    centred = model.collinearity(centered=True)
    index, largest = centred.condition_index, vif.iloc[0]
    if culprit := _rare_reference(problem, vif, centred):
        headline = f"The overlap is among the categories of {culprit}, whose reference is rare"
    elif index >= HARMFUL_INDEX or largest >= HARMFUL_VIF:
        headline = "The predictors overlap enough to make single coefficients unreliable"
    elif index >= NOTABLE_INDEX or largest >= NOTABLE_VIF:
        headline = "The predictors overlap enough to widen some standard errors"
    else:
        headline = "Overlap among the predictors does little harm"
    plain = None if problem.source is None else model.collinearity()
    summary = text(
        f"The largest centred condition index is {show(index, 'decimal1')} and the largest "
        f"variance inflation factor (VIF) is {show(largest, 'decimal1')}. The usual marks of harm "
        f"are {HARMFUL_INDEX} and {HARMFUL_VIF}.",
        problem.model.family != "linear"
        and "Both come from the model’s information matrix, in which a case counts by how "
        "uncertain its answer is.",
        "A rare reference category widens the errors of the coefficients that are measured from "
        "it, and leaves the term’s share and its test as they are."
        if culprit
        else _involved(centred),
        f"The uncentred index is {show(plain.condition_index, 'decimal1')}. It also counts "
        "overlap with a constant, which is large for any values far from zero, so it is not "
        "used to judge harm."
        if plain
        else "A correlation matrix has no means, so there is no uncentred index (COLLIN).",
        names != problem.names
        and "Interactions are left out here: a product overlaps with its parents only by as much "
        "as their zeros dictate, which harms no test of a whole term.",
    )
    tables = [_table(own) for own in (centred, plain) if own]
    return Draft(headline, [summary, _inflation(problem, vif), *tables])


def describe(result: Collinearity) -> list[Block]:
    indices = result.table.iloc[-MOST_CHARTED:, 1]
    kind = "centred" if result.centered else "uncentred"
    finding = f"The largest {kind} condition index is {show(result.condition_index, 'decimal1')}"
    bars = tuple(Bar(label=f"Dimension {number}", value=index) for number, index in indices.items())
    chart, alt = Bars(bars=bars, axis=Axis(format="decimal1")), "Bar chart of the condition indices"
    exhibit = figure(result.problem, f"Condition indices, {kind}", chart, finding, alt)
    advice = _involved(result) if result.centered else "Judge harm by the centred index and VIF."
    return [text(f"{finding}.", advice), _table(result), exhibit]


def _involved(result: Collinearity) -> str:
    """Belsley's rule: a high index, with most of the variance of two or more coefficients."""
    proportions, labels = result.table.iloc[-1, 2:], names_of(result.problem).columns
    involved = [quoted(labels[name]) for name in proportions.index[proportions > INVOLVED]]
    if result.condition_index < NOTABLE_INDEX or len(involved) < 2:
        return ""
    return f"The closest dependency is among {series(involved)}."


def _rare_reference(problem: Problem, vif: pd.Series, centred: Collinearity) -> str | None:
    """The quoted name of a categorical whose coding is all that looks like collinearity."""
    weakest = centred.table.iloc[-1, 2:]
    flagged = {*vif.index[vif >= NOTABLE_VIF], *weakest.index[weakest > INVOLVED]}
    means = dict(zip(problem.columns, problem.model.moments().means, strict=False))
    for variable in problem.variables:
        own = variable.columns
        alone = (
            len(own) > 1
            and vif.iloc[0] >= NOTABLE_VIF
            and flagged <= set(own)
            and not variable.parents
        )
        if alone and 1 - sum(means[column] for column in own) < RARE_REFERENCE:
            return names_of(problem).quote(variable.name)
    return None


def _inflation(problem: Problem, vif: pd.Series) -> Figure:
    labels, shown = names_of(problem).columns, vif.head(MOST_CHARTED)
    finding = (
        f"At worst, overlap multiplies a standard error by {show(vif.iloc[0] ** 0.5, 'decimal1')}, "
        f"for {quoted(labels[vif.index[0]])}"
    )
    if vif.iloc[0] < 1.1:
        finding = "Overlap hardly widens any standard error"
    bars = tuple(
        Bar(label=labels[name], value=value, tone="accent" if value >= HARMFUL_VIF else "main")
        for name, value in shown.items()
    )
    harmful = Guide(axis="x", at=HARMFUL_VIF, label=f"VIF of {HARMFUL_VIF}")
    guides = (harmful,) if vif.iloc[0] >= NOTABLE_VIF else ()
    return figure(
        problem,
        "Variance inflation factors",
        Bars(bars=bars, axis=Axis(format="decimal2"), guides=guides),
        finding,
        "Bar chart of variance inflation factors",
        len(shown) < len(vif) and f"The {len(shown)} largest of {len(vif)}.",
    )


def _table(result: Collinearity) -> Table:
    """SAS's table on its side, which gives long labels a row each."""
    frame, labels = result.table, names_of(result.problem).columns
    shown = frame if len(frame) <= MOST_DIMENSIONS else frame.tail(WEAKEST_SHOWN)
    if len(shown) < len(frame):
        shown = shown.iloc[:, [True, True, *(shown.iloc[:, 2:].max() >= LEAST_PROPORTION)]]
    eigenvalues, indices, *proportions = map(numbers, shown.to_numpy().T)

    def row(label: str, values: tuple[float | None, ...], format: Format) -> tuple[Cell, ...]:
        return Cell(value=label, strong=True), *(Cell(value=v, format=format) for v in values)

    tiny = min(filter(None, eigenvalues), default=1) < 0.001
    rows = [
        row("Eigenvalue", eigenvalues, "number" if tiny else "decimal3"),
        row("Condition index", indices, "decimal2"),
    ]
    for name, values in zip(shown.columns[2:], proportions, strict=True):
        shaded = (Cell(value=value, format="decimal2", shade=value) for value in values)
        rows.append((Cell(value=labels[name]), *shaded))
    kind = "centred (COLLINOINT)" if result.centered else "uncentred (COLLIN)"
    return Table(
        title=f"Condition indices and variance proportions, {kind}",
        header=("Dimension", *map(str, shown.index)),
        rows=tuple(rows),
        note=sentences(
            "Each term’s row shares out the variance of its coefficient.",
            len(shown) < len(frame)
            and f"Only the {len(shown)} weakest of {len(frame)} dimensions are shown, and "
            f"the terms with a proportion of {LEAST_PROPORTION} or more in one of them.",
        ),
    )
