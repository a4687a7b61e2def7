"""PROC LOGISTIC's tests for the heuristics: a score test to enter, and Wald's to stay."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.stats.likelihood.comparisons import Fits, row_scores
from regreport.stats.likelihood.subset_fits import SubsetFits
from regreport.stats.model import Stepper

SEPARATED_VARIANCE = 1e3
"""No standardised slope has this variance unless it is running off to infinity."""
SPANNED = 1e-9


class Tested(NamedTuple):
    """One model in one data set."""

    loss: float
    coefficients: Floats
    chi_squares: Floats


class ScoreWaldStepper(Stepper):
    """Its F is a chi-square over the term's width, with infinite error degrees of freedom.

    Steppers may share what they have `tested`: forward and stepwise take mostly the same path.
    """

    def __init__(self, fits: SubsetFits, tested: dict[tuple[int, bytes], Tested]) -> None:
        self._fits, self._tested = fits, tested

    def tests(self, members: Bools, data_sets: Ints) -> tuple[Floats, Floats]:
        fits, widths = self._fits, self._fits.widths
        tested = self._recalled(members, data_sets, fits.base.coefficients[data_sets])
        self._latest = members, data_sets, np.array([own.coefficients for own in tested])
        parameters = fits.first_free + (members @ widths)[:, None] + widths * ~members
        return np.array([own.chi_squares for own in tested]) / widths, self._error_df(parameters)

    def loss_after(self, places: Ints, terms: Ints, entered: Bools) -> Floats:
        members, data_sets, starts = self._latest
        members = members[places]
        members[np.arange(len(places)), terms] = entered
        tested = self._recalled(members, data_sets[places], starts[places])
        return np.array([own.loss for own in tested])

    def _recalled(self, members: Bools, data_sets: Ints, starts: Floats) -> list[Tested]:
        keys = list(zip(data_sets.tolist(), map(np.ndarray.tobytes, members), strict=True))
        if fresh := [place for place, key in enumerate(keys) if key not in self._tested]:
            fitted = self._fits.fit(members[fresh], data_sets[fresh], starts[fresh], expanded=True)
            chi_squares = self._chi_squares(members[fresh], data_sets[fresh], fitted)
            tested = map(Tested, fitted.loss, fitted.coefficients, chi_squares)
            self._tested.update(zip((keys[place] for place in fresh), tested, strict=True))
        return [self._tested[key] for key in keys]

    def _chi_squares(self, members: Bools, data_sets: Ints, fitted: Fits) -> Floats:
        fits, widths = self._fits, self._fits.widths
        inside, first = members.repeat(widths, axis=1), fits.first_free
        estimates = np.where(inside, fitted.coefficients[:, first:], fitted.swept[:, -1, first:])
        covariances, starts = self._covariances(fitted, inside), fits.starts - first
        with np.errstate(all="ignore"):
            chi_squares = estimates[:, starts] ** 2 / covariances[:, starts, starts]
        for term in np.flatnonzero(widths > 1):
            span = slice(starts[term], starts[term] + widths[term])
            precisions = np.linalg.pinv(covariances[:, span, span], 1e-12, hermitian=True)
            own = estimates[:, span]
            chi_squares[:, term] = np.einsum("bi,bij,bj->b", own, precisions, own)
        variances = np.maximum.reduceat(fitted.swept.diagonal(0, 1, 2)[:, first:], starts, axis=1)
        chi_squares[~members & (variances < SPANNED * fits.weight)] = np.nan
        # Under separation Wald's test calls the strongest term useless, so the likelihood decides.
        places, terms = np.nonzero(members & (variances > SEPARATED_VARIANCE))
        if len(places):
            fewer = members[places] & (np.arange(len(widths)) != terms[:, None])
            without = fits.fit(fewer, data_sets[places], fitted.coefficients[places]).loss
            chi_squares[places, terms] = np.maximum(without - fitted.loss[places], 0)
        return chi_squares

    def _covariances(self, fitted: Fits, inside: Bools) -> Floats:
        """Of the slopes that are in, and of the scores of those that are out."""
        return fitted.swept[:, self._fits.first_free : -1, self._fits.first_free :]

    def _error_df(self, parameters: Ints) -> Floats:
        return np.where(parameters < self._fits.data.row_weights.shape[1], np.inf, 0)


class SandwichStepper(ScoreWaldStepper):
    """The same tests in one data set, with variances from the `totals` of its units' scores."""

    def __init__(self, fits: SubsetFits, totals: Callable[[Floats], Floats], df: float) -> None:
        super().__init__(fits, {})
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
