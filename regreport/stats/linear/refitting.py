"""Factors of reweighted rows: bootstrap resamples, subsamples and folds.

The rows are multiplied by the inverse factor once. Any reweighting of them then has a
cross-product near the identity, whose Cholesky factor is both cheap and accurate.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.errors import UndefinedError
from regreport.kernels.factor import triangulate
from regreport.progress import checkpoint
from regreport.stats.linear.space import Family
from regreport.stats.problem import Problem, remembered, require_error, sample_of
from regreport.stats.inference.row_source import SAMPLE_ROWS

MOST_RESAMPLES = 1000
FEWEST_RESAMPLES = 200
WORK = 1e10
"""Multiply-adds that the default number of resamples may cost."""
MOST_WORK = 1.5e12
DISTINCT_SHARE = 0.632
FEWEST_CLUSTERS = 5
SPARE_ROWS = 3
# So faint a copy of all the rows changes nothing, but keeps a resample that lost a level whole.
TRACE_OF_ALL = 1e-10
CELLS_AT_ONCE = 2**19


@dataclass(frozen=True)
class Batch:
    """Resamples that are drawn and solved together, from one imputation."""

    number: int
    size: int


@dataclass(frozen=True)
class Resampler:
    problem: Problem
    whitened: tuple[Floats, ...]
    """[1, X, y] by (columns, rows) for each imputation, with a mean cross-product of identity."""
    clusters: Ints | None
    units: int
    """What is drawn: clusters, or else rows."""
    root: Floats
    """The factor of [1, X, y] of all the data, at unit weight."""
    spread: float
    """Below 1 where the rows are a sample, which varies more than all of them would."""

    @classmethod
    def of(cls, problem: Problem) -> Self:
        sample, factor = sample_of(problem), problem.factor.scaled(1 / problem.factor.weight)
        inverse = np.linalg.inv(factor.root).T
        scales = np.ones(sample.values[0].shape[1]) if sample.weights is None else sample.weights
        whitened = [
            np.vstack([np.ones(len(scales)), inverse @ (values - factor.means[:, None])])
            * np.sqrt(scales)
            for values in sample.values
        ]
        product = np.mean([rows @ rows.T for rows in whitened], axis=0)
        product += TRACE_OF_ALL * product[0, 0] * np.eye(len(product))
        correction = np.linalg.inv(np.linalg.cholesky(product))
        return cls(
            problem=problem,
            whitened=tuple(correction @ rows for rows in whitened),
            clusters=sample.clusters,
            units=whitened[0].shape[1] if sample.clusters is None else sample.clusters.max() + 1,
            root=factor.with_constant(),
            spread=math.sqrt(sample.fraction),
        )

    def batches(self, count: int) -> list[Batch]:
        """Batches that each take a fraction of a second."""
        size, rows = self.whitened[0].shape
        step = int(np.clip(2e9 / (rows * size**2 + 10 * size**3), 1, 100))
        step = min(step, math.ceil(count / len(self.whitened)))
        return [Batch(start // step, min(step, count - start)) for start in range(0, count, step)]

    def generator(self, purpose: int, batch: Batch) -> np.random.Generator:
        return np.random.default_rng([self.problem.spec.seed, purpose, batch.number])

    def roots(self, counts: np.ndarray, batch: Batch) -> tuple[Floats, Floats]:
        """For each row of unit counts, the factor of [1, X, y] at unit weight, and its weight.

        Batches take the imputations in turn, so together they vary as the imputations do too.
        """
        rows = self.whitened[batch.number % len(self.whitened)]
        products = _cross_products(
            rows, counts if self.clusters is None else counts[:, self.clusters]
        )
        weights = products[:, 0, 0].copy()
        products *= self.spread / weights[:, None, None]
        products += (1 - self.spread + TRACE_OF_ALL) * np.eye(len(rows))
        return np.linalg.cholesky(products, upper=True) @ self.root, weights

    def family(self, roots: Floats, share: float, intercept: bool) -> Family:
        """`share` is how many cases each of these data sets has, as a part of the whole."""
        problem = self.problem
        triangles = roots[:, 1:, 1:] if intercept else triangulate(roots[:, :, 1:])
        return Family.of(triangles, problem.widths, problem.forced, problem.n * share, intercept)


def _cross_products(rows: Floats, counts: np.ndarray) -> Floats:
    """Of (columns, rows), with the rows counted in each of several ways."""
    size = len(rows)
    products = np.empty((len(counts), size, size))
    if size > len(counts) // 2:
        for product, own in zip(products, counts, strict=True):
            checkpoint()
            taken = rows.compress(own, axis=1) * np.sqrt(own[own > 0], dtype=float)
            product[:] = taken @ taken.T
        return products
    # Few columns: multiply each pair once, and let one matrix product serve all the counts.
    first, second = np.triu_indices(size)
    sums = np.zeros((len(counts), len(first)))
    step = CELLS_AT_ONCE // len(first)
    for start in range(0, rows.shape[1], step):
        block = slice(start, start + step)
        sums += counts[:, block].astype(float) @ (rows[first, block] * rows[second, block]).T
    products[:, first, second] = products[:, second, first] = sums
    return products


@remembered
def resampler_of(problem: Problem) -> Resampler:
    """Raises `UndefinedError` where resampling cannot work."""
    problem.require_rows("intervals or stability")
    require_error(problem, True)
    tally, parameters = problem.tally, len(problem.columns) + 1
    if DISTINCT_SHARE * tally.cases < parameters + SPARE_ROWS:
        needed = math.ceil((parameters + SPARE_ROWS) / DISTINCT_SHARE)
        raise UndefinedError(
            f"Resampling a model with {parameters} parameters needs at least {needed} rows, and "
            f"there are {tally.cases}."
        )
    if tally.clusters is not None and tally.clusters < FEWEST_CLUSTERS:
        raise UndefinedError(
            f"Resampling needs at least {FEWEST_CLUSTERS} clusters, and there are {tally.clusters}."
        )
    return Resampler.of(problem)


def require_affordable(problem: Problem, work: float, most: float = MOST_WORK) -> None:
    """Keep a default run short. A number of resamples is taken at its word."""
    if problem.spec.resamples == "auto" and work > most:
        raise UndefinedError(
            f"With {len(problem.columns):,} columns of predictors, this much resampling would take "
            "longer than a default run should.",
            "Set resamples to a number to run it anyway.",
        )


def asked_count(problem: Problem) -> int | None:
    """The spec's number of resamples, or None where it leaves that to the problem's size."""
    asked = problem.spec.resamples
    if asked in (0, 1):
        raise UndefinedError("Resampling is switched off.", "Set resamples to 'auto' or a number.")
    return None if asked == "auto" else asked


def resample_count(problem: Problem, *, sharing: int = 1) -> int:
    """The spec's number, or one that fits the problem's size when `sharing` problems need one."""
    problem.require_rows("intervals or stability")
    size, rows = len(problem.columns) + 2, min(problem.tally.cases, SAMPLE_ROWS)
    cost = rows * (size**2 / 2 + 200) + 20 * size**3
    require_affordable(problem, cost * FEWEST_RESAMPLES)
    usual = np.clip(WORK / sharing / cost // 100 * 100, FEWEST_RESAMPLES, MOST_RESAMPLES)
    return asked_count(problem) or int(usual)
