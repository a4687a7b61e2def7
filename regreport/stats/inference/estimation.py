"""Coefficients with their covariance and tests, pooled over any imputations."""

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.stats.inference.distributions import barnard_rubin_df, f_log_p_value
from regreport.stats.inference.row_source import RowSource
from regreport.stats.inference.sampling import SamplingDesign
from regreport.stats.inference.variance import covariances
from regreport.stats.model import Solution


class Estimate:
    """One fit to each imputation, pooled by Rubin's rules.

    Covariances are those of the effects, in the basis of the first fit, where they are well scaled.
    """

    def __init__(self, fits: list[Solution], sampling: SamplingDesign, source: RowSource | None):
        first, count, size = fits[0], len(fits), len(fits[0].effects)
        self.solution, self.intercepts = first, size - len(first.columns)
        self._imputations = count
        self._complete_df: float = sampling.error_df(size)
        if first.known_dispersion and sampling.errors != "design":
            self._complete_df = np.inf
        self._wald = sampling.errors in ("robust", "newey_west")
        # The covariance if no value were missing, and the same if the rows were not clustered.
        self._within, self._unclustered = np.zeros((2, size, size))
        effects = np.empty((count, size))
        for number, fit in enumerate(fits):
            change = np.linalg.solve(first.inverse, fit.inverse) if number else np.eye(size)
            effects[number] = change @ fit.effects
            clustered, unclustered = covariances(fit, sampling, source, number)
            self._within += change @ clustered @ change.T / count
            self._unclustered += change @ unclustered @ change.T / count
        self.coefficients = np.mean([fit.coefficients for fit in fits], axis=0)
        self.effects = effects.mean(axis=0)
        spread = effects - self.effects
        self._between = spread.T @ spread * (1 + 1 / count) / max(count - 1, 1)

    @property
    def covariance(self) -> Floats:
        """Of the effects, with what imputation adds."""
        return self._within + self._between

    def variances(self, combinations: Floats) -> tuple[Floats, Floats]:
        """The variance and degrees of freedom of each row's combination of the effects."""
        within, between = (
            ((combinations @ covariance) * combinations).sum(axis=1).clip(0)
            for covariance in (self._within, self._between)
        )
        return within + between, self._df(within, between)

    def test(self, span: Floats) -> tuple[float, float, float]:
        """F and its degrees of freedom, that the effects are nil along these orthonormal rows.

        With model-based errors it is the ordinary F test, and with robust or Newey-West errors
        Wald's. Under a design it is Rao and Scott's, which equals Wald's for one column and,
        unlike Wald's, keeps its level for many.
        """
        within, between = span @ self._within @ span.T, span @ self._between @ span.T
        total = within + between
        variance, effects = np.trace(total), span @ self.effects
        error_df = float(self._df(np.trace(within), np.trace(between)))
        if self._wald and variance > 0:
            wald = effects @ np.linalg.pinv(total, hermitian=True) @ effects
            return float(wald / len(span)), len(span), error_df
        with np.errstate(all="ignore"):
            f = np.sum(effects**2) / np.where(variance > 0, variance, np.nan)
            df = variance**2 / np.sum(total**2)
        return float(f), float(df), error_df

    def test_slopes(self, tested: Bools) -> tuple[float, float, float]:
        """The same test, that the marked slopes are nil."""
        rows = self.solution.inverse[self.intercepts :][tested]
        return self.test(np.linalg.qr((rows / np.linalg.norm(rows, axis=1, keepdims=True)).T)[0].T)

    def term_tests(self, widths: Ints) -> tuple[Floats, Floats]:
        """F, and the log of its p-value, for dropping each term from the model."""
        # One column's F is its t squared.
        firsts = self.solution.inverse[self.intercepts + widths.cumsum() - widths]
        variances, df2 = self.variances(firsts)
        f = (firsts @ self.effects) ** 2 / np.where(variances > 0, variances, np.nan)
        df1 = np.ones(len(widths))
        if (widths > 1).any():
            spans = self._spans(widths)
            for term in np.flatnonzero(widths > 1):
                f[term], df1[term], df2[term] = self.test(spans[term])
        return f, f_log_p_value(f, df1, df2)

    def design_effect(self, widths: Ints) -> float:
        """The slopes' mean design effect of clustering, over their observed information."""
        clustering = self._variance_ratio(widths, self._unclustered, self._within)
        observed = self._variance_ratio(widths, self._within + self._between, self._within)
        return max(clustering, 1.0) / (observed or 1.0)

    def _spans(self, widths: Ints) -> list[Floats]:
        """For each term, orthonormal rows that span what it adds to all the others."""
        inverse = self.solution.inverse[self.intercepts :]
        inverse = inverse / np.linalg.norm(inverse, axis=1, keepdims=True)
        blocks = [
            inverse[end - width : end] for width, end in zip(widths, widths.cumsum(), strict=True)
        ]
        return [rows if len(rows) == 1 else np.linalg.qr(rows.T)[0].T for rows in blocks]

    def _variance_ratio(self, widths: Ints, before: Floats, after: Floats) -> float:
        """The mean ratio of the slopes' variances, in a way that ignores reference levels."""
        ratios = (
            np.trace(np.linalg.pinv(span @ before @ span.T) @ span @ after @ span.T)
            for span in self._spans(widths)
        )
        return float(sum(ratios) / widths.sum())

    def _df(self, within: Floats, between: Floats) -> Floats:
        df = self._complete_df if self._complete_df > 0 else np.nan
        if self._imputations == 1:
            return np.full(np.shape(within), df)
        return barnard_rubin_df(within, between, df, self._imputations)
