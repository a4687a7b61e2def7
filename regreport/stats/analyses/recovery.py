"""Beal's study on the user's own predictors: how often each method finds a planted model."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.errors import UndefinedError
from regreport.kernels.factor import triangulate
from regreport.kernels.reorder import whitened
from regreport.kernels.search.rounds import RESAMPLE_BUDGET
from regreport.progress import parallel_map
from regreport.result import Result, result
from regreport.spec import METHODS, Method
from regreport.stats.linear.planting import both_families, with_responses
from regreport.stats.linear.posterior import Posterior
from regreport.stats.analyses.selection import choose_all
from regreport.stats.linear.space import Family, comparable_families
from regreport.stats.problem import Problem, remembered
from regreport.stats.linear.refitting import asked_count, require_affordable

RELIABLE = 2 / 3
"""A method is reliable if it finds at least this share of the planted models exactly."""
MOST_PLANTED = 1000
FEWEST_PLANTED = 100
# In about processor cycles.
USUAL_WORK = 2e9
MOST_WORK = 7e10
CHUNK_WORK = 1.5e8
USUAL_SEARCH_WORK = 5e6


@result
class Recovery(Result):
    """A row per method.

    `found` is the share of the planted models that it finds exactly; `false_inclusions` and
    `omissions` are mean numbers of terms per model. A pooled intercept counts as a term.
    """

    table: pd.DataFrame
    problem: Problem
    planted: int
    planted_terms: pd.Series
    """For each term, the share of the planted models that have it."""
    proven: bool
    """False if some searches were cut short: a criterion then took the best model found."""

    @property
    def best(self) -> Method:
        """The method that finds the most; of equals, the one with the fewest wrong terms."""
        table = self.table
        return METHODS[np.lexsort((table.false_inclusions + table.omissions, -table.found))[0]]

    @property
    def reliable(self) -> bool:
        """Whether the best method finds at least two planted models in three."""
        return bool(self.table.found.max() >= RELIABLE)


@remembered
def recovery(problem: Problem) -> Recovery:
    spec, n = problem.spec, problem.n
    families = comparable_families(problem)
    if problem.forced.all():
        raise UndefinedError("Every term is forced, so there is nothing to select.")
    cost = _cost(problem, len(families))
    usual = np.clip(USUAL_WORK / cost // 50 * 50, FEWEST_PLANTED, MOST_PLANTED)
    count = asked_count(problem) or int(usual)
    require_affordable(problem, cost * count, MOST_WORK)

    # A pooled intercept is planted or left out like any term; it is the first.
    pooled = len(families) > 1
    root, widths, forced = (
        problem.factor.about(means=problem.intercept),
        problem.widths,
        problem.forced,
    )
    if pooled:
        root = problem.factor.with_constant()
        widths, forced = np.append(1, widths), np.append(False, forced)
    root, order = _canonical(root, widths, fixed=int(pooled))
    widths, forced = widths[order], forced[order]
    posterior = Posterior.of(root, widths, forced, n, problem.intercept and not pooled)
    models = posterior.models(count, np.random.default_rng([spec.seed, 0]))
    step = int(np.clip(CHUNK_WORK / cost, 1, 250))

    def attempt(first: int) -> tuple[np.ndarray, np.ndarray, bool]:
        random = np.random.default_rng([spec.seed, 1, first])
        truths = posterior.truths(models[first : first + step], random)
        cases = n - posterior.doubtful.yardstick.intercept
        triangles = with_responses(root[:-1, :-1], truths.signals, truths.noise, cases, random)
        if pooled:
            stacks = both_families(triangles, widths[1:], forced[1:], n)
        else:
            stacks = [Family.of(triangles, widths, forced, n, problem.intercept)]
        choices = choose_all(stacks, spec.alpha_enter, spec.alpha_stay, RESAMPLE_BUDGET)
        true, chosen = truths.members, choices.members
        if pooled:
            true[:, 0] |= ~true.any(axis=1)  # the least model on offer has an intercept
            chosen = np.concatenate([choices.intercepts[..., None], chosen], axis=2)
        return true, chosen, choices.proven

    attempts = parallel_map("Planting models", attempt, range(0, count, step))
    planted, picked, proven = zip(*attempts, strict=True)
    true, chosen = np.concatenate(planted), np.concatenate(picked, axis=1)
    columns = {
        "found": (chosen == true).all(axis=2).mean(axis=1),
        "false_inclusions": (chosen & ~true).sum(axis=2).mean(axis=1),
        "omissions": (~chosen & true).sum(axis=2).mean(axis=1),
    }
    shares = true.mean(axis=0)[order.argsort()][int(pooled) :]
    return Recovery(
        table=pd.DataFrame(columns, pd.Index(METHODS, name="method")),
        problem=problem,
        planted=count,
        planted_terms=pd.Series(shares, pd.Index(problem.names, name="term"), name="planted"),
        proven=all(proven),
    )


def _cost(problem: Problem, families: int) -> float:
    """Of one planted model: the heuristics' steps, and a search of each family."""
    terms, size = int((~problem.forced).sum()), len(problem.columns) + 1
    steps = 1.5 * terms * size * (40 * size + problem.widths @ problem.widths / 2)
    search = min(600 * 1.3 ** min(terms, 100), USUAL_SEARCH_WORK) + 20 * size**3
    return float(steps + families * search)


def _canonical(root: Floats, widths: Ints, fixed: int) -> tuple[Floats, Ints]:
    """The same models in a triangle that units, reference levels and column order do not change.

    The same seed then plants the same models. Terms after the `fixed` first are sorted by their
    fit alone, and a wide term is turned to the axes of its overlap with everything else.
    """
    unit = whitened(root / np.linalg.norm(root, axis=0), widths)
    blocks = np.split(unit[:, :-1], widths.cumsum()[:-1], axis=1)
    response, turned = unit[:, -1], []
    for block in blocks:
        overlap = block.T @ unit
        axes = block @ np.linalg.eigh(overlap @ overlap.T).eigenvectors
        turned.append(axes * np.copysign(1, response @ axes))
    fits = np.array([np.sum((response @ block) ** 2) for block in blocks])
    order = np.append(np.arange(fixed), fixed + np.argsort(-fits[fixed:].round(12), kind="stable"))
    triangle = triangulate(np.column_stack([*(turned[term] for term in order), response]))
    return triangle * np.copysign(1, triangle.diagonal())[:, None], order
