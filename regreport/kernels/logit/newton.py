"""Newton's method for many models, each from a warm start."""

import math

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.lanes import entry, inner, int64
from regreport.kernels.logit.deviance import Scratch, deviance, information, scratch_for, sweep

TOLERANCE = 1e-6
"""A fit stops when its next step would gain less deviance than this. That gain is then counted."""
MOST_EVALUATIONS = 300


@inner
def _cold_start(totals: Floats, k: int, own: Scratch) -> float:
    """Set the coefficients of the model with no terms, and return its deviance."""
    weight, below, loss = 0.0, 0.0, 0.0
    for level in range(len(totals)):
        weight += totals[level]
    for place in range(k):
        own.coefficients[place] = 0.0
    for level in range(len(totals)):
        below += totals[level]
        loss -= 2 * totals[level] * math.log(totals[level] / weight)
        if level < len(totals) - 1:
            own.coefficients[level] = math.log((weight - below) / below)
    return loss


@inner
def _newton_step(k: int, own: Scratch) -> float:
    """Set the step from the inverse in `matrix`, and return the deviance that it should gain."""
    gain = 0.0
    for row in range(k):
        step = 0.0
        for column in range(k):
            step += own.matrix[row, column] * own.score[column]
        own.step[row] = step
        gain += step * own.score[row]
    return gain


@inner
def converge(
    design: Floats,
    weights: Floats,
    totals: Floats,
    k: int,
    start: Floats,
    tolerance: float,
    own: Scratch,
) -> tuple[float, float]:
    """The deviance where it stops, and the gain of the `step` that is left to take.

    An inverse is reused while it converges fast, unless the tolerance is looser than usual.
    Under separation the coefficients grow, and the deviance approaches its lower limit.
    """
    null_loss = _cold_start(totals, k, own)
    for place in range(k):
        own.coefficients[place] = start[own.columns[place]]
    loss = deviance(design, weights, totals, k, own)
    if not loss <= 1.05 * null_loss:
        _cold_start(totals, k, own)
        loss = deviance(design, weights, totals, k, own)
    gain, evaluations = math.inf, 0
    while True:
        before = gain
        gain = _newton_step(k, own) if before < 30 and tolerance <= TOLERANCE else math.inf
        if not gain < 0.004 * before:
            information(design, totals, k, own)
            sweep(own.matrix, k, k, totals)
            gain = _newton_step(k, own)
        if not gain > tolerance or evaluations >= MOST_EVALUATIONS:
            return loss, gain
        length = move = 1.0
        while True:
            for place in range(k):
                own.coefficients[place] += move * own.step[place]
            reached = deviance(design, weights, totals, k, own)
            evaluations += 1
            if reached <= loss * (1 + 1e-13) or evaluations >= MOST_EVALUATIONS:
                break
            move, length = -0.75 * length, 0.25 * length
        loss = reached


@entry
def _fit_each(
    design: Floats,
    weights: Floats,
    totals: Floats,
    data_sets: Ints,
    used: Bools,
    parents: Ints,
    coefficients: Floats,
    losses: Floats,
    swept: Floats,
    own: Scratch,
) -> None:
    size = len(design)
    for model in range(len(used)):
        own_weights, own_totals = weights[data_sets[model]], totals[data_sets[model]]
        k = int64(0)
        for column in range(size):
            if used[model, column]:
                own.columns[k] = column
                k += 1
        start = coefficients[parents[model]]
        loss, gain = converge(design, own_weights, own_totals, k, start, TOLERANCE, own)
        losses[model] = max(loss - min(gain, TOLERANCE), 0.0)
        for column in range(size):
            coefficients[model, column] = 0.0
        for place in range(k):
            own.coefficients[place] += own.step[place] * (gain <= TOLERANCE)
            coefficients[model, own.columns[place]] = own.coefficients[place]
        if len(swept):
            place = k
            for column in range(size):
                if not used[model, column]:
                    own.columns[place], own.coefficients[place] = column, 0.0
                    place += 1
            _expand(design, own_weights, own_totals, k, swept[model], own)


@entry
def _expand(
    design: Floats, weights: Floats, totals: Floats, pivots: int, out: Floats, own: Scratch
) -> float:
    """The information of all columns, swept on the first few, and below it the score."""
    size = len(design)
    loss = deviance(design, weights, totals, size, own)
    information(design, totals, size, own)
    sweep(own.matrix, size, pivots, totals)
    for row in range(size):
        out[size, own.columns[row]] = own.score[row]
        for column in range(size):
            out[own.columns[row], own.columns[column]] = own.matrix[row, column]
    return loss


def fit_models(
    design: Floats,
    weights: Floats,
    totals: Floats,
    data_sets: Ints,
    used: Bools,
    starts: Floats | Ints,
    *,
    expanded: bool = False,
) -> tuple[Floats, Floats, Floats]:
    """The deviance and coefficients of each model, which uses these columns in this data set.

    `starts` has each model's first coefficients, or the position of an earlier model to take them
    from. If `expanded`, the third result has each model's `derivatives`, swept on its columns.
    """
    count, size = used.shape
    given = starts.ndim == 2
    coefficients = np.array(starts, float, order="C") if given else np.full((count, size), np.nan)
    parents = np.arange(count) if given else np.ascontiguousarray(starts, np.int64)
    losses, swept = np.empty(count), np.empty((count * expanded, size + 1, size))
    models = np.ascontiguousarray(data_sets, np.int64), np.ascontiguousarray(used), parents
    _fit_each(design, weights, totals, *models, coefficients, losses, swept, scratch_for(design))
    return losses, coefficients, swept


def derivatives(
    design: Floats, weights: Floats, totals: Floats, coefficients: Floats
) -> tuple[float, Floats]:
    """The deviance, and the information with the score as one more row."""
    size, own = len(design), scratch_for(design)
    own.columns[:size], own.coefficients[:size] = np.arange(size), coefficients
    out = np.empty((size + 1, size))
    return _expand(design, weights, totals, 0, out, own), out
