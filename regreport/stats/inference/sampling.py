"""The sampling design: how the rows were weighted and clustered, and what follows from that."""

import math
from dataclasses import dataclass
from typing import Literal

Errors = Literal["classical", "robust", "newey_west"]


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

    @property
    def units(self) -> int:
        """The number of independent units, which sets the degrees of freedom."""
        return self.clusters or self.cases

    @property
    def imputed(self) -> bool:
        return self.imputations > 1

    @property
    def is_complex(self) -> bool:
        """Whether this is other than a simple random sample."""
        return self.weight_kind == "sampling" or self.clusters is not None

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
