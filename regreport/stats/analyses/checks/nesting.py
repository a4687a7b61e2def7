"""Rows nested in something: a repeated identifier within which the residuals are alike."""

from typing import NamedTuple

import numpy as np

from regreport.arrays import Floats
from regreport.data import vocabulary
from regreport.data.design.keys import MOST_POINTS, clustered_on
from regreport.stats.analyses.checks.retests import NOTABLY_WEAKER, Retest
from regreport.stats.analyses.checks.structure import Groups, structure
from regreport.stats.analyses.limits import FEWEST_CLUSTERS
from regreport.stats.inference.distributions import f_log_p_value
from regreport.stats.inference.variance import unit_totals
from regreport.stats.prepare.reduction import reduce
from regreport.stats.problem import Problem, remembered

ALIKE_BY_CHANCE = 0.01
"""Shared among the columns that are tried."""
LEAST_DESIGN_EFFECT = 1.1
MANY_CLUSTERS = 30
FEWEST_REPEATS = 10
MOST_TRIED = 3


class Nesting(NamedTuple):
    column: str
    retest: Retest
    """Its problem has the same rows, in clusters."""

    @property
    def clusters(self) -> int:
        return self.retest.problem.sampling.units


class _Likeness(NamedTuple):
    log_p: float
    excess: float
    """The design effect, less 1, of a predictor that is constant within the groups."""


@remembered
def nesting(problem: Problem) -> Nesting | None:
    source = problem.require_rows("checks")
    # Where a row stands for many cases, it is a cell of a table and not a member of a group.
    tried = {} if source.frequencies else structure(problem).groups
    rows = problem.sampling.rows
    likeness = {name: _likeness(own) for name, own in tried.items() if _may_nest(own, rows)}
    level = np.log(ALIKE_BY_CHANCE / max(len(likeness), 1))
    alike = [
        name
        for name, own in likeness.items()
        if own.log_p < level and 1 + own.excess > LEAST_DESIGN_EFFECT
    ]
    for name in sorted(alike, key=lambda name: likeness[name].log_p)[:MOST_TRIED]:
        clustered = reduce(clustered_on(source.design, name))
        between = _between_shares(clustered)
        # With few clusters the errors are rough, so they test only the columns that vary between
        # the clusters.
        # Moulton's factor says which; an identifier's own column does not count.
        size = clustered.sample().size / (clustered.sample().fraction * clustered.sampling.units)
        inflation = 1 + likeness[name].excess * (between - 1 / size) / (1 - 1 / size)
        inflated = np.array(clustered.columns)[inflation > NOTABLY_WEAKER].tolist()
        if set(inflated) - {name} or _is_identifier(name, clustered):
            few = clustered.sampling.units < MANY_CLUSTERS
            exempt = frozenset(clustered.columns) - frozenset(inflated) if few else frozenset()
            retest = Retest("nesting", clustered, exempt=exempt, df=cluster_df(clustered))
            return Nesting(name, retest)
    return None


def _is_identifier(name: str, clustered: Problem) -> bool:
    named = vocabulary.name_kind(name) in ("person", "identifier")
    many = clustered.sampling.units >= MANY_CLUSTERS
    return many and (named or name not in clustered.columns)


def cluster_df(problem: Problem) -> float:
    """The clusters, less one for the mean and one for each predictor's worth between them."""
    return max(problem.sampling.units - 1 - float(_between_shares(problem).sum()), 1.0)


@remembered
def _between_shares(problem: Problem) -> Floats:
    """The part of each column's variance that lies between the clusters."""
    sample = problem.sample()
    assert sample.clusters is not None
    centred = sample.values[0][:-1] - sample.values[0][:-1].mean(axis=1, keepdims=True)
    between = unit_totals(centred, sample.clusters) ** 2 @ (1 / np.bincount(sample.clusters))
    total = np.sum(centred**2, axis=1)
    return between / np.where(total > 0, total, np.inf)


def _may_nest(groups: Groups, all_rows: int) -> bool:
    count, rows = len(groups.ids), groups.sums[0].sum()
    # Where most rows share one value, or have none, a predictor may be fixed by chance.
    spread = groups.sums[0].max(initial=0) <= rows / 2 and rows >= all_rows / 2
    few = count >= FEWEST_CLUSTERS and groups.fixes_a_predictor and spread
    return (count > MOST_POINTS or few) and rows >= count + max(FEWEST_REPEATS, count / 10)


def _likeness(groups: Groups) -> _Likeness:
    """By a one-way analysis of variance, after any smooth trend along the values.

    Such a trend shows an amount, like an age, and not an identifier.
    """
    sizes, sums, squares = groups.sums[:, groups.ids.argsort()]
    count, root = len(sizes), np.sqrt(sizes)
    degree = 3 if count > MOST_POINTS else 0
    trend = np.polynomial.legendre.legvander(np.linspace(-1, 1, count), degree) * root[:, None]
    left = sums / root - trend @ np.linalg.lstsq(trend, sums / root)[0]
    df = count - degree - 1, sizes.sum() - count
    between, within = left @ left / df[0], max(np.sum(squares - sums**2 / sizes), 0) / df[1]
    if not between > within:
        return _Likeness(0.0, 0.0)
    correlation = (between - within) / (between + (sizes.mean() - 1) * within)
    log_p = float(f_log_p_value(between / max(within, 1e-12 * between), *df))
    return _Likeness(log_p, correlation * (sizes @ sizes / sizes.sum() - 1))
