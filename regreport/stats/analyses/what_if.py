"""What the model predicts if drivers move: each by one point, or together in a scenario."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from regreport.data.names import exact_name
from regreport.errors import SpecError, UndefinedError, suggestion
from regreport.result import copied, result
from regreport.stats.analyses.mean_changes import EVERYONE, MeanChanges, mean_changes
from regreport.stats.analyses.moves import (
    Scenario,
    movable,
    obstacle,
    read_scenario,
    standard_move,
)
from regreport.stats.problem import Problem, ProblemResult, remembered

TOTAL = "Total"


@result
class WhatIf(ProblemResult):
    """Mean changes in the predicted response, in its own units: see docs/what-if.md."""

    scenario: Scenario | None
    """If given, the rows are the total and the segments. Otherwise each is one driver's move."""
    segment: str | None
    """Whose rows were moved, if not everyone's."""
    left_out: Mapping[str, str] = copied()
    """The terms that have no row, and why."""


def what_if(problem: Problem, scenario: Any = None, segment: str | None = None) -> WhatIf:
    problem.require_rows("what-if")
    group = group_of(problem, segment)
    if scenario is None:
        return _each_driver(problem, group)
    return _one_scenario(problem, read_scenario(problem, scenario), group)


def group_of(problem: Problem, segment: str | None) -> int:
    """The segment's position, or `EVERYONE` for None."""
    if segment is None:
        return EVERYONE
    segments = problem.require_rows("what-if").design.segments
    if (name := exact_name(str(segment), segments, "segment")) is None:
        advice = suggestion(str(segment), segments) if segments else "Set by first."
        raise SpecError(f"There is no segment {segment!r}. {advice}")
    return segments.index(name)


def name_of_group(problem: Problem, group: int) -> str | None:
    return None if group == EVERYONE else problem.require_rows("segments").design.segments[group]


def in_group(found: Mapping[int, MeanChanges], group: int) -> MeanChanges:
    if group not in found:
        raise UndefinedError("None of that segment’s rows is used, so there is nothing to move.")
    return found[group]


@remembered
def _each_driver(problem: Problem, group: int) -> WhatIf:
    scenarios = {
        term.name: tuple((own, standard_move(own)) for own in variables)
        for term in problem.terms
        if (variables := movable(problem, term))
    }
    if not scenarios:
        raise UndefinedError(
            "No driver is a rating or a number, so none can move by a point.",
            'Name a category that everyone moves to, as in what_if({"region": "North"}).',
        )
    changes = mean_changes(problem, list(scenarios.values()), [group], intercept=problem.intercept)
    found = in_group(changes, group)
    table = _with_limits(found.change, found.margin, pd.Index(list(scenarios), name="term"))
    table["move"] = [max(amount for _, amount in own) for own in scenarios.values()]
    left_out = {
        term.name: f"It {obstacle(problem, term.variables[0])}."
        for term in problem.terms
        if term.name not in scenarios
    }
    segment = name_of_group(problem, group)
    return WhatIf(table=table, problem=problem, scenario=None, segment=segment, left_out=left_out)


def _one_scenario(problem: Problem, scenario: Scenario, group: int) -> WhatIf:
    segments = range(len(problem.require_rows("what-if").design.segments))
    groups = [EVERYONE, *segments] if group == EVERYONE else [group]
    found = mean_changes(problem, [scenario], groups, intercept=problem.intercept)
    in_group(found, group)
    rows = np.array([(*own.change, *own.margin, own.level, own.cases) for own in found.values()])
    change, margin, level, cases = rows.T
    index = pd.Index([name_of_group(problem, own) or TOTAL for own in found], name="segment")
    table = _with_limits(change, margin, index)
    table = table.assign(before=level, after=level + change, base=cases.round().astype(int))
    segment = name_of_group(problem, group)
    return WhatIf(table=table, problem=problem, scenario=scenario, segment=segment, left_out={})


def _with_limits(change: np.ndarray, margin: np.ndarray, index: pd.Index) -> pd.DataFrame:
    limits = {"change": change, "change_low": change - margin, "change_high": change + margin}
    return pd.DataFrame(limits, index)
