"""The criteria by which models are compared, as SAS PROC REG defines them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from regreport.arrays import Floats, Ints
from regreport.spec import Criterion

STATISTICS = ("sse", "r2", "adj_r2", "rmse", "cp", "aic", "bic", "sbc")


@dataclass(frozen=True)
class Criteria:
    """For the subsets of one full model. Arrays broadcast with the SSEs."""

    n: float
    intercept: bool
    sst: Floats | float
    """Not centred if there is no intercept."""
    variance: Floats | float
    """The full model's mean squared error; NaN where that does not exist."""

    def statistic(self, name: str, sse: ArrayLike, k: ArrayLike) -> Floats:
        """One of `STATISTICS` for models with k parameters; NaN where it is undefined."""
        n, sse, k = self.n, np.asarray(sse), np.asarray(k)
        with np.errstate(all="ignore"):
            match name:
                case "sse":
                    value = sse
                case "r2":
                    value = 1 - sse / self.sst
                case "adj_r2":
                    value = 1 - self._mean_square(sse, k) * (n - self.intercept) / self.sst
                case "rmse":
                    value = np.sqrt(self._mean_square(sse, k))
                case "cp":
                    value = sse / self.variance + 2 * k - n
                case "bic":
                    q = n * self.variance / sse
                    value = n * np.log(sse / n) + 2 * (k + 2) * q - 2 * q**2
                case _:
                    value = n * np.log(sse / n) + k * self._penalty(name)
        return np.where(np.isfinite(value), value, np.nan)

    def statistics(self, sse: ArrayLike, k: ArrayLike) -> dict[str, Floats]:
        return {name: self.statistic(name, sse, k) for name in STATISTICS}

    def rank_key(self, criterion: Criterion, sse: ArrayLike, k: ArrayLike) -> Floats:
        if criterion == "adj_r2":  # near 1 it has too few digits to rank on
            value = self.statistic("rmse", sse, k) ** 2 * (self.n - self.intercept) / self.sst
        else:
            value = self.statistic(criterion, sse, k)
        return np.where(np.isnan(value), np.inf, value)

    def linear_score(self, criterion: Criterion, k: Ints) -> tuple[Floats, Floats] | None:
        """Slope and offset such that `slope * sse + offset` ranks alike. Sawa's BIC has none."""
        if criterion == "bic":
            return None
        if criterion == "cp":
            return np.ones(len(k)), 2.0 * k * self.variance
        if criterion in ("adj_r2", "rmse"):
            return 1 / (self.n - k), np.zeros(len(k))
        return np.exp(k * self._penalty(criterion) / self.n), np.zeros(len(k))

    def bic_rises_with_sse(self, largest_k: int) -> bool:
        """It does unless there are fewer than about two cases for each parameter."""
        q = min(self.n / (self.n - largest_k), (largest_k + 2) / 4)
        return self.n - 2 * (largest_k + 2) * q + 4 * q**2 > 0

    def _mean_square(self, sse: Floats, k: Ints) -> Floats:
        return sse / np.where(k < self.n, self.n - k, np.nan)

    def _penalty(self, name: str) -> float:
        return {"aic": 2.0, "sbc": float(np.log(self.n))}[name]
