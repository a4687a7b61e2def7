"""What every statistic starts from: the terms, the sampling design and the model."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import wraps
from itertools import chain, compress
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.data.names import match_terms
from regreport.data.terms import Term, Variable
from regreport.errors import SpecError, UndefinedError
from regreport.kernels.blas import one_blas_thread
from regreport.result import Result, copied, result
from regreport.spec import HEURISTICS, Method, Spec
from regreport.stats.hierarchy import within_hierarchy
from regreport.stats.inference.distributions import Confidence, f_log_p_value
from regreport.stats.inference.estimation import Estimate
from regreport.stats.inference.row_source import RowSource, Sample
from regreport.stats.inference.sampling import Errors, SamplingDesign
from regreport.stats.model import Model, ModelSpace, TermNames


class _HasMemory(Protocol):
    @property
    def memory(self) -> dict[Any, Any]: ...


Owner = TypeVar("Owner", bound=_HasMemory)
Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


def remembered(
    compute: Callable[Concatenate[Owner, Arguments], Outcome],
) -> Callable[Concatenate[Owner, Arguments], Outcome]:
    """Compute once for each problem or model. Two threads may both do so, with equal results."""

    @wraps(compute)
    def recall(owner: Owner, /, *args: Arguments.args, **options: Arguments.kwargs) -> Outcome:
        key = (compute.__module__, compute.__name__, args, frozenset(options.items()))
        if key not in owner.memory:
            with one_blas_thread:
                owner.memory[key] = compute(owner, *args, **options)
        return owner.memory[key]

    return recall


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """Arrays of values hold `columns`, term by term, and then the response."""

    spec: Spec
    """With the data's own names and no wildcards. Of `report` it has only the colours and font."""
    response: Variable
    terms: tuple[Term, ...]
    """Without what is set aside, and without levels that no row has."""
    set_aside: Mapping[str, str]
    """For each predictor that could not be analysed, a sentence that says why."""
    sampling: SamplingDesign
    source: RowSource | None
    """None for a correlation matrix, which has neither rows nor means."""
    make_model: Callable[["Problem"], Model]
    hurried: bool = False
    """Whether searches look for the best models, but spend little on proving them."""

    model: Model = field(init=False)
    names: tuple[str, ...] = field(init=False)
    columns: tuple[str, ...] = field(init=False)
    widths: Ints = field(init=False)
    memory: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        own = [term.columns for term in self.terms]
        object.__setattr__(self, "names", tuple(term.name for term in self.terms))
        object.__setattr__(self, "columns", tuple(chain.from_iterable(own)))
        object.__setattr__(self, "widths", np.array([len(columns) for columns in own]))
        object.__setattr__(self, "model", self.make_model(self))

    @property
    @remembered
    def n(self) -> float:
        """The effective n: the cases, less what weights, clusters and imputation cost."""
        sampling = self.sampling
        return sampling.kish / _design_effect(self) if sampling.has_effective_n else sampling.cases

    @property
    def confidence(self) -> Confidence:
        return Confidence(self.spec.confidence)

    @property
    def methods(self) -> tuple[Method, ...]:
        """The selection methods that exist for the model."""
        return (*self.model.criteria, *HEURISTICS)

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(variable for term in self.terms for variable in term.variables)

    @property
    def column_labels(self) -> tuple[str, ...]:
        return tuple(label for variable in self.variables for label in variable.column_labels)

    @property
    def interactions(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables if variable.parents)

    @property
    def main_columns(self) -> int:
        """How many columns come before those of the interactions."""
        return int(self.widths[~self.members(self.interactions)].sum())

    @property
    def forced(self) -> Bools:
        return self.members(self.spec.include)

    @property
    def intercept(self) -> bool:
        """Whether fits and the heuristics have one."""
        return self.spec.intercept is not False

    @property
    @remembered
    def needs(self) -> Bools:
        """[i, j]: whether term i is an interaction, and term j holds one of its parents."""
        owners = {own.name: at for at, term in enumerate(self.terms) for own in term.variables}
        needs = np.zeros((len(self.terms), len(self.terms)), bool)
        for row, term in zip(needs, self.terms, strict=True):
            row[[owners[parent.name] for parent in term.variables[0].parents]] = True
        return needs

    @remembered
    def space(self, intercept: bool) -> ModelSpace:
        """The model's subsets, in which an interaction comes only with its parents."""
        return within_hierarchy(self.model.space(intercept), self.needs)

    def members(self, names: Sequence[str]) -> Bools:
        wanted = set(names)
        return np.array([name in wanted for name in self.names])

    def named(self, members: Bools) -> tuple[str, ...]:
        return tuple(compress(self.names, members.tolist()))

    def columns_of(self, names: Sequence[str]) -> Ints:
        """The positions of these terms' columns."""
        return np.flatnonzero(np.repeat(self.members(names), self.widths))

    def terms_matching(self, typed: Sequence[str], option: str) -> tuple[str, ...]:
        """The terms that a user's names or wildcards stand for, in order.

        The forced terms are added, and so are the parents of any interaction.
        """
        members = self.members(self._matched(typed, option)) | self.forced
        return self.named(members | members @ self.needs)

    def ordering(self, typed: Sequence[str]) -> tuple[str, ...]:
        """A user's order of entry, without the forced terms, which always come first."""
        order = [name for name in self._matched(typed, "order") if name not in self.spec.include]
        if absent := self.named(~self.members(order) & ~self.forced):
            raise SpecError(f"order must list every term. Add {', '.join(map(repr, absent))}.")
        for child, parent in ((self.names[i], self.names[j]) for i, j in np.argwhere(self.needs)):
            if parent in order and order.index(child) < order.index(parent):
                raise SpecError(
                    f"An interaction enters after both its parents, and order has {child!r} before "
                    f"{parent!r}. Move it later."
                )
        return tuple(order)

    def _matched(self, typed: Sequence[str], option: str) -> list[str]:
        patterns = [typed] if isinstance(typed, str) else map(str, typed)
        matched = match_terms(patterns, [*self.names, *self.set_aside], self.interactions, option)
        return [name for name in matched if name in self.names]

    def require_method(self, method: Method) -> None:
        if method not in self.methods:
            raise UndefinedError(
                f"The criterion {method!r} rests on a sum of squares, so it does not exist for "
                f"this {self.model.family} model.",
                f"Choose from {', '.join(self.methods)}.",
            )

    def require_rows(self, purpose: str) -> RowSource:
        if self.source is None:
            raise UndefinedError(f"A correlation matrix has no rows, so it gives no {purpose}.")
        return self.source

    def check_intercept(self, names: TermNames, intercept: bool) -> None:
        """Refuse a model without an intercept where it would mean nothing."""
        if intercept:
            return
        self.require_rows("model without an intercept")
        for term in self.terms:
            if term.name in names and any(variable.levels for variable in term.variables):
                raise SpecError(
                    f"{term.name!r} is categorical, and without an intercept the results would "
                    "depend on its reference level. Keep the intercept, or leave it out of the "
                    "predictors."
                )
            if term.name in names and any(variable.curved for variable in term.variables):
                raise SpecError(
                    f"{term.name!r} is a curve, and without an intercept the results would depend "
                    "on where it is centred. Keep the intercept, or leave it out of transform."
                )

    def check_estimable(self, names: TermNames, intercept: bool) -> None:
        """The same, and refuse a model that has too few cases."""
        self.check_intercept(names, intercept)
        parameters = len(self.columns_of(names)) + intercept
        if self.sampling.cases <= parameters:
            raise UndefinedError(
                f"A model with {parameters} parameters needs at least {parameters + 1} rows, and "
                f"there are {self.sampling.cases:,}.",
                "Use fewer predictors or more rows; forward and stepwise selection still work.",
            )

    @remembered
    def with_errors(self, errors: Errors) -> "Problem":
        """The same rows and terms, as if the option `errors` had this value."""
        spec = self.spec.model_copy(update={"errors": errors})
        return replace(self, spec=spec, sampling=replace(self.sampling, requested=errors))

    @remembered
    def sample(self) -> Sample:
        """The one sample of rows that plots, resampling and design-based steps share."""
        return self.require_rows("residuals or resamples").sample(self.sampling, self.spec.seed)

    @remembered
    def estimate(self, names: TermNames, intercept: bool) -> Estimate:
        return Estimate(self.model.solve(names, intercept), self.sampling, self.source)

    @remembered
    def term_tests(self, names: TermNames, intercept: bool) -> tuple[Floats, Floats]:
        """F and log p. A parent is tested with its interactions, so that no zero matters."""
        fitted, widths = self.estimate(names, intercept), self.widths[self.members(names)]
        (f, log_p), dropped = fitted.term_tests(widths), self.dropped_together(names)
        for term in np.flatnonzero(dropped.sum(axis=1) > 1):
            test = fitted.test_slopes(np.repeat(dropped[term], widths))
            f[term], log_p[term] = test[0], f_log_p_value(*test)
        return f, log_p

    def dropped_together(self, names: TermNames) -> Bools:
        """[i, j]: whether dropping the i-th of these terms takes out the j-th."""
        members = self.members(names)
        return self.needs.T[np.ix_(members, members)] | np.eye(len(names), dtype=bool)


@result
class ProblemResult(Result):
    """A table that was computed from a problem."""

    table: pd.DataFrame = copied()
    problem: Problem


def _design_effect(problem: Problem) -> float:
    """Of clustering and imputation on the full model, or 1 if it has no standard errors."""
    if problem.sampling.clusters is not None or problem.sampling.imputed:
        with suppress(UndefinedError):
            if not problem.model.fits_exactly(problem.names, problem.intercept):
                full = problem.estimate(problem.names, problem.intercept)
                # A parent's own columns mean nothing alone, so all the slopes are taken as one.
                pooled = bool(problem.interactions)
                return full.design_effect(
                    problem.widths.sum(keepdims=True) if pooled else problem.widths
                )
    return 1.0
