"""How a what-if scenario moves each respondent's answers."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from regreport.arrays import Floats
from regreport.data.interactions import factors_of
from regreport.data.names import exact_name, match_terms
from regreport.data.terms import Term, Variable
from regreport.data.transforms import LINEAR
from regreport.errors import SpecError, suggestion
from regreport.stats.problem import Problem

Amount = float | str
"""Points toward the good end, a part of those who can change a yes/no answer, or a category."""
Scenario = tuple[tuple[Variable, Amount], ...]
Columns = dict[int, Floats]
"""New values of the model's columns, by position."""

PART_OF_NOES = 0.25
"""A yes/no driver's standard move. One point is a quarter of a five-point scale too."""
_EXAMPLE = 'as in what_if({"q1": 1, "q2": 0.5})'


def is_yes_no(variable: Variable) -> bool:
    return variable.scale is not None and variable.scale.binary


def standard_move(variable: Variable) -> float:
    return PART_OF_NOES if is_yes_no(variable) else 1.0


def obstacle(problem: Problem, variable: Variable) -> str | None:
    """Why it cannot be moved by a number, as words that follow its name."""
    if variable.parents:
        return "is an interaction, which moves with its parents"
    if variable.levels:
        return "has categories, and so no good end"
    if variable.curved and variable.basis and LINEAR not in variable.basis.parts:
        return "is a curve whose straight part other predictors determine"
    pairs = factors_of(problem.variables).values()
    if any({*pair} & {*variable.columns} and not {*pair} <= {*problem.columns} for pair in pairs):
        return "interacts with a predictor that others partly determine"
    return None


def movable(problem: Problem, term: Term) -> list[Variable]:
    return [variable for variable in term.variables if not obstacle(problem, variable)]


def read_scenario(problem: Problem, typed: Any) -> Scenario:
    """From a user's names, groups and wildcards. A variable's own name wins over the others."""
    if not isinstance(typed, Mapping) or not typed:
        raise SpecError(f"what_if needs each driver with its move, {_EXAMPLE}.")
    variables = {variable.name: variable for variable in problem.variables}
    members: dict[str, tuple[Variable, ...]] = {name: (own,) for name, own in variables.items()}
    members |= {term.name: term.variables for term in problem.terms}
    known = [*members, *problem.set_aside]
    moves: dict[Variable, Amount] = {}
    exact: dict[Variable, Amount] = {}
    for pattern, amount in typed.items():
        name = exact_name(str(pattern), known, "what_if")
        if name is not None and name not in members:
            raise SpecError(f"what_if cannot move {name!r}. {problem.set_aside[name]}")
        if name in variables:
            exact[variables[name]] = _checked(problem, variables[name], amount)
            continue
        matched = match_terms([str(pattern)], known, problem.interactions, "what_if")
        found = [v for own in matched for v in members.get(own, ()) if not obstacle(problem, v)]
        if not found:
            raise SpecError(f"{pattern!r} in what_if matches no rating or number of the model.")
        moves |= {variable: _checked(problem, variable, amount) for variable in found}
    return tuple((moves | exact).items())


def _checked(problem: Problem, variable: Variable, amount: Any) -> Amount:
    name = variable.name
    if variable.levels and isinstance(amount, str):
        if problem.set_aside.get(name):
            raise SpecError(f"what_if cannot move {name!r}. {problem.set_aside[name]}")
        if (level := exact_name(amount, variable.levels, "what_if")) is None:
            advice = suggestion(amount, variable.levels)
            raise SpecError(f"{name!r} has no category {amount!r}. {advice}")
        return level
    if reason := obstacle(problem, variable):
        advice = (
            f" Name the category to move to, as in {{{name!r}: {variable.levels[-1]!r}}}."
            if variable.levels
            else ""
        )
        raise SpecError(f"{name!r} in what_if {reason}.{advice}")
    if not isinstance(amount, Real) or not math.isfinite(amount):
        raise SpecError(f"The move of {name!r} must be a number, {_EXAMPLE}, and not {amount!r}.")
    if is_yes_no(variable) and abs(float(amount)) > 1:
        raise SpecError(
            f"{name!r} is yes or no, so its move is the part of the noes who change their answer. "
            f"Give a number from -1 to 1, such as 0.1 for a tenth, and not {amount!r}."
        )
    return float(amount)


@dataclass(frozen=True)
class Mover:
    """Applies scenarios to blocks of rows. It pickles, as a `Problem` would not."""

    places: Mapping[str, int]
    products: tuple[tuple[int, int, int], ...]
    """The position of each interaction's column, and of the two that it multiplies."""
    additive: bool
    """Whether the response is a plain sum of the drivers' effects."""

    @classmethod
    def of(cls, problem: Problem, straight: bool) -> "Mover":
        places = {column: place for place, column in enumerate(problem.columns)}
        products = tuple(
            (places[name], places[first], places[second])
            for name, (first, second) in factors_of(problem.variables).items()
            if first in places and second in places
        )
        return cls(places, products, straight and not products)

    def outcomes(self, scenario: Scenario, values: Floats) -> Iterator[tuple[float, Columns]]:
        """Each way in which a row can come out, with its chance.

        Nobody can say which of the noes change, so every row has the same chance of it. Those who
        change on the yes/no driver with the smallest part change on the others too.
        """
        certain: Columns = {}
        switches: list[tuple[float, Columns]] = []
        for variable, amount in scenario:
            if isinstance(amount, str) or not is_yes_no(variable):
                certain |= self._moved(variable, amount, values)
            elif amount:
                switches.append((abs(amount), self._moved(variable, np.sign(amount), values)))
        if self.additive:
            for part, columns in switches:
                certain |= {
                    at: values[at] + part * (new - values[at]) for at, new in columns.items()
                }
            switches = []
        below = 0.0
        for least in sorted({1.0, *(part for part, _ in switches)}):
            switched = {
                at: new for part, own in switches if part >= least for at, new in own.items()
            }
            if columns := certain | switched:
                yield least - below, self._with_products(columns, values)
            below = least

    def _moved(self, variable: Variable, amount: Amount, values: Floats) -> Columns:
        places = [self.places[column] for column in variable.columns]
        if isinstance(amount, str):
            levels = zip(places, variable.levels[1:], strict=True)
            return {at: np.full(values.shape[1], float(level == amount)) for at, level in levels}
        now, scale = variable.in_own_units(values[places[0]]), variable.scale
        new = now + (-amount if scale and scale.good_end == "low" else amount)
        if scale:  # an imputed answer may lie beyond the scale, and is not pulled back
            new = new.clip(np.minimum(now, scale.low), np.maximum(now, scale.high))
        if variable.logged and (new <= 0).any():
            raise SpecError(
                f"A move of {amount:g} takes {variable.name!r} to zero or below for some rows, "
                "and the model takes its log. Give a smaller move."
            )
        coded = variable.basis.columns(new) if variable.basis else new[None]
        return dict(zip(places, coded, strict=True))

    def _with_products(self, columns: Columns, values: Floats) -> Columns:
        return columns | {
            place: columns.get(first, values[first]) * columns.get(second, values[second])
            for place, first, second in self.products
            if first in columns or second in columns
        }
