"""Every subset of the terms, as the stack of triangles that the kernels take."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.enumeration import all_sse
from regreport.kernels.factor import triangulate
from regreport.kernels.gains.orderings import (
    Gains,
    SampledGains,
    exact_gains,
    ordered_gains,
    sampled_gains,
)
from regreport.kernels.gains.pairs import exact_cost
from regreport.kernels.reorder import whitened
from regreport.kernels.search.rounds import DEFAULT_BUDGET, RESAMPLE_BUDGET, best_subsets
from regreport.kernels.steps import SPANNED, StepwiseFits
from regreport.spec import CRITERIA, Criterion
from regreport.stats.linear.criteria import Criteria
from regreport.stats.model import Candidates, ModelSpace, SearchPlan, Stepper

LIKELY_PROVEN_TERMS = 150
HURRIED_BUDGET = DEFAULT_BUDGET // 30
WIDE_TERM = 100


class LinearSpace(ModelSpace):
    """From (B, columns + 1, columns + 1) triangles, centred if there is an intercept."""

    criteria = CRITERIA
    hurried = False
    """As for a `Problem`."""

    def __init__(self, roots: Floats, widths: Ints, forced: Bools, n: float, intercept: bool):
        forced_columns = np.append(np.repeat(forced, widths), False)
        free, base = roots, int(forced_columns.sum())
        if base:
            order = np.argsort(~forced_columns, kind="stable")
            free = triangulate(roots[:, :, order])[:, base:, base:]
        lengths = np.linalg.norm(free, axis=1, keepdims=True)
        # The free columns and the response, with the base model projected out, at unit length.
        self.triangles = np.ascontiguousarray(free / np.where(lengths > 0, lengths, 1))
        self.n, self.intercept, self.forced, self.widths = n, intercept, forced, widths[~forced]
        self.base_parameters, self.base_loss = base + intercept, lengths[:, :, -1] ** 2
        self.null_loss = np.sum(roots[:, :, -1] ** 2, axis=1, keepdims=True)
        error_df = n - widths.sum() - intercept
        variance = roots[:, -1:, -1] ** 2 / (error_df if error_df > 0 else np.nan)
        self._criteria = Criteria(n, intercept, self.null_loss, variance)

    @classmethod
    def of_constant(
        cls, roots: Floats, widths: Ints, forced: Bools, n: float, intercept: bool
    ) -> Self:
        """From triangles whose first column is the constant."""
        triangles = roots[:, 1:, 1:] if intercept else triangulate(roots[:, :, 1:])
        return cls(triangles, widths, forced, n, intercept)

    def statistics(self, loss: ArrayLike, k: ArrayLike) -> dict[str, Floats]:
        return self._criteria.statistics(loss, k)

    def rank_key(self, criterion: Criterion, loss: ArrayLike, k: ArrayLike) -> Floats:
        return self._criteria.rank_key(criterion, loss, k)

    def all_losses(self) -> Floats:
        sse = all_sse(self.triangles[0], self.widths) if len(self.widths) else np.ones(1)
        return sse * self.base_loss[0]

    def search_plan(self, criterion: Criterion | None) -> SearchPlan:
        if criterion != "bic":
            return SearchPlan("rmse" if criterion == "adj_r2" else criterion, True, False)
        # Sawa's BIC needs a search at every width, which is slow beside a very wide term.
        provable = self._criteria.bic_rises_with_sse(self.base_parameters + self.widths.sum())
        return SearchPlan(None, provable, not provable or self.widths.max(initial=0) > WIDE_TERM)

    def search(
        self, keep: int, criterion: Criterion | None, *, by_terms: bool, brief: bool
    ) -> Candidates:
        count, free = len(self.triangles), len(self.widths)
        if not free:
            return Candidates(np.zeros((count, 1, 0), bool), self.base_loss, proven=True)
        k = self.base_parameters + np.arange(self.widths.sum() + 1)
        score = None if criterion is None else self._criteria.linear_score(criterion, k)
        if score is not None:
            score = np.tile(score[0], (count, 1)), score[1] / self.base_loss
        budget = DEFAULT_BUDGET // (4 if free > LIKELY_PROVEN_TERMS else 1)
        budget = HURRIED_BUDGET if self.hurried else budget
        found = best_subsets(
            self.triangles,
            self.widths,
            keep=keep,
            by="terms" if by_terms else "columns",
            score=score,
            budget=RESAMPLE_BUDGET if brief else budget,
        )
        sse = found.sse.reshape(count, -1) * self.base_loss
        return Candidates(found.members.reshape(count, -1, free), sse, bool(found.proven.all()))

    def given(self, entered: Bools, free: Bools) -> "LinearSpace":
        kept = entered | free
        columns = np.append(np.repeat(kept, self.widths), True)
        roots = triangulate(self.triangles[:, :, columns]) * np.sqrt(self.base_loss)[:, None]
        part = LinearSpace(roots, self.widths[kept], entered[kept], self.n, self.intercept)
        part.hurried = self.hurried
        part.base_parameters = int(self.parameters(entered))
        part.null_loss, part._criteria = self.null_loss, self._criteria
        return part

    def bits(self, loss: Floats) -> Floats:
        return -np.log2(loss)

    def stepper(self) -> "FStepper":
        return FStepper(self)

    def gains(self, orderings: Ints | None = None, *, by_size: bool = False) -> Gains:
        if orderings is None:
            return exact_gains(self.triangles, self.widths, by_size=by_size)
        return ordered_gains(self.triangles, self.widths, orderings)

    def sampled_gains(self, error: float, seed: int) -> SampledGains:
        return sampled_gains(self.triangles[0], self.widths, error=error, seed=seed)

    def exact_is_cheap(self, terms: int) -> bool:
        widths = self.widths
        return widths.sum() <= terms or (len(widths) <= terms and exact_cost(widths) <= 2**terms)

    def chance_bits(self) -> Floats:
        """Taking these off measures bits on SSE / (n - k) in place of SSE."""
        df = self.n - self.base_parameters - np.arange(self.widths.sum() + 1)
        return -np.log2(df if df[-1] > 0 else df * np.nan)

    def other_gains(self) -> dict[str, Floats]:
        widths, unit = self.widths, whitened(self.triangles[0], self.widths)
        predictors, response = unit[:-1, :-1], unit[:-1, -1]
        starts, correlations = widths.cumsum() - widths, response @ predictors
        full = np.ones((1, len(widths)), bool)
        gains = {
            "johnson": _johnson(predictors, response, starts),
            "first": np.add.reduceat(correlations**2, starts),
            "last": StepwiseFits(self.triangles, widths).toggles(full)[0][0],
            "pratt": np.add.reduceat(np.linalg.solve(predictors, response) * correlations, starts),
        }
        unexplained, total = (self.base_loss / self.null_loss)[0, 0], response @ response or 1
        shares = {f"{name}_share": gains[name] / total for name in ("johnson", "pratt")}
        return {name: gain * unexplained for name, gain in gains.items()} | shares


class FStepper(Stepper):
    """Ordinary partial F tests."""

    def __init__(self, space: LinearSpace) -> None:
        self._space, self._fits = space, StepwiseFits(space.triangles, space.widths)

    def tests(self, members: Bools, data_sets: Ints) -> tuple[Floats, Floats]:
        space = self._space
        saved, with_term = self._fits.toggles(members, data_sets)
        self._latest = saved, with_term, data_sets
        df = space.n - space.parameters(members)[:, None] - space.widths * ~members
        with np.errstate(all="ignore"):
            f = saved / space.widths / (with_term / df)
        f[saved + with_term <= SPANNED**2] = np.nan  # with more columns than rows, no error is left
        return f, df

    def loss_after(self, places: Ints, terms: Ints, entered: Bools) -> Floats:
        saved, with_term, data_sets = self._latest
        sse = with_term[places, terms] + saved[places, terms] * ~entered
        return sse * self._space.base_loss[data_sets[places], 0]


def _johnson(predictors: Floats, response: Floats, starts: Ints) -> Floats:
    """Regress on the nearest orthonormal columns, and share out each one's R² by its loadings.

    Those of a wide term are shared out as one, along their fitted direction. Squaring column by
    column would make the weights depend on the reference level.
    """
    left, singular, right = np.linalg.svd(predictors)
    loadings, slopes = right.T * singular @ right, response @ left @ right
    shared = np.add.reduceat(loadings * slopes, starts, axis=1)
    return np.add.reduceat(np.sum(shared**2, axis=1), starts)
