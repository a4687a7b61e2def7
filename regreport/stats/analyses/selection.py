"""The model that each of the nine methods chooses, and how they compare."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from regreport.arrays import Bools
from regreport.errors import UndefinedError
from regreport.result import Result, copied, result
from regreport.spec import HEURISTICS, Criterion, Heuristic, Method
from regreport.stats.analyses.fit import Fit, fit
from regreport.stats.analyses.limits import comparable_space
from regreport.stats.analyses.stepping import walk
from regreport.stats.analyses.subsets import first_models, ranked_models
from regreport.stats.hierarchy import stepper_within
from regreport.stats.model import ModelSpace
from regreport.stats.problem import Problem, ProblemResult, remembered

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
        # After a search that was cut short, the runners-up are not reliable.
        count = LEADING_MODELS if self.proven else 1
        models, proven = ranked_models(self.problem, count, criterion, with_empty=True)
        if not proven:
            models, _ = ranked_models(self.problem, 1, criterion, with_empty=True)
        return first_models(models, count if proven else 1)

    @property
    def fit(self) -> Fit:
        """The chosen model. Its p-values are optimistic, because the same data chose the terms."""
        return fit(self.problem, self.terms, self.intercept)


@result
class Comparison(ProblemResult):
    """A row per method. One that is undefined for these data has no terms and no criteria."""

    kept: pd.DataFrame = copied()
    """A row per term and a column per defined method: whether it keeps the term."""
    undefined: Mapping[Method, str] = copied()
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
    problem.require_method(method)
    if method in HEURISTICS:
        terms, intercept, proven = _steps(problem, method)[0], problem.intercept, True
    else:
        best, proven = ranked_models(problem, 1, cast(Criterion, method), with_empty=True)
        terms, intercept = best["terms"][0], bool(best["intercept"][0])
    return Selection(
        problem=problem, method=method, terms=terms, intercept=intercept, proven=proven
    )


@remembered
def compare(problem: Problem) -> Comparison:
    rows: dict[Method, dict[str, object]] = {}
    kept, undefined = {}, {}
    for method in problem.methods:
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
            **problem.model.statistics(choice.terms, choice.intercept),
            "proven": choice.proven,
        }
    if not kept:
        raise UndefinedError(undefined["forward"])
    columns = [name for name in rows[next(iter(kept))] if name not in ("n", "k")]
    return Comparison(
        table=pd.DataFrame(rows.values(), pd.Index(rows, name="method"), columns),
        problem=problem,
        kept=pd.DataFrame(kept, pd.Index(problem.names, name="term")),
        undefined=undefined,
    )


@remembered
def _steps(problem: Problem, method: Heuristic) -> tuple[tuple[str, ...], pd.DataFrame]:
    spec, model, intercept = problem.spec, problem.model, problem.intercept
    if method == "backward":
        comparable_space(problem, intercept)
    elif problem.sampling.cases > len(problem.columns) + intercept:
        model.require_error(intercept)
    else:  # a forward path needs only a base model that can be fitted
        model.fits_exactly(problem.named(problem.forced), intercept)
    space = problem.space(intercept)
    stepper = stepper_within(space, model.stepper(intercept))
    members, steps = walk(space, stepper, method, spec.alpha_enter, spec.alpha_stay)
    free = problem.named(~space.forced)
    losses = np.array([[step.loss[0] for step in steps]])
    statistics = space.statistics(losses, [step.parameters[0] for step in steps])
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
    return problem.named(space.with_forced(members[0])), table


class Selections(NamedTuple):
    """What each method chooses in each of B data sets: the criteria, and then the heuristics."""

    members: Bools
    """(methods, B, all terms)"""
    intercepts: Bools
    """(methods, B)"""
    proven: bool


def choose_all(
    spaces: Sequence[ModelSpace], alpha_enter: float, alpha_stay: float, *, brief: bool = True
) -> Selections:
    """Every method at once. The criteria pool the spaces, and the heuristics use the first."""
    first, sets = spaces[0], np.arange(len(spaces[0].base_loss))
    found = [space.contenders(brief=brief) for space in spaces]
    members = np.concatenate([candidates.members for candidates in found], axis=1)
    intercepts = np.repeat([space.intercept for space in spaces], found[0].loss.shape[1])
    parameters = [space.parameters(own.members) for space, own in zip(spaces, found, strict=True)]
    chosen, chosen_intercepts = [], []
    for criterion in first.criteria:
        keys = [
            np.where((k > 0) | (space is first), space.rank_key(criterion, own.loss, k), np.inf)
            for space, own, k in zip(spaces, found, parameters, strict=True)
        ]
        best = np.concatenate(keys, axis=1).argmin(axis=1)
        chosen.append(members[sets, best])
        chosen_intercepts.append(intercepts[best])
    for heuristic in HEURISTICS:
        chosen.append(walk(first, first.stepper(), heuristic, alpha_enter, alpha_stay)[0])
        chosen_intercepts.append(np.full(len(sets), first.intercept))
    proven = all(candidates.proven for candidates in found)
    return Selections(first.with_forced(np.array(chosen)), np.array(chosen_intercepts), proven)
