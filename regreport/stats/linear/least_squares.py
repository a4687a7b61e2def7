"""The linear model of a problem, from the triangular factors that its rows were reduced to."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.data.phrases import Mention, Sentence, Several
from regreport.errors import UndefinedError
from regreport.kernels.factor import Factor
from regreport.spec import CRITERIA
from regreport.stats.inference.row_source import SAMPLE_ROWS
from regreport.stats.linear.aliasing import correlation_matrix, dependent_columns, sources_of
from regreport.stats.linear.criteria import Criteria
from regreport.stats.linear.planting import Planter
from regreport.stats.linear.refitting import Refitter
from regreport.stats.linear.solution import LinearSolution
from regreport.stats.linear.space import LinearSpace
from regreport.stats.linear.wald import WaldStepper
from regreport.stats.model import Model, Moments, Planted, Solution, Stepper, TermNames
from regreport.stats.problem import Problem, remembered

CANCELLATION = 1e-3
"""An intercept below this part of the response's mean has lost digits to subtraction."""


class LinearModel(Model):
    """`factors` has one for each imputation, with the weights as given; `pooled` is their mean."""

    explained = "variation"
    criteria = CRITERIA

    def __init__(self, factors: Sequence[Factor], pooled: Factor, problem: Problem) -> None:
        self._factors, self._pooled, self._problem = factors, pooled, problem
        self.memory: dict[Any, Any] = {}

    @remembered
    def _factor(self) -> Factor:
        """The pooled factor, scaled to the effective n."""
        sampling = self._problem.sampling
        if not sampling.has_effective_n:
            return self._pooled
        total = sampling.cases if sampling.weight_kind == "precision" else self._pooled.weight
        return self._pooled.scaled(self._problem.n / total)

    def _root(self, names: TermNames, intercept: bool) -> Floats:
        """The triangle of these terms' columns and the response."""
        columns = np.append(self._problem.columns_of(names), -1)
        return self._factor().take(columns).about(means=intercept)

    @remembered
    def moments(self) -> Moments:
        factor = self._factor()
        deviations = np.linalg.norm(factor.root, axis=0) / np.sqrt(factor.weight)
        return Moments(factor.means, deviations, correlation_matrix(factor.root))

    @remembered
    def fits_exactly(self, names: TermNames, intercept: bool) -> bool:
        problem = self._problem
        problem.check_estimable(names, intercept)
        columns = problem.columns_of(names)
        factor = self._pooled.take(np.append(columns, -1))
        dependent = dependent_columns(factor, intercept=intercept)
        if len(dependent) and dependent[0] < len(columns):
            reason = Sentence(
                "{x} is an exact function of the other predictors{intercept} in this model.",
                x=_named(problem.columns[columns[dependent[0]]]),
                intercept=" and the intercept" * intercept,
            )
            raise UndefinedError(reason, "Leave one of them out.")
        return len(dependent) > 0

    def require_error(self, intercept: bool) -> None:
        problem = self._problem
        if self.fits_exactly(problem.names, intercept):
            count = len(problem.columns)
            sources = sources_of(self._pooled, range(count), count, intercept=intercept)
            reason = Sentence(
                "{y} is an exact function of {x}, so there is no error to share out or to select "
                "on.",
                y=_named(problem.response.name),
                x=Several([_named(problem.columns[source]) for source in sources], 12),
            )
            raise UndefinedError(reason, "If it was computed from them, leave them out.")

    def solve(self, names: TermNames, intercept: bool) -> list[Solution]:
        problem, exact = self._problem, self.fits_exactly(names, intercept)
        columns, sampling, source = problem.columns_of(names), problem.sampling, problem.source
        fits = [LinearSolution(f, columns, intercept, sampling.cases, exact) for f in self._factors]
        if source is not None and intercept and sampling.rows <= SAMPLE_ROWS:
            for imputation, fit in enumerate(fits):
                if abs(fit.coefficients[0]) <= CANCELLATION * abs(fit.centre[-1]):
                    fit.refine(partial(source.map, "Refining", imputation=imputation))
        return [*fits]

    def statistics(self, names: TermNames, intercept: bool) -> dict[str, float]:
        n, root = self._problem.n, self._root(names, intercept)
        sse = 0.0 if self.fits_exactly(names, intercept) else float(root[-1, -1] ** 2)
        k, sst = len(root) - 1 + intercept, sse + float(root[:-1, -1] @ root[:-1, -1])
        values = Criteria(n, intercept, sst, self._full_variance(intercept)).statistics(sse, k)
        return {"n": n, "k": k} | {name: float(value) for name, value in values.items()}

    @remembered
    def _full_variance(self, intercept: bool) -> float:
        problem = self._problem
        df = problem.n - len(problem.columns) - intercept
        categorical = any(variable.levels for variable in problem.variables)
        with suppress(UndefinedError):
            defined = df > 0 and (intercept or not categorical)
            if defined and not self.fits_exactly(problem.names, intercept):
                return float(self._factor().about(means=intercept)[-1, -1] ** 2 / df)
        return np.nan

    def slope_columns(self, names: TermNames, intercept: bool, slopes: Floats) -> dict[str, Floats]:
        root = self._root(names, intercept)
        lengths, inverse = np.linalg.norm(root, axis=0), LinearSolution.back_substitute(root)[1]
        vif = np.sum((inverse * lengths[:-1, None]) ** 2, axis=1)
        return {"beta": slopes * lengths[:-1] / lengths[-1], "vif": vif}

    def anova(self, names: TermNames, intercept: bool) -> dict[str, list[float]]:
        effects, fit = self._root(names, intercept)[:-1, -1], self.statistics(names, intercept)
        df = np.array([len(effects), fit["n"] - fit["k"]])
        squares = np.array([effects @ effects, fit["sse"]])
        mean_squares = [*(squares / np.where(df > 0, df, np.nan)), np.nan]
        return {"df": [*df, df.sum()], "ss": [*squares, squares.sum()], "ms": mean_squares}

    def principal_axes(self, columns: Ints, constant: bool, centred: bool) -> tuple[Floats, Floats]:
        whole = self._factor().with_constant()
        matrix = whole[int(centred) :, columns + 1]
        if constant:
            matrix = np.c_[whole[:, 0], matrix]
        return np.linalg.svd(matrix / np.linalg.norm(matrix, axis=0), full_matrices=False)[1:]

    @remembered
    def space(self, intercept: bool) -> LinearSpace:
        problem = self._problem
        problem.check_intercept(problem.names, intercept)
        root = self._factor().about(means=intercept)
        space = LinearSpace(root[None], problem.widths, problem.forced, problem.n, intercept)
        space.hurried = problem.hurried
        return space

    def stepper(self, intercept: bool) -> Stepper:
        sampling, space = self._problem.sampling, self.space(intercept)
        # The effective n allows for both the design and imputation, so F tests on it serve.
        if sampling.errors == "model" or (sampling.imputed and sampling.is_complex):
            return space.stepper()
        return WaldStepper(space, self._problem)

    @remembered
    def refitter(self) -> Refitter:
        return Refitter(self._problem, self._factor())

    def planter(self) -> Callable[[int, int], Planted]:
        return Planter(self._problem, self._factor())


def _named(column: str) -> Mention:
    return Mention(column, repr(column))
