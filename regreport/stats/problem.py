"""The reduced data that every statistic reads."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from itertools import chain, compress
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from regreport.arrays import Bools, Ints
from regreport.data.names import match_names
from regreport.data.phrases import listed
from regreport.data.terms import Term, Variable
from regreport.errors import SpecError, UndefinedError
from regreport.kernels.blas import one_blas_thread
from regreport.kernels.factor import Factor
from regreport.spec import Spec
from regreport.stats.linear.aliasing import dependent_columns, sources_of
from regreport.stats.inference.row_source import RowSource, Sample, Tally

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """Factors hold `columns`, term by term, and then the response."""

    spec: Spec
    """With the data's own column names and no wildcards."""
    response: Variable
    terms: tuple[Term, ...]
    """Without what is set aside, and without levels that no row has."""
    set_aside: Mapping[str, str]
    """For each predictor that could not be analysed, a sentence that says why."""

    factors: tuple[Factor, ...]
    """With the weights as given: one factor, or one for each imputation."""
    factor: Factor
    """Their mean, scaled to `n` cases."""
    n: float
    """The number of cases, less what weights, clusters and imputation cost."""
    tally: Tally
    source: RowSource | None
    """None for a correlation matrix, which has neither rows nor means."""

    names: tuple[str, ...] = field(init=False)
    columns: tuple[str, ...] = field(init=False)
    widths: Ints = field(init=False)
    memory: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        own = [term.columns for term in self.terms]
        object.__setattr__(self, "names", tuple(term.name for term in self.terms))
        object.__setattr__(self, "columns", tuple(chain.from_iterable(own)))
        object.__setattr__(self, "widths", np.array([len(columns) for columns in own]))

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(variable for term in self.terms for variable in term.variables)

    @property
    def column_labels(self) -> tuple[str, ...]:
        return tuple(label for variable in self.variables for label in variable.column_labels)

    @property
    def forced(self) -> Bools:
        return self.members(self.spec.include)

    @property
    def intercept(self) -> bool:
        """Whether fits and the heuristics have one."""
        return self.spec.intercept is not False

    @property
    def design_based(self) -> bool:
        """Whether errors come from the sampling design and not from the model."""
        sampled = self.spec.weights is not None and self.spec.weight_kind == "sampling"
        return sampled or self.spec.cluster is not None

    def members(self, names: Sequence[str]) -> Bools:
        wanted = set(names)
        return np.array([name in wanted for name in self.names])

    def named(self, members: Bools) -> tuple[str, ...]:
        return tuple(compress(self.names, members.tolist()))

    def columns_of(self, names: Sequence[str]) -> Ints:
        """The positions of these terms' columns."""
        return np.flatnonzero(np.repeat(self.members(names), self.widths))

    def model(self, typed: Sequence[str], option: str) -> tuple[str, ...]:
        """The terms that a user's names or wildcards stand for, and the forced ones, in order."""
        return self.named(self.members(self._matched(typed, option)) | self.forced)

    def ordering(self, typed: Sequence[str]) -> tuple[str, ...]:
        """A user's order of entry, without the forced terms, which always come first."""
        order = [name for name in self._matched(typed, "order") if name not in self.spec.include]
        if absent := self.named(~self.members(order) & ~self.forced):
            raise SpecError(f"order must list every term. Add {', '.join(map(repr, absent))}.")
        return tuple(order)

    def _matched(self, typed: Sequence[str], option: str) -> list[str]:
        patterns = [typed] if isinstance(typed, str) else map(str, typed)
        matched = match_names(patterns, [*self.names, *self.set_aside], option)
        return [name for name in matched if name in self.names]

    def require_rows(self, purpose: str) -> RowSource:
        if self.source is None:
            raise UndefinedError(f"A correlation matrix has no rows, so it gives no {purpose}.")
        return self.source


def remembered(
    compute: Callable[Concatenate[Problem, Arguments], Outcome],
) -> Callable[Concatenate[Problem, Arguments], Outcome]:
    """Compute once for each problem. Two threads may both compute, and get equal results."""

    @wraps(compute)
    def recall(problem: Problem, /, *args: Arguments.args, **options: Arguments.kwargs) -> Outcome:
        key = (compute.__module__, compute.__name__, args, frozenset(options.items()))
        if key not in problem.memory:
            with one_blas_thread:
                problem.memory[key] = compute(problem, *args, **options)
        return problem.memory[key]

    return recall


def check_intercept(problem: Problem, names: Sequence[str], intercept: bool) -> None:
    """Refuse a model without an intercept where it would mean nothing."""
    if intercept:
        return
    problem.require_rows("model without an intercept")
    for term in problem.terms:
        if term.name in names and any(variable.levels for variable in term.variables):
            raise SpecError(
                f"{term.name!r} is categorical, and without an intercept the results would depend "
                "on its reference level. Keep the intercept, or leave it out of the predictors."
            )


@remembered
def fits_exactly(problem: Problem, names: tuple[str, ...], intercept: bool) -> bool:
    """Whether the model leaves no error. Raises `UndefinedError` if it cannot be fitted."""
    check_intercept(problem, names, intercept)
    columns = problem.columns_of(names)
    parameters = len(columns) + intercept
    if problem.tally.cases <= parameters:
        raise UndefinedError(
            f"A model with {parameters} parameters needs at least {parameters + 1} rows, and there "
            f"are {problem.tally.cases:,}.",
            "Use fewer predictors or more rows; forward and stepwise selection still work.",
        )
    factor = problem.factor.take(np.append(columns, -1))
    dependent = dependent_columns(factor, intercept=intercept)
    if len(dependent) and dependent[0] < len(columns):
        raise UndefinedError(
            f"{problem.columns[columns[dependent[0]]]!r} is an exact function of the other "
            f"predictors{' and the intercept' * intercept} in this model.",
            "Leave one of them out.",
        )
    return len(dependent) > 0


def require_error(problem: Problem, intercept: bool) -> None:
    """Raise `UndefinedError` unless the full model can be fitted and leaves some error."""
    if fits_exactly(problem, problem.names, intercept):
        count = len(problem.columns)
        sources = sources_of(problem.factor, range(count), count, intercept=intercept)
        raise UndefinedError(
            f"{problem.response.name!r} is an exact function of "
            f"{listed([repr(problem.columns[source]) for source in sources], 12)}, so there is no "
            "error to share out or to select on.",
            "If it was computed from them, leave them out.",
        )


@remembered
def sample_of(problem: Problem) -> Sample:
    """The one sample of rows that plots, resampling and design-based steps share."""
    return problem.require_rows("residuals or resamples").sample(problem.tally, problem.spec.seed)
