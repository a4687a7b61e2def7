"""Factors of reweighted rows: bootstrap resamples, subsamples and folds.

The rows are multiplied by the inverse factor once. Any reweighting of them then has a
cross-product near the identity, whose Cholesky factor is both cheap and accurate.
"""

import math

import numpy as np

from regreport.arrays import Bools, Floats
from regreport.kernels.factor import Factor, triangulate
from regreport.progress import checkpoint
from regreport.stats.linear.space import LinearSpace
from regreport.stats.model import Resamples
from regreport.stats.problem import Problem

RIDGE = 1e-10
"""Added so that a resample that lacks a category can still be factored."""
CELLS_AT_ONCE = 2**19


class Refitter:
    def __init__(self, problem: Problem, factor: Factor) -> None:
        sample, factor = problem.sample(), factor.scaled(1 / factor.weight)
        inverse = np.linalg.inv(factor.root).T
        weights = np.ones(sample.size) if sample.weights is None else sample.weights
        whitened = [
            np.vstack([np.ones(sample.size), inverse @ (values - factor.means[:, None])])
            * np.sqrt(weights)
            for values in sample.values
        ]
        product = np.mean([rows @ rows.T for rows in whitened], axis=0)
        product += RIDGE * product[0, 0] * np.eye(len(product))
        correction = np.linalg.inv(np.linalg.cholesky(product))
        # [1, X, y] by (columns, rows) for each imputation, with a mean cross-product of identity.
        self._whitened = [correction @ rows for rows in whitened]
        self._problem, self._root = problem, factor.with_constant()
        # Resamples of a sample vary more than those of all the rows would, so they are shrunk.
        self._shrinkage = math.sqrt(sample.fraction)

    def __call__(self, counts: np.ndarray, imputation: int) -> "LinearResamples":
        products = _cross_products(self._whitened[imputation], counts)
        weights = products[:, 0, 0].copy()
        products *= self._shrinkage / weights[:, None, None]
        products += (1 - self._shrinkage + RIDGE) * np.eye(len(self._root))
        roots = np.linalg.cholesky(products, upper=True) @ self._root
        return LinearResamples(self._problem, roots, weights)


class LinearResamples(Resamples):
    """`roots` are the factors of [1, X, y], at unit weight."""

    def __init__(self, problem: Problem, roots: Floats, weights: Floats) -> None:
        self._problem, self.roots, self.weights = problem, roots, weights

    def space(self, share: float, intercept: bool, first: int | None = None) -> LinearSpace:
        problem, roots = self._problem, self.roots[:first]
        return LinearSpace.of_constant(
            roots, problem.widths, problem.forced, problem.n * share, intercept
        )

    def held_out_error(self, used: Bools) -> Floats:
        training, testing = self.roots[: len(used)], self.roots[len(used) :]
        kept = np.pad(used, ((0, 0), (0, 1)), constant_values=True)[:, None]
        # An unused column gets a row of its own, which holds its coefficient at 0.
        root = triangulate(np.concatenate([training * kept, np.eye(kept.shape[2]) * ~kept], axis=1))
        coefficients = np.linalg.solve(root[:, :-1, :-1], root[:, :-1, -1:])
        return np.sum((testing[:, :, -1:] - testing[:, :, :-1] @ coefficients) ** 2, axis=(1, 2))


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
