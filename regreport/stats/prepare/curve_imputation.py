"""Imputed values of curved predictors that agree with their curves.

The joint normal model draws each of a curve's columns on its own, so an imputed square is not the
square of the imputed value. Squaring that value instead would flatten the curve. So each value is
drawn again from its distribution given the regression itself (Bartlett and others, 2015).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from regreport.arrays import Bools, Floats, Ints
from regreport.data.terms import Variable
from regreport.progress import track
from regreport.stats.inference.row_source import Imputations

SWEEPS = 10
STEPS = 150
REACH = 0.5


class _Curve(NamedTuple):
    columns: Ints
    gaps: Bools
    candidates: Floats
    """(columns, candidates): the curve's columns at the values that a gap may take."""


def with_curves_kept(
    imputations: Imputations, variables: Sequence[Variable], usable: Bools, seed: int
) -> Imputations:
    """`variables` are the predictors, and `usable` marks the columns that were imputed."""
    rows, curves, start = imputations.rows, [], 0
    for variable in variables:
        own = np.arange(start, start := start + len(variable.columns))
        gaps = np.isnan(rows.values[own[0]])
        if variable.basis and variable.curved and usable[own[0]] and gaps.any():
            grid = _grid(rows.values[own[0], ~gaps])
            curves.append(_Curve(own, gaps, variable.basis.columns(grid)))
    if not curves:
        return imputations
    weights = np.ones(len(rows.index)) if rows.weights is None else rows.weights
    weights = weights * weights.sum() / (weights @ weights)  # they now sum to Kish's n
    draws = np.empty_like(imputations.draws)
    for number in track("Imputing curves", range(len(draws))):
        values = imputations.completed(number).values
        generator = np.random.default_rng([seed, 4, number])
        for curve in curves * SWEEPS:
            _redraw(values, curve, usable, weights, generator)
        draws[number] = values[imputations.cells]
    return replace(imputations, draws=draws)


def _grid(answers: Floats) -> Floats:
    """Dense where the answers are, and reaching past them, as the extremes may be missing."""
    low, high = answers.min(), answers.max()
    even = np.linspace(low - REACH * (high - low), high + REACH * (high - low), STEPS)
    return np.union1d(even, np.quantile(answers, np.linspace(0, 1, STEPS // 2)))


def _redraw(
    values: Floats, curve: _Curve, usable: Bools, weights: Floats, generator: np.random.Generator
) -> None:
    """Choose a candidate for each gap, by how it suits the other predictors and the response."""
    own, gaps, candidates = curve
    others = np.setdiff1d(np.flatnonzero(usable[:-1]), own)
    x, grid = values[own[0]], candidates[0]
    _, residuals, variance = _regression(values[others], x, weights, generator)
    # The values keep their own distribution, and the other predictors only tilt it. A normal one
    # would invent tails for a bounded variable, and lack them for a skewed one.
    expected = x - residuals
    typical = np.quantile(expected, (np.arange(STEPS) + 0.5) / STEPS)
    log_odds = _log_normal(grid, expected[gaps], variance) + np.log(_frequencies(grid, x, weights))
    log_odds -= special.logsumexp(_log_normal(grid, typical, variance), axis=0)

    predictors = values[np.append(own, others)]
    slopes, residuals, variance = _regression(predictors, values[-1], weights, generator)
    slopes = slopes[: len(own)]
    wanted = (residuals + slopes @ values[own])[gaps]
    log_odds += _log_normal(slopes @ candidates, wanted, variance)
    chosen = (log_odds + generator.gumbel(size=log_odds.shape)).argmax(axis=1)
    values[np.ix_(own, gaps)] = candidates[:, chosen]


def _log_normal(points: Floats, means: Floats, variance: float) -> Floats:
    """(means, points), less a constant."""
    return -((points - means[:, None]) ** 2) / variance / 2


def _frequencies(grid: Floats, values: Floats, weights: Floats) -> Floats:
    """The share of the rows nearest each point, and a little more, so that none is impossible."""
    nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, values)
    shares = np.bincount(nearest, weights, len(grid)) / weights.sum()
    return shares + np.gradient(grid) / np.ptp(grid) / len(values)


def _regression(
    predictors: Floats, response: Floats, weights: Floats, generator: np.random.Generator
) -> tuple[Floats, Floats, float]:
    """Slopes, residuals and the error variance, with the parameters drawn from their posterior."""
    cases = weights.sum()
    centred = predictors - (predictors @ weights / cases)[:, None]
    lengths = np.sqrt(centred**2 @ weights)
    lengths[lengths == 0] = 1
    scaled = centred / lengths[:, None]
    strengths, axes = np.linalg.eigh((scaled * weights) @ scaled.T)
    root = axes[:, strengths > 1e-10] / np.sqrt(strengths[strengths > 1e-10])
    deviations = response - response @ weights / cases
    effects = root.T @ (scaled @ (weights * deviations))
    total = weights @ deviations**2
    sse = max(total - effects @ effects, 1e-12 * total, np.finfo(float).tiny)
    variance = sse / generator.chisquare(max(cases - len(effects) - 1, 1))
    slopes = root @ generator.normal(effects, np.sqrt(variance))
    shift = generator.normal(0, np.sqrt(variance / cases))
    return slopes / lengths, deviations - shift - slopes @ scaled, variance
