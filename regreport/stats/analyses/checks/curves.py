"""A curved link that the straight line understates: each numeric predictor is tried."""

from typing import NamedTuple

import numpy as np
from scipy import special

from regreport.arrays import Floats
from regreport.data.design.transforming import with_transforms
from regreport.data.interactions import factors_of
from regreport.data.terms import Rows, Variable
from regreport.data.transforms import FEWEST_VALUES
from regreport.spec import Transform
from regreport.stats.analyses.checks.between import added_r2
from regreport.stats.analyses.checks.nesting import MANY_CLUSTERS, nesting
from regreport.stats.analyses.checks.retests import residuals_of, sampled_rows, tests_of
from regreport.stats.analyses.checks.shares import NOTABLE_MOVE, Shift, shift
from regreport.stats.analyses.checks.verdict import attempt, objections
from regreport.stats.prepare.reduction import reduce
from regreport.stats.problem import Problem, remembered

FEWEST_CASES = 30
MOST_ROWS = 5_000
BY_CHANCE = 0.001
"""Shared among the predictors that are tried."""
LEAST_GAIN = 0.02
"""In R². Ratings bend a little at the ends of their scales, which is no news."""
QUADRATIC_IS_ENOUGH = 0.9
DEGREE = 4
TAILS = (0.01, 0.99)
MOST_CURVES = 3


class Curves(NamedTuple):
    transform: dict[str, Transform]
    """By variable, the largest gain first."""
    terms: tuple[str, ...]
    """The terms that hold them, in the same order."""
    shift: Shift
    """Its refit has the transforms."""
    gain: float
    """The part of what the drivers then explain that straight lines miss."""

    @property
    def variables(self) -> list[Variable]:
        by_name = {variable.name: variable for variable in self.shift.refit.variables}
        return [by_name[name] for name in self.transform]

    @property
    def turning(self) -> list[str]:
        """The terms whose straight line misses most of their link."""
        before, after = self.shift.before, self.shift.after
        return [name for name in self.terms if before[name] < after[name] / 2 or self.gain > 0.5]


@remembered
def curves(problem: Problem) -> Curves | None:
    if problem.model.family == "linear" and problem.response.discrete:
        return None  # a probability levels off at 0 and 1, which calls for a logistic model
    free = [term for term in problem.terms if term.name not in problem.spec.include]
    term_of = {v.name: term.name for term in free for v in term.variables if _may_bend(v)}
    nested = attempt(nesting, problem)
    if nested and nested.clusters < MANY_CLUSTERS:
        # A curve can pass through the means of a few clusters, and so hide that they are clusters.
        term_of = {name: term for name, term in term_of.items() if name in nested.retest.exempt}
    if not term_of or problem.n < max(FEWEST_CASES, len(problem.columns) + 2 * DEGREE):
        return None
    level = BY_CHANCE / len(term_of)
    wanted = _screen(problem, list(term_of), level)
    while wanted:
        curved = reduce(with_transforms(problem.require_rows("checks").design, wanted))
        bends = {v.name: v.columns[1:] for v in curved.variables if v.name in wanted}
        factors = factors_of(curved.variables).items()
        sets = [
            (*own, *(c for c, pair in factors if set(own) & set(pair))) for own in bends.values()
        ]
        p = np.max([tests_of(curved, sets).p, *objections(curved, sets).values()], axis=0)
        sure = [name for name, own in zip(bends, p, strict=True) if own < level]
        if len(sure) == len(wanted):
            moved, terms = shift(problem, curved), tuple(term_of[name] for name in wanted)
            # A term that has most of the share can gain no more of it, so R² speaks for it.
            gain = 1 - added_r2(problem) / added_r2(curved)
            matters = max(moved.moves[list(terms)].max(), gain / 2) >= NOTABLE_MOVE
            return Curves(wanted, terms, moved, gain) if matters else None
        wanted = {name: kind for name, kind in wanted.items() if name in sure}
    return None


def _may_bend(variable: Variable) -> bool:
    return not (variable.discrete or variable.basis or variable.parents)


def _screen(problem: Problem, names: list[str], level: float) -> dict[str, Transform]:
    """Those whose powers explain enough of the residuals, with the transform that suits each."""
    rows = sampled_rows(problem)
    if len(rows.index) > MOST_ROWS:
        generator = np.random.default_rng(problem.spec.seed)
        rows = rows.take(generator.choice(len(rows.index), MOST_ROWS, replace=False))
    size = len(rows.index)
    root = np.ones(size) if rows.weights is None else np.sqrt(rows.weights / rows.weights.mean())
    residuals = residuals_of(problem, rows) * root
    total = size * np.cov(rows.values[-1], aweights=rows.weights, ddof=0)
    # Most predictors are ruled out by their own powers alone, which costs no refit.
    places = {name: problem.columns.index(name) for name in names}
    powers = {name: _powers(rows.values[place], root) for name, place in places.items()}
    likely = [n for n in names if np.sum((residuals @ powers[n]) ** 2) > LEAST_GAIN / 4 * total]
    model = _orthonormal(_with_constant(rows) * root[:, None]) if likely else np.empty((size, 0))
    found: dict[str, tuple[float, Transform]] = {}
    for name in likely:
        added = _orthonormal(powers[name] - model @ (model.T @ powers[name]))
        gains = (residuals @ added) ** 2
        df = size - model.shape[1] - len(gains)
        left = max(residuals @ residuals - gains.sum(), 1e-12 * total) / df
        tests = special.fdtrc([1, len(gains)], df, np.array([gains[:1].sum(), gains.mean()]) / left)
        if gains.sum() > LEAST_GAIN * total and tests.min() < level:
            simple = gains[0] > QUADRATIC_IS_ENOUGH * (gains.sum() - 2 * len(gains[1:]) * left)
            few = len(np.unique(rows.values[places[name]])) < FEWEST_VALUES["spline"]
            found[name] = gains.sum(), "quadratic" if simple or few else "spline"
    best = sorted(found, key=lambda name: -found[name][0])[:MOST_CURVES]
    return {name: found[name][1] for name in best}


def _powers(values: Floats, root: Floats) -> Floats:
    """(rows, up to 3): what the square and higher powers add to a line, made orthonormal.

    The tails are pulled in, so that one far-off value is no curve.
    """
    inner = values.clip(*np.quantile(values, TAILS))
    scaled = (inner - inner.mean()) / (inner.std() or 1.0)
    return _orthonormal(np.vander(scaled, DEGREE + 1, increasing=True) * root[:, None])[:, 2:]


def _with_constant(rows: Rows) -> Floats:
    centred = rows.values[:-1].T - rows.values[:-1].mean(axis=1)
    return np.column_stack([np.ones(len(centred)), centred])


def _orthonormal(columns: Floats) -> Floats:
    """In their order, without those that add nothing."""
    basis, triangle = np.linalg.qr(columns)
    return basis[:, np.abs(triangle.diagonal()) > 1e-8 * np.linalg.norm(columns, axis=0)]
