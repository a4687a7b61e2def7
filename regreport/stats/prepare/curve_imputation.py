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

SWEEPS = 5
_LEVELS = (np.arange(100) + 0.5) / 100


class _Curve(NamedTuple):
    columns: Ints
    gaps: Bools
    candidates: Floats
    """(columns, candidates): the curve's columns at evenly spaced quantiles of the answers."""


def with_curves_kept(
    imputations: Imputations, variables: Sequence[Variable], usable: Bools, seed: int
) -> Imputations:
    """`variables` are the predictors, and `usable` marks the columns that were imputed."""
    rows, curves, start = imputations.rows, [], 0
    for variable in variables:
        own = np.arange(start, start := start + len(variable.columns))
        gaps = np.isnan(rows.values[own[0]])
        if variable.curved and usable[own[0]] and gaps.any():
            answers = rows.values[own][:, ~gaps]
            places = _LEVELS * answers.shape[1]
            curves.append(_Curve(own, gaps, answers[:, answers[0].argsort()[places.astype(int)]]))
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


def _redraw(
    values: Floats, curve: _Curve, usable: Bools, weights: Floats, generator: np.random.Generator
) -> None:
    """Choose a candidate for each gap, by how it suits the other predictors and the response."""
    own, gaps, candidates = curve
    others = np.setdiff1d(np.flatnonzero(usable[:-1]), own)
    _, residuals, variance = _regression(values[others], values[own[0]], weights, generator)
    expected = (values[own[0]] - residuals)[gaps, None]
    log_odds = -((candidates[0] - expected) ** 2) / variance / 2
    # The quantiles already follow the answers' distribution, so divide by the mean density.
    typical = np.quantile(values[own[0]] - residuals, _LEVELS)[:, None]
    log_odds -= special.logsumexp(-((candidates[0] - typical) ** 2) / variance / 2, axis=0)

    predictors = values[np.append(own, others)]
    slopes, residuals, variance = _regression(predictors, values[-1], weights, generator)
    slopes = slopes[: len(own)]
    wanted = (residuals + slopes @ values[own])[gaps, None]
    log_odds -= (slopes @ candidates - wanted) ** 2 / variance / 2
    chosen = (log_odds + generator.gumbel(size=log_odds.shape)).argmax(axis=1)
    values[np.ix_(own, gaps)] = candidates[:, chosen]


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
