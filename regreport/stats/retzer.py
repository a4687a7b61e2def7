"""Retzer and Pflughoeft's experiment: p-values and information rank a proxy differently."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.result import Result, result
from regreport.stats.analyses.correlations import correlations
from regreport.stats.analyses.fit import Fit, fit
from regreport.stats.analyses.importance import importance, measures
from regreport.stats.linear.planting import normal_samples
from regreport.stats.model import INTERCEPT
from regreport.stats.problem import Problem, remembered

TERMS = ("x1", "x2", "x3", "x4")
REDUCED = ("x1", "x4")
SAMPLES = 1000
RHOS = (0, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
NEARLY_ALWAYS = 0.95

# As printed in the paper, where SAS writes any smaller p-value as 0.0001.
PAPER_RHO, PAPER_N = 0.7, 1000
PAPER_CORRELATIONS = (
    (1.00, 0.03, 0.02, 0.03, 0.67),
    (0.03, 1.00, 0.02, 0.07, 0.04),
    (0.02, 0.02, 1.00, 0.72, 0.68),
    (0.03, 0.07, 0.72, 1.00, 0.51),
    (0.67, 0.04, 0.68, 0.51, 1.00),
)
PAPER_FULL = {
    INTERCEPT: (-0.307257, 0.2491),
    "x1": (0.999880, 0.0001),
    "x2": (0.020599, 0.1789),
    "x3": (1.008582, 0.0001),
    "x4": (0.002871, 0.8979),
}
PAPER_REDUCED = {INTERCEPT: (2.740916, 0.0001), "x1": (0.993133, 0.0001), "x4": (0.741698, 0.0001)}
PAPER_BITS = (1.67258, 0.0021914, 1.33968, 0.27348)
PAPER_INDICES = (21.9, 14.8)


@result
class RetzerResult(Result):
    """The paper's Table 5: a row per predictor, with its bits and its two ranks.

    `bits_low` and `bits_high` hold 95% of fresh samples. The `paper` columns, here and in the
    other tables, are empty unless `rho` and `n` are the paper's.
    """

    problem: Problem
    rho: float
    n: int
    seed: int

    @property
    def as_in_paper(self) -> bool:
        return (self.rho, self.n) == (PAPER_RHO, PAPER_N)

    @property
    def table(self) -> pd.DataFrame:
        ours = importance(self.problem, None, None).table
        bits = _samples(np.array([self.rho]), self.n, self.seed)[0]["theil_bits"][0]
        low, high = np.quantile(bits, [0.025, 0.975], axis=0)
        table = ours[["theil_bits", "theil_share", "rank", "p", "p_rank"]]
        return table.assign(bits_low=low, bits_high=high, paper_bits=self._paper(PAPER_BITS))

    @property
    def correlations(self) -> pd.DataFrame:
        """Table 2."""
        return correlations(self.problem).table

    @property
    def paper_correlations(self) -> pd.DataFrame:
        return pd.DataFrame(self._paper(PAPER_CORRELATIONS), *self.correlations.axes)

    @property
    def full(self) -> pd.DataFrame:
        """Table 3: the regression on all four predictors."""
        return self._coefficients(TERMS, PAPER_FULL)

    @property
    def reduced(self) -> pd.DataFrame:
        """Table 4: the regression on x1 and x4."""
        return self._coefficients(REDUCED, PAPER_REDUCED)

    @property
    def condition_indices(self) -> pd.DataFrame:
        """Of the full and the reduced model: SAS's COLLIN, as in the paper, and COLLINOINT."""
        fits = [self._fit(TERMS), self._fit(REDUCED)]
        columns = {
            "condition_index": [each.collinearity().condition_index for each in fits],
            "paper": self._paper(PAPER_INDICES),
            "centered": [each.collinearity(centered=True).condition_index for each in fits],
        }
        return pd.DataFrame(columns, pd.Index(["full", "reduced"], name="model"))

    @property
    def sweep(self) -> pd.DataFrame:
        """A row per correlation, over 1,000 samples of `n` each.

        `x1` to `x4` are mean shares of the information. `ahead_by_information` and `ahead_by_p`
        are how often x4 ranks above x2, and `disagree` how often the two differ on that.
        """
        return _sweep(self.problem, self.rho < 0, self.seed).copy()

    @property
    def parting(self) -> float | None:
        """The weakest swept correlation at which information puts x4 above x2 in 95% of samples."""
        clear = self.sweep.ahead_by_information >= NEARLY_ALWAYS
        return float(clear.idxmax()) if clear.any() else None

    def _fit(self, terms: tuple[str, ...]) -> Fit:
        return fit(self.problem, terms, True)

    def _paper(self, figures: object) -> Floats:
        return np.array(figures) * (1 if self.as_in_paper else np.nan)

    def _coefficients(
        self, terms: tuple[str, ...], printed: dict[str, tuple[float, float]]
    ) -> pd.DataFrame:
        estimates, p = self._paper(list(printed.values())).T
        ours = self._fit(terms).table[["estimate", "std_error", "p"]]
        return ours.assign(paper_estimate=estimates, paper_p=p)


@remembered
def _sweep(problem: Problem, negative: bool, seed: int) -> pd.DataFrame:
    rhos = np.array(RHOS) * (-1 if negative else 1) + 0.0
    values, f = _samples(rhos, problem.sampling.cases, seed)
    shares = values["theil_share"]
    by_information, by_p = (each[..., 3] > each[..., 1] for each in (shares, f))
    table = pd.DataFrame(shares.mean(axis=1), pd.Index(rhos, name="rho"), list(TERMS))
    return table.assign(
        ahead_by_information=by_information.mean(axis=1),
        ahead_by_p=by_p.mean(axis=1),
        disagree=(by_information != by_p).mean(axis=1),
    )


def _samples(rhos: Floats, n: int, seed: int) -> tuple[dict[str, Floats], Floats]:
    """Importance measures, and each term's F in the full model, as (rhos, samples, terms)."""
    populations, shape = list(map(_population, rhos)), (len(rhos), SAMPLES, len(TERMS))
    space = normal_samples(populations, SAMPLES, n, np.random.default_rng([seed, 1]))
    full = np.ones((len(rhos) * SAMPLES, len(TERMS)), bool)
    f, _ = space.stepper().tests(full, np.arange(len(full)))
    values = measures(space, space.gains())
    return {name: value.reshape(shape) for name, value in values.items()}, f.reshape(shape)


def _population(rho: float) -> Floats:
    """The columns of `datasets.collinearity` as sums of five standard normal variables."""
    x1, x2, x3, own, noise = np.diag([2.0, 2.0, 2.0, 2.0, 1.0])
    return np.column_stack([x1, x2, x3, rho * x3 + np.sqrt(1 - rho**2) * own, x1 + x3 + noise])
