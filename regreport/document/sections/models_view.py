"""How a hierarchical regression, and models side by side, show themselves."""

import math
from collections.abc import Collection

from regreport.document.blocks import Block, Cell, Table
from regreport.document.formats import Format, show
from regreport.document.language.bases import base
from regreport.document.language.naming import names_of
from regreport.document.language.wording import STATISTIC_COLUMNS, sentences, series
from regreport.document.parts import Headings, TableColumn, columns_of, finite, table
from regreport.document.sections.regression_section import ERROR_NOTES
from regreport.stats.analyses.fit import Fit
from regreport.stats.analyses.hierarchical import Hierarchy
from regreport.stats.analyses.side_by_side import SideBySide

BLOCK_COLUMNS: Headings = {
    "r2": ("R²", "decimal4"),
    "r2_change": ("Change in R²", "decimal4"),
    "df": ("DF", "count"),
    "f": ("F", "decimal2"),
    "chi_square": ("Likelihood-ratio χ²", "decimal2"),
    "p": ("p", "p"),
}
TEST_NOTES = {
    "design": "The tests are design-based.",
    "robust": "They are Wald tests on robust errors (HC3).",
    "newey_west": "They are Wald tests on Newey and West’s errors.",
}
MCFADDEN = "A logistic or ordinal model’s R² is McFadden’s."
LOG_ODDS = "Its estimates are in log odds."
_NOT_SHOWN = ("sse", "cp", "bic")
"""The last two depend on a full model, which models from different analyses do not share."""


def describe_hierarchy(result: Hierarchy) -> list[Block]:
    problem, frame, names = result.problem, result.table, names_of(result.problem)
    columns = [
        TableColumn("Block", frame.index),
        TableColumn("Adds", [series(names.of(terms), 6) for terms in frame["terms"]]),
        *columns_of(frame, BLOCK_COLUMNS),
    ]
    note = sentences(
        "Each block is tested in the model that has it and the blocks before it.",
        TEST_NOTES.get(problem.sampling.errors),
        problem.model.family != "linear" and MCFADDEN,
        not problem.intercept and "With no intercept, R² is measured about zero.",
        base(problem),
    )
    return [table(f"Hierarchical regression of {names.response}", columns, note=note, stub=2)]


def describe_side_by_side(result: SideBySide) -> list[Block]:
    fits = result.fits.values()
    labels = {
        column: label for own in fits for column, label in names_of(own.problem).columns.items()
    }
    rows: list[tuple[Cell, ...]] = []
    for name in result.estimates.index:
        estimates, errors = zip(*(_coefficient(own, name) for own in fits), strict=True)
        rows += [(Cell(value=labels.get(name, name)), *estimates), (Cell(value=""), *errors)]
    adjusted = any(own.problem.sampling.has_effective_n for own in fits)
    headings: Headings = {"n": ("Effective n" if adjusted else "n", "count"), **STATISTIC_COLUMNS}
    criteria = result.criteria
    for name, (heading, format) in headings.items():
        if name in criteria.index and name not in _NOT_SHOWN:
            cells = (Cell(value=finite(own), format=format) for own in criteria.loc[name].tolist())
            rows.append((Cell(value=heading), *cells))
    responses = dict.fromkeys(names_of(own.problem).response for own in fits)
    title = f"Models of {series(responses)}"
    return [Table(title=title, header=("Term", *result.fits), rows=tuple(rows), note=_note(fits))]


def _coefficient(model: Fit, name: str) -> tuple[Cell, Cell]:
    """The estimate, and the standard error that goes under it."""
    frame = model.table
    if name not in frame.index:
        return Cell(value=""), Cell(value="")
    estimate, error, p = frame.loc[name, ["estimate", "std_error", "p"]].tolist()
    format: Format = "decimal4" if error >= 0.002 and abs(estimate) + error < 1e4 else "number"
    passes = p < model.problem.confidence.alpha
    mark = "*" if passes else "\N{FIGURE SPACE}"  # either keeps the digits over those in brackets
    return (
        Cell(value=show(estimate, format) + mark, strong=passes),
        Cell(value=f"({show(error, format)})" if math.isfinite(error) else ""),
    )


def _note(fits: Collection[Fit]) -> str:
    problems = [own.problem for own in fits]
    alphas = series(dict.fromkeys(f"{own.confidence.alpha:g}" for own in problems), joiner="or")
    errors = {own.sampling.errors for own in problems}
    bases = {base(own) for own in problems}
    alike = {(own.response, own.spec.weights, own.model.family) for own in problems}
    return sentences(
        f"Standard errors are in brackets. An asterisk marks p < {alphas}, which is "
        "optimistic if the same data chose the terms.",
        ERROR_NOTES.get(*errors) if len(errors) == 1 else "The models’ kinds of error differ.",
        any(own.model.family != "linear" for own in problems) and f"{MCFADDEN} {LOG_ODDS}",
        bases.pop()
        if len(bases) == len(alike) == 1
        else "The models differ in their cases, response or kind, so their criteria cannot be "
        "compared.",
    )
