"""Fits to all of a problem's rows, which start from a fit to its sample."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows
from regreport.kernels.factor import Factor
from regreport.stats.likelihood.comparisons import DataSets
from regreport.stats.likelihood.logit_solution import LogitSolution
from regreport.stats.likelihood.maximising import (
    Maximum,
    Passes,
    Whitening,
    firth,
    maximise,
    over_blocks,
)
from regreport.stats.problem import Problem


class Fitter:
    def __init__(self, problem: Problem, pooled: Factor, levels: Floats, ordinal: bool) -> None:
        self._problem, self._pooled, self._levels, self._ordinal = problem, pooled, levels, ordinal
        self._source = problem.require_rows("logistic model")
        self._unit = pooled.weight / problem.sampling.cases  # weights are fitted with a mean of 1

    def solve(self, columns: Ints) -> list[LogitSolution]:
        """A fit to each imputation."""
        whitening, sampling = self._whitening(columns), self._problem.sampling
        solutions = []
        for imputation in range(sampling.imputations):
            passes, start, null = self._in_sample(whitening, imputation)
            found = self._finite(passes, start, null, self._problem.sample().size)
            if not self._problem.sample().complete:
                blocks = partial(self._source.map, "Fitting", imputation=imputation)
                passes = partial(over_blocks, blocks, whitening, self._unit)
                found = self._finite(passes, found.coefficients, found.coefficients, sampling.cases)
            solutions.append(LogitSolution(whitening, found, self._unit, self._ordinal))
        return solutions

    def separates(self, columns: Ints, imputation: int) -> bool:
        """Whether these columns do, in the sample."""
        passes, start, _ = self._in_sample(self._whitening(columns), imputation)
        return maximise(passes, start, self._problem.sample().size).status == "separated"

    def mean_over_rows(self, label: str, work: Callable[[Rows], Floats]) -> Floats:
        """From a block's weighted sum, and averaged over any imputations."""
        count = self._problem.sampling.imputations
        sums = (own for each in range(count) for own in self._source.map(label, work, each))
        return reduce(np.add, sums) / (count * self._pooled.weight)

    def _finite(self, passes: Passes, start: Floats, finite_start: Floats, cases: int) -> Maximum:
        found = maximise(passes, start, cases)
        if found.status == "converged":
            return found
        coefficients, information = firth(passes, finite_start, len(self._levels) - 1, cases)
        return found._replace(coefficients=coefficients, information=information)

    def _whitening(self, columns: Ints) -> Whitening:
        factor = self._pooled.take(np.append(columns, -1))
        matrix = np.linalg.inv(factor.root[:-1, :-1]) * np.sqrt(factor.weight)
        return Whitening(columns, factor.means[:-1], matrix, self._levels)

    def _in_sample(self, whitening: Whitening, imputation: int) -> tuple[Passes, Floats, Floats]:
        """Passes over the sample, coefficients near its maximum, and those of its null model."""
        sample = self._problem.sample()
        comparisons = whitening.comparisons(sample.values[imputation])
        weights = np.ones(sample.size) if sample.weights is None else sample.weights / self._unit
        used = np.repeat([[False], [True]], len(whitening.columns), axis=1)
        null, start = DataSets(comparisons, weights[None]).fit(used).coefficients
        return lambda work: work(comparisons, weights), start, null
