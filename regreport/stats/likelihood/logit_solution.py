"""One fit of a logistic or proportional-odds model."""

import numpy as np

from regreport.arrays import Floats
from regreport.stats.likelihood.comparisons import above_cuts, chained, gap_odds, row_scores
from regreport.stats.likelihood.maximising import Maximum, Whitening
from regreport.stats.model import Solution


class LogitSolution(Solution):
    """A prediction is the mean of `worth`: for a logistic model, a probability.

    `maximum` is for the whitened columns, and for weights in this `unit`. A logistic model reports
    its cut's log odds as the intercept, and an ordinal one their negatives as thresholds.
    """

    dispersion = 1.0
    known_dispersion = True

    def __init__(self, whitening: Whitening, maximum: Maximum, unit: float, ordinal: bool) -> None:
        self.whitening, self.maximum, self.columns = whitening, maximum, whitening.columns
        self.deviance = maximum.deviance * unit
        self.worth = whitening.levels if ordinal else np.array([0.0, 1.0])
        self.cuts = cuts = len(self.worth) - 1
        root = np.linalg.cholesky(maximum.information * unit, upper=True)
        self.effects, self._whitened = root @ maximum.coefficients, np.linalg.inv(root)
        slopes = whitening.matrix @ self._whitened[cuts:]
        intercepts = self._whitened[:cuts] - whitening.means @ slopes
        self.inverse = np.vstack([-intercepts if ordinal else intercepts, slopes])
        self.coefficients = self.inverse @ self.effects

    def scores(self, values: Floats) -> Floats:
        scores = row_scores(*self.whitening.split(values), self.maximum.coefficients)
        return self._whitened.T @ scores

    def predict(self, columns: Floats, effects: Floats) -> tuple[Floats, Floats]:
        return self.mean_of(self.worth, columns, effects)

    def mean_of(self, worth: Floats, columns: Floats, effects: Floats) -> tuple[Floats, Floats]:
        """`predict`, if the levels were worth this."""
        whitened, rises = self.whitening.of(columns), np.diff(worth)
        above = above_cuts(whitened, self._whitened @ effects)
        gradients = chained(rises[:, None] * above * (1 - above), whitened)
        return worth[0] + rises @ above, self._whitened.T @ gradients

    def probabilities(self, columns: Floats, effects: Floats) -> Floats:
        """Of each level, as (levels, rows)."""
        above = above_cuts(self.whitening.of(columns), self._whitened @ effects)
        return -np.diff(above, axis=0, prepend=1, append=0)

    def diagnostics(self, values: Floats, weights: Floats | None) -> dict[str, Floats]:
        weight, levels = 1.0 if weights is None else weights, self.whitening.split(values)[1]
        chances = self.probabilities(values[self.columns], self.effects)
        fitted = self.worth @ chances
        residual = self.worth[levels] - fitted
        variance = np.sum(chances * (self.worth[:, None] - fitted) ** 2, axis=0)
        leverage = weight * self._information_share(values)
        room = np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan)
        influence = weight**2 * np.sum(self.scores(values) ** 2, axis=0)
        with np.errstate(all="ignore"):
            studentized = np.where(residual, residual * np.sqrt(weight / (variance * room)), 0)
        return {
            "fitted": fitted,
            "residual": residual,
            "studentized": studentized,
            "leverage": leverage,
            "cooks_d": influence / (room**2 * len(self.effects)),
        }

    def _information_share(self, values: Floats) -> Floats:
        """The trace of each row's information, in the basis of the effects."""
        comparisons, coefficients = self.whitening.comparisons(values), self.maximum.coefficients
        design = comparisons.design[:, : len(comparisons.owners)]
        against = np.exp(-np.abs(coefficients @ design))
        parts = against / (1 + against) ** 2 * np.sum((self._whitened.T @ design) ** 2, axis=0)
        odds = gap_odds(coefficients[: self.cuts])
        gaps = odds * (1 + odds) * np.sum(np.diff(self._whitened[: self.cuts], axis=0) ** 2, axis=1)
        return np.bincount(comparisons.owners, parts) + np.pad(gaps, 1)[comparisons.levels]
