"""Curves and logs: from a variable's values to its columns in the model."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regreport.arrays import Floats
from regreport.spec import Transform

FEWEST_VALUES: dict[Transform, int] = {"log": 3, "quadratic": 3, "spline": 4}
FEWEST_FOR_FIVE_KNOTS = 20
# Harrell's quantiles for a restricted cubic spline.
_FOUR_KNOTS, _FIVE_KNOTS = (0.05, 0.35, 0.65, 0.95), (0.05, 0.275, 0.5, 0.725, 0.95)
LINEAR = "linear"


@dataclass(frozen=True)
class Basis:
    """A transform with the state that it took from the data, so that new data are coded alike."""

    kind: Transform
    knots: tuple[float, ...] = ()
    """A spline's knots, or a quadratic's centre."""
    parts: tuple[str, ...] = ()
    """What a curve's columns are called. The linear one holds the values as they are."""
    mixing: tuple[tuple[float, ...], ...] = ()
    """Each of a spline's bends as a weighted sum of Harrell's columns."""

    @classmethod
    def of(cls, kind: Transform, values: Floats, weights: Floats | None = None) -> Self:
        """From values with no gaps, of which `FEWEST_VALUES` must differ.

        A curve's columns are made uncorrelated, so that they raise no alarm of collinearity.
        """
        if kind == "log":
            return cls(kind)
        weights = np.ones(len(values)) if weights is None else weights
        weights = weights / weights.sum()
        if kind == "quadratic":
            mean = weights @ values
            variance, third = (weights @ (values - mean) ** power for power in (2, 3))
            centre = _rounded(mean + third / variance / 2, math.sqrt(variance))
            return cls(kind, (centre,), (LINEAR, "square"))
        distinct = np.unique(values)
        places = _FOUR_KNOTS if len(distinct) < FEWEST_FOR_FIVE_KNOTS else _FIVE_KNOTS
        bends = (f"bend {number}" for number in range(1, len(places) - 1))
        exact = np.quantile(distinct, places)
        knots = tuple(_rounded(knot, np.diff(exact).min()) for knot in exact)
        spline = cls(kind, knots, (LINEAR, *bends))
        columns = spline._harrell(values)
        root = np.linalg.qr((columns.T - columns @ weights) * np.sqrt(weights)[:, None]).R
        mixing = np.linalg.inv(root / root.diagonal()[:, None]).T
        return replace(spline, mixing=tuple(map(tuple, mixing[1:].tolist())))

    def columns(self, values: Floats) -> Floats:
        """(columns, rows), with NaN where a value is missing."""
        if self.kind == "log":
            return np.log(values)[None]
        if self.kind == "quadratic":
            made = {"square": (values - self.knots[0]) ** 2}
        else:
            bends = np.array(self.mixing) @ self._harrell(values)
            made = {f"bend {number}": bend for number, bend in enumerate(bends, 1)}
        return np.array([values if part == LINEAR else made[part] for part in self.parts])

    def _harrell(self, values: Floats) -> Floats:
        """Harrell's columns of a natural cubic spline, which is straight beyond its end knots."""
        knots = np.array(self.knots)[:, None]
        cubes, span = np.maximum(values - knots, 0) ** 3, knots[-1] - knots[0]
        reach = (knots[-1] - knots[:-2]) / (knots[-1] - knots[-2])
        bends = (cubes[:-2] - reach * cubes[-2] + (reach - 1) * cubes[-1]) / span**2
        return np.vstack([values - knots[0], bends])


def _rounded(value: float, unit: float) -> float:
    """To the second digit of `unit`, so that a report can state it exactly."""
    return round(float(value), 1 - math.floor(math.log10(unit))) + 0.0
