"""How much each term matters: Kruskal's weights, Theil's information and LMG."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.errors import SpecError, UndefinedError
from regreport.kernels.gains.orderings import Gains, exact_gains, ordered_gains, sampled_gains
from regreport.kernels.gains.pairs import exact_cost
from regreport.result import Result, result
from regreport.spec import Measure
from regreport.stats.inference.estimation import estimate, term_tests
from regreport.stats.linear.space import Family, family_of, require_tractable
from regreport.stats.problem import Problem, remembered, require_error

EXACT_BY_DEFAULT = 28
MOST_EXACT_TERMS = 36
SHARE_ERROR = 0.001


@result
class Importance(Result):
    """A row per term that is not forced, in the order of the predictors.

    `rank` follows the leading share and `p_rank` the full model's p-values.
    """

    table: pd.DataFrame
    problem: Problem
    order: tuple[str, ...] | None
    """The one order in which the terms entered, or None for the average of all orders."""
    orderings: int | None
    """How many orders were sampled, or None if the result is exact."""

    @property
    def exact(self) -> bool:
        return self.orderings is None

    @property
    def measure(self) -> Measure:
        """The share that ranks the terms, unless a report asks for another."""
        return leading_measure(self.problem)


def leading_measure(problem: Problem) -> Measure:
    """A wide term earns bits from noise alone, so unequal terms rank on the adjusted share."""
    unequal = len(set(problem.widths[~problem.forced])) > 1
    adjustable = problem.n > len(problem.columns) + 1
    return "theil_adjusted" if unequal and adjustable else "theil"


def is_quick(widths: Ints, terms: int) -> bool:
    """Whether exact importance costs no more than it does for so many single columns."""
    return widths.sum() <= terms or (len(widths) <= terms and exact_cost(widths) <= 2**terms)


def sharing_family(problem: Problem) -> Family:
    """The family whose free terms share out the fit. It always has an intercept."""
    require_error(problem, True)
    require_tractable(problem)
    if problem.forced.all():
        raise UndefinedError("Every term is forced, so there is nothing to share out.")
    return family_of(problem, True)


@remembered
def importance(problem: Problem, order: tuple[str, ...] | None, exact: bool | None) -> Importance:
    family = sharing_family(problem)
    names = problem.named(~family.forced)
    ordering = None if order is None else np.array([names.index(name) for name in order])
    errors, orderings = None, None
    if ordering is not None:
        gains = ordered_gains(family.triangles, family.widths, ordering[None])
    elif exact or (exact is None and is_quick(family.widths, EXACT_BY_DEFAULT)):
        if len(names) > MOST_EXACT_TERMS:
            raise SpecError(
                f"Exact importance stops at {MOST_EXACT_TERMS} terms, and there are {len(names)}: "
                "each one doubles the time. Leave out exact=True to sample the orderings."
            )
        gains = exact_gains(family.triangles, family.widths)
    else:
        sampled = sampled_gains(
            family.triangles[0], family.widths, error=SHARE_ERROR, seed=problem.spec.seed
        )
        gains, errors, orderings = sampled.gains, sampled.errors, sampled.orderings

    values = {name: stack[0] for name, stack in measures(family, gains, ordering).items()}
    log_p = term_tests(problem, problem.names, True)[1][~family.forced]
    columns = values | {
        "direction": _directions(problem)[~family.forced],
        "rank": ranks(-values[f"{leading_measure(problem)}_share"], -values["theil_bits"]),
        "p": np.exp(log_p),
        "p_rank": ranks(log_p),
    }
    if errors is not None:
        columns |= _sampling_errors(family, gains, errors)
    table = pd.DataFrame(columns, index=pd.Index(names, name="term"))
    return Importance(table=table, problem=problem, order=order, orderings=orderings)


def measures(family: Family, gains: Gains, ordering: Ints | None = None) -> dict[str, Floats]:
    """The table's measures, each (B, free terms), from the kernels' gains."""
    return {
        "kruskal": gains.kruskal,
        "theil_bits": gains.bits,
        "theil_share": _shares(gains.bits),
        "theil_adjusted_share": _shares(_adjusted_bits(family, gains, ordering)),
        "lmg": gains.lmg * family.base_sse / family.yardstick.sst,
        "lmg_share": _shares(gains.lmg),
    }


def _shares(amounts: Floats) -> Floats:
    """Of a total of nothing, each term has nothing."""
    total = amounts.sum(axis=1, keepdims=True)
    return amounts / np.where(total > 0, total, 1)


def _adjusted_bits(family: Family, gains: Gains, ordering: Ints | None) -> Floats:
    """Bits measured on SSE / (n - k), which takes off what a term's width earns by chance."""
    widths, df = family.widths, family.yardstick.n - family.base_parameters
    if df <= widths.sum():
        return np.full_like(gains.bits, np.nan)
    log_df = np.log2(df - np.arange(widths.sum() + 1))
    chance = np.empty(len(widths))
    if ordering is not None:
        chance[ordering] = -np.diff(log_df[np.append(0, widths[ordering].cumsum())])
    else:
        for width, term in zip(*np.unique(widths, return_index=True), strict=True):
            before = _columns_before(np.delete(widths, term))
            chance[widths == width] = before @ (log_df[:-width] - log_df[width:])
    return np.maximum(gains.bits - chance, 0)


def _columns_before(others: Ints) -> Floats:
    """The distribution of the number of columns ahead of a term in a random order.

    If s of t other terms came ahead of it, the next does with probability (s + 1) / (t + 2).
    """
    chances = np.zeros((len(others) + 1, others.sum() + 1))
    chances[0, 0] = 1
    ahead = np.arange(1, len(others) + 1)[:, None]
    for placed, width in enumerate(others):
        moved = chances[: placed + 1] * (ahead[: placed + 1] / (placed + 2))
        chances[: placed + 1] -= moved
        chances[1 : placed + 2, width:] += moved[:, :-width]
    return chances.sum(axis=0)


def _sampling_errors(family: Family, gains: Gains, errors: Gains) -> dict[str, Floats]:
    """95% half-widths. Every ordering has the same total, so a share's error is in proportion."""
    adjusted = _adjusted_bits(family, gains, None).sum()
    return {
        "kruskal_error": errors.kruskal[0],
        "theil_bits_error": errors.bits[0],
        "theil_share_error": errors.bits[0] / (gains.bits.sum() or np.nan),
        "theil_adjusted_share_error": errors.bits[0] / (adjusted or np.nan),
        "lmg_error": (errors.lmg * family.base_sse / family.yardstick.sst)[0],
        "lmg_share_error": errors.lmg[0] / (gains.lmg.sum() or np.nan),
    }


def _directions(problem: Problem) -> np.ndarray:
    """A sign where each column's correlation and coefficient agree. Categories have no order."""
    root, starts = problem.factor.root, problem.widths.cumsum() - problem.widths
    slopes = estimate(problem, problem.names, True).coefficients[1:]
    votes = np.sign(root[:, -1] @ root[:, :-1]) + np.sign(slopes)
    ordered = [not any(variable.levels for variable in term.variables) for term in problem.terms]
    agreement = np.add.reduceat(votes, starts) / (2 * problem.widths) * ordered
    return np.where(agreement == 1, "positive", np.where(agreement == -1, "negative", "unclear"))


def ranks(*keys: Floats) -> Ints:
    """1 for the lowest of the first key; later keys break ties."""
    return np.lexsort(keys[::-1]).argsort() + 1
