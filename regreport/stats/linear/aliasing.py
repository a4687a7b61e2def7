"""Which columns are, to rounding, exact functions of others."""

from collections.abc import Sequence

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.factor import Factor

# The tolerance allows for values saved to 15 digits, and for rounding in the factorisation.
ROUNDING = 32 * np.finfo(float).eps


def dependent_columns(factor: Factor, *, intercept: bool) -> Ints:
    """The columns that earlier ones, and any intercept, reproduce to within their rounding.

    A column's rounding follows its size about zero, so the rule is free of units and offsets.
    Only the first one listed is certain, because the factor's later rows are then inaccurate.
    """
    root = _unit_root(factor, intercept)
    diagonal = np.abs(np.diagonal(root))
    usable = np.argmin(np.append(diagonal, 0) > ROUNDING)
    inverse = np.linalg.inv(root[:usable, :usable])
    # Column j of the inverse is the combination that leaves a residual of unit length.
    lost = np.flatnonzero(~(ROUNDING * np.abs(inverse).sum(axis=0) < 1))
    return np.append(lost, np.arange(usable, len(root)))


def constant_columns(factor: Factor, *, intercept: bool) -> Bools:
    """Columns that do not vary or, without an intercept, that are all zero."""
    return np.linalg.norm(_unit_root(factor, intercept), axis=0) <= ROUNDING


def sources_of(factor: Factor, basis: Sequence[int], column: int, *, intercept: bool) -> list[int]:
    """Those of the independent `basis` columns that a dependent column is made of."""
    part = factor.take(np.array([*basis, column]))
    root = _unit_root(part, intercept)
    if not basis:
        return []
    shares = np.abs(np.linalg.solve(root[:-1, :-1], root[:-1, -1]))
    shares *= np.linalg.norm(root[:, :-1], axis=0)
    return [
        source for source, share in zip(basis, shares, strict=True) if share > 1e-6 * shares.max()
    ]


def correlation_matrix(root: Floats) -> Floats:
    """From a centred factor. A constant column, possible without an intercept, gives NaN."""
    with np.errstate(invalid="ignore"):
        unit = root / np.linalg.norm(root, axis=0)
    matrix = np.clip(unit.T @ unit, -1, 1)
    np.fill_diagonal(matrix, 1)
    return matrix


def _unit_root(factor: Factor, intercept: bool) -> Floats:
    """The triangle in units of each column's size about zero."""
    sizes = np.sqrt((factor.root**2).sum(axis=0) + factor.weight * factor.means**2)
    return factor.about(means=intercept) / np.where(sizes > 0, sizes, 1)
