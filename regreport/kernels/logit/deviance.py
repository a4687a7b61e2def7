"""The deviance of one model, with its score and information."""

import math
from typing import Any, NamedTuple

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.jit import kernel
from regreport.kernels.lanes import (
    LANES,
    exp,
    inner,
    larger,
    load,
    log2,
    padded_rows,
    read,
    smaller,
    splat,
    store,
    total,
    write,
)

BLOCK = 4 * LANES
"""The number of comparisons is a multiple of this."""
MOST_LOG_ODDS = 300.0
RIDGE = 1e-12
"""Added to the information for each unit of weight, so that a redundant column can be swept."""

inlined = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)


class Scratch(NamedTuple):
    """One model's state. Its vectors and its matrix follow the order of `columns`."""

    columns: Ints
    coefficients: Floats
    score: Floats
    step: Floats
    matrix: Floats
    # For each comparison:
    log_odds: Floats
    miss: Floats
    """The fitted probability of the outcome that did not happen."""
    residual: Floats
    variance: Floats
    """This and `residual` are weighted."""


def scratch_for(design: Floats) -> Scratch:
    size = len(design) + 4  # columns are taken four at a time
    vectors, per_row = padded_rows(3, size), padded_rows(4, design.shape[1])
    parts: list[Any] = [*vectors, padded_rows(size, size), *per_row]
    return Scratch(np.zeros(size, np.int64), *parts)


@inlined
def _zeros() -> Any:
    return splat(0.0), splat(0.0), splat(0.0), splat(0.0)


@inlined
def _plus(sums: Any, factor: Any, four: Any) -> Any:
    a, b, c, d = sums
    return a + factor * four[0], b + factor * four[1], c + factor * four[2], d + factor * four[3]


@inlined
def _four_columns(design: Floats, columns: Any, row: int) -> Any:
    a, b, c, d = columns
    return read(design, a, row), read(design, b, row), read(design, c, row), read(design, d, row)


@inlined
def _four_from(columns: Ints, first: int) -> Any:
    return columns[first], columns[first + 1], columns[first + 2], columns[first + 3]


@inlined
def _put_totals(target: Floats, first: int, sums: Any) -> None:
    target[first], target[first + 1] = total(sums[0]), total(sums[1])
    target[first + 2], target[first + 3] = total(sums[2]), total(sums[3])


@inner
def combine(design: Floats, columns: Ints, k: int, multiples: Floats, out: Floats) -> None:
    """The sum of these multiples of the first k `columns`."""
    for row in range(0, design.shape[1], BLOCK):
        sums = _zeros()
        for place in range(k):
            column = columns[place]
            four = (
                read(design, column, row),
                read(design, column, row + LANES),
                read(design, column, row + 2 * LANES),
                read(design, column, row + 3 * LANES),
            )
            sums = _plus(sums, multiples[place], four)
        first = row // LANES
        store(out, first, sums[0])
        store(out, first + 1, sums[1])
        store(out, first + 2, sums[2])
        store(out, first + 3, sums[3])


@inner
def gap_odds(coefficients: Floats, level: int) -> float:
    """The derivative of an inner level's gap term, for each unit of its weight."""
    return 1 / math.expm1(coefficients[level - 1] - coefficients[level])


@inner
def deviance(design: Floats, weights: Floats, totals: Floats, k: int, own: Scratch) -> float:
    """-2 log likelihood, or NaN if the cuts are out of order. `totals` are the levels' weights."""
    combine(design, own.columns, k, own.coefficients, own.log_odds)
    count, bits = design.shape[1] // LANES, splat(0.0)
    # Short loops let the processor overlap several vectors' long chains of operations.
    for i in range(count):
        log_odds = smaller(
            larger(load(own.log_odds, i), splat(-MOST_LOG_ODDS)), splat(MOST_LOG_ODDS)
        )
        store(own.log_odds, i, log_odds)
        store(own.miss, i, exp(0.0 - log_odds))
    for i in range(count):
        bits += load(weights, i) * log2(1.0 + load(own.miss, i))
    for i in range(count):
        against = load(own.miss, i)
        hit = 1.0 / (1.0 + against)
        residual = load(weights, i) * (against * hit)
        store(own.miss, i, against * hit)
        store(own.residual, i, residual)
        store(own.variance, i, residual * hit)
    for first in range(0, k, 4):
        sums, columns = _zeros(), _four_from(own.columns, first)
        for i in range(count):
            sums = _plus(sums, load(own.residual, i), _four_columns(design, columns, i * LANES))
        _put_totals(own.score, first, sums)
    loss = total(bits) * math.log(2.0)
    for level in range(1, len(totals) - 1):
        odds = gap_odds(own.coefficients, level)
        loss += totals[level] * math.log1p(odds) if odds >= 0 else math.nan
        own.score[level - 1] += totals[level] * odds
        own.score[level] -= totals[level] * odds
    return 2 * loss


@inner
def information(design: Floats, totals: Floats, k: int, own: Scratch) -> None:
    """The observed information where `deviance` was last taken, into `matrix`."""
    matrix = own.matrix
    for first in range(0, k, 4):
        down = _four_from(own.columns, first)
        for second in range(0, first + 1, 4):
            across = _four_from(own.columns, second)
            a, b, c, d = _zeros(), _zeros(), _zeros(), _zeros()
            for i in range(design.shape[1] // LANES):
                left = _four_columns(design, down, i * LANES)
                right = _four_columns(design, across, i * LANES)
                variance = load(own.variance, i)
                a, b = _plus(a, variance * left[0], right), _plus(b, variance * left[1], right)
                c, d = _plus(c, variance * left[2], right), _plus(d, variance * left[3], right)
            _put_totals(matrix[first], second, a)
            _put_totals(matrix[first + 1], second, b)
            _put_totals(matrix[first + 2], second, c)
            _put_totals(matrix[first + 3], second, d)
    for level in range(1, len(totals) - 1):
        odds = gap_odds(own.coefficients, level)
        curvature = totals[level] * odds * (1 + odds)
        matrix[level - 1, level - 1] += curvature
        matrix[level, level] += curvature
        matrix[level, level - 1] -= curvature
    for row in range(k):
        for column in range(row):
            matrix[column, row] = matrix[row, column]


@inner
def sweep(matrix: Floats, k: int, pivots: int, totals: Floats) -> None:
    """Gauss-Jordan on the first `pivots` of k columns, which leaves their inverse in place."""
    ridge = 0.0
    for weight in totals:
        ridge += RIDGE * weight
    for pivot in range(pivots):
        reciprocal = 1 / (max(matrix[pivot, pivot], 0.0) + ridge)
        for row in range(k):
            if row != pivot:
                multiple = matrix[row, pivot] * reciprocal
                for start in range(0, k, LANES):
                    rest = read(matrix, row, start) - multiple * read(matrix, pivot, start)
                    write(matrix, row, start, rest)
                matrix[row, pivot] = -multiple
        for start in range(0, k, LANES):
            write(matrix, pivot, start, reciprocal * read(matrix, pivot, start))
        matrix[pivot, pivot] = reciprocal
