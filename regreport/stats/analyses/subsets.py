"""All subsets, or the best of them, with their criteria."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.errors import SpecError
from regreport.kernels.enumeration import all_sse
from regreport.kernels.search.rounds import DEFAULT_BUDGET, best_subsets
from regreport.result import Result, result
from regreport.spec import Criterion
from regreport.stats.linear.space import Family, comparable_families, family_of
from regreport.stats.problem import Problem, remembered

MOST_LISTED_TERMS = 22
LIKELY_PROVEN_TERMS = 150
WIDE_TERM = 100
MOST_KEPT = 10_000


@result
class Subsets(Result):
    """A row per model, by size and then SSE, or in the order of `criterion`."""

    table: pd.DataFrame
    problem: Problem
    criterion: Criterion | None
    proven: bool
    """False if the search was cut short: these are then the best models that it found."""


@dataclass(frozen=True)
class Candidates:
    """Models of each data set in a stack; places that no model fills have an infinite SSE."""

    members: Bools
    """(B, models, free terms)"""
    sse: Floats
    proven: bool


def search(
    family: Family,
    *,
    keep: int = 1,
    by_terms: bool = False,
    criterion: Criterion | None = None,
    budget: int = DEFAULT_BUDGET,
) -> Candidates:
    """Models that include the `keep` best by `criterion`, or else those of each width or size.

    With no criterion, the best of each width hold the winners of all six.
    """
    count, free = len(family.triangles), len(family.widths)
    if not free:
        return Candidates(np.zeros((count, 1, 0), bool), family.base_sse, proven=True)
    k = family.base_parameters + np.arange(family.widths.sum() + 1)
    score = None if criterion is None else family.yardstick.linear_score(criterion, k)
    if score is not None:
        score = np.tile(score[0], (count, 1)), score[1] / family.base_sse
    found = best_subsets(
        family.triangles,
        family.widths,
        keep=keep,
        by="terms" if by_terms else "columns",
        score=score,
        budget=budget,
    )
    return Candidates(
        members=found.members.reshape(count, -1, free),
        sse=found.sse.reshape(count, -1) * family.base_sse,
        proven=bool(found.proven.all()),
    )


@remembered
def _searched(
    problem: Problem, intercept: bool, keep: int, by_terms: bool, criterion: Criterion | None
) -> Candidates:
    family = family_of(problem, intercept)
    # With so many terms a proof is unlikely, and a report makes five searches.
    budget = DEFAULT_BUDGET // (4 if len(family.widths) > LIKELY_PROVEN_TERMS else 1)
    return search(family, keep=keep, by_terms=by_terms, criterion=criterion, budget=budget)


@remembered
def subsets(problem: Problem, best: int | None, criterion: Criterion | None) -> Subsets:
    """Without the model that has no terms."""
    if best is not None and not (isinstance(best, int | np.integer) and 1 <= best <= MOST_KEPT):
        raise SpecError(f"best must be a whole number between 1 and {MOST_KEPT:,}, not {best!r}.")
    columns, proven = ranked_models(problem, best, criterion, with_empty=False)
    table = first_models(columns, None if criterion is None else best)
    return Subsets(table=table, problem=problem, criterion=criterion, proven=proven)


def first_models(columns: dict[str, np.ndarray], count: int | None) -> pd.DataFrame:
    return pd.DataFrame({name: column[:count] for name, column in columns.items()}, copy=False)


def best_of_each_width(problem: Problem) -> tuple[pd.DataFrame, bool]:
    """The best model with each number of coefficients, and whether those are proven.

    A criterion charges by the coefficient, so these and not the best of each size trace its curve.
    """
    columns, proven = ranked_models(problem, 1, "bic", with_empty=True)
    return pd.DataFrame(columns), proven


def ranked_models(
    problem: Problem, best: int | None, criterion: Criterion | None, *, with_empty: bool
) -> tuple[dict[str, np.ndarray], bool]:
    """The columns of a `Subsets` table, and whether it is proven.

    By a criterion the `best` come first, and any other models that the search returned follow.
    """
    families = comparable_families(problem)
    parts, proven = [], True
    for family in families:
        # Beside the intercept-only model, one with no parameters at all is no contender.
        keeps_empty = with_empty and family is families[0]
        keep = None if best is None else best + (criterion is not None and not keeps_empty)
        terms, sizes, sse, k, complete = _models(problem, family, keep, criterion)
        proven &= complete
        wanted = np.isfinite(sse) & ((sizes > 0) | keeps_empty)
        yardstick = family.yardstick
        part = {
            "terms": terms,
            "intercept": np.full(len(sse), yardstick.intercept),
            "size": sizes,
            **yardstick.statistics(sse, k),
            "loss": sse if criterion is None else yardstick.loss(criterion, sse, k),
        }
        parts.append({name: column.ravel()[wanted] for name, column in part.items()})
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    loss, sizes = columns.pop("loss"), columns["size"]
    order = np.lexsort((loss, sizes)) if criterion is None else np.lexsort((sizes, loss))
    return {name: column[order] for name, column in columns.items()}, proven


def _models(
    problem: Problem, family: Family, keep: int | None, criterion: Criterion | None
) -> tuple[np.ndarray, Ints, Floats, Ints, bool]:
    """Terms, sizes, SSEs and k of enough models to hold the best, and whether that is proven."""
    searchable = criterion != "bic" or family.yardstick.bic_rises_with_sse(
        family.base_parameters + family.widths.sum()
    )
    # Sawa's BIC needs a search at every width, which is slow beside a very wide term.
    listed = criterion == "bic" and (not searchable or family.widths.max(initial=0) > WIDE_TERM)
    if keep is None or (listed and len(family.widths) <= MOST_LISTED_TERMS - 2):
        return (*_every_model(problem, family), True)
    # Searches that must give the same models are made once.
    by_terms = criterion is None and bool((family.widths > 1).any())
    alike: dict[Criterion | None, Criterion | None] = {"bic": None, "adj_r2": "rmse"}
    pruned_on = alike.get(criterion, criterion)
    found = _searched(problem, family.yardstick.intercept, keep, by_terms, pruned_on)
    filled = np.isfinite(found.sse[0])
    members = family.with_forced(found.members[0, filled])
    terms = np.fromiter(map(problem.named, members), object)
    k = family.parameters(found.members[0, filled])
    return terms, members.sum(axis=1), found.sse[0, filled], k, found.proven and searchable


def _every_model(problem: Problem, family: Family) -> tuple[np.ndarray, Ints, Floats, Ints]:
    free = len(family.widths)
    if free > MOST_LISTED_TERMS:
        raise SpecError(
            f"{free} terms have {2**free - 1:.3g} subsets, too many to hold in memory: the full "
            f"listing stops at {MOST_LISTED_TERMS} terms. Ask for the best of each size, as in "
            "subsets(best=3), or the best overall, as in subsets(best=10, criterion='sbc')."
        )
    terms: list[tuple[str, ...]] = [()]
    k = np.array([family.base_parameters])
    for name, width, forced in zip(problem.names, problem.widths, family.forced, strict=True):
        extended = [(*model, name) for model in terms]
        if forced:
            terms = extended
        else:
            terms, k = terms + extended, np.append(k, k + width)
    sse = all_sse(family.triangles[0], family.widths) if free else np.ones(1)
    sizes = np.bitwise_count(np.arange(len(k))) + family.forced.sum()
    return np.fromiter(terms, object, len(terms)), sizes, sse * family.base_sse[0], k
