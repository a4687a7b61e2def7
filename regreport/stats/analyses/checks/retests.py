"""What the checks share: refits on other rows, and tests under other assumptions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.terms import Rows, Term
from regreport.stats.inference.distributions import f_log_p_value
from regreport.stats.prepare.reduction import reduce
from regreport.stats.problem import Problem, remembered

Threat = Literal["nesting", "time_order", "influence", "uneven_spread"]
ColumnSets = Sequence[Sequence[str]]

NOTABLY_WEAKER = 1.25
"""A retest counts only if it divides F by this much. Less is the noise of a second estimate."""
HC3_NOISE = 5
"""Over the root of n: how far HC3 may exceed the usual variance by chance in a small sample."""


class Tests(NamedTuple):
    """F tests, each that some columns add nothing to the rest. NaN if there is no such test."""

    f: Floats
    df1: Floats
    df2: Floats

    @property
    def p(self) -> Floats:
        return np.exp(f_log_p_value(*self))


def term_columns(problem: Problem) -> list[tuple[str, ...]]:
    """What each term's test drops: its own columns, and those of its interactions."""
    dropped = problem.dropped_together(problem.names)
    return [tuple(compress(problem.columns, row.repeat(problem.widths))) for row in dropped]


def tests_of(problem: Problem, sets: ColumnSets) -> Tests:
    """In the full model. Columns that it lacks are passed over."""
    fitted = problem.estimate(problem.names, True)
    slopes = fitted.solution.inverse[fitted.intercepts :]
    slopes = slopes / np.linalg.norm(slopes, axis=1, keepdims=True)
    variances, df = fitted.variances(slopes)
    alone = (slopes @ fitted.effects) ** 2 / np.where(variances > 0, variances, np.nan)
    place = {column: number for number, column in enumerate(problem.columns)}
    tests = np.full((len(sets), 3), np.nan)
    for test, columns in zip(tests, sets, strict=True):
        own = [place[column] for column in columns if column in place]
        if len(own) == 1:
            test[:] = alone[own[0]], 1, df[own[0]]
        elif own:
            test[:] = fitted.test(np.linalg.qr(slopes[own].T)[0].T)
    return Tests(*tests.T)


@dataclass(frozen=True)
class Retest:
    """The model again, fitted or tested in a way that allows for one threat."""

    threat: Threat
    problem: Problem
    baseline: Problem | None = None
    """If `problem` has only a sample of the rows, or another family: the same with no allowance."""
    exempt: frozenset[str] = frozenset()
    """Columns that the threat does not touch."""
    df: float | None = None
    """For clustered errors: the degrees of freedom that the clusters leave."""

    def objections(self, sets: ColumnSets, plain: Tests) -> Floats:
        """The p-value of each test that it notably weakens, and 0 for the others."""
        own = self.tests(sets, plain)
        touched = np.array([not self.exempt.issuperset(columns) for columns in sets])
        noise = HC3_NOISE / np.sqrt(self.problem.sampling.cases) * (self.threat == "uneven_spread")
        weaker = ~(own.f * max(NOTABLY_WEAKER, 1 + noise) >= plain.f)
        return np.where(touched & weaker, np.nan_to_num(own.p, nan=1.0), 0.0)

    def tests(self, sets: ColumnSets, plain: Tests) -> Tests:
        """`plain` are the same tests in the model as asked."""
        own = tests_of(self.problem, sets)
        if self.baseline is not None:
            own = own._replace(f=plain.f * own.f / tests_of(self.baseline, sets).f, df2=plain.df2)
        if self.df is not None:
            # As HC3 does for rows: divide by the square of 1 less the clusters' mean leverage.
            room = self.df / self.problem.sampling.units
            own = own._replace(f=own.f * room**2, df2=np.full(len(sets), self.df))
        return own


def sampled_rows(problem: Problem) -> Rows:
    """The problem's sample, in its first imputation."""
    sample = problem.sample()
    return Rows(sample.values[0], sample.weights, sample.clusters, pd.RangeIndex(sample.size))


def refit(problem: Problem, rows: Rows, control: Term | None = None, **options: Any) -> Problem:
    """The same model on these complete rows, whose first columns are those of any `control`."""
    spec, added = problem.spec, (control,) if control else ()
    options.setdefault("family", problem.model.family)
    options |= {
        "missing": "listwise",
        "strata": None,
        "interactions": (),  # the terms and the rows have them already
        "include": (*(term.name for term in added), *spec.include),
        "weights": None if rows.weights is None else spec.weights,
        "errors": "classical" if spec.errors == "newey_west" else spec.errors,
    }
    design = replace(
        problem.require_rows("refits").design,
        spec=spec.model_copy(update=options),
        terms=(*added, *problem.terms),
        _held=(replace(rows, strata=None),),
    )
    return reduce(design)


def residuals_of(problem: Problem, rows: Rows) -> Floats:
    solution = problem.estimate(problem.names, True).solution
    return rows.values[-1] - solution.predict(rows.values[solution.columns], solution.effects)[0]


@remembered
def spread_retest(problem: Problem) -> Retest | None:
    """HC3. Design-based errors, and those that the user chose, allow for uneven spread already."""
    # In a logistic or ordinal model the spread follows from the chances.
    if problem.sampling.errors != "model" or problem.model.family != "linear":
        return None
    if problem.sample().complete:
        return Retest("uneven_spread", problem.with_errors("robust"))
    sample = refit(problem, sampled_rows(problem))
    exempt = frozenset(problem.columns) - frozenset(sample.columns)
    return Retest("uneven_spread", sample.with_errors("robust"), sample, exempt)
