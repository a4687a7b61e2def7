"""Imputed values that agree with their curves and their interactions.

The joint normal model draws each of a curve's columns on its own, so an imputed square is not the
square of the imputed value. Squaring that value instead would flatten the curve. So each value is
drawn again from its distribution given the regression itself (Bartlett and others, 2015).
The same goes for a parent of an interaction, and its products.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from regreport.arrays import Bools, Floats, Ints
from regreport.data.interactions import factors_of
from regreport.data.terms import Rows, Variable, with_positions
from regreport.progress import track
from regreport.stats.inference.row_source import Imputations
from regreport.stats.inference.variance import unit_totals
from regreport.stats.prepare.group_means import crossed

SWEEPS = 10
STEPS = 150
REACH = 0.5
SMALLEST_GROUP = 20


class _Curve(NamedTuple):
    columns: Ints
    gaps: Bools
    candidates: Floats
    """(columns, candidates): the curve's columns at the values that a gap may take."""
    categorical: bool
    products: Ints
    """(3, products): each one's column, its factor among `columns`, and its other factor."""


class _Sample(NamedTuple):
    weights: Floats
    groups: Ints
    """Numbered from 0. Each has its own intercept."""


def with_curves_kept(
    imputations: Imputations, variables: Sequence[Variable], usable: Bools, seed: int
) -> Imputations:
    """`variables` are the predictors, and `usable` marks the columns that were imputed."""
    rows, curves = imputations.rows, []
    places = {name: at for at, name in enumerate(c for own in variables for c in own.columns)}
    factors = {name: pair for name, pair in factors_of(variables).items() if usable[places[name]]}
    for variable, own in with_positions(variables):
        gaps = np.isnan(rows.values[own[0]])
        products = [
            (places[name], places[ours] - own[0], places[theirs])
            for name, pair in factors.items()
            for ours, theirs in (pair, pair[::-1])
            if places[ours] in own
        ]
        if (variable.curved or products) and usable[own[0]] and gaps.any():
            candidates = _candidates(variable, rows.values[own][:, ~gaps])
            table = np.array(products, np.int64).reshape(-1, 3).T
            curves.append(_Curve(own, gaps, candidates, bool(variable.levels), table))
    if not curves:
        return imputations
    weights = rows.weights_or_ones
    weights = weights * weights.sum() / (weights @ weights)  # they now sum to Kish's n
    groups = _large_groups(rows)
    draws = np.empty_like(imputations.draws)
    for number in track("Imputing curves", range(len(draws))):
        values = imputations.completed(number).values
        generator = np.random.default_rng([seed, 4, number])
        for curve in curves * SWEEPS:
            _redraw(values, curve, usable, _Sample(weights, groups), generator)
        draws[number] = values[imputations.cells]
    return replace(imputations, draws=draws)


def _large_groups(rows: Rows) -> Ints:
    """Each segment in each wave. Those too small for an intercept of their own share one."""
    groupings = [own for own in (rows.segments, rows.waves) if own is not None]
    cells = crossed(groupings) if groupings else np.zeros(len(rows.index), np.int64)
    return crossed([np.where(np.bincount(cells)[cells] >= SMALLEST_GROUP, cells, -1)])


def _candidates(variable: Variable, answers: Floats) -> Floats:
    if variable.discrete:
        return np.unique(answers, axis=1)
    grid = _grid(answers[0])
    return variable.basis.columns(grid) if variable.basis and variable.curved else grid[None]


def _grid(answers: Floats) -> Floats:
    """Dense where the answers are, and reaching past them, as the extremes may be missing."""
    low, high = answers.min(), answers.max()
    even = np.linspace(low - REACH * (high - low), high + REACH * (high - low), STEPS)
    return np.union1d(even, np.quantile(answers, np.linspace(0, 1, STEPS // 2)))


def _redraw(
    values: Floats, curve: _Curve, usable: Bools, sample: _Sample, generator: np.random.Generator
) -> None:
    """Choose a candidate for each gap, by how it suits the other predictors and the response."""
    own, gaps, candidates, categorical, (products, ours, theirs) = curve
    changing = np.append(own, products)
    others = np.setdiff1d(np.flatnonzero(usable[:-1]), changing)
    suitability = _category_odds if categorical else _number_odds
    log_odds = suitability(values[own], values[others], curve, sample, generator)

    predictors = values[np.append(changing, others)]
    slopes, residuals, variance = _regression(predictors, values[-1], sample, generator)
    wanted = (residuals + slopes[: len(changing)] @ values[changing])[gaps]
    # With an interaction, each row has slopes of its own.
    by_row, partners = np.tile(slopes[: len(own), None], len(wanted)), values[theirs][:, gaps]
    np.add.at(by_row, ours, slopes[len(own) : len(changing), None] * partners)
    log_odds += _log_normal(by_row.T @ candidates, wanted, variance)
    chosen = candidates[:, (log_odds + generator.gumbel(size=log_odds.shape)).argmax(axis=1)]
    values[np.ix_(changing, gaps)] = np.vstack([chosen, chosen[ours] * partners])


def _category_odds(
    own: Floats, others: Floats, curve: _Curve, sample: _Sample, generator: np.random.Generator
) -> Floats:
    """(gaps, categories), by linear discriminant analysis under a Bayesian bootstrap."""
    weights = sample.weights * generator.exponential(size=len(sample.weights))
    distances = np.sum(curve.candidates**2, axis=0)[:, None] - 2 * curve.candidates.T @ own
    categories = distances.argmin(axis=0)  # the first draws are not yet 0 or 1
    members = (categories == np.arange(len(distances))[:, None]) * weights
    sizes, spread = members.sum(axis=1), others.std(axis=1, keepdims=True)
    others = (others - others.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)
    means = others @ members.T / sizes
    within = others - means[:, categories]
    # One imaginary row keeps the covariance invertible.
    covariance = ((within * weights) @ within.T + np.eye(len(others))) / sizes.sum()
    directions = np.linalg.solve(covariance, means)
    offsets = np.log(sizes) - np.sum(means * directions, axis=0) / 2
    # Each group has its own share of each category. One imaginary row keeps a share above 0.
    tilt = np.log(unit_totals(members, sample.groups) / sizes[:, None] + 1 / sizes.sum())
    return others[:, curve.gaps].T @ directions + offsets + tilt.T[sample.groups[curve.gaps]]


def _number_odds(
    own: Floats, others: Floats, curve: _Curve, sample: _Sample, generator: np.random.Generator
) -> Floats:
    """(gaps, candidates), given the other predictors."""
    x, grid, gaps, weights = own[0], curve.candidates[0], curve.gaps, sample.weights
    _, residuals, variance = _regression(others, x, sample, generator)
    # The values keep their own distribution, and the other predictors only tilt it. A normal one
    # would invent tails for a bounded variable, and lack them for a skewed one.
    expected = x - residuals
    typical = np.quantile(expected, (np.arange(STEPS) + 0.5) / STEPS)
    log_odds = _log_normal(grid, expected[gaps], variance) + np.log(_frequencies(grid, x, weights))
    return log_odds - special.logsumexp(_log_normal(grid, typical, variance), axis=0)


def _log_normal(points: Floats, means: Floats, variance: float) -> Floats:
    """(means, points), less a constant."""
    return -((points - means[:, None]) ** 2) / variance / 2


def _frequencies(grid: Floats, values: Floats, weights: Floats) -> Floats:
    """The share of the rows nearest each point, and a little more, so that none is impossible."""
    nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, values)
    shares = np.bincount(nearest, weights, len(grid)) / weights.sum()
    return shares + np.gradient(grid) / np.ptp(grid) / len(values)


def _regression(
    predictors: Floats, response: Floats, sample: _Sample, generator: np.random.Generator
) -> tuple[Floats, Floats, float]:
    """Slopes, residuals and the error variance, with the parameters drawn from their posterior."""
    weights, groups = sample
    cases, sizes = weights.sum(), np.bincount(groups, weights)
    centred = predictors - (unit_totals(predictors * weights, groups) / sizes)[:, groups]
    lengths = np.sqrt(centred**2 @ weights)
    lengths[lengths == 0] = 1
    scaled = centred / lengths[:, None]
    strengths, axes = np.linalg.eigh((scaled * weights) @ scaled.T)
    root = axes[:, strengths > 1e-10] / np.sqrt(strengths[strengths > 1e-10])
    deviations = response - (np.bincount(groups, response * weights) / sizes)[groups]
    effects = root.T @ (scaled @ (weights * deviations))
    total = weights @ deviations**2
    sse = max(total - effects @ effects, 1e-12 * total, np.finfo(float).tiny)
    variance = sse / generator.chisquare(max(cases - len(effects) - len(sizes), 1))
    slopes = root @ generator.normal(effects, np.sqrt(variance))
    shift = generator.normal(0, np.sqrt(variance / sizes))[groups]
    return slopes / lengths, deviations - shift - slopes @ scaled, float(variance)
