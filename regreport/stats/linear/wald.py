"""Wald tests, design-based or robust, for the steps of forward, backward and stepwise selection."""

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.factor import triangulate
from regreport.stats.inference.variance import (
    FULL_LEVERAGE,
    design_totals,
    term_precisions,
    window_totals,
)
from regreport.stats.linear.space import FStepper, LinearSpace
from regreport.stats.problem import Problem


class WaldStepper(FStepper):
    """Tests each term in the model that has it, with that model's own residuals.

    The rows give the ratio of Wald's F to the ordinary F, which then scales the ordinary F of the
    whole data. That is exact unless the data are so large that the rows are a sample.
    """

    def __init__(self, space: LinearSpace, problem: Problem) -> None:
        super().__init__(space)
        sample = problem.sample()
        values = sample.values[0]
        weights = np.ones(sample.size) if sample.weights is None else sample.weights
        if problem.intercept:
            values = values - np.average(values, axis=1, weights=weights, keepdims=True)
        self.values = values * np.sqrt(weights)
        self._constant_leverage = problem.intercept * weights / weights.sum()
        self.root = triangulate(self.values.T)
        self.problem, self.sample = problem, sample
        self.owners = np.repeat(np.arange(len(problem.terms)), problem.widths)

    def tests(self, members: Bools, data_sets: Ints) -> tuple[Floats, Floats]:
        f, df = super().tests(members, data_sets)
        space, sampling = self._space, self.problem.sampling
        if sampling.errors == "design":
            scale, error_df = 1.0, df + sampling.error_df(0) - space.n
        else:  # under imputation the effective n allows for the missing information
            scale, error_df = space.n / sampling.cases, df
        with np.errstate(all="ignore"):
            ratios = self._wald_over_partial_fit(space.with_forced(members[0]))[~space.forced]
            # F * width / df is the term's saving over the SSE that remains.
            return f / df * ratios / self.sample.fraction * scale, error_df

    def _wald_over_partial_fit(self, in_model: Bools) -> Floats:
        """For each term, Wald's chi-square over (its saving in SSE / the remaining SSE)."""
        inside = np.append(in_model[self.owners], False)
        orthonormal, model_root = np.linalg.qr(self.root[:, inside])
        inverse = np.linalg.inv(model_root)
        basis = inverse.T @ self.values[inside]
        # What each column adds to the model's other columns; for the response, its residual.
        added = self.values - (self.root.T @ orthonormal) @ basis
        added[inside] = inverse @ basis
        residual, directions = added[-1], added[:-1]
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        widths = self.problem.widths
        starts = widths.cumsum() - widths
        wide = {
            term: slice(starts[term], starts[term] + widths[term])
            for term in np.flatnonzero((widths > 1) & (widths < len(residual))).tolist()
        }
        for span in wide.values():
            directions[span] = np.linalg.qr(directions[span].T)[0].T

        effects = directions @ self.values[-1]
        gained = directions * (effects * ~inside[:-1])[:, None]
        residuals = residual - np.add.reduceat(gained, starts)
        sse, sampling = np.sum(residuals**2, axis=1), self.problem.sampling
        if sampling.errors == "robust":
            entering = np.add.reduceat(directions**2 * ~inside[:-1, None], starts)
            leverage = self._constant_leverage + np.sum(basis**2, axis=0) + entering
            parameters = len(basis) + self.problem.intercept + widths * ~in_model
            typical = np.sqrt(sse / (self.sample.size - parameters))[:, None]
            residuals = np.where(leverage > FULL_LEVERAGE, typical, residuals / (1 - leverage))
        scores = directions * residuals[self.owners]
        if sampling.errors == "newey_west":
            scores = window_totals(scores, sampling.lags)
        elif sampling.errors == "design":
            scores = design_totals(scores, self.sample)
        return term_precisions(scores, effects, starts, wide) * sse
