"""How much each term matters: Kruskal's weights, Theil's information and LMG."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.errors import SpecError, UndefinedError
from regreport.result import result
from regreport.spec import Measure
from regreport.stats.analyses.effects import parent_signs
from regreport.stats.analyses.limits import require_tractable
from regreport.stats.hierarchy import HierarchicalSpace
from regreport.stats.model import Gains, ModelSpace
from regreport.stats.problem import Problem, ProblemResult, remembered

EXACT_BY_DEFAULT = 28
MOST_EXACT_TERMS = 36
SHARE_ERROR = 0.001


@result
class Importance(ProblemResult):
    """A row per term that is not forced, in the order of the predictors.

    `rank` follows the leading share and `p_rank` the full model's p-values.
    """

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


def importance_space(problem: Problem) -> ModelSpace:
    """The subsets over which importance is averaged. They always have an intercept."""
    problem.model.require_error(True)
    require_tractable(problem)
    if problem.forced.all():
        raise UndefinedError("Every term is forced, so there is nothing to share out.")
    return problem.space(True)


@remembered
def importance(problem: Problem, order: tuple[str, ...] | None, exact: bool | None) -> Importance:
    space = importance_space(problem)
    names = problem.named(~space.forced)
    ordering = None if order is None else np.array([names.index(name) for name in order])
    errors, orderings = {}, None
    if ordering is not None:
        gains = space.gains(ordering[None])
    elif exact or (exact is None and space.exact_is_cheap(EXACT_BY_DEFAULT)):
        if len(names) > MOST_EXACT_TERMS:
            raise SpecError(
                f"Exact importance stops at {MOST_EXACT_TERMS} terms, and there are {len(names)}: "
                "each one doubles the time. Leave out exact=True to sample the orderings."
            )
        gains = space.gains()
    else:
        sampled = space.sampled_gains(SHARE_ERROR, problem.spec.seed)
        gains, orderings = sampled.gains, sampled.orderings
        errors = _sampling_errors(space, gains, sampled.errors)

    values = {name: stack[0] for name, stack in measures(space, gains, ordering).items()}
    log_p = problem.term_tests(problem.names, True)[1][~space.forced]
    columns = values | {
        "direction": directions(problem)[~space.forced],
        "rank": ranks(-values[f"{leading_measure(problem)}_share"], -values["theil_bits"]),
        "p": np.exp(log_p),
        "p_rank": ranks(log_p),
    }
    table = pd.DataFrame(columns | errors, index=pd.Index(names, name="term"))
    return Importance(table=table, problem=problem, order=order, orderings=orderings)


def measures(space: ModelSpace, gains: Gains, ordering: Ints | None = None) -> dict[str, Floats]:
    """The table's measures, each (B, free terms), from the mean gains."""
    return {
        "kruskal": gains.kruskal,
        "theil_bits": gains.bits,
        "theil_share": _shares(gains.bits),
        "theil_adjusted_share": _shares(_adjusted_bits(space, gains, ordering)),
        "lmg": gains.lmg * space.base_loss / space.null_loss,
        "lmg_share": _shares(gains.lmg),
    }


def _shares(amounts: Floats) -> Floats:
    """All are 0 if the total is."""
    total = amounts.sum(axis=1, keepdims=True)
    return amounts / np.where(total > 0, total, 1)


def _adjusted_bits(space: ModelSpace, gains: Gains, ordering: Ints | None) -> Floats:
    """The bits less what a term's columns would earn if they were noise."""
    widths, earned = space.widths, space.chance_bits()
    chance = np.empty(len(widths))
    if ordering is not None:
        chance[ordering] = np.diff(earned[np.append(0, widths[ordering].cumsum())])
    elif isinstance(space, HierarchicalSpace):
        chance = space.mean_chance_bits
    else:
        for width, term in zip(*np.unique(widths, return_index=True), strict=True):
            before = _columns_before(np.delete(widths, term))
            chance[widths == width] = before @ (earned[width:] - earned[:-width])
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


def _sampling_errors(space: ModelSpace, gains: Gains, errors: Gains) -> dict[str, Floats]:
    """Monte Carlo margins. Every ordering has the same total, so a share's is in proportion."""
    adjusted = _adjusted_bits(space, gains, None).sum()
    return {
        "kruskal_error": errors.kruskal[0],
        "theil_bits_error": errors.bits[0],
        "theil_share_error": errors.bits[0] / (gains.bits.sum() or np.nan),
        "theil_adjusted_share_error": errors.bits[0] / (adjusted or np.nan),
        "lmg_error": (errors.lmg * space.base_loss / space.null_loss)[0],
        "lmg_share_error": errors.lmg[0] / (gains.lmg.sum() or np.nan),
    }


def directions(problem: Problem) -> np.ndarray:
    """A sign where each column's correlation and coefficient agree; never for levels or curves.

    Like the shares, the correlations allow for the forced terms, whose own signs mean nothing.
    """
    full, starts = problem.estimate(problem.names, True), problem.widths.cumsum() - problem.widths
    matrix = problem.model.moments().correlations
    correlations = matrix[-1, :-1]
    if problem.forced.any():
        given = problem.columns_of(problem.named(problem.forced))
        weights = np.linalg.lstsq(matrix[np.ix_(given, given)], matrix[given, -1])[0]
        correlations = correlations - weights @ matrix[given, :-1]
    slopes = np.sign(full.coefficients[full.intercepts :])
    for column, sign in parent_signs(problem).items() if problem.interactions else ():
        slopes[problem.columns.index(column)] = sign
    votes = np.sign(correlations) + slopes
    ordered = [
        not any(v.levels or v.curved or v.parents for v in t.variables) for t in problem.terms
    ]
    agreement = np.add.reduceat(votes, starts) / (2 * problem.widths) * ordered
    return np.where(agreement == 1, "positive", np.where(agreement == -1, "negative", "unclear"))


def ranks(*keys: Floats) -> Ints:
    """1 for the lowest of the first key; later keys break ties."""
    return np.lexsort(keys[::-1]).argsort() + 1
