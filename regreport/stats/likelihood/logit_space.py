"""Every subset of the terms, in rows that are held in memory."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regreport.arrays import Bools, Floats, Ints
from regreport.errors import UndefinedError
from regreport.kernels.factor import triangulate
from regreport.kernels.gains.orderings import Gains, SampledGains
from regreport.spec import Criterion
from regreport.stats.hierarchy import HierarchicalSpace
from regreport.stats.likelihood import deviance_shares
from regreport.stats.likelihood.comparisons import Comparisons, DataSets, above_cuts, null_deviance
from regreport.stats.likelihood.logit_steps import ScoreWaldStepper, Tested
from regreport.stats.likelihood.searching import search
from regreport.stats.likelihood.subset_fits import SubsetFits
from regreport.stats.linear.space import LinearSpace
from regreport.stats.model import Candidates, ModelSpace, Resamples, SearchPlan, Stepper

CRITERIA: tuple[Criterion, ...] = ("aic", "sbc")
EXACT_COST = 7e8
"""Exact shares are the default while they take fewer processor cycles than this."""
ALWAYS_EXACT_TERMS = 9
"""Up to here there are no more subsets than a sample of orders would fit."""
MOST_WALKED_COST = 2e12


def penalty(criterion: Criterion, n: float) -> float:
    return 2.0 if criterion == "aic" else math.log(n)


def statistics(loss: ArrayLike, k: ArrayLike, null_loss: ArrayLike, n: float) -> dict[str, Floats]:
    deviance = np.asarray(loss, float)
    criteria: dict[str, Floats] = {
        name: deviance + np.multiply(k, penalty(name, n)) for name in CRITERIA
    }
    return {"deviance": deviance, "r2": np.maximum(1 - deviance / null_loss, 0), **criteria}


class LogitSpace(ModelSpace):
    """`data` has the forced terms' columns first. `control` gives the linear model's space."""

    criteria, intercept = CRITERIA, True

    def __init__(
        self,
        data: DataSets,
        widths: Ints,
        forced: Bools,
        n: float,
        control: Callable[[], ModelSpace],
    ) -> None:
        self.n, self.forced, self.widths, self._control = n, forced, widths[~forced], control
        self.fits = SubsetFits(data, self.widths)
        self.base_parameters, self.base_loss = self.fits.first_free, self.fits.base_loss
        self.fit_cost = self.fits.cost
        self._tested: dict[tuple[int, bytes], Tested] = {}
        self.null_loss = null_deviance(data.totals)[:, None]

    def statistics(self, loss: ArrayLike, k: ArrayLike) -> dict[str, Floats]:
        return statistics(np.atleast_2d(loss), k, self.null_loss, self.n)

    def rank_key(self, criterion: Criterion, loss: ArrayLike, k: ArrayLike) -> Floats:
        return np.add(loss, np.multiply(k, penalty(criterion, self.n)))

    def all_losses(self) -> Floats:
        return self._all_losses

    @cached_property
    def _all_losses(self) -> Floats:
        terms = len(self.widths)
        if 2.0**terms * self.fits.cost > MOST_WALKED_COST:
            most = int(math.log2(MOST_WALKED_COST / self.fits.cost))
            raise UndefinedError(
                f"Fitting every subset of these rows stops at {most} terms, and there are {terms}.",
                "Ask for the best subsets, or for importance without exact=True.",
            )
        return self.fits.all_losses()

    def search_plan(self, criterion: Criterion | None) -> SearchPlan:
        return SearchPlan(criterion if criterion in CRITERIA else None, True, False)

    def search(
        self, keep: int, criterion: Criterion | None, *, by_terms: bool, brief: bool
    ) -> Candidates:
        sizes = np.ones_like(self.widths) if by_terms else self.widths
        return self._search(keep, [criterion] if criterion else [], sizes, brief)

    def contenders(self, *, brief: bool) -> Candidates:
        return self._search(1, list(CRITERIA), self.widths, brief)

    def _search(self, keep: int, criteria: list[Criterion], sizes: Ints, brief: bool) -> Candidates:
        if not len(sizes):
            return Candidates(np.zeros((self.fits.count, 1, 0), bool), self.base_loss, proven=True)
        return search(self.fits, keep, [penalty(name, self.n) for name in criteria], sizes, brief)

    def given(self, entered: Bools, free: Bools) -> "LogitSpace":
        data, forced = self.fits.data, self.base_parameters - self.fits.data.cuts
        chosen = (forced + np.flatnonzero(own.repeat(self.widths)) for own in (entered, free))
        columns = data.comparisons.columns[np.concatenate([np.arange(forced), *chosen])]
        part = DataSets(Comparisons(columns, data.comparisons.levels, data.cuts), data.row_weights)
        kept = entered | free
        return LogitSpace(
            part,
            self.widths[kept],
            entered[kept],
            self.n,
            lambda: self._control().given(entered, free),
        )

    def bits(self, loss: Floats) -> Floats:
        return -loss / (self.fits.weight * math.log(2))

    def stepper(self) -> Stepper:
        return ScoreWaldStepper(self.fits, self._tested)

    def gains(self, orderings: Ints | None = None, *, by_size: bool = False) -> Gains:
        if orderings is None:
            return deviance_shares.exact_gains(self.fits, self.all_losses(), by_size)
        return deviance_shares.ordered_gains(self.fits, orderings)

    def sampled_gains(self, error: float, seed: int) -> SampledGains:
        return deviance_shares.sampled_gains(self.fits, self._control(), error, seed)

    def sampled_gains_within(self, needs: Bools, error: float, seed: int) -> SampledGains:
        control = HierarchicalSpace(self._control(), needs)
        return deviance_shares.sampled_gains(self.fits, control, error, seed)

    def exact_is_cheap(self, terms: int) -> bool:
        count, cycles = len(self.widths), min(EXACT_COST, 100 * 2.0**terms)
        return count <= min(terms, ALWAYS_EXACT_TERMS) or count <= math.log2(
            cycles / self.fits.cost
        )

    def chance_bits(self) -> Floats:
        """A column of noise takes 1 off the deviance, on average."""
        return np.arange(self.widths.sum() + 1) / (self.fits.weight * math.log(2))

    def other_gains(self) -> dict[str, Floats]:
        """Johnson's and Pratt's shares are those of the variance of the fitted log odds."""
        fits, alone = self.fits, np.eye(len(self.widths), dtype=bool)
        base, full, null = self.base_loss[0, 0], fits.full.loss[0], self.null_loss[0, 0]
        linear = self._of_log_odds().other_gains()
        portions = {name: linear[f"{name}_share"] for name in ("johnson", "pratt")}
        gains = {
            "johnson": portions["johnson"] * (base - full),
            "first": np.maximum(base - fits.fit(alone).loss, 0),
            "last": np.maximum(fits.fit(~alone).loss - full, 0),
            "pratt": portions["pratt"] * (base - full),
        }
        columns = {name: gain / null for name, gain in gains.items()}
        return columns | {f"{name}_share": share for name, share in portions.items()}

    def _of_log_odds(self) -> LinearSpace:
        data, forced = self.fits.data, self.base_parameters - self.fits.data.cuts
        columns, weights = data.comparisons.columns, data.row_weights[0]
        centred = columns - np.average(columns, axis=1, weights=weights, keepdims=True)
        root = triangulate((centred * np.sqrt(weights)).T)
        root = np.pad(
            np.c_[root, root @ self.fits.full.coefficients[0, data.cuts :]], ((0, 1), (0, 0))
        )
        root[-1, -1] = 1
        widths = np.append(np.ones(forced, np.int64), self.widths)
        return LinearSpace(root[None], widths, np.arange(len(widths)) < forced, self.n, True)


class LogitResamples(Resamples):
    """`space_of` makes a space from (B, rows) weights and a share of the cases."""

    def __init__(
        self,
        row_weights: Floats,
        space_of: Callable[[Floats, float], LogitSpace],
        order: Ints,
        worth: Floats,
    ) -> None:
        self._row_weights, self._space_of = row_weights, space_of
        self._order, self._worth, self.weights = order, worth, row_weights.sum(axis=1)

    def space(self, share: float, intercept: bool, first: int | None = None) -> LogitSpace:
        return self._space_of(self._row_weights[:first], share)

    def held_out_error(self, used: Bools) -> Floats:
        """For a logistic model this is the Brier score."""
        count = len(used)
        data = self.space(1.0, True, count).fits.data
        fitted = data.fit(used[:, 1:][:, self._order], np.arange(count)).coefficients
        rows, worth = data.comparisons, self._worth
        predicted = [worth[0] + np.diff(worth) @ above_cuts(rows.columns, own) for own in fitted]
        squares = (worth[rows.levels] - predicted) ** 2
        return np.average(squares, axis=1, weights=self._row_weights[count:])
