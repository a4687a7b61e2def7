"""The sampling design: how the rows were weighted, clustered and stratified."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows

Errors = Literal["classical", "robust", "newey_west"]


@dataclass(frozen=True, eq=False)
class Strata:
    """The strata of the rows used."""

    numbers: Ints
    """As in `Rows.strata`, sorted."""
    units: Ints
    """The clusters, or else the cases, in each."""

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def singletons(self) -> int:
        """How many have one unit, and so no variance of their own."""
        return int(np.count_nonzero(self.units == 1))


def centring_correction(units: Ints) -> Floats:
    """n / (n - 1), for the degree of freedom that a stratum's mean takes; 1 for a single unit."""
    return units / np.maximum(units - 1, 1)


@dataclass(frozen=True)
class SamplingDesign:
    """Of the rows used."""

    rows: int
    cases: int
    """The rows, or with frequency weights their sum."""
    kish: float
    """Kish's effective n: what unequal sampling weights leave of the cases."""
    weight_kind: Literal["sampling", "precision", "frequency"] | None = None
    lightest: float = 1.0
    heaviest: float = 1.0
    """Relative to the mean weight."""
    clusters: int | None = None
    imputations: int = 1
    requested: Errors = "classical"
    """The option `errors`."""
    strata: Strata | None = None

    @property
    def units(self) -> int:
        """The number of independent units."""
        return self.clusters or self.cases

    @property
    def df(self) -> int:
        """The design's degrees of freedom: the units less the strata."""
        return self.units - (len(self.strata) if self.strata else 1)

    @property
    def corrections(self) -> Floats:
        """Each stratum's `centring_correction`. A design without strata has one."""
        return centring_correction(self.strata.units if self.strata else np.array([self.units]))

    def strata_of(self, rows: Rows) -> Ints:
        """Each row's position in `corrections`."""
        if self.strata is None or rows.strata is None:
            return np.zeros(len(rows.index), np.int64)
        return self.strata.numbers.searchsorted(rows.strata)

    def error_df(self, parameters: int) -> int:
        """Of the tests in a model with so many parameters."""
        return self.df + 1 - parameters

    @property
    def imputed(self) -> bool:
        return self.imputations > 1

    @property
    def is_complex(self) -> bool:
        """Whether this is other than a simple random sample."""
        return self.weight_kind == "sampling" or self.clusters is not None or bool(self.strata)

    @property
    def errors(self) -> Literal["model", "design", "robust", "newey_west"]:
        """Where standard errors and tests come from. `variance` has a rule for each."""
        if self.is_complex:
            return "design"
        return "model" if self.requested == "classical" else self.requested

    @property
    def lags(self) -> int:
        """How many rows apart Newey-West errors may be correlated, by their rule of 1994."""
        return math.floor(4 * (self.cases / 100) ** (2 / 9))

    @property
    def has_effective_n(self) -> bool:
        """Whether criteria and sums of squares count fewer cases than there are."""
        return self.is_complex or self.imputed
