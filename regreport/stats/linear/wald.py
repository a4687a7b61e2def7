"""Design-based (Wald) tests for the steps of forward, backward and stepwise selection."""

import numpy as np

from regreport.arrays import Bools, Floats
from regreport.kernels.factor import triangulate
from regreport.stats.problem import Problem
from regreport.stats.inference.row_source import Sample, cluster_sums


class WaldTests:
    """Tests each term in the model that has it, with that model's own residuals.

    The rows give the ratio of Wald's F to the ordinary F, which then scales the ordinary F of the
    whole data. That is exact unless the data are so large that the rows are a sample.
    """

    def __init__(self, problem: Problem, sample: Sample) -> None:
        values = sample.values[0]
        weights = np.ones(values.shape[1]) if sample.weights is None else sample.weights
        if problem.intercept:
            values = values - np.average(values, axis=1, weights=weights, keepdims=True)
        self.values = values * np.sqrt(weights)
        self.root = triangulate(self.values.T)
        self.problem, self.sample = problem, sample
        self.units = problem.tally.clusters or problem.tally.cases
        self.owners = np.repeat(np.arange(len(problem.terms)), problem.widths)

    def __call__(self, members: Bools, f: Floats, df: Floats) -> tuple[Floats, Floats]:
        problem, free = self.problem, ~self.problem.forced
        in_model = problem.forced
        in_model[free] = members[0]
        design_df = df + self.units - problem.n
        with np.errstate(all="ignore"):
            ratios = self._wald_over_partial_fit(in_model)[free]
            # F * width / df is the term's saving over the SSE that remains.
            return f / df * ratios / self.sample.fraction * (1 - 1 / self.units), design_df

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
            for term in np.flatnonzero((widths > 1) & (widths < len(residual)))
        }
        for span in wide.values():
            directions[span] = np.linalg.qr(directions[span].T)[0].T

        effects = directions @ self.values[-1]
        gained = directions * (effects * ~inside[:-1])[:, None]
        residuals = residual - np.add.reduceat(gained, starts)
        scores = directions * residuals[self.owners]
        if self.sample.clusters is not None:
            scores = cluster_sums(scores, self.sample.clusters)
        precisions = 1 / np.sum(scores[starts] ** 2, axis=1)
        for term, span in wide.items():
            covariance, effect = scores[span] @ scores[span].T, effects[span]
            wald = effect @ np.linalg.pinv(np.nan_to_num(covariance), hermitian=True) @ effect
            precisions[term] = wald / (effect @ effect)
        return precisions * np.sum(residuals**2, axis=1)
