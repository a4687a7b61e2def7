"""All subsets, or the best of them, with their criteria."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.errors import SpecError
from regreport.result import result
from regreport.spec import Criterion
from regreport.stats.analyses.limits import comparable_spaces
from regreport.stats.model import Candidates, ModelSpace
from regreport.stats.problem import Problem, ProblemResult, remembered

MOST_LISTED_TERMS = 22
MOST_KEPT = 10_000


@result
class Subsets(ProblemResult):
    """A row per model, by size and then SSE or deviance, or in the order of `criterion`."""

    criterion: Criterion | None
    proven: bool
    """False if the search was cut short: these are then the best models that it found."""


@remembered
def _searched(
    problem: Problem, intercept: bool, keep: int, by_terms: bool, criterion: Criterion | None
) -> Candidates:
    return problem.space(intercept).search(keep, criterion, by_terms=by_terms, brief=False)


@remembered
def subsets(problem: Problem, best: int | None, criterion: Criterion | None) -> Subsets:
    """Without the model that has no terms."""
    if best is not None and not (isinstance(best, int | np.integer) and 1 <= best <= MOST_KEPT):
        raise SpecError(f"best must be a whole number between 1 and {MOST_KEPT:,}, not {best!r}.")
    if criterion is not None:
        problem.require_method(criterion)
    columns, proven = ranked_models(problem, best, criterion, with_empty=False)
    table = first_models(columns, None if criterion is None else best)
    return Subsets(table=table, problem=problem, criterion=criterion, proven=proven)


def first_models(columns: dict[str, np.ndarray], count: int | None) -> pd.DataFrame:
    return pd.DataFrame({name: column[:count] for name, column in columns.items()}, copy=False)


def best_of_each_width(problem: Problem) -> tuple[pd.DataFrame, bool]:
    """The best model with each number of coefficients, and whether those are proven.

    A criterion penalises coefficients and not terms, so its curve is drawn through these.
    """
    columns, proven = ranked_models(problem, 1, None, with_empty=True, by_width=True)
    return pd.DataFrame(columns), proven


def ranked_models(
    problem: Problem,
    best: int | None,
    criterion: Criterion | None,
    *,
    with_empty: bool,
    by_width: bool = False,
) -> tuple[dict[str, np.ndarray], bool]:
    """The columns of a `Subsets` table, and whether it is proven.

    By a criterion the `best` come first, and any other models that the search returned follow.
    """
    spaces = comparable_spaces(problem)
    parts, proven = [], True
    for space in spaces:
        # Where the intercept-only model competes, the one with no parameters does not.
        keeps_empty = with_empty and space is spaces[0]
        keep = None if best is None else best + (criterion is not None and not keeps_empty)
        # Sawa's BIC is the criterion that needs the best model of each width.
        terms, sizes, loss, k, complete = _models(
            problem, space, keep, "bic" if by_width else criterion
        )
        proven &= complete
        wanted = np.isfinite(loss) & ((sizes > 0) | keeps_empty)
        part = {
            "terms": terms,
            "intercept": np.full(len(loss), space.intercept),
            "size": sizes,
            **space.statistics(loss, k),
            "key": loss if criterion is None else space.rank_key(criterion, loss, k),
        }
        parts.append({name: column.ravel()[wanted] for name, column in part.items()})
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    key, sizes = columns.pop("key"), columns["size"]
    order = np.lexsort((key, sizes)) if criterion is None else np.lexsort((sizes, key))
    return {name: column[order] for name, column in columns.items()}, proven


def _models(
    problem: Problem, space: ModelSpace, keep: int | None, criterion: Criterion | None
) -> tuple[np.ndarray, Ints, Floats, Ints, bool]:
    """Terms, sizes, losses and k of enough models to hold the best, and whether that is proven."""
    plan = space.search_plan(criterion)
    if keep is None or (plan.listing_is_better and len(space.widths) <= MOST_LISTED_TERMS - 2):
        return (*_every_model(problem, space), True)
    # Searches that must give the same models have the same arguments, so they are made once.
    by_terms = criterion is None and bool((space.widths > 1).any())
    found = _searched(problem, space.intercept, keep, by_terms, plan.prune_on)
    filled = np.isfinite(found.loss[0])
    members = space.with_forced(found.members[0, filled])
    terms = np.fromiter(map(problem.named, members), object)
    k = space.parameters(found.members[0, filled])
    return terms, members.sum(axis=1), found.loss[0, filled], k, found.proven and plan.provable


def _every_model(problem: Problem, space: ModelSpace) -> tuple[np.ndarray, Ints, Floats, Ints]:
    free = len(space.widths)
    if free > MOST_LISTED_TERMS:
        raise SpecError(
            f"{free} terms have {2**free - 1:.3g} subsets, too many to hold in memory: the full "
            f"listing stops at {MOST_LISTED_TERMS} terms. Ask for the best of each size, as in "
            "subsets(best=3), or the best overall, as in subsets(best=10, criterion='sbc')."
        )
    terms: list[tuple[str, ...]] = [()]
    k = np.array([space.base_parameters])
    for name, width, forced in zip(problem.names, problem.widths, space.forced, strict=True):
        extended = [(*model, name) for model in terms]
        if forced:
            terms = extended
        else:
            terms, k = terms + extended, np.append(k, k + width)
    sizes = np.bitwise_count(np.arange(len(k))) + space.forced.sum()
    return np.fromiter(terms, object, len(terms)), sizes, space.all_losses(), k
