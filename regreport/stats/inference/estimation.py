"""Coefficients and their uncertainty: from the model, from the design, or across imputations."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows
from regreport.stats.inference.distributions import f_log_p_value
from regreport.stats.problem import Problem, fits_exactly, remembered
from regreport.stats.inference.row_source import SAMPLE_ROWS, cluster_sums
from regreport.stats.linear.solution import Solution

CANCELLATION = 1e-3


@dataclass(frozen=True)
class Estimate:
    """Covariances are those of the effects, in `solution`'s basis, where they are well scaled."""

    solution: Solution
    coefficients: Floats
    effects: Floats
    within: Floats
    """The covariance if no value were missing."""
    between: Floats
    """What imputation adds to it."""
    unclustered: Floats
    """`within` if the rows were independent."""
    complete_df: float
    imputations: int

    def variances(self, combinations: Floats) -> tuple[Floats, Floats]:
        """The variance and degrees of freedom of each row's combination of the effects."""
        within, between = (
            ((combinations @ covariance) * combinations).sum(axis=1).clip(0)
            for covariance in (self.within, self.between)
        )
        return within + between, self._df(within, between)

    def test(self, span: Floats) -> tuple[float, float, float]:
        """F and its degrees of freedom, that the effects are nil along these orthonormal rows.

        With model-based errors it is the ordinary F test. Otherwise it is Rao and Scott's, which
        equals Wald's for one column and, unlike Wald's, keeps its level for many.
        """
        within, between = span @ self.within @ span.T, span @ self.between @ span.T
        total = within + between
        variance = np.trace(total)
        with np.errstate(all="ignore"):
            f = np.sum((span @ self.effects) ** 2) / np.where(variance > 0, variance, np.nan)
            df = variance**2 / np.sum(total**2)
        return float(f), float(df), float(self._df(np.trace(within), np.trace(between)))

    def spans(self, widths: Ints) -> list[Floats]:
        """For each term, orthonormal rows that span what it adds to all the others."""
        inverse = self.solution.inverse[int(self.solution.intercept) :]
        inverse = inverse / np.linalg.norm(inverse, axis=1, keepdims=True)
        blocks = [
            inverse[end - width : end] for width, end in zip(widths, widths.cumsum(), strict=True)
        ]
        return [rows if len(rows) == 1 else np.linalg.qr(rows.T)[0].T for rows in blocks]

    def inflation(self, widths: Ints, before: Floats, after: Floats) -> float:
        """The mean ratio of the slopes' variances, in a way that ignores reference levels."""
        ratios = (
            np.trace(np.linalg.pinv(span @ before @ span.T) @ span @ after @ span.T)
            for span in self.spans(widths)
        )
        return float(sum(ratios) / widths.sum())

    def _df(self, within: Floats, between: Floats) -> Floats:
        """Barnard and Rubin's."""
        df = self.complete_df if self.complete_df > 0 else np.nan
        if self.imputations == 1:
            return np.full(np.shape(within), df)
        with np.errstate(all="ignore"):
            missing = between / (within + between)
            observed = (df + 1) / (df + 3) * df * (1 - missing)
            return 1 / (missing**2 / (self.imputations - 1) + 1 / observed)


@remembered
def estimate(problem: Problem, names: tuple[str, ...], intercept: bool) -> Estimate:
    """Fit the model to each imputation, and pool by Rubin's rules."""
    exact = fits_exactly(problem, names, intercept)
    columns = problem.columns_of(names)
    solutions = [Solution.of(factor, columns, intercept) for factor in problem.factors]
    first, count = solutions[0], len(solutions)
    within, unclustered = np.zeros((2, first.parameters, first.parameters))
    effects = np.empty((count, first.parameters))
    for number, solution in enumerate(solutions):
        change: np.ndarray = np.eye(first.parameters)
        if number:
            change = np.linalg.solve(first.inverse, solution.inverse)
        effects[number] = change @ solution.effects
        if not exact:
            clustered, independent = _effect_covariances(problem, solution, number)
            within += change @ clustered @ change.T / count
            unclustered += change @ independent @ change.T / count
    spread = effects - effects.mean(axis=0)
    return Estimate(
        solution=first,
        coefficients=np.mean([_refined(problem, *each) for each in enumerate(solutions)], axis=0),
        effects=effects.mean(axis=0),
        within=within,
        between=spread.T @ spread * (1 + 1 / count) / max(count - 1, 1),
        unclustered=unclustered,
        complete_df=(problem.tally.clusters or problem.tally.cases) - first.parameters,
        imputations=count,
    )


@remembered
def term_tests(problem: Problem, names: tuple[str, ...], intercept: bool) -> tuple[Floats, Floats]:
    """F, and the log of its p-value, for dropping each term from the model."""
    fitted = estimate(problem, names, intercept)
    widths = problem.widths[problem.members(names)]
    # One column's F is its t squared.
    firsts = fitted.solution.inverse[intercept + widths.cumsum() - widths]
    variances, df2 = fitted.variances(firsts)
    f = (firsts @ fitted.effects) ** 2 / np.where(variances > 0, variances, np.nan)
    df1 = np.ones(len(widths))
    if (widths > 1).any():
        spans = fitted.spans(widths)
        for term in np.flatnonzero(widths > 1):
            f[term], df1[term], df2[term] = fitted.test(spans[term])
    return f, f_log_p_value(f, df1, df2)


def _refined(problem: Problem, imputation: int, solution: Solution) -> Floats:
    """An intercept far smaller than the means it comes from gets its digits back from the rows."""
    coefficients, source = solution.coefficients, problem.source
    if source is None or not solution.intercept or problem.tally.rows > SAMPLE_ROWS:
        return coefficients
    if abs(coefficients[0]) > CANCELLATION * abs(solution.centre[-1]):
        return coefficients
    corrections = source.map("Refining", partial(_residual_effects, solution), imputation)
    return coefficients + solution.inverse @ np.sum(list(corrections), axis=0)


def _residual_effects(solution: Solution, rows: Rows) -> Floats:
    values, coefficients = (
        rows.values[solution.columns],
        solution.coefficients.astype(np.longdouble),
    )
    residuals = (rows.values[-1] - coefficients[1:] @ values - coefficients[0]).astype(float)
    return solution.basis(values) @ (residuals * (1 if rows.weights is None else rows.weights))


def _effect_covariances(
    problem: Problem, solution: Solution, imputation: int
) -> tuple[Floats, Floats]:
    """With and without the clusters. The design-based ones are the linearised (sandwich) kind."""
    cases, source = problem.tally.cases, problem.source
    if source is None or not problem.design_based:
        covariance = np.eye(solution.parameters) * solution.sse / (cases - solution.parameters)
        return covariance, covariance
    work = partial(_scores, solution, source.frequencies)
    independent = np.zeros((solution.parameters, solution.parameters))
    by_cluster = []
    for squares, sums in source.map("Design-based errors", work, imputation):
        independent += squares * cases / (cases - 1)
        if sums is not None:
            by_cluster.append(sums)
    if not by_cluster:
        return independent, independent
    totals = pd.concat(by_cluster).groupby(level=0).sum().to_numpy()
    return totals.T @ totals * len(totals) / (len(totals) - 1), independent


def _scores(
    solution: Solution, frequencies: bool, rows: Rows
) -> tuple[Floats, pd.DataFrame | None]:
    """The cross-product of the rows' scores, and their sums by cluster."""
    basis = solution.basis(rows.values[solution.columns])
    scores = basis * (rows.values[-1] - solution.effects @ basis)
    weighted = scores if rows.weights is None else scores * rows.weights
    squares = weighted @ (scores if frequencies else weighted).T
    if rows.clusters is None or not len(scores):
        return squares, None
    numbers, clusters = pd.factorize(rows.clusters)
    return squares, pd.DataFrame(cluster_sums(weighted, numbers).T, index=clusters)
