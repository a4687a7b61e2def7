"""Effect plots: the fitted response along a curved or logged predictor, in their own units."""

from collections.abc import Iterable
from contextlib import suppress

import pandas as pd

from regreport.data.terms import Term, Variable
from regreport.document.blocks import Figure
from regreport.document.charts import Axis, Line, Lines
from regreport.document.language.chances import highest_answer
from regreport.document.language.direction import is_binary, leaning
from regreport.document.language.naming import clip, names_of
from regreport.document.parts import figure, numbers
from regreport.errors import UndefinedError
from regreport.stats.analyses.effects import effect_curve
from regreport.stats.analyses.fit import Fit, fit
from regreport.stats.problem import Problem

MOST_DESCRIBED = 3
LEAST_TURN = 0.1
"""The part of a curve's height by which it must come back to be said to turn."""
SHAPES = {
    (): "{y} shows no clear rise or fall along {x}",
    (1,): "{y} is higher at the top of the range of {x} than at the bottom",
    (-1,): "{y} is lower at the top of the range of {x} than at the bottom",
    (-1, 1): "{y} is lowest where {x} is about {turn}, and higher on either side",
    (1, -1): "{y} is highest where {x} is about {turn}, and lower on either side",
}
STEADY = {(1,): "{y} rises with {x}", (-1,): "{y} falls as {x} rises"}
WAVY = "{y} changes direction more than once along {x}"


def effect_figures(model: Fit) -> list[Figure]:
    """One for each of the model's transformed predictors that enough cases vary in.

    A parent has no one curve, and is drawn with its interaction.
    """
    figures, parents = [], parents_in(model)
    for term in model.problem.terms:
        for variable in term.variables if term.name in model.terms else ():
            if variable.basis and variable.name not in parents:
                with suppress(UndefinedError):
                    figures.append(effect_figure(model, variable))
    return figures


def effect_figure(model: Fit, variable: Variable) -> Figure:
    """Of any numeric predictor in the model."""
    problem, names = model.problem, names_of(model.problem)
    curve = _curve(model, variable)
    x, y = names.short[variable.name], names.short[problem.response.name]
    line = Line(
        name="Fitted",
        x=tuple(curve.index.tolist()),
        y=numbers(curve["predicted"]),
        low=numbers(curve["low"]),
        high=numbers(curve["high"]),
    )
    up = response_axis(problem)
    return figure(
        problem,
        f"Effect plot: {y} by {x}",
        Lines(lines=(line,), x_axis=Axis(title=axis_title(variable, x)), y_axis=up),
        shape_of(model, variable),
        "Line chart of the fitted response with its interval",
        len(problem.variables) > 1 and "The other predictors are held at their averages.",
        not model.exact and f"The {problem.confidence} interval lies around the line.",
        problem.response.logged and "The response was logged, so the line is its geometric mean.",
        "The most extreme values are left off.",
    )


def response_axis(problem: Problem) -> Axis:
    response = problem.response
    if problem.model.family == "logistic":
        return Axis(title=f"Chance of {highest_answer(problem)}", format="percent")
    title = axis_title(response, names_of(problem).short[response.name])
    return Axis(title=title, format="percent" if _is_chance(response) else "number")


def curve_sentences(problem: Problem, terms: Iterable[Term]) -> list[str]:
    """The shapes of the first few curves among these terms, in the full model."""
    parents = parents_in(fit(problem, problem.names, True))
    curves = [v for term in terms for v in term.variables if v.curved and v.name not in parents]
    said = []
    for variable in curves[:MOST_DESCRIBED]:
        with suppress(UndefinedError):
            said.append(shape_of(fit(problem, problem.names, True), variable) + ".")
    return said


def parents_in(model: Fit) -> set[str]:
    """The predictors that take part in the model's interactions."""
    present = (own for own in model.problem.variables if own.name in model.terms)
    return {parent.name for own in present for parent in own.parents}


def straight_slopes(model: Fit) -> pd.DataFrame:
    """The rows of its table that are a whole effect: no intercept, curve or interaction."""
    parents = parents_in(model)
    partial = (v for v in model.problem.variables if v.curved or v.parents or v.name in parents)
    parts = [name for own in partial for name in own.columns]
    intercepts = model.problem.model.intercept_names(True)
    return model.table.drop(index=[*intercepts, *parts], errors="ignore")


def shape_of(model: Fit, variable: Variable) -> str:
    """The fitted curve in a sentence, with no full stop."""
    problem, names, curve = model.problem, names_of(model.problem), _curve(model, variable)
    term = next(term.name for term in problem.terms if variable in term.variables)
    chance = model.term_tests.at[term, "p_holm"] >= problem.confidence.alpha
    signs, turns = ((), []) if chance else _stretches(curve)
    x, turn = names.quote(variable.name), plain_number(turns[0]) if turns else ""
    steady = (
        curve["predicted"].is_monotonic_increasing or curve["predicted"].is_monotonic_decreasing
    )
    said = (
        (SHAPES | STEADY if steady else SHAPES)
        .get(signs, WAVY)
        .format(y=names.response, x=x, turn=turn)
    )
    if signs and any(leaning(own.scale) < 0 for own in (variable, problem.response)):
        return f"Going by the codes and not their labels, {said}"
    return said


def plain_number(value: float) -> str:
    """A round value, with no more digits than it has."""
    return f"{value + 0.0:,.12g}".replace("-", "−")


def _curve(model: Fit, variable: Variable) -> pd.DataFrame:
    least = model.problem.spec.report.min_base
    return effect_curve(model.problem, model.terms, model.intercept, variable, least)


def axis_title(variable: Variable, name: str) -> str:
    """With the meaning of a rating's highest code."""
    scale = variable.scale
    if scale is None or scale.binary or not scale.worded or not scale.high_label:
        return name
    return f"{name} ({scale.high:g} = {clip(scale.high_label, 30)})"


def _is_chance(response: Variable) -> bool:
    return is_binary(response) and response.scale is not None and response.scale.low == 0


def _stretches(curve: pd.DataFrame) -> tuple[tuple[int, ...], list[float]]:
    """Whether each stretch rises or falls, and the places where the curve turns.

    A move counts if it is a fair part of the curve's height, and beyond the margins of its ends.
    """
    heights, margins = curve["predicted"], ((curve["high"] - curve["low"]) / 2).fillna(0)
    least = LEAST_TURN * (heights.max() - heights.min())
    signs: list[int] = []
    turns = []
    lowest = highest = heights.index[0]
    for at, height in heights.items():
        lowest = at if height < heights[lowest] else lowest
        highest = at if height > heights[highest] else highest
        for sign, start in ((1, lowest), (-1, highest)):
            needed = max(least, margins[at], margins[start])
            if signs[-1:] != [sign] and sign * (height - heights[start]) > needed:
                signs.append(sign)
                turns.append(start)
                lowest = highest = at
                break
    # With no clear stretch, a straight or logged link still has the sign that its test confirms.
    if not signs and (heights.is_monotonic_increasing or heights.is_monotonic_decreasing):
        signs = [1 if heights.is_monotonic_increasing else -1]
    return tuple(signs), turns[1:]
