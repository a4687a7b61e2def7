"""The fitted response along one predictor or a pair, with the others at their means."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regreport.arrays import Bools, Floats
from regreport.data.interactions import factors_of
from regreport.data.terms import Variable
from regreport.data.transforms import LINEAR
from regreport.errors import UndefinedError
from regreport.stats.analyses.probabilities import mean_with_limits
from regreport.stats.model import ProbabilityModel, TermNames
from regreport.stats.problem import Problem

STEPS = 40
TRIMMED = 0.01
MOST_LINES, MOST_ROWS = 6, 12
Setting = float | str
"""A number in its own units, or a category."""


def predictions(
    problem: Problem, names: TermNames, intercept: bool, columns: Floats
) -> pd.DataFrame:
    """predicted, low and high, in the response's own units, from (the model's columns, rows)."""
    if isinstance(problem.model, ProbabilityModel):
        means = mean_with_limits(problem, names, columns, problem.model.worth)
        return pd.DataFrame(dict(zip(("predicted", "low", "high"), means, strict=True)))
    fitted = problem.estimate(names, intercept)
    predicted, gradients = fitted.solution.predict(columns, fitted.effects)
    variance, df = fitted.variances(gradients.T)
    margin = problem.confidence.t_critical(df) * np.sqrt(variance)
    limits = {"predicted": predicted, "low": predicted - margin, "high": predicted + margin}
    return pd.DataFrame({name: problem.response.in_own_units(v) for name, v in limits.items()})


def effect_curve(
    problem: Problem, names: TermNames, intercept: bool, variable: Variable, min_base: int
) -> pd.DataFrame:
    """`predictions`, indexed by values of a numeric variable in its own units."""
    grid = _grid(problem, variable, min_base)
    used = columns_at(problem, {variable: grid})[problem.columns_of(names)]
    return predictions(problem, names, intercept, used).set_axis(pd.Index(grid, name=variable.name))


def columns_at(problem: Problem, settings: Mapping[Variable, ArrayLike]) -> Floats:
    """(all columns, points), with these variables set and the other predictors at their means."""
    values: dict[str, Any] = dict(zip(problem.columns, problem.model.moments().means, strict=False))
    for variable, own in settings.items():
        values |= zip(variable.columns, _coded(variable, own), strict=True)
    for name, (first, second) in factors_of(problem.variables).items():
        values[name] = values.get(first, 0.0) * values.get(second, 0.0)
    return np.array(np.broadcast_arrays(*(values[column] for column in problem.columns)))


def roles_in(problem: Problem, interaction: Variable) -> tuple[Variable, Variable]:
    """The parent that a plot runs along, and the moderator, which has a line for each setting."""
    known = {variable.name: variable for variable in problem.variables}
    parents = (known[parent.name] for parent in interaction.parents)
    along, moderator = sorted(parents, key=lambda own: (own.discrete, -len(own.columns)))
    return along, moderator


def interaction_effects(
    problem: Problem, names: TermNames, intercept: bool, interaction: Variable, min_base: int
) -> dict[Setting, pd.DataFrame]:
    """For each setting of the moderator, `predictions` indexed by the other parent's values.

    A category's line covers only its own cases' range, and a thin cell is left out.
    """
    along, moderator = roles_in(problem, interaction)
    if along.name in problem.set_aside or moderator.name in problem.set_aside:
        raise UndefinedError("Other predictors determine part of one of its parents.")
    lines, points = {}, _settings(problem, along, MOST_ROWS) if along.discrete else []
    for setting in _settings(problem, moderator, MOST_LINES):
        rows = _rows_at(problem, moderator, setting) if moderator.discrete else None
        grid: Any = [p for p in points if _rows_at(problem, along, p)[rows].sum() >= min_base]
        if not along.discrete:
            with suppress(UndefinedError):
                grid = _grid(problem, along, min_base, rows)
        if len(grid):
            columns = columns_at(problem, {along: grid, moderator: [setting]})
            line = predictions(problem, names, intercept, columns[problem.columns_of(names)])
            lines[setting] = line.set_axis(pd.Index(grid, name=along.name))
    if len(lines) < 2:
        raise UndefinedError("Too few cases differ from the rest to draw the interaction.")
    return lines


def parent_slopes(problem: Problem) -> pd.DataFrame:
    """The slope of each parent that has one, at the others' means: estimate, std_error and t."""
    parents = dict.fromkeys(own for own, _ in _straight_parents(problem))
    rows = {own.name: [part[0] for part in slopes_at(problem, own, {})] for own in parents}
    return pd.DataFrame.from_dict(rows, "index", float, ["estimate", "std_error", "t"])


def parent_signs(problem: Problem) -> dict[str, float]:
    """The signs of `parent_slopes`; but 0 where some setting of a moderator clearly reverses it."""
    signs = np.sign(parent_slopes(problem)["estimate"]).to_dict()
    for own, moderator in _straight_parents(problem):
        with suppress(UndefinedError):
            settings = _settings(problem, moderator, len(moderator.columns) + 1)
            t = slopes_at(problem, own, {moderator: settings})[2]
            if (t * signs[own.name] < -problem.confidence.t_critical(np.inf)).any():
                signs[own.name] = 0.0
    return signs


def _straight_parents(problem: Problem) -> list[tuple[Variable, Variable]]:
    """Each parent that has a slope, with the other parent."""
    pairs = [roles_in(problem, own) for own in problem.variables if own.parents]
    both_ways = [*pairs, *((second, first) for first, second in pairs)]
    return [(own, other) for own, other in both_ways if not (own.levels or own.curved)]


def slopes_at(
    problem: Problem, variable: Variable, settings: Mapping[Variable, ArrayLike]
) -> tuple[Floats, Floats, Floats]:
    """Estimates, standard errors and t in the full model, at each point of the settings."""
    low, high = variable.in_own_units(np.array([[0.0], [1.0]]))
    step = columns_at(problem, {**settings, variable: high})
    step -= columns_at(problem, {**settings, variable: low})
    fitted = problem.estimate(problem.names, True)
    combinations = step.T @ fitted.solution.inverse[fitted.intercepts :]
    slopes, errors = combinations @ fitted.effects, np.sqrt(fitted.variances(combinations)[0])
    return slopes, errors, slopes / np.where(errors > 0, errors, np.nan)


def _coded(variable: Variable, settings: ArrayLike) -> Floats:
    """(the variable's columns, settings)"""
    if variable.levels:
        return (np.array(variable.levels[1:])[:, None] == np.array(settings)).astype(float)
    values = np.array(settings, float)
    return variable.basis.columns(values) if variable.basis else values[None]


def _sampled(problem: Problem, variable: Variable) -> Floats:
    return problem.sample().values[0][[problem.columns.index(name) for name in variable.columns]]


def _rows_at(problem: Problem, variable: Variable, setting: Setting) -> Bools:
    return (_sampled(problem, variable) == _coded(variable, [setting])).all(axis=0)


def _settings(problem: Problem, variable: Variable, most: int) -> list[Any]:
    """The `most` commonest categories; or round values near a number's mean, and 1 SD each way."""
    if variable.levels:
        sizes = {level: _rows_at(problem, variable, level).sum() for level in variable.levels}
        common = sorted(sizes, key=lambda level: -sizes[level])[:most]
        return [level for level in variable.levels if level in common]
    if variable.scale and variable.discrete:
        return [variable.scale.low, variable.scale.high]
    moments, at = problem.model.moments(), problem.columns.index(variable.columns[0])
    steps = np.array([-1, 0, 1]) * moments.standard_deviations[at]
    wanted = variable.in_own_units(moments.means[at] + steps)
    grid = _grid(problem, variable, problem.spec.report.min_base)
    whole = grid[grid == grid.round()]
    if variable.scale and len(np.unique(wanted.round())) == len(wanted) and len(whole) > 2:
        grid = whole  # a rating reads best at its own points
    return np.unique(grid[np.abs(grid[:, None] - wanted).argmin(axis=0)]).tolist()


def _grid(problem: Problem, variable: Variable, min_base: int, rows: Bools | None = None) -> Floats:
    """Round values between the tails, each of which holds `min_base` cases or more."""
    if variable.curved and variable.basis and LINEAR not in variable.basis.parts:
        raise UndefinedError("Other predictors determine the straight part of this curve.")
    first = _sampled(problem, variable)[0]
    values = np.sort(variable.in_own_units(first if rows is None else first[rows]))
    if not len(values):
        raise UndefinedError("No case is left to draw the link from.")
    tail = min(max(min_base - 1, int(TRIMMED * len(values))), len(values) - 1)
    low, high = values[tail], values[-1 - tail]
    if low >= high:
        raise UndefinedError("Too few cases differ from the rest to draw the link.")
    power = 10 ** np.floor(np.log10((high - low) / STEPS))
    step = power * next(size for size in (5, 2, 1) if size * power <= (high - low) / STEPS * 1.001)
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step
