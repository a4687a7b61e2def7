"""Simulated responses for given predictors, made from their factor and not from rows."""

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.factor import triangulate
from regreport.stats.linear.space import Family


def with_responses(
    predictors: Floats, signals: Floats, noise: Floats, n: float, random: np.random.Generator
) -> Floats:
    """Triangles of the predictors and each of B responses: a signal plus normal noise.

    `signals` is (B, columns), each the triangle of `predictors` times coefficients. Rotating the
    rows leaves normal noise as it was, so each column's direction gets one normal draw, and all
    the other directions add up to one chi-square.
    """
    count, columns = signals.shape
    triangles = np.zeros((count, columns + 1, columns + 1))
    triangles[:, :-1, :-1] = predictors
    triangles[:, :-1, -1] = signals + noise[:, None] * random.standard_normal(signals.shape)
    triangles[:, -1, -1] = noise * np.sqrt(random.chisquare(n - columns, count))
    return triangles


def both_families(triangles: Floats, widths: Ints, forced: Bools, n: float) -> list[Family]:
    """With an intercept and without, from triangles whose first column is the constant."""
    return [
        Family.of(triangles[:, 1:, 1:], widths, forced, n, True),
        Family.of(triangulate(triangles[:, :, 1:]), widths, forced, n, False),
    ]
