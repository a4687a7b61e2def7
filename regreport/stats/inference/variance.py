"""Variance from row scores. A model supplies the scores, and the sampling design sums them."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows
from regreport.stats.inference.row_source import RowSource
from regreport.stats.inference.sampling import SamplingDesign
from regreport.stats.model import Solution

FULL_LEVERAGE = 1 - 1e-10


def unit_totals(scores: Floats, clusters: Ints | None) -> Floats:
    """Sum (scores, rows) within each independent unit: a cluster, numbered from 0, or a row."""
    return scores if clusters is None else np.array([np.bincount(clusters, row) for row in scores])


def window_totals(scores: Floats, lags: int) -> Floats:
    """Scaled sums of (scores, rows) in a moving window, whose cross-product is Newey and West's.

    Two rows that are j apart share lags + 1 - j windows, which gives Bartlett's weights.
    """
    sums = np.pad(scores, ((0, 0), (lags + 1, lags))).cumsum(axis=1)
    return (sums[:, lags + 1 :] - sums[:, : -lags - 1]) / np.sqrt(lags + 1)


def covariances(
    solution: Solution, sampling: SamplingDesign, source: RowSource | None, imputation: int
) -> tuple[Floats, Floats]:
    """The covariance of the effects, and what it would be if the rows were not clustered.

    All but model-based errors are of the sandwich kind. The effects' information matrix is
    the identity, so the sandwich is just the cross-product of the units' total scores.
    """
    size, cases = len(solution.effects), sampling.cases
    if source is None or sampling.errors == "model" or not solution.dispersion:
        return (np.eye(size) * solution.dispersion,) * 2
    if sampling.errors == "robust":
        squares = partial(_hc3_squares, solution, source.frequencies)
        return (np.sum(list(source.map("Robust errors", squares, imputation)), axis=0),) * 2
    if sampling.errors == "newey_west":
        scores = partial(_weighted_scores, solution)
        series = source.in_time_order("Newey-West errors", scores, imputation)
        return (_newey_west(series, size, sampling.lags),) * 2
    work = partial(_summed_scores, solution, source.frequencies)
    unclustered, by_cluster = np.zeros((size, size)), []
    for products, sums in source.map("Design-based errors", work, imputation):
        unclustered += products * cases / (cases - 1)
        by_cluster.append(sums)
    if sampling.clusters is None or not size:
        return unclustered, unclustered
    totals = pd.concat(by_cluster).groupby(level=0).sum().to_numpy()  # a cluster can span blocks
    return totals.T @ totals * sampling.units / (sampling.units - 1), unclustered


def _weighted_scores(solution: Solution, rows: Rows) -> Floats:
    return solution.scores(rows.values) * (1 if rows.weights is None else rows.weights)


def _hc3_squares(solution: Solution, frequencies: bool, rows: Rows) -> Floats:
    """The cross-product of one block's scores, each over 1 less its leverage."""
    weights = np.ones(len(rows.index)) if rows.weights is None else rows.weights
    leverage = solution.diagnostics(rows.values, None if frequencies else weights)["leverage"]
    alone = leverage > FULL_LEVERAGE
    scores = solution.scores(rows.values) / np.where(alone, 1, 1 - leverage)
    scores *= np.sqrt(weights) if frequencies else weights
    # A row that alone decides a coefficient has no residual, so it is given the model's variance.
    _, own = solution.predict(rows.values[:, alone][solution.columns], solution.effects)
    scores[:, alone] = own / np.linalg.norm(own, axis=0) * np.sqrt(solution.dispersion)
    return scores @ scores.T


def _newey_west(blocks: Iterable[Floats], size: int, lags: int) -> Floats:
    """Each block is joined to the last rows before it, whose own products are already counted."""
    total, before = np.zeros((size, size)), np.empty((size, 0))
    for scores in blocks:
        joined = np.hstack([before, scores])
        both, counted = window_totals(joined, lags), window_totals(before, lags)
        total += both @ both.T - counted @ counted.T
        before = joined[:, -lags:]
    return total


def _summed_scores(
    solution: Solution, frequencies: bool, rows: Rows
) -> tuple[Floats, pd.DataFrame | None]:
    """The cross-product of one block's scores, and their totals by cluster."""
    scores = solution.scores(rows.values)
    weighted = scores if rows.weights is None else scores * rows.weights
    squares = weighted @ (scores if frequencies else weighted).T
    if rows.clusters is None or not len(scores):
        return squares, None
    numbers, clusters = pd.factorize(rows.clusters)
    return squares, pd.DataFrame(unit_totals(weighted, numbers).T, index=clusters)


def term_precisions(
    scores: Floats, effects: Floats, starts: Ints, wide: dict[int, slice], clusters: Ints | None
) -> Floats:
    """Wald's chi-square over the squared length of the effect, for many terms in one pass.

    Each term has its own model's weighted scores, from its row in `starts`, so only its own block
    of the sandwich is needed. `wide` has the rows of those terms that have several.
    """
    totals = unit_totals(scores, clusters)
    precisions = 1 / np.sum(totals[starts] ** 2, axis=1)
    for term, span in wide.items():
        covariance, effect = totals[span] @ totals[span].T, effects[span]
        wald = effect @ np.linalg.pinv(np.nan_to_num(covariance), hermitian=True) @ effect
        precisions[term] = wald / (effect @ effect)
    return precisions
