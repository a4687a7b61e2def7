"""Variance from row scores. A model supplies the scores, and the sampling design sums them."""

from collections.abc import Iterable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows
from regreport.stats.inference.row_source import RowSource, Sample
from regreport.stats.inference.sampling import SamplingDesign, centring_correction
from regreport.stats.model import Solution

FULL_LEVERAGE = 1 - 1e-10


def unit_totals(scores: Floats, clusters: Ints | None) -> Floats:
    """Sum (scores, rows) within each independent unit: a cluster, numbered from 0, or a row."""
    return scores if clusters is None else np.array([np.bincount(clusters, row) for row in scores])


def design_totals(scores: Floats, sample: Sample) -> Floats:
    """Totals of weighted (scores, rows), whose cross-product is the design-based variance."""
    return _within_strata(unit_totals(scores, sample.clusters), sample.unit_strata)


def _within_strata(totals: Floats, strata: Ints | None) -> Floats:
    """Centre (scores, units) on each stratum's mean, and scale for the degree of freedom lost.

    The only unit of a stratum stays centred on the grand mean, zero, which overstates its variance.
    """
    if strata is None:
        return totals * np.sqrt(centring_correction(np.array(totals.shape[1])))
    units = np.bincount(strata)
    means = unit_totals(totals, strata) * (units > 1) / units
    return (totals - means[:, strata]) * np.sqrt(centring_correction(units))[strata]


class UnitSums(NamedTuple):
    """Sums over some rows, from which the design-based variance of weighted totals follows."""

    squares: Floats
    """The cross-product of the cases, as if each were a unit."""
    corrected: Floats
    """The same with each stratum's correction, if the cases are the units."""
    totals: pd.DataFrame | None
    """By stratum and cluster, if the design has either."""

    @classmethod
    def of(
        cls, measures: Floats, rows: Rows, frequencies: bool, sampling: SamplingDesign
    ) -> "UnitSums":
        """`measures` are (anything, rows), and not yet weighted."""
        weighted = measures if rows.weights is None else measures * rows.weights
        of_case = measures if frequencies else weighted
        squares, strata = weighted @ of_case.T, sampling.strata_of(rows)
        if rows.clusters is not None:
            return cls(squares, np.zeros(()), _totals_by(weighted, strata, rows.clusters))
        if not sampling.strata:
            return cls(squares, squares * sampling.corrections[0], None)
        corrected = (weighted * sampling.corrections[strata]) @ of_case.T
        return cls(squares, corrected, _totals_by(weighted, strata, strata))

    @classmethod
    def joined(cls, parts: Iterable["UnitSums"]) -> "UnitSums":
        """A cluster or a stratum can span blocks."""
        squares, corrected, frames = np.zeros(()), np.zeros(()), []
        for part in parts:
            squares, corrected = squares + part.squares, corrected + part.corrected
            frames.append(part.totals)
        totals = None if frames[0] is None else pd.concat(frames).groupby(level=[0, 1]).sum()
        return cls(squares, corrected, totals)

    def covariance(self, sampling: SamplingDesign) -> Floats:
        """Valid for any combination of the measures that sums to 0, as a linearised mean does.

        The rows may be a domain: the design's other units then count with totals of 0.
        """
        if self.totals is None:
            return self.corrected
        products, corrections = self.corrected, sampling.corrections
        if sampling.clusters is not None:
            products = _cross_product(self.totals, corrections)
        if sampling.strata:  # this centres the units on their stratum's mean
            products = products - _cross_product(
                self.totals.groupby(level=0).sum(), corrections - 1
            )
        return products


def _totals_by(weighted: Floats, strata: Ints, clusters: Ints) -> pd.DataFrame:
    return pd.DataFrame(weighted.T).groupby([strata, clusters]).sum()


def _cross_product(totals: pd.DataFrame, by_stratum: Floats) -> Floats:
    values = totals.to_numpy().T
    return (values * by_stratum[totals.index.get_level_values(0)]) @ values.T


def window_totals(scores: Floats, lags: int) -> Floats:
    """Scaled sums of (scores, rows) in a moving window, whose cross-product is Newey and West's.

    Two rows that are j apart share lags + 1 - j windows, which gives Bartlett's weights.
    """
    sums = np.pad(scores, ((0, 0), (lags + 1, lags))).cumsum(axis=1)
    return (sums[:, lags + 1 :] - sums[:, : -lags - 1]) / np.sqrt(lags + 1)


def covariances(
    solution: Solution, sampling: SamplingDesign, source: RowSource | None, imputation: int
) -> tuple[Floats, Floats]:
    """The covariance of the effects, and what it would be without clusters and strata.

    All but model-based errors are of the sandwich kind. The effects' information matrix is
    the identity, so the sandwich is just the cross-product of the units' total scores.
    """
    size = len(solution.effects)
    if source is None or sampling.errors == "model" or not (solution.dispersion and size):
        return (np.eye(size) * solution.dispersion,) * 2
    if sampling.errors == "robust":
        squares = partial(_hc3_squares, solution, source.frequencies)
        return (reduce(np.add, source.map("Robust errors", squares, imputation)),) * 2
    if sampling.errors == "newey_west":
        scores = partial(_weighted_scores, solution)
        series = source.in_time_order("Newey-West errors", scores, imputation)
        return (_newey_west(series, size, sampling.lags),) * 2
    work = partial(_summed_scores, solution, source.frequencies, sampling)
    sums = UnitSums.joined(source.map("Design-based errors", work, imputation))
    return sums.covariance(sampling), sums.squares * sampling.cases / (sampling.cases - 1)


def _weighted_scores(solution: Solution, rows: Rows) -> Floats:
    return solution.scores(rows.values) * (1 if rows.weights is None else rows.weights)


def _hc3_squares(solution: Solution, frequencies: bool, rows: Rows) -> Floats:
    """The cross-product of one block's scores, each over 1 less its leverage."""
    weights = rows.weights_or_ones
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
    solution: Solution, frequencies: bool, sampling: SamplingDesign, rows: Rows
) -> UnitSums:
    return UnitSums.of(solution.scores(rows.values), rows, frequencies, sampling)


def term_precisions(
    totals: Floats, effects: Floats, starts: Ints, wide: dict[int, slice]
) -> Floats:
    """Wald's chi-square over the squared length of the effect, for many terms in one pass.

    The cross-product of `totals` is the sandwich. Each term has its own model's, from its row in
    `starts`, so only its own block is needed. `wide` has the rows of those terms that have several.
    """
    precisions = 1 / np.sum(totals[starts] ** 2, axis=1)
    for term, span in wide.items():
        covariance, effect = totals[span] @ totals[span].T, effects[span]
        wald = effect @ np.linalg.pinv(np.nan_to_num(covariance), hermitian=True) @ effect
        precisions[term] = wald / (effect @ effect)
    return precisions
