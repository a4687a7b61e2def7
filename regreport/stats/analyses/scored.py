"""What is scored: the response and each driver, in the units that a reader knows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regreport.arrays import Floats
from regreport.data.terms import Variable
from regreport.stats.problem import Problem, remembered


@dataclass(frozen=True)
class Scored:
    """A variable, or one category of it, whose score is the mean of `of(values)`."""

    variable: Variable
    term: str | None
    """None for the response."""
    column: int
    """The position of the variable's first column."""
    level: int | None = None

    @property
    def name(self) -> str:
        own = self.variable
        return own.name if self.level is None else f"{own.name}[{own.levels[self.level]}]"

    @property
    def is_fraction(self) -> bool:
        return self.variable.discrete

    @property
    def is_nps(self) -> bool:
        return self.variable.scale is not None and self.variable.scale.nps

    @property
    def counts_low(self) -> bool:
        """Whether a yes or no counts its lower code, as when 1 is yes and 2 is no."""
        scale = self.variable.scale
        return scale is not None and scale.binary and scale.low != 0 and scale.good_end == "low"

    @property
    def better(self) -> int:
        """1 if a higher score is nearer the good end, and -1 if a lower one is."""
        scale = self.variable.scale
        return -1 if scale and scale.good_end == "low" and not self.counts_low else 1

    def of(self, values: Floats) -> Floats:
        """From (columns + the response, rows)."""
        own, scale = values[self.column :], self.variable.scale
        if self.level == 0:
            return 1 - own[: len(self.variable.columns)].sum(axis=0)
        if self.level is not None:
            return own[self.level - 1]
        first = self.variable.in_own_units(own[0])
        if scale is None or not scale.binary:
            return first
        return scale.high - first if self.counts_low else first - scale.low


@remembered
def scored(problem: Problem) -> tuple[Scored, ...]:
    """The response first. An interaction has no score of its own."""

    def drivers() -> Iterator[Scored]:
        column = 0
        for term in problem.terms:
            for variable in term.variables:
                levels: Sequence[int | None] = range(len(variable.levels)) or [None]
                if not variable.parents:
                    yield from (Scored(variable, term.name, column, level) for level in levels)
                column += len(variable.columns)

    return (Scored(problem.response, None, len(problem.columns)), *drivers())


def measure_all(items: Sequence[Scored], values: Floats) -> Floats:
    return np.array([item.of(values) for item in items])
