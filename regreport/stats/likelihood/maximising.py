"""One model's estimates, by passes over the rows: maximum likelihood, or else Firth's."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows
from regreport.kernels.logit.deviance import RIDGE
from regreport.kernels.logit.newton import derivatives
from regreport.stats.likelihood.comparisons import Comparisons

MOST_STEPS = 60
MOST_FIRTH_STEPS = 300
SETTLED = 1e-16
"""A step whose mean squared change in the log odds is below this ends the fit."""
LONGEST_FIRTH_STEP = 5.0
LEAST_INFORMATION_KEPT = 0.05

Work = Callable[[Comparisons, Floats], Floats]
Passes = Callable[[Work], Floats]
"""Sums a function of a block's comparisons and row weights over all the blocks."""


@dataclass(frozen=True)
class Whitening:
    """Makes a model's columns uncorrelated and of unit variance, and numbers the levels."""

    columns: Ints
    means: Floats
    matrix: Floats
    """Upper triangular. The slopes are `matrix @` those of the whitened columns."""
    levels: Floats

    def of(self, columns: Floats) -> Floats:
        return self.matrix.T @ (columns - self.means[:, None])

    def split(self, values: Floats) -> tuple[Floats, Ints]:
        """The whitened columns and the levels, from all the columns and the response."""
        return self.of(values[self.columns]), np.searchsorted(self.levels, values[-1])

    def comparisons(self, values: Floats) -> Comparisons:
        return Comparisons(*self.split(values), len(self.levels) - 1)


class Maximum(NamedTuple):
    coefficients: Floats
    information: Floats
    deviance: float
    """Under separation it is the lower limit, which the coefficients do not reach."""
    status: Literal["converged", "separated", "stalled"]
    step: Floats
    """The last of Newton's steps. Unless the fit converged, it points at the columns at fault."""


def over_blocks(
    blocks: Callable[[Callable[[Rows], Floats]], Iterable[Floats]],
    whitening: Whitening,
    unit: float,
    work: Work,
) -> Floats:
    """`Passes` over a source's rows, with weights in this unit."""
    return reduce(np.add, blocks(partial(_on_block, whitening, unit, work)))


def _on_block(whitening: Whitening, unit: float, work: Work, rows: Rows) -> Floats:
    weights = np.ones(len(rows.index)) if rows.weights is None else rows.weights / unit
    return work(whitening.comparisons(rows.values), weights)


def maximise(passes: Passes, start: Floats, cases: float) -> Maximum:
    """Newton's method.

    Under separation the gain from a step dies away while the step itself does not: it keeps
    moving the log odds of the separated cases by about 1.
    """
    coefficients, (deviance, information, score) = start, _evaluate(passes, start)
    movement = np.inf
    for _ in range(MOST_STEPS):
        step, before = _solved(information, score, cases), movement
        gain, movement = float(step @ score), float(step @ step)
        if movement < SETTLED or gain < 1e-18:
            # From a start far along a separating direction, nothing is left there to move by.
            amounts, axes = np.linalg.eigh(information)
            if amounts[0] < RIDGE * np.sqrt(cases):
                return Maximum(coefficients, information, deviance, "separated", axes[:, 0])
            return Maximum(coefficients + step, information, deviance, "converged", step)
        if gain < 1e-7 and cases * movement > 0.01 and movement > before / 2:
            return Maximum(coefficients, information, max(deviance - gain, 0), "separated", step)
        for length in 0.25 ** np.arange(20):
            reached = _evaluate(passes, coefficients + length * step)
            if reached[0] <= deviance * (1 + 1e-12):
                break
        else:
            break
        coefficients, (deviance, information, score) = coefficients + length * step, reached
    return Maximum(coefficients, information, deviance, "stalled", step)


def firth(passes: Passes, start: Floats, cuts: int, cases: float) -> tuple[Floats, Floats]:
    """Finite coefficients and their information.

    Each comparison is given half its leverage as a further "yes", and half as a "no".
    """
    coefficients, (_, information, score) = start, _evaluate(passes, start)
    for _ in range(MOST_FIRTH_STEPS):
        inverse = _solved(information, np.eye(len(score)), cases)
        added = passes(partial(_firth_terms, coefficients, inverse))
        step = _solved(information + added[:-1], score + added[-1], cases)
        if step @ step < 1e-14 * (1 + coefficients @ coefficients):
            break
        step *= min(1, LONGEST_FIRTH_STEP / np.abs(step).max())
        while (np.diff((coefficients + step)[:cuts]) >= 0).any():
            step /= 2
        # A rare category can overshoot to where it has no leverage left to draw it back.
        for length in 0.5 ** np.arange(20):
            _, information, score = _evaluate(passes, coefficients + length * step)
            kept = np.linalg.eigvals(inverse @ _ridged(information, cases)).real
            if kept.min() > LEAST_INFORMATION_KEPT:
                break
        coefficients = coefficients + length * step
    # A direction that rests on one far-off case can be left with no information at all.
    return coefficients, _ridged(information, cases)


def _evaluate(passes: Passes, coefficients: Floats) -> tuple[float, Floats, Floats]:
    sums = passes(partial(_derivatives, coefficients))
    table = sums[1:].reshape(-1, len(coefficients))
    return float(sums[0]), table[:-1], table[-1]


def _derivatives(coefficients: Floats, comparisons: Comparisons, row_weights: Floats) -> Floats:
    weights, totals = comparisons.weighted(row_weights[None])
    return np.append(*derivatives(comparisons.design, weights[0], totals[0], coefficients))


def _firth_terms(
    coefficients: Floats, inverse: Floats, comparisons: Comparisons, row_weights: Floats
) -> Floats:
    """What the added cases give to the information and, in one more row, to the score."""
    design, weights = comparisons.design, comparisons.weighted(row_weights[None])[0][0]
    miss = special.expit(-coefficients @ design)
    variance = miss * (1 - miss)
    leverage = weights * variance * np.sum(design * (inverse @ design), axis=0)
    return np.vstack(
        [design * (leverage * variance) @ design.T, design @ (leverage * (miss - 0.5))]
    )


def _ridged(information: Floats, cases: float) -> Floats:
    return information + RIDGE * np.sqrt(cases) * np.eye(len(information))


def _solved(information: Floats, sides: Floats, cases: float) -> Floats:
    return np.linalg.solve(_ridged(information, cases), sides).astype(float, copy=False)
