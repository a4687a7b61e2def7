"""The problem's sample as comparisons, for searches, shares and resampling."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.factor import Factor
from regreport.stats.inference.variance import design_totals, window_totals
from regreport.stats.likelihood.comparisons import Comparisons, DataSets
from regreport.stats.likelihood.deviance_shares import row_contributions
from regreport.stats.likelihood.logit_space import LogitResamples, LogitSpace
from regreport.stats.likelihood.logit_steps import SandwichStepper
from regreport.stats.model import ModelSpace, Stepper
from regreport.stats.problem import Problem, remembered

ORDERINGS_IN_EACH_IMPUTATION = 4


class HeldRows:
    """Columns are standardised, with those of forced terms first. Weights are times `scale`."""

    def __init__(
        self,
        problem: Problem,
        pooled: Factor,
        levels: Floats,
        worth: Floats,
        scale: float,
        control: Callable[[], ModelSpace],
    ) -> None:
        self._problem, self._sample = problem, problem.sample()
        self._worth, self._control, sample = worth, control, self._sample
        self._order = np.argsort(~problem.forced.repeat(problem.widths), kind="stable")
        deviations = np.linalg.norm(pooled.root, axis=0) / math.sqrt(pooled.weight)
        self._means, self._deviations = pooled.means[self._order], deviations[self._order]
        self.levels = np.searchsorted(levels, sample.values[0][-1])
        self.given = np.ones(sample.size) if sample.weights is None else sample.weights
        self._weights = self.given * scale
        self._n = problem.n * (1 if sample.complete else sample.size / problem.sampling.cases)
        self.memory: dict[Any, Any] = {}

    def _compared(self, values: Floats, levels: Ints) -> Comparisons:
        columns = (values[self._order] - self._means[:, None]) / self._deviations[:, None]
        return Comparisons(columns, levels, len(self._worth) - 1)

    @remembered
    def _imputation(self, number: int) -> Comparisons:
        return self._compared(self._sample.values[number], self.levels)

    def _space(self, comparisons: Comparisons, weights: Floats, n: float) -> LogitSpace:
        problem, data = self._problem, DataSets(comparisons, weights)
        return LogitSpace(data, problem.widths, problem.forced, n, self._control)

    @remembered
    def space(self) -> LogitSpace:
        """A row with imputed values is there once for each imputation, with its weight shared."""
        first, *others = self._sample.values
        if not others:
            return self._space(self._imputation(0), self._weights[None], self._n)
        imputed = np.flatnonzero((first != others[0]).any(axis=0))
        values = np.hstack([first, *(own[:, imputed] for own in others)])
        rows = np.append(np.arange(len(self.levels)), np.tile(imputed, len(others)))
        weights = self._weights[rows] / np.bincount(rows)[rows]
        return self._space(self._compared(values, self.levels[rows]), weights[None], self._n)

    def deviance(self, columns: Ints) -> float:
        return float(self.space().fits.data.fit(np.isin(self._order, columns)[None]).loss[0])

    def unit_totals(self, scores: Floats) -> Floats:
        """Sums of (scores, rows) whose cross-product is the variance of their total."""
        sampling = self._problem.sampling
        if sampling.errors == "newey_west":
            return window_totals(scores, sampling.lags)
        return design_totals(scores, self._sample)

    def stepper(self) -> Stepper:
        sampling, space = self._problem.sampling, self.space()
        # Imputations have no single set of scores, so they use the tests of the effective n.
        if sampling.errors == "model" or sampling.imputed:
            return space.stepper()
        df = sampling.error_df(0) if sampling.errors == "design" else np.inf
        return SandwichStepper(space.fits, self.unit_totals, df)

    def resamples(self, counts: np.ndarray, imputation: int) -> LogitResamples:
        space_of = partial(self._resampled_space, imputation)
        return LogitResamples(counts * self._weights, space_of, self._order, self._worth)

    def _resampled_space(self, imputation: int, weights: Floats, share: float) -> LogitSpace:
        weights = weights * (share * self._weights.sum() / weights.sum(axis=1, keepdims=True))
        return self._space(self._imputation(imputation), weights, self._n * share)

    def resampled_gains(self, orderings: Ints | None) -> Callable[[np.ndarray, int], Floats]:
        """A term's drop is a sum over the rows, so a resample reweights it and refits nothing."""
        count, seed = len(self._sample.values), self._problem.spec.seed
        if orderings is not None and count > 1:
            orderings = orderings[:ORDERINGS_IN_EACH_IMPUTATION]
        spaces = (
            self._space(self._imputation(n), self._weights[None], self._n) for n in range(count)
        )
        contributions = [row_contributions(space.fits, orderings, seed) for space in spaces]
        estimates = [np.average(own[:-1], axis=1, weights=self._weights) for own in contributions]

        def gains(counts: np.ndarray, imputation: int) -> Floats:
            weights = counts * self._weights
            sums = weights @ contributions[imputation].T
            means = sums / weights.sum(axis=1, keepdims=True)
            # A drop is like a squared effect. Refitting would add this, and skew it to the right.
            drops, own = means[:, :-1], estimates[imputation]
            drops = drops + (drops - own) ** 2 / np.where(own > 0, 4 * own, np.inf)
            return np.array([-np.expm1(-drops), drops / math.log(2), drops / means[:, -1:]])

        return gains
