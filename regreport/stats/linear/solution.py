"""The least-squares solution of one model on one factor."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.factor import Factor


@dataclass(frozen=True)
class Solution:
    """The model in an orthonormal basis: `coefficients = inverse @ effects`."""

    columns: Ints
    intercept: bool
    root: Floats
    """Of the model's columns and the response, about `centre`."""
    centre: Floats
    weight: float
    slopes: Floats
    slope_inverse: Floats

    @classmethod
    def of(cls, factor: Factor, columns: Ints, intercept: bool) -> Self:
        part = factor.take(np.append(columns, -1))
        root = part.about(means=intercept)
        # On a triangle, LU does no pivoting and is plain back-substitution.
        sides = np.column_stack([root[:-1, -1], np.eye(len(columns))])
        solved = np.linalg.solve(root[:-1, :-1], sides).astype(float, copy=False)
        centre = part.means * intercept
        return cls(columns, intercept, root, centre, part.weight, solved[:, 0], solved[:, 1:])

    @property
    def parameters(self) -> int:
        return len(self.columns) + self.intercept

    @property
    def sse(self) -> float:
        return float(self.root[-1, -1] ** 2)

    @property
    def explained(self) -> float:
        return float(self.root[:-1, -1] @ self.root[:-1, -1])

    @property
    def coefficients(self) -> Floats:
        """Any intercept, then the slopes."""
        if not self.intercept:
            return self.slopes
        return np.append(self.centre[-1] - self.centre[:-1] @ self.slopes, self.slopes)

    @property
    def effects(self) -> Floats:
        level = [self.centre[-1] * math.sqrt(self.weight)] * self.intercept
        return np.append(level, self.root[:-1, -1])

    @property
    def inverse(self) -> Floats:
        """Upper triangular; times its transpose it is the inverse of X'WX."""
        if not self.intercept:
            return self.slope_inverse
        inverse = np.zeros((self.parameters, self.parameters))
        inverse[0, 0] = 1 / math.sqrt(self.weight)
        inverse[0, 1:] = -self.centre[:-1] @ self.slope_inverse
        inverse[1:, 1:] = self.slope_inverse
        return inverse

    def basis(self, values: Floats) -> Floats:
        """The model's columns (columns, rows) in the orthonormal basis (parameters, rows)."""
        whitened = self.slope_inverse.T @ (values - self.centre[:-1, None])
        if not self.intercept:
            return whitened
        return np.vstack([np.full(values.shape[1], 1 / math.sqrt(self.weight)), whitened])
