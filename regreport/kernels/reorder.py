"""Factors with their columns in another order, eight at a time.

A lane factor is an n by n block of vectors that holds, free of square roots, R'R = U'DU: D on the
diagonal and the unit triangle U above it. The response is last, so D's last entry is the SSE.
"""

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.lanes import LANES, inner, load, splat, store


def term_starts(widths: Ints) -> Ints:
    """Each term's first column, and then the response's."""
    starts = np.zeros(len(widths) + 1, np.int64)
    np.cumsum(widths, out=starts[1:])
    return starts


def column_order(widths: Ints, terms: Ints) -> Ints:
    """The columns of all the terms in the given order, and then the response."""
    moved = term_starts(widths)[terms] - term_starts(widths[terms])[:-1]
    return np.append(np.repeat(moved, widths[terms]), 0) + np.arange(widths.sum() + 1)


def whitened(triangles: Floats, widths: Ints) -> Floats:
    """The same models, in one triangle or a stack, with each wide term's columns orthonormal."""
    turned = np.array(triangles, np.float64, order="C")
    starts = term_starts(widths)
    for term in np.flatnonzero(widths > 1):
        first, stop = starts[term : term + 2]
        turned[..., :stop, first:stop] = np.linalg.qr(turned[..., :stop, first:stop]).Q
    return turned


def contiguous(array: np.ndarray, dtype: type) -> np.ndarray:
    """The array in the one layout that kernels are compiled for, so that none is recompiled."""
    return np.require(array, dtype, ["C", "W", "A", "E"])


@inner
def orthogonalise(work: Floats, triangles: Floats, owners: Ints, columns: Ints) -> None:
    """Start `work` with the lane factor of `triangles[owners[lane]][:, columns[lane]]`.

    Modified Gram-Schmidt, whose triangle is as accurate as Householder's. It uses the next n²
    vectors as scratch.
    """
    n = triangles.shape[1]
    for lane in range(LANES):
        for j in range(n):
            owner, column = owners[lane], columns[lane, j]
            for i in range(n):
                work[(n + j) * n + i, lane] = triangles[owner, i, column] if i <= column else 0.0
    for k in range(n):
        pivot = (n + k) * n
        inverse = splat(0.0)
        for j in range(k, n):
            other = (n + j) * n
            product = splat(0.0)
            for i in range(n):
                product += load(work, pivot + i) * load(work, other + i)
            if j == k:
                inverse = 1.0 / product
            else:
                product *= inverse
                for i in range(n):
                    store(work, other + i, load(work, other + i) - product * load(work, pivot + i))
            store(work, k * n + j, product)
