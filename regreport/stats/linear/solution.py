"""The least-squares solution of one model on one factor."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows
from regreport.kernels.factor import Factor
from regreport.stats.model import Solution


class LinearSolution(Solution):
    def __init__(
        self, factor: Factor, columns: Ints, intercept: bool, cases: int, exact: bool
    ) -> None:
        part = factor.take(np.append(columns, -1))
        root = part.about(means=intercept)
        slopes, self._slope_inverse = self.back_substitute(root)
        self.columns, self.centre = columns, part.means * intercept
        self._intercept, self._root_weight = intercept, math.sqrt(part.weight)
        self._sse, self._df = float(root[-1, -1] ** 2), cases - len(columns) - intercept
        self.dispersion = 0.0 if exact else self._sse / self._df
        self.effects = np.append([self.centre[-1] * self._root_weight] * intercept, root[:-1, -1])
        self.coefficients, self.inverse = slopes, self._slope_inverse
        if intercept:
            self.coefficients = np.append(self.centre[-1] - self.centre[:-1] @ slopes, slopes)
            self.inverse = np.zeros((len(root), len(root)))
            self.inverse[0, 0] = 1 / self._root_weight
            self.inverse[0, 1:] = -self.centre[:-1] @ self._slope_inverse
            self.inverse[1:, 1:] = self._slope_inverse

    @staticmethod
    def back_substitute(root: Floats) -> tuple[Floats, Floats]:
        """The slopes, and the inverse of the predictors' triangle. LU needs no pivots here."""
        sides = np.column_stack([root[:-1, -1], np.eye(len(root) - 1)])
        solved = np.linalg.solve(root[:-1, :-1], sides).astype(float, copy=False)
        return solved[:, 0], solved[:, 1:]

    def refine(self, over_rows: Callable[[Callable[[Rows], Floats]], Iterable[Floats]]) -> None:
        """One step of iterative refinement, with residuals in extended precision."""
        corrections = np.sum(list(over_rows(self._residual_effects)), axis=0)
        self.coefficients = self.coefficients + self.inverse @ corrections

    def _residual_effects(self, rows: Rows) -> Floats:
        values, coefficients = rows.values[self.columns], self.coefficients.astype(np.longdouble)
        residuals = (rows.values[-1] - coefficients[1:] @ values - coefficients[0]).astype(float)
        return self._basis(values) @ (residuals * (1 if rows.weights is None else rows.weights))

    def _basis(self, columns: Floats) -> Floats:
        """The constant and the columns, made orthonormal."""
        basis = self._slope_inverse.T @ (columns - self.centre[:-1, None])
        if self._intercept:
            basis = np.vstack([np.full(columns.shape[1], 1 / self._root_weight), basis])
        return basis

    def predict(self, columns: Floats, effects: Floats) -> tuple[Floats, Floats]:
        basis = self._basis(columns)
        return effects @ basis, basis

    def scores(self, values: Floats) -> Floats:
        fitted, basis = self.predict(values[self.columns], self.effects)
        return basis * (values[-1] - fitted)

    def diagnostics(self, values: Floats, weights: Floats | None) -> dict[str, Floats]:
        weight, df = 1.0 if weights is None else weights, self._df
        fitted, basis = self.predict(values[self.columns], self.effects)
        residual = values[-1] - fitted
        leverage = weight * np.sum(basis**2, axis=0)
        # A row that alone decides a coefficient has no residual to judge it by.
        room = np.where((leverage < 1 - 1e-10) & (self.dispersion > 0), 1 - leverage, np.nan)
        with np.errstate(all="ignore"):
            studentized = residual * np.sqrt(weight * df / (self._sse * room))
            rstudent = studentized * np.sqrt((df - 1) / (df - studentized**2))
            return {
                "fitted": fitted,
                "residual": residual,
                "studentized": studentized,
                "rstudent": rstudent,
                "leverage": leverage,
                "cooks_d": studentized**2 * leverage / (room * len(self.effects)),
                "dffits": rstudent * np.sqrt(leverage / room),
                "press": residual / room,
            }
