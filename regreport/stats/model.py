"""The model interface: all that the analyses and the report know of a kind of regression.

A model is fitted by minimising a *loss*, the SSE or the deviance. Below, `names` are
terms in the problem's order, k counts parameters, and a *free* term is one that is not forced.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from regreport.arrays import Bools, Floats, Ints
from regreport.data.terms import Finding
from regreport.kernels.gains.orderings import Gains, SampledGains
from regreport.spec import Criterion, Family

INTERCEPT = "Intercept"
TermNames = tuple[str, ...]


class Solution(Protocol):
    """One fit to one complete data set. It must pickle, because it is mapped over the rows.

    Its `effects` are the coefficients in a basis where the information matrix is the identity:
    `coefficients = inverse @ effects`. `values` are (all columns + the response, rows).
    """

    columns: Ints
    coefficients: Floats
    """Any intercepts, then a slope for each of `columns`."""
    effects: Floats
    inverse: Floats
    dispersion: float
    """The model-based variance of each effect; 0 if the fit is exact."""
    known_dispersion: bool = False
    """Whether it is not estimated, so that model-based tests are z and chi-square."""

    def scores(self, values: Floats) -> Floats:
        """Each row's unweighted score for each effect, as (effects, rows)."""

    def predict(self, columns: Floats, effects: Floats) -> tuple[Floats, Floats]:
        """From the model's own columns and these effects; and the gradients, (effects, rows)."""

    def diagnostics(self, values: Floats, weights: Floats | None) -> dict[str, Floats]:
        """The columns of `Fit.diagnostics`."""


class Stepper(Protocol):
    """Moves one term in or out of a model, in each data set of a `ModelSpace`."""

    def tests(self, members: Bools, data_sets: Ints) -> tuple[Floats, Floats]:
        """F and its error df for each term to enter or to stay; F is NaN where there is no test."""

    def loss_after(self, places: Ints, terms: Ints, entered: Bools) -> Floats:
        """The loss of the models at these places in the last `tests`, once a term has moved."""


class Candidates(NamedTuple):
    members: Bools
    """(B, models, free terms)"""
    loss: Floats
    """(B, models), and infinite in a place that no model fills."""
    proven: bool


class SearchPlan(NamedTuple):
    prune_on: Criterion | None
    """A criterion with the same best models, or None to find the best of every width."""
    provable: bool
    listing_is_better: bool
    """Whether to score every subset instead, if there are few enough."""


class ModelSpace(Protocol):
    """Every subset of the free terms, in each of B data sets: the real one, or its resamples.

    The base model has the forced terms and any intercept. Gains in fit (`lmg`) are fractions of
    its loss.
    """

    n: float
    intercept: bool
    criteria: tuple[Criterion, ...]
    forced: Bools
    """Over all the terms."""
    widths: Ints
    """The number of columns of each free term."""
    base_parameters: int
    base_loss: Floats
    null_loss: Floats
    """Both (B, 1). R² is 1 - loss / null_loss."""
    fit_cost: float = 0.0
    """Of one model, roughly in processor cycles, if each fit has to pass over the rows."""

    def statistics(self, loss: ArrayLike, k: ArrayLike) -> dict[str, Floats]:
        """R², the criteria and the like; NaN where one is undefined."""

    def rank_key(self, criterion: Criterion, loss: ArrayLike, k: ArrayLike) -> Floats:
        """Ranks models as the criterion does, best lowest, with an intercept or without."""

    def all_losses(self) -> Floats:
        """Of every subset in the first data set. Bit j of a position says whether term j is in."""

    def search_plan(self, criterion: Criterion | None) -> SearchPlan:
        """How to find the best models by this criterion."""

    def search(
        self, keep: int, criterion: Criterion | None, *, by_terms: bool, brief: bool
    ) -> Candidates:
        """The `keep` best by `criterion`, or else of each number of columns or of terms.

        A `brief` search has the small budget that suits one of many resamples.
        """

    def contenders(self, *, brief: bool) -> Candidates:
        """Models that include the winner of every criterion, as the best of each width do."""
        return self.search(1, None, by_terms=False, brief=brief)

    def given(self, entered: Bools, free: Bools) -> "ModelSpace":
        """With some free terms `entered` in the base model, some still `free`, and the rest gone.

        A model has the same loss and criteria there as here.
        """

    def bits(self, loss: Floats) -> Floats:
        """The information of models with these losses in the first data set, plus any constant."""

    def stepper(self) -> Stepper:
        """With model-based tests."""

    def gains(self, orderings: Ints | None = None, *, by_size: bool = False) -> Gains:
        """What each term adds to those before it, averaged over these orders of entry or all."""

    def sampled_gains(self, error: float, seed: int) -> SampledGains:
        """The same in the first data set, from enough orders for shares to be within `error`."""

    def sampled_gains_within(self, needs: Bools, error: float, seed: int) -> SampledGains | None:
        """The same under a hierarchy, if the model has a quicker way than following many orders."""
        return None

    def exact_is_cheap(self, terms: int) -> bool:
        """Whether all orders cost no more than least squares takes for so many single columns."""

    def chance_bits(self) -> Floats:
        """The bits that 0, 1, 2... columns of noise earn, plus any constant; NaN if unknown."""

    def other_gains(self) -> dict[str, Floats]:
        """The columns of `Analysis.other_measures`, in the first data set."""

    def parameters(self, members: Bools) -> Ints:
        """k, for memberships of the free terms along the last axis."""
        return self.base_parameters + members @ self.widths

    def with_forced(self, members: Bools) -> Bools:
        """Memberships of the free terms as memberships of all the terms."""
        complete = np.ones((*members.shape[:-1], len(self.forced)), bool)
        complete[..., ~self.forced] = members
        return complete


class Resamples(Protocol):
    """B data sets that count each row of the problem's sample some number of times."""

    weights: Floats
    """The total weight of each."""

    def space(self, share: float, intercept: bool, first: int | None = None) -> ModelSpace:
        """Of all or the `first` few, each of which has this `share` of the problem's cases."""

    def held_out_error(self, used: Bools) -> Floats:
        """Mean squared errors in the second half of the data sets, of fits to the first half.

        `used` is (B / 2, 1 + columns): whether each fit has the intercept and each column.
        """


class Planted(NamedTuple):
    """Simulated data sets whose true models are known."""

    scenarios: Ints
    """(B,): the number of the true model that each data set comes from."""
    members: Bools
    """(B, terms). Where models with and without an intercept compete, it is the first term."""
    order: Ints
    """The position in the problem of each term here and in `spaces`."""
    spaces: list[ModelSpace]


class Moments(NamedTuple):
    """Of the columns and then the response, in the cases used."""

    means: Floats
    standard_deviations: Floats
    correlations: Floats


class Model(Protocol):
    """A kind of regression, on one problem's data."""

    family: Family = "linear"
    explained: str
    """What R² is a part of, as in "40% of the variation"."""
    criteria: tuple[Criterion, ...]

    def moments(self) -> Moments: ...

    def intercept_names(self, intercept: bool) -> list[str]:
        return [INTERCEPT] * intercept

    def findings(self) -> Iterable[Finding]:
        """What the audit should say of the full model, which can be fitted."""
        return ()

    def fits_exactly(self, names: TermNames, intercept: bool) -> bool:
        """Whether no error is left. Raises `UndefinedError` if the model cannot be fitted."""

    def require_error(self, intercept: bool) -> None:
        """Raise `UndefinedError` unless the full model can be fitted and leaves some error."""

    def solve(self, names: TermNames, intercept: bool) -> list[Solution]:
        """A fit to each imputation. It must not read `Problem.n`, which is computed from it."""

    def statistics(self, names: TermNames, intercept: bool) -> dict[str, float]:
        """n, k, and one model's `ModelSpace.statistics`."""

    def slope_columns(self, names: TermNames, intercept: bool, slopes: Floats) -> dict[str, Floats]:
        """What the table of coefficients shows after the estimates, tests and intervals."""

    def anova(self, names: TermNames, intercept: bool) -> dict[str, list[float]]:
        """Columns that split the null loss, each with the model's part, the error and the total."""

    def principal_axes(self, columns: Ints, constant: bool, centred: bool) -> tuple[Floats, Floats]:
        """The singular values and right vectors of any constant and the columns, at unit length."""

    def space(self, intercept: bool) -> ModelSpace:
        """Of the real data, which may have more columns than rows."""

    def stepper(self, intercept: bool) -> Stepper:
        """For the real data, with the tests that the sampling design calls for."""

    def refitter(self) -> Callable[[np.ndarray, int], Resamples]:
        """A function of (B, rows) counts of the sample's rows, and the number of an imputation."""

    def resampled_gains(self, orderings: Ints | None) -> Callable[[np.ndarray, int], Floats]:
        """The same for Kruskal's weights, bits and LMG, as (3, B, free terms).

        Only their spread is used, so they may be off by a constant.
        """
        refit = self.refitter()

        def gains(counts: np.ndarray, imputation: int) -> Floats:
            space = refit(counts, imputation).space(1.0, True)
            own = space.gains(orderings)
            return np.array([own.kruskal, own.bits, own.lmg * space.base_loss / space.null_loss])

        return gains

    def planter(self) -> Callable[[int, int], Planted]:
        """A function that simulates the data sets from start to stop, each from a true model.

        A few true models take turns: the easiest and the hardest to find that the data allow.
        """


@runtime_checkable
class ProbabilityModel(Model, Protocol):
    """A model of the probability of each of a few ordered answers. It always has an intercept."""

    levels: tuple[float, ...]
    """The response's values, in rising order."""
    worth: Floats
    """A prediction is its mean: 0 and 1 for a logistic model, and the levels for an ordinal one."""

    def mean_of(self, worth: Floats, names: TermNames, columns: Floats) -> tuple[Floats, Floats]:
        """As `Solution.predict` with the pooled effects, if the levels were worth this."""

    def likelihood_ratio(self, names: TermNames) -> float:
        """The drop from the null deviance, with the weights as given."""

    def discrimination(self, names: TermNames) -> dict[str, float]:
        """The c statistic and, for a logistic model, Tjur's measure."""

    def parallel_slopes(self, names: TermNames) -> list[tuple[float, int, float]]:
        """Chi-square, its df and the df that it is referred to: for all terms, then for each."""
