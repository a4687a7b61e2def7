"""Rows as the signed yes/no comparisons that the kernels take: see `kernels/logit`."""

from typing import NamedTuple

import numpy as np
from scipy import special

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.lanes import padded_rows
from regreport.kernels.logit.deviance import BLOCK
from regreport.kernels.logit.newton import fit_models

ABSENT_LEVEL = 0.05
"""The weight, in cases, given to a level that a sample lacks. It keeps the cuts in order."""


class Comparisons:
    """From (columns, rows), and each row's level counted from 0."""

    def __init__(self, columns: Floats, levels: Ints, cuts: int) -> None:
        above, below = np.flatnonzero(levels > 0), np.flatnonzero(levels < cuts)
        self.columns, self.levels, self.cuts = columns, levels, cuts
        self.owners = np.concatenate([above, below])
        count = len(self.owners)
        signs = np.repeat([1.0, -1.0], [len(above), len(below)])
        self.design = padded_rows(cuts + len(columns), -(-count // BLOCK) * BLOCK)
        self.design[levels[self.owners] - (signs > 0), np.arange(count)] = signs
        self.design[cuts:, :count] = columns[:, self.owners] * signs

    def weighted(self, weights: Floats) -> tuple[Floats, Floats]:
        """From (B, rows): the weights of the comparisons, and the total of each level."""
        spread = padded_rows(len(weights), self.design.shape[1])
        spread[:, : len(self.owners)] = weights[:, self.owners]
        return spread, weights @ (self.levels[:, None] == np.arange(self.cuts + 1))

    def row_deviances(self, coefficients: Floats) -> Floats:
        """Unweighted, as (models, rows), from (models, cuts + columns)."""
        log_odds = coefficients @ self.design[:, : len(self.owners)]
        losses = np.log1p(np.exp(-np.abs(log_odds))) - np.minimum(log_odds, 0)
        gaps = -np.log(-np.expm1(np.diff(coefficients[:, : self.cuts], axis=1)))
        deviances = np.pad(gaps, ((0, 0), (1, 1)))[:, self.levels]
        above = np.count_nonzero(self.levels)
        deviances[:, self.owners[:above]] += losses[:, :above]
        deviances[:, self.owners[above:]] += losses[:, above:]
        return 2 * deviances


class Fits(NamedTuple):
    loss: Floats
    coefficients: Floats
    swept: Floats
    """If asked for: the information swept on each model's columns, and below it the score."""


class DataSets:
    """The same comparisons under each of B sets of row weights."""

    def __init__(self, comparisons: Comparisons, row_weights: Floats) -> None:
        self.comparisons, self.row_weights = comparisons, row_weights
        self.design, self.cuts = comparisons.design, comparisons.cuts
        self.weights, totals = comparisons.weighted(row_weights)
        self.totals = np.where(totals > 0, totals, ABSENT_LEVEL * row_weights.mean())

    def fit(
        self,
        used: Bools,
        data_sets: Ints | int = 0,
        starts: Floats | Ints | None = None,
        *,
        expanded: bool = False,
    ) -> Fits:
        """Each row of `used` is a model's columns. By default each starts from the one before."""
        if starts is None:
            starts = np.maximum(np.arange(len(used)) - 1, 0)
        sets, used = np.full(len(used), data_sets), np.pad(used, ((0, 0), (self.cuts, 0)))
        used[:, : self.cuts] = True
        arrays = self.design, self.weights, self.totals
        return Fits(*fit_models(*arrays, sets, used, starts, expanded=expanded))


def null_deviance(totals: Floats) -> Floats:
    """From the levels' weights, along the last axis."""
    return -2 * special.xlogy(totals, totals / totals.sum(axis=-1, keepdims=True)).sum(axis=-1)


def above_cuts(columns: Floats, coefficients: Floats) -> Floats:
    """The probability of being above each cut, as (cuts, rows)."""
    cuts = len(coefficients) - len(columns)
    return special.expit(coefficients[:cuts, None] + coefficients[cuts:] @ columns)


def gap_odds(intercepts: Floats) -> Floats:
    """For each inner level, the derivative of its gap term by the log odds at its lower cut."""
    return 1 / np.expm1(-np.diff(intercepts))


def cut_derivatives(columns: Floats, levels: Ints, coefficients: Floats) -> Floats:
    """Of each row's log likelihood, by its log odds at each cut: (cuts, rows)."""
    above = above_cuts(columns, coefficients)
    cut = np.arange(len(above))[:, None]
    gaps = np.pad(gap_odds(coefficients[: len(above)]), 1)[levels]
    return (cut == levels - 1) * (1 - above + gaps) - (cut == levels) * (above + gaps)


def chained(by_cut: Floats, columns: Floats) -> Floats:
    """Derivatives by the log odds at each cut, as derivatives by the coefficients."""
    return np.vstack([by_cut, by_cut.sum(axis=0) * columns])


def row_scores(columns: Floats, levels: Ints, coefficients: Floats) -> Floats:
    """Unweighted, as (cuts + columns, rows)."""
    return chained(cut_derivatives(columns, levels, coefficients), columns)
