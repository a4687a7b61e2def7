"""The score test of proportional odds: that a slope is the same at every cut."""

from collections.abc import Callable, Iterator

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.stats.likelihood.comparisons import above_cuts, cut_derivatives


def score_tests(
    columns: Floats,
    levels: Ints,
    weights: Floats,
    coefficients: Floats,
    freed: list[Ints],
    totals: Callable[[Floats], Floats] | None,
) -> Iterator[tuple[float, int, float]]:
    """Chi-square, its df, and the df that it is referred to, for each set of columns in `freed`.

    The larger model gives those columns a slope at each cut. With `totals`, which sums scores
    within independent units, the test has Rao and Scott's correction.
    """
    cuts, size = len(coefficients) - len(columns), len(columns) + 1
    values = np.vstack([np.ones(len(weights)), columns])
    by_cut = cut_derivatives(columns, levels, coefficients) * weights
    score = (by_cut @ values.T).ravel()
    information = _expected_information(values, weights, above_cuts(columns, coefficients))
    if totals is not None:
        units = np.vstack([totals(values * derivative) for derivative in by_cut])
        spread = units @ units.T
    # Coefficients are by cut and then by column. The fitted model moves these combinations.
    unit = np.eye(cuts * size).reshape(cuts, size, -1)
    fitted = np.vstack([unit[:, 0], unit[:, 1:].sum(axis=0)])
    regression = np.linalg.solve(fitted @ information @ fitted.T, fitted @ information)
    for own in freed:
        added = unit[1:, own + 1].reshape(-1, cuts * size)
        efficient = added - added @ regression.T @ fitted
        variances, axes = np.linalg.eigh(efficient @ information @ efficient.T)
        kept = variances > 1e-10 * variances[-1]
        whitened = (axes[:, kept] / np.sqrt(variances[kept])).T @ efficient
        chi_square, df = float(np.sum((whitened @ score) ** 2)), len(whitened)
        if totals is None:
            yield chi_square, df, df
        else:
            effects = whitened @ spread @ whitened.T
            yield chi_square * df / effects.trace(), df, effects.trace() ** 2 / np.sum(effects**2)


def _expected_information(values: Floats, weights: Floats, above: Floats) -> Floats:
    """Of the model with its own coefficients at each cut. Only neighbouring cuts are linked."""
    cuts, size = len(above), len(values)
    chances = np.maximum(-np.diff(above, axis=0, prepend=1, append=0), 1e-300)
    density, blocks = above * (1 - above), np.zeros((cuts, size, cuts, size))
    for cut in range(cuts):
        own = density[cut] ** 2 * (1 / chances[cut] + 1 / chances[cut + 1])
        blocks[cut, :, cut] = values * (weights * own) @ values.T
        if cut:
            shared = -density[cut] * density[cut - 1] / chances[cut]
            blocks[cut, :, cut - 1] = blocks[cut - 1, :, cut] = (
                values * (weights * shared) @ values.T
            )
    return blocks.reshape(cuts * size, -1)
