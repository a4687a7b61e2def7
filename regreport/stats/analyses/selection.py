"""The model that each of the nine methods chooses, and how they compare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from regreport.arrays import Bools
from regreport.errors import UndefinedError
from regreport.kernels.search.rounds import DEFAULT_BUDGET
from regreport.result import Result, result
from regreport.spec import CRITERIA, HEURISTICS, METHODS, Criterion, Heuristic, Method
from regreport.stats.analyses.stepping import walk
from regreport.stats.analyses.subsets import first_models, ranked_models, search
from regreport.stats.linear.wald import WaldTests
from regreport.stats.linear.criteria import STATISTICS
from regreport.stats.linear.space import Family, comparable_family, family_of
from regreport.stats.problem import Problem, fits_exactly, remembered, require_error, sample_of
from regreport.stats.analyses.fit import Fit, criteria_of, fit

LEADING_MODELS = 5


@result
class Selection(Result):
    """One method's choice."""

    problem: Problem
    method: Method
    terms: tuple[str, ...]
    """In the order of the predictors."""
    intercept: bool
    proven: bool = True
    """False if the search was cut short: this is then the best model that it found."""

    @property
    def table(self) -> pd.DataFrame:
        """A heuristic's steps, or a criterion's leading models, which take a longer search."""
        if self.method in HEURISTICS:
            return _steps(self.problem, self.method)[1]
        criterion = cast(Criterion, self.method)
        # A search that was cut short has no runners-up worth the name.
        count = LEADING_MODELS if self.proven else 1
        models, proven = ranked_models(self.problem, count, criterion, with_empty=True)
        if not proven:
            models, _ = ranked_models(self.problem, 1, criterion, with_empty=True)
        return first_models(models, count if proven else 1)

    @property
    def fit(self) -> Fit:
        """Its p-values are optimistic, because the same data chose the terms."""
        return fit(self.problem, self.terms, self.intercept)


@result
class Comparison(Result):
    """A row per method. One that is undefined for these data has no terms and no criteria."""

    table: pd.DataFrame
    problem: Problem
    kept: pd.DataFrame
    """A row per term and a column per defined method: whether it keeps the term."""
    undefined: Mapping[Method, str]
    """Why, for each method that cannot run."""

    @property
    def kept_by_all(self) -> tuple[str, ...]:
        return self.problem.named(self.kept.all(axis=1).to_numpy())

    @property
    def kept_by_some(self) -> tuple[str, ...]:
        return self.problem.named((self.kept.any(axis=1) & ~self.kept.all(axis=1)).to_numpy())

    @property
    def kept_by_none(self) -> tuple[str, ...]:
        return self.problem.named(~self.kept.any(axis=1).to_numpy())


@remembered
def select(problem: Problem, method: Method) -> Selection:
    if method in HEURISTICS:
        terms, _ = _steps(problem, method)
        return Selection(problem=problem, method=method, terms=terms, intercept=problem.intercept)
    best, proven = ranked_models(problem, 1, cast(Criterion, method), with_empty=True)
    return Selection(
        problem=problem,
        method=method,
        terms=best["terms"][0],
        intercept=bool(best["intercept"][0]),
        proven=proven,
    )


@remembered
def compare(problem: Problem) -> Comparison:
    rows: dict[Method, dict[str, object]] = {}
    kept, undefined = {}, {}
    for method in METHODS:
        try:
            choice = select(problem, method)
        except UndefinedError as error:
            undefined[method] = error.reason
            rows[method] = {"terms": None, "intercept": problem.intercept, "proven": True}
            continue
        kept[method] = problem.members(choice.terms)
        rows[method] = {
            "terms": choice.terms,
            "intercept": choice.intercept,
            "size": len(choice.terms),
            **criteria_of(problem, choice.terms, choice.intercept),
            "proven": choice.proven,
        }
    if not kept:
        raise UndefinedError(undefined["forward"])
    columns = ["terms", "intercept", "size", *STATISTICS, "proven"]
    return Comparison(
        table=pd.DataFrame(rows.values(), pd.Index(rows, name="method"), columns),
        problem=problem,
        kept=pd.DataFrame(kept, pd.Index(problem.names, name="term")),
        undefined=undefined,
    )


@remembered
def _steps(problem: Problem, method: Heuristic) -> tuple[tuple[str, ...], pd.DataFrame]:
    spec, intercept = problem.spec, problem.intercept
    if method == "backward":
        comparable_family(problem, intercept)
    elif problem.tally.cases > len(problem.columns) + intercept:
        require_error(problem, intercept)
    else:
        fits_exactly(problem, problem.named(problem.forced), intercept)
    family = family_of(problem, intercept)
    # Imputations have no one set of residuals; their cost is in the effective n.
    uses_rows = problem.design_based and len(problem.factors) == 1
    retest = WaldTests(problem, sample_of(problem)) if uses_rows else None
    members, steps = walk(family, method, spec.alpha_enter, spec.alpha_stay, retest)
    free = problem.named(~family.forced)
    sse = np.array([step.sse[0] for step in steps]) * family.base_sse
    statistics = family.yardstick.statistics(sse, [step.parameters[0] for step in steps])
    table = pd.DataFrame(
        {
            "action": ["enter" if step.entered[0] else "remove" for step in steps],
            "term": [free[step.terms[0]] for step in steps],
            "f": [step.f[0] for step in steps],
            "p": np.exp([step.log_p[0] for step in steps]),
            **{name: values[0] for name, values in statistics.items()},
        },
        index=pd.RangeIndex(1, len(steps) + 1, name="step"),
    )
    return problem.named(family.with_forced(members[0])), table


@dataclass(frozen=True)
class Choices:
    """What each method chooses in each data set of a stack; methods are in `METHODS` order."""

    members: Bools
    """(methods, B, all terms)"""
    intercepts: Bools
    """(methods, B)"""
    proven: bool


def choose_all(
    families: Sequence[Family],
    alpha_enter: float,
    alpha_stay: float,
    budget: int = DEFAULT_BUDGET,
) -> Choices:
    """All nine methods on a stack. The criteria pool the families; the heuristics use the first."""
    first, sets = families[0], np.arange(len(families[0].triangles))
    found = [search(family, budget=budget) for family in families]
    members = np.concatenate([candidates.members for candidates in found], axis=1)
    intercepts = np.repeat(
        [family.yardstick.intercept for family in families], found[0].sse.shape[1]
    )
    parameters = [
        family.parameters(candidates.members)
        for family, candidates in zip(families, found, strict=True)
    ]
    chosen, chosen_intercepts = [], []
    for criterion in CRITERIA:
        losses = [
            np.where(
                (k > 0) | (family is first), family.yardstick.loss(criterion, models.sse, k), np.inf
            )
            for family, models, k in zip(families, found, parameters, strict=True)
        ]
        best = np.concatenate(losses, axis=1).argmin(axis=1)
        chosen.append(members[sets, best])
        chosen_intercepts.append(intercepts[best])
    for heuristic in HEURISTICS:
        chosen.append(walk(first, heuristic, alpha_enter, alpha_stay)[0])
        chosen_intercepts.append(np.full(len(sets), first.yardstick.intercept))
    return Choices(
        members=first.with_forced(np.array(chosen)),
        intercepts=np.array(chosen_intercepts),
        proven=all(candidates.proven for candidates in found),
    )
