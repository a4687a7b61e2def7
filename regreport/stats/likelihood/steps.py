"""PROC LOGISTIC's tests for the heuristics: a score test to enter, and Wald's to stay."""

from collections.abc import Callable

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.stats.likelihood.comparisons import Fits, row_scores
from regreport.stats.likelihood.subset_fits import SubsetFits
from regreport.stats.model import Stepper

SEPARATED_VARIANCE = 1e3
"""No standardised slope has this variance unless it is running off to infinity."""
SPANNED = 1e-9


class ScoreWaldStepper(Stepper):
    """Its F is a chi-square over the term's width, with infinite error degrees of freedom."""

    def __init__(self, fits: SubsetFits) -> None:
        self._fits, self._starts = fits, fits.base.coefficients.copy()

    def tests(self, members: Bools, data_sets: Ints) -> tuple[Floats, Floats]:
        fits, widths = self._fits, self._fits.widths
        fitted = fits.fit(members, data_sets, self._starts[data_sets], expanded=True)
        self._starts[data_sets], self._latest = fitted.coefficients, (members, data_sets)
        inside, first = members.repeat(widths, axis=1), fits.first_free
        estimates = np.where(inside, fitted.coefficients[:, first:], fitted.swept[:, -1, first:])
        covariances, starts = self._covariances(fitted, inside), fits.starts - first
        with np.errstate(all="ignore"):
            chi_square = estimates[:, starts] ** 2 / covariances[:, starts, starts]
        for term in np.flatnonzero(widths > 1):
            span = slice(starts[term], starts[term] + widths[term])
            precisions = np.linalg.pinv(covariances[:, span, span], 1e-12, hermitian=True)
            own = estimates[:, span]
            chi_square[:, term] = np.einsum("bi,bij,bj->b", own, precisions, own)
        variances = np.maximum.reduceat(fitted.swept.diagonal(0, 1, 2)[:, first:], starts, axis=1)
        chi_square[~members & (variances < SPANNED * fits.weight)] = np.nan
        # Under separation Wald's test says that the strongest term is useless.
        places, terms = np.nonzero(members & (variances > SEPARATED_VARIANCE))
        if len(places):
            without = self.loss_after(places, terms, np.zeros(len(places), bool))
            chi_square[places, terms] = np.maximum(without - fitted.loss[places], 0)
        parameters = first + (members @ widths)[:, None] + widths * ~members
        return chi_square / widths, self._error_df(parameters)

    def loss_after(self, places: Ints, terms: Ints, entered: Bools) -> Floats:
        members, data_sets = self._latest[0][places], self._latest[1][places]
        members[np.arange(len(places)), terms] = entered
        return self._fits.fit(members, data_sets, self._starts[data_sets]).loss

    def _covariances(self, fitted: Fits, inside: Bools) -> Floats:
        """Of the slopes that are in, and of the scores of those that are out."""
        return fitted.swept[:, self._fits.first_free : -1, self._fits.first_free :]

    def _error_df(self, parameters: Ints) -> Floats:
        return np.where(parameters < self._fits.data.row_weights.shape[1], np.inf, 0)


class SandwichStepper(ScoreWaldStepper):
    """The same tests in one data set, with variances from the `totals` of its units' scores."""

    def __init__(self, fits: SubsetFits, totals: Callable[[Floats], Floats], df: float) -> None:
        super().__init__(fits)
        self._totals, self._df = totals, df

    def _covariances(self, fitted: Fits, inside: Bools) -> Floats:
        data, first = self._fits.data, self._fits.first_free
        rows = data.comparisons
        scores = row_scores(rows.columns, rows.levels, fitted.coefficients[0]) * data.row_weights
        # A swept row holds the inverse if its column is in, and else minus its regression on those.
        in_model = np.append(np.ones(first, bool), inside[0])
        influence = np.where(in_model, fitted.swept[0, :-1], np.diag(~in_model))[first:]
        totals = self._totals(influence @ scores)
        return (totals @ totals.T)[None]

    def _error_df(self, parameters: Ints) -> Floats:
        return self._df - parameters.astype(float)
