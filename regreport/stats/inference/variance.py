"""Variance from row scores. A model supplies the scores, and the sampling design sums them."""

from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows
from regreport.stats.inference.row_source import RowSource
from regreport.stats.inference.sampling import SamplingDesign
from regreport.stats.model import Solution


def unit_totals(scores: Floats, clusters: Ints | None) -> Floats:
    """Sum (scores, rows) within each independent unit: a cluster, numbered from 0, or a row."""
    return scores if clusters is None else np.array([np.bincount(clusters, row) for row in scores])


def covariances(
    solution: Solution, sampling: SamplingDesign, source: RowSource | None, imputation: int
) -> tuple[Floats, Floats]:
    """The covariance of the effects, and what it would be if the rows were not clustered.

    Design-based errors are the linearised (sandwich) kind. The effects' information matrix is
    the identity, so the sandwich is just the cross-product of the units' total scores.
    """
    size, cases = len(solution.effects), sampling.cases
    if source is None or sampling.errors == "model" or not solution.dispersion:
        return (np.eye(size) * solution.dispersion,) * 2
    work = partial(_summed_scores, solution, source.frequencies)
    unclustered, by_cluster = np.zeros((size, size)), []
    for squares, sums in source.map("Design-based errors", work, imputation):
        unclustered += squares * cases / (cases - 1)
        by_cluster.append(sums)
    if sampling.clusters is None or not size:
        return unclustered, unclustered
    totals = pd.concat(by_cluster).groupby(level=0).sum().to_numpy()  # a cluster can span blocks
    return totals.T @ totals * sampling.units / (sampling.units - 1), unclustered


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
