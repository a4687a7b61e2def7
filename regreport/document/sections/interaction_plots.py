"""Interactions in pictures and words: one parent's link at each setting of the other."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from regreport.data.terms import Term, Variable
from regreport.document.blocks import Figure
from regreport.document.charts import Axis, Dots, Line, Lines
from regreport.document.language.chances import as_chance
from regreport.document.language.direction import effect, movement
from regreport.document.language.naming import clip, names_of
from regreport.document.language.wording import quoted
from regreport.document.parts import dots, figure, numbers
from regreport.document.sections.effect_plots import (
    MOST_DESCRIBED,
    axis_title,
    plain_number,
    response_axis,
)
from regreport.errors import UndefinedError
from regreport.stats.analyses.effects import Setting, interaction_effects, roles_in, slopes_at
from regreport.stats.analyses.fit import Fit, fit
from regreport.stats.problem import Problem

DEPENDS = "The link between {x} and {y} depends on {z}"
MAY_NOT_DEPEND = "The link between {x} and {y} does not clearly depend on {z}"
SLOPE = "Where {z} is {setting}, {clause}."
NO_SLOPE = "Where {z} is {setting}, {x} shows no clear link."
GAP = "Where {z} is {setting}, {first} rather than {second} on {x} goes with {movement}."


def interaction_figures(model: Fit) -> list[Figure]:
    """One for each of the model's interactions that enough cases vary in."""
    figures = []
    for variable in model.problem.variables:
        if variable.parents and variable.name in model.terms:
            with suppress(UndefinedError):
                figures.append(_figure(model, variable))
    return figures


def interaction_sentences(problem: Problem, terms: Iterable[Term]) -> list[str]:
    """Of the first few interactions among these terms, with the two extremes of the first."""
    model, said = fit(problem, problem.names, True), list[str]()
    interactions = [own for term in terms for own in term.variables if own.parents]
    for place, interaction in enumerate(interactions[:MOST_DESCRIBED]):
        said.append(f"{_finding(model, interaction)}.")
        with suppress(UndefinedError):
            said += [] if place else _extremes(model, interaction)
    return said


def _effects(model: Fit, interaction: Variable) -> dict[Setting, pd.DataFrame]:
    least = model.problem.spec.report.min_base
    return interaction_effects(model.problem, model.terms, model.intercept, interaction, least)


def _finding(model: Fit, interaction: Variable) -> str:
    problem, names = model.problem, names_of(model.problem)
    x, z = (names.quote(own.name) for own in roles_in(problem, interaction))
    chance = model.term_tests.at[interaction.name, "p_holm"] >= problem.confidence.alpha
    return (MAY_NOT_DEPEND if chance else DEPENDS).format(x=x, y=names.response, z=z)


def _figure(model: Fit, interaction: Variable) -> Figure:
    problem, names, effects = model.problem, names_of(model.problem), _effects(model, interaction)
    along, moderator = roles_in(problem, interaction)
    x, y, z = names.of(own.name for own in (along, problem.response, moderator))
    lines = {f"{clip(z, 30)}: {_called(moderator, at)}": own for at, own in effects.items()}
    up = response_axis(problem)
    chart: Dots | Lines
    if along.discrete:
        points = _shared_order(along, lines.values())
        aligned = {name: own.reindex(points) for name, own in lines.items()}
        chart = Dots(
            labels=tuple(f"{clip(x, 30)}: {_called(along, point)}" for point in points),
            series=tuple(dots(n, own.predicted, own.low, own.high) for n, own in aligned.items()),
            axis=up,
        )
    else:
        drawn = tuple(_line(name, own) for name, own in lines.items())
        chart = Lines(lines=drawn, x_axis=Axis(title=axis_title(along, x)), y_axis=up)
    return figure(
        problem,
        f"Effect plot: {y} by {x} and {z}",
        chart,
        _finding(model, interaction),
        "Chart of the fitted response at each setting, with its intervals",
        len(model.problem.columns_of(model.terms)) > _own_columns(along, moderator, interaction)
        and "The other predictors are held at their averages.",
        not model.exact and f"The {problem.confidence} intervals are shown.",
        not moderator.discrete
        and f"{quoted(z)} is set near its average, and about one standard deviation either side.",
        problem.response.logged and "The response was logged, so these are geometric means.",
        "Rare categories and combinations, and the most extreme values, may be left off.",
    )


def _own_columns(*variables: Variable) -> int:
    return sum(len(variable.columns) for variable in variables)


def _shared_order(variable: Variable, lines: Iterable[pd.DataFrame]) -> list[Setting]:
    points = {point for line in lines for point in line.index}
    return sorted(points, key=variable.levels.index if variable.levels else None)


def _line(name: str, curve: pd.DataFrame) -> Line:
    y, low, high = (numbers(curve[column]) for column in ("predicted", "low", "high"))
    return Line(name=name, x=tuple(curve.index.tolist()), y=y, low=low, high=high)


def _called(variable: Variable, setting: Setting) -> str:
    """A category, the label of one of two values, or a number."""
    if isinstance(setting, str):
        return clip(setting, 40)
    scale = variable.scale
    labels = {scale.low: scale.low_label, scale.high: scale.high_label} if scale else {}
    return clip(labels.get(setting) or plain_number(setting), 40)


def _extremes(model: Fit, interaction: Variable) -> list[str]:
    """The link at the two settings where it differs most. A curve has no one size, and so none."""
    problem, names, effects = model.problem, names_of(model.problem), _effects(model, interaction)
    (along, moderator), response = roles_in(problem, interaction), problem.response
    if along.curved:
        return []
    if problem.model.family == "logistic":
        response = as_chance(problem)
    heights = pd.DataFrame({at: own["predicted"] for at, own in effects.items()})
    heights = heights.apply(np.log) if response.logged else heights
    facts = {"x": names.quote(along.name), "z": names.quote(moderator.name)}
    if along.levels:
        first, second = _most_affected(heights)
        sizes = (heights.loc[first] - heights.loc[second]).dropna()
    else:
        sizes = heights.apply(lambda line: _slope(along, line.dropna()))
    spread = problem.model.moments().standard_deviations[problem.columns.index(along.columns[0])]
    said = []
    for at in dict.fromkeys([sizes.idxmax(), sizes.idxmin()]) if sizes.count() > 1 else ():
        setting = _called(moderator, at)
        facts["setting"] = quoted(setting) if moderator.discrete else setting
        if along.levels:
            moved = movement(response, sizes[at], names)
            pair = {"first": quoted(clip(first)), "second": quoted(clip(second))}
            said.append(GAP.format(**facts, **pair, movement=moved))
        elif _is_level(problem, along, moderator, at):
            said.append(NO_SLOPE.format(**facts))
        else:
            clause = effect(
                along, sizes[at], spread, names, partial(movement, response, names=names)
            )
            said.append(SLOPE.format(**facts, clause=clause))
    return said


def _slope(variable: Variable, line: pd.Series) -> float:
    """From one end to the other, by the variable's first column."""
    ends = line.index[[0, -1]].to_numpy(float)
    run = np.diff(np.log(ends) if variable.logged else ends)[0]
    return float((line.iloc[-1] - line.iloc[0]) / run) if run else np.nan


def _is_level(problem: Problem, variable: Variable, moderator: Variable, setting: Setting) -> bool:
    t = slopes_at(problem, variable, {moderator: [setting]})[2][0]
    return bool(abs(t) < problem.confidence.t_critical(np.inf))


def _most_affected(heights: pd.DataFrame) -> tuple[str, str]:
    """The two categories whose gap changes most from one setting to another."""
    gaps = {(a, b): heights.loc[a] - heights.loc[b] for a, b in combinations(heights.index, 2)}
    changes = {pair: gap.max() - gap.min() for pair, gap in gaps.items() if gap.count() > 1}
    if not changes:
        raise UndefinedError("No two categories have enough cases at two settings.")
    return max(changes, key=changes.__getitem__)
