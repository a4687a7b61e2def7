"""Beal's study on the user's own predictors: how often each method finds a planted model."""

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.errors import UndefinedError
from regreport.progress import parallel_map
from regreport.result import copied, result
from regreport.spec import Method
from regreport.stats.analyses.limits import asked_count, comparable_spaces, require_affordable
from regreport.stats.analyses.selection import choose_all
from regreport.stats.inference.distributions import Confidence
from regreport.stats.problem import Problem, ProblemResult, remembered

RELIABLE = 2 / 3
"""A method is reliable if it finds the true model exactly in at least this share of data sets."""
MARGIN = 2.5
"""Standard errors by which a range allows for the simulation's own error, at 95% confidence."""
MOST_PLANTED = 1000
FEWEST_PLANTED = 100
# Roughly in processor cycles.
USUAL_WORK = 2e9
MOST_WORK = 7e10
CHUNK_WORK = 1.5e8
USUAL_SEARCH_WORK = 5e6


@result
class Recovery(ProblemResult):
    """A row per method.

    `found` is the share of the planted models that it finds exactly. Its rate for the real model
    is likely to lie from `found_low` to `found_high`. `false_inclusions` and `omissions` are mean
    numbers of terms per model. A pooled intercept counts as a term.
    """

    planted: int
    planted_terms: pd.Series = copied()
    """For each term, the share of the planted models that have it."""
    proven: bool
    """False if some searches were cut short: a criterion then took the best model found."""

    @property
    def verdicts(self) -> pd.Series:
        """Each method is "reliable" or "unreliable" if its whole range is, or else "uncertain"."""
        table = self.table
        verdicts = pd.Series("uncertain", table.index, name="verdict")
        verdicts[table.found_low >= RELIABLE] = "reliable"
        verdicts[table.found_high < RELIABLE] = "unreliable"
        return verdicts

    @property
    def best(self) -> Method:
        """The method that finds the most, among the reliable ones if there are any.

        Of equals, it is the one with the fewest wrong terms.
        """
        table = self.table
        keys = table.false_inclusions + table.omissions, -table.found, self.verdicts != "reliable"
        return table.index[np.lexsort(keys)[0]]

    @property
    def reliable(self) -> bool:
        """Whether the best method's whole range is at least two in three."""
        return bool((self.verdicts == "reliable").any())


@remembered
def recovery(problem: Problem) -> Recovery:
    spec, spaces = problem.spec, len(comparable_spaces(problem))
    if problem.forced.all():
        raise UndefinedError("Every term is forced, so there is nothing to select.")
    if problem.needs[~problem.forced].any():
        raise UndefinedError("The study of planted models does not cover interactions.")
    cost = _cost(problem, spaces)
    usual = np.clip(USUAL_WORK / cost // 50 * 50, FEWEST_PLANTED, MOST_PLANTED)
    count = asked_count(problem) or int(usual)
    require_affordable(problem, cost * count, MOST_WORK)

    plant, step = problem.model.planter(), int(np.clip(CHUNK_WORK / cost, 1, 250))
    pooled = spaces > 1  # the intercept then counts as the first term

    def attempt(start: int) -> tuple[Ints, Bools, Bools, bool]:
        scenarios, true, order, planted = plant(start, min(start + step, count))
        chosen, intercepts, proven = choose_all(planted, spec.alpha_enter, spec.alpha_stay)
        if pooled:
            chosen = np.dstack([intercepts, chosen])
        return scenarios, true[:, order.argsort()], chosen[..., order.argsort()], proven

    attempts = parallel_map("Planting models", attempt, range(0, count, step))
    scenarios, planted, picked, proven = zip(*attempts, strict=True)
    true, chosen = np.concatenate(planted), np.concatenate(picked, axis=1)
    hits = (chosen == true).all(axis=2)
    margin = MARGIN * problem.confidence.t_critical(np.inf) / Confidence().t_critical(np.inf)
    low, high = _range(hits, np.concatenate(scenarios), float(margin))
    columns = {
        "found": hits.mean(axis=1),
        "found_low": low,
        "found_high": high,
        "false_inclusions": (chosen & ~true).sum(axis=2).mean(axis=1),
        "omissions": (~chosen & true).sum(axis=2).mean(axis=1),
    }
    shares = true.mean(axis=0)[int(pooled) :]
    return Recovery(
        table=pd.DataFrame(columns, pd.Index(problem.methods, name="method")),
        problem=problem,
        planted=count,
        planted_terms=pd.Series(shares, pd.Index(problem.names, name="term"), name="planted"),
        proven=all(proven),
    )


def _range(hits: Bools, scenarios: Ints, margin: float) -> tuple[Floats, Floats]:
    """For each method, the span of the Wilson intervals of its rates in the scenarios."""
    within = scenarios[:, None] == np.unique(scenarios)
    tries, found = within.sum(axis=0), hits.astype(float) @ within
    centre = found + margin**2 / 2
    half = margin * np.sqrt(found * (1 - found / tries) + margin**2 / 4)
    low, high = (centre - half) / (tries + margin**2), (centre + half) / (tries + margin**2)
    return low.min(axis=1), high.max(axis=1)


def _cost(problem: Problem, spaces: int) -> float:
    """Of one planted model: the heuristics' steps, and a search of each space."""
    terms, size = int((~problem.forced).sum()), len(problem.columns) + 1
    steps = 1.5 * terms * size * (40 * size + problem.widths @ problem.widths / 2)
    search = min(600 * 1.3 ** min(terms, 100), USUAL_SEARCH_WORK) + 20 * size**3
    return float(steps + spaces * search)
