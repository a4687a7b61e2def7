"""The logistic or proportional-odds model of a problem."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.data.terms import Finding, with_positions
from regreport.errors import UndefinedError
from regreport.kernels.factor import Factor
from regreport.stats.inference.estimation import Estimate
from regreport.stats.likelihood import average_effects, fit_warnings
from regreport.stats.likelihood.comparisons import null_deviance
from regreport.stats.likelihood.fitting import Fitter
from regreport.stats.likelihood.held_rows import HeldRows
from regreport.stats.likelihood.logit_solution import LogitSolution
from regreport.stats.likelihood.logit_space import CRITERIA, LogitSpace, statistics
from regreport.stats.likelihood.parallel_slopes import score_tests
from regreport.stats.likelihood.response import NO_INTERCEPT, read_levels
from regreport.stats.linear.least_squares import LinearModel
from regreport.stats.model import (
    INTERCEPT,
    Moments,
    Planted,
    ProbabilityModel,
    Resamples,
    Solution,
    Stepper,
    TermNames,
)
from regreport.stats.problem import Problem, remembered

LOGISTIC_DEVIATION = np.pi / np.sqrt(3)


class LogitModel(ProbabilityModel):
    """`factors` and `pooled` are as for the linear model, which gives moments and a control."""

    explained = "uncertainty"
    criteria = CRITERIA

    def __init__(
        self,
        family: Literal["logistic", "ordinal"],
        factors: Sequence[Factor],
        pooled: Factor,
        problem: Problem,
    ) -> None:
        self.family, self._problem, self._pooled = family, problem, pooled
        self._response = read_levels(problem, family)
        self.levels = tuple(self._response.levels.tolist())
        self.worth = self._response.levels if family == "ordinal" else np.array([0.0, 1.0])
        self._linear = LinearModel(factors, pooled, problem)
        self._fitter = Fitter(problem, pooled, self._response.levels, family == "ordinal")
        self.memory: dict[Any, Any] = {}

    def intercept_names(self, intercept: bool) -> list[str]:
        if self.family == "logistic":
            return [INTERCEPT]
        return [
            f"{low:g}|{high:g}" for low, high in zip(self.levels, self.levels[1:], strict=False)
        ]

    def moments(self) -> Moments:
        return self._linear.moments()

    def fits_exactly(self, names: TermNames, intercept: bool) -> bool:
        """A perfect fit is separation, which has estimates and tests of its own."""
        if not intercept:
            raise UndefinedError(*NO_INTERCEPT)
        self._linear.fits_exactly(names, True)  # raises if the columns cannot be told apart
        return False

    def require_error(self, intercept: bool) -> None:
        self.fits_exactly(self._problem.names, intercept)

    def solve(self, names: TermNames, intercept: bool) -> list[Solution]:
        self.fits_exactly(names, intercept)
        return [*self._solutions(names)]

    @remembered
    def _solutions(self, names: TermNames) -> list[LogitSolution]:
        return self._fitter.solve(self._problem.columns_of(names))

    @remembered
    def _held(self) -> HeldRows:
        control = partial(self._linear.space, True)
        levels = self._response.levels
        return HeldRows(self._problem, self._pooled, levels, self.worth, self._scale, control)

    @property
    def _scale(self) -> float:
        """What the weights are multiplied by, so that the deviance counts the effective n."""
        sampling = self._problem.sampling
        if not sampling.has_effective_n:
            return 1.0
        total = sampling.cases if sampling.weight_kind == "precision" else self._pooled.weight
        return self._problem.n / total

    def _deviances(self, names: TermNames) -> tuple[float, float]:
        """Of this model and of the null model. Imputations are fitted together, as in a search."""
        self.fits_exactly(names, True)
        problem, null = self._problem, float(null_deviance(self._response.weights)) * self._scale
        if problem.sampling.imputed and problem.sample().complete:
            return self._held().deviance(problem.columns_of(names)), null
        return float(np.mean([fit.deviance for fit in self._solutions(names)])) * self._scale, null

    @remembered
    def statistics(self, names: TermNames, intercept: bool) -> dict[str, float]:
        self.fits_exactly(names, intercept)
        n, k = self._problem.n, len(self._problem.columns_of(names)) + len(self.levels) - 1
        deviance, null = self._deviances(names)
        values = statistics(deviance, k, null, n)
        return {"n": n, "k": k} | {name: float(value) for name, value in values.items()}

    @remembered
    def discrimination(self, names: TermNames) -> dict[str, float]:
        sample = self._problem.sample()
        weights = np.ones(sample.size) if sample.weights is None else sample.weights
        levels = np.searchsorted(self.levels, sample.values[0][-1])
        fitted = [
            fit.predict(values[fit.columns], fit.effects)[0]
            for fit, values in zip(self._solutions(names), sample.values, strict=True)
        ]
        measures = {"tjur": average_effects.tjur} if self.family == "logistic" else {}
        return {
            name: float(np.mean([measure(own, levels, weights) for own in fitted]))
            for name, measure in (measures | {"c": average_effects.concordance}).items()
        }

    def likelihood_ratio(self, names: TermNames) -> float:
        deviance, null = self._deviances(names)
        return max(null - deviance, 0) / self._scale

    def slope_columns(self, names: TermNames, intercept: bool, slopes: Floats) -> dict[str, Floats]:
        problem, estimate = self._problem, self._problem.estimate(names, True)
        columns, rows = problem.columns_of(names), estimate.solution.inverse[estimate.intercepts :]

        def margins(gradients: Floats) -> Floats:
            variances, df = estimate.variances(gradients)
            return problem.confidence.t_critical(df) * np.sqrt(variances)

        effect, gradients = self._average_effects(estimate)
        root = np.linalg.inv(rows[:, estimate.intercepts :])
        with np.errstate(over="ignore"):
            ratios = np.exp(slopes + np.outer([0, -1, 1], margins(rows)))
        points = 100 * (effect + np.outer([0, -1, 1], margins(gradients)))
        return {
            **dict(zip(("odds_ratio", "odds_ratio_low", "odds_ratio_high"), ratios, strict=True)),
            **dict(zip(("effect", "effect_low", "effect_high"), points, strict=True)),
            "beta": slopes * self.moments().standard_deviations[columns] / LOGISTIC_DEVIATION,
            "vif": np.sum(root**2, axis=0) * np.sum(rows**2, axis=1),
        }

    def _average_effects(self, estimate: Estimate) -> tuple[Floats, Floats]:
        """On the probability of the highest answer; and their gradients by the effects."""
        problem, columns, cuts = self._problem, estimate.solution.columns, estimate.intercepts
        sign, indicators = -1 if self.family == "ordinal" else 1, []
        origins = np.zeros(len(problem.columns))
        for variable, own in with_positions(problem.variables):
            if variable.discrete:
                indicators.append(np.flatnonzero(np.isin(columns, own)))
                origins[own] = variable.scale.low if variable.scale else 0
        intercept, slopes = sign * estimate.coefficients[cuts - 1], estimate.coefficients[cuts:]
        work = partial(
            average_effects.summed_effects,
            average_effects.TopOdds(columns, intercept, slopes, indicators, origins[columns]),
        )
        means = self._fitter.mean_over_rows("Average effects", work)
        means[:, 1] *= sign
        # No column of a curve, an interaction or a parent moves alone.
        names = np.array(problem.columns)[columns]
        present = [own for own in problem.variables if own.columns[0] in names]
        tied = (v for own in present if own.curved or own.parents for v in (own, *own.parents))
        means[np.isin(names, [name for own in tied for name in own.columns])] = np.nan
        return means[:, 0], means[:, 1:] @ estimate.solution.inverse[cuts - 1 :]

    def anova(self, names: TermNames, intercept: bool) -> dict[str, list[float]]:
        (deviance, null), fit = self._deviances(names), self.statistics(names, intercept)
        df = [len(self._problem.columns_of(names)), fit["n"] - fit["k"]]
        return {"df": [*df, sum(df)], "deviance": [max(null - deviance, 0), deviance, null]}

    def principal_axes(self, columns: Ints, constant: bool, centred: bool) -> tuple[Floats, Floats]:
        """Of the information matrix, in which a case counts by the variance of its answer."""
        problem, cuts = self._problem, len(self.levels) - 1
        starts = problem.widths.cumsum() - problem.widths
        inverse = self._solutions(problem.named(np.isin(starts, columns)))[0].inverse
        root = np.linalg.inv(inverse)
        matrix = root[cuts * centred :, cuts:]
        if constant:
            matrix = np.c_[root[:, :cuts].sum(axis=1), matrix]
        return np.linalg.svd(matrix / np.linalg.norm(matrix, axis=0), full_matrices=False)[1:]

    def mean_of(self, worth: Floats, names: TermNames, columns: Floats) -> tuple[Floats, Floats]:
        pooled = self._problem.estimate(names, True).effects
        return self._solutions(names)[0].mean_of(worth, columns, pooled)

    def parallel_slopes(self, names: TermNames) -> list[tuple[float, int, float]]:
        problem, fit, held = self._problem, self._solutions(names)[0], self._held()
        widths, sample = problem.widths[problem.members(names)], problem.sample()
        means, deviations = fit.whitening.means, self.moments().standard_deviations[fit.columns]
        columns = (sample.values[0][fit.columns] - means[:, None]) / deviations[:, None]
        slopes = fit.whitening.matrix @ fit.maximum.coefficients[fit.cuts :] * deviations
        coefficients = np.append(fit.maximum.coefficients[: fit.cuts], slopes)
        everything = np.arange(len(columns))
        freed = [everything, *np.split(everything, widths.cumsum()[:-1])]
        totals = None if problem.sampling.errors == "model" else held.unit_totals
        return list(score_tests(columns, held.levels, held.given, coefficients, freed, totals))

    def findings(self) -> Iterator[Finding]:
        problem = self._problem
        yield from fit_warnings.of_fit(problem, self._fitter, self._solutions(problem.names))
        yield from fit_warnings.of_response(problem, self._response)

    def space(self, intercept: bool) -> LogitSpace:
        if not intercept:
            raise UndefinedError(*NO_INTERCEPT)
        return self._held().space()

    def stepper(self, intercept: bool) -> Stepper:
        return self._held().stepper()

    def refitter(self) -> Callable[[np.ndarray, int], Resamples]:
        return self._held().resamples

    def resampled_gains(self, orderings: Ints | None) -> Callable[[np.ndarray, int], Floats]:
        return self._held().resampled_gains(orderings)

    def planter(self) -> Callable[[int, int], Planted]:
        raise UndefinedError(
            "The test of how often each method finds a planted model is for linear models only."
        )
