"""The correlation matrix."""

from itertools import zip_longest

import numpy as np

from regreport.document.blocks import Block
from regreport.document.charts import Heatmap
from regreport.document.formats import show
from regreport.document.language.naming import names_of
from regreport.document.language.wording import quoted
from regreport.document.parts import TableColumn, figure, numbers, table
from regreport.document.sections import Draft
from regreport.spec import ReportSpec
from regreport.stats.analyses.correlations import Correlations, correlations
from regreport.stats.problem import Problem

LARGEST_MATRIX = 60
PART_SHOWN = 24


def write(problem: Problem, options: ReportSpec) -> Draft:
    headline, blocks = describe(correlations(problem))
    # A single correlation needs no heat map.
    return Draft(headline, blocks if len(problem.columns) > 1 else blocks[1:])


def describe(result: Correlations) -> Draft:
    problem, names = result.problem, names_of(result.problem)
    # A product's correlations depend on its parents' zeros, so interactions are left off.
    variables = [variable for variable in problem.variables if not variable.parents]
    kept = np.ix_(*2 * [[*range(problem.main_columns), -1]])
    # A category's correlation contrasts it with all other cases, so its label has no "vs".
    labels = [
        f"{names.short[variable.name]}: {level}" if variable.levels else names.columns[column]
        for variable in (*variables, problem.response)
        for column, level in zip_longest(variable.columns, variable.levels[1:])
    ]
    owners = np.array([variable.name for variable in variables for _ in variable.columns])
    several = len(variables) > 1
    matrix, last = result.table.to_numpy()[kept], len(labels) - 1
    strength = np.nan_to_num(np.abs(matrix))
    strength[:last, :last][owners[:, None] == owners] = -1  # categories exclude each other anyway
    order = np.argsort(-strength[last, :last], kind="stable")
    r = show(matrix[last, order[0]], "decimal2")
    if last == 1:
        headline = f"{quoted(labels[0])} and {names.response} have a correlation of {r}"
    else:
        headline = f"The strongest correlation with {names.response} is {r}, "
        headline += f"for {quoted(labels[order[0]])}"

    closest = strength[:last, :last].argmax(axis=1)
    finding = headline
    if several:
        first = int(strength[np.arange(last), closest].argmax())
        pair = f"{quoted(labels[first])} and {quoted(labels[closest[first]])}"
        r = show(matrix[first, closest[first]], "decimal2")
        finding = f"The most closely related predictors are {pair} ({r})"
        finding = finding if last > 2 else f"{pair} have a correlation of {r}"
    shown = [last, *(range(last) if last <= LARGEST_MATRIX else sorted(order[:PART_SHOWN]))]
    lower = np.where(np.tri(len(shown), dtype=bool), matrix[np.ix_(shown, shown)], np.nan)
    named = tuple(labels[column] for column in shown)
    blocks: list[Block] = [
        figure(
            problem,
            "Pearson correlations",
            Heatmap(rows=named, columns=named, values=tuple(map(numbers, lower)), scale="signed"),
            finding,
            "Heat map of the correlation matrix",
            len(shown) <= last
            and f"Of {last} columns, the {PART_SHOWN} most correlated with the response are shown.",
            problem.n > 2
            and f"A correlation beyond ±{result.critical_value:.3f} has "
            f"p < {problem.confidence.alpha:g}, uncorrected for the number of pairs.",
        )
    ]
    columns = [
        TableColumn("Predictor", [labels[column] for column in order]),
        TableColumn("With the response", matrix[last, order], "decimal4"),
        TableColumn("p", result.p_values.to_numpy()[kept][last, order], "p"),
    ]
    if several:
        columns += [
            TableColumn("Closest predictor", [labels[column] for column in closest[order]]),
            TableColumn("With that predictor", matrix[order, closest[order]], "decimal4"),
        ]
    return Draft(headline, [*blocks, table("Each predictor’s correlations", columns)])
