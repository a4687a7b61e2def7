"""Rows reduce to their means and a triangular factor; factors of blocks merge."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.jit import kernel

TILE_ROWS = 128


@dataclass(frozen=True)
class Factor:
    """`root.T @ root` is the weighted cross-product of the columns about their `means`."""

    root: Floats
    means: Floats
    weight: float

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> Self:
        """Reduce a (columns, rows) array without forming its cross-product."""
        # Centre on the median of the first rows, so that a large offset costs no precision.
        leading = np.sort(values[:, :33], axis=1)
        origin = leading[:, leading.shape[1] // 2].copy()
        scales = np.ones(values.shape[1]) if weights is None else np.sqrt(weights)
        root = _reflect_rows(np.require(values, np.float64, ["C", "W"]), origin, scales)
        weight = values.shape[1] if weights is None else weights.sum()
        return cls(root[1:, 1:].copy(), origin + root[0, 1:] / root[0, 0], float(weight))

    def merged(self, other: "Factor") -> "Factor":
        """The factor of both sets of rows."""
        weight = self.weight + other.weight
        share = other.weight / weight
        gap = other.means - self.means
        stacked = np.vstack([self.root, other.root, gap * math.sqrt(self.weight * share)])
        return Factor(triangulate(stacked), self.means + gap * share, weight)

    def scaled(self, multiple: float) -> Self:
        """As if every weight were multiplied by this."""
        return replace(self, root=self.root * math.sqrt(multiple), weight=self.weight * multiple)

    def take(self, columns: Ints) -> "Factor":
        """The factor of these columns, in this order."""
        size = len(self.means)
        if len(columns) == size and (columns % size == np.arange(size)).all():
            return self
        return Factor(triangulate(self.root[:, columns]), self.means[columns], self.weight)

    def with_constant(self) -> Floats:
        """The triangle of a column of ones and then these columns."""
        first = math.sqrt(self.weight) * np.append(1.0, self.means)
        return np.vstack([first, np.pad(self.root, ((0, 0), (1, 0)))])

    def about(self, *, means: bool) -> Floats:
        """The triangle about the means, as with an intercept, or else about zero."""
        if means:
            return self.root
        return triangulate(self.with_constant()[:, 1:])


def triangulate(matrices: Floats) -> Floats:
    """The triangular factor of a matrix that is at least as tall as wide, or of a stack."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


@kernel(fastmath={"reassoc", "contract"})
def _reflect_rows(values: Floats, origin: Floats, scales: Floats) -> Floats:
    """Householder QR of `scales * [1, values - origin]`, one cache-sized tile of rows at a time.

    The triangle so far sits on top of each tile, so column j's reflector is (u0, tile[j]) and
    touches only row j of the triangle.
    """
    size, rows = values.shape[0] + 1, values.shape[1]
    root = np.zeros((size, size))
    tile = np.zeros((size, TILE_ROWS))
    for start in range(0, rows, TILE_ROWS):
        count = min(TILE_ROWS, rows - start)
        scale = scales[start : start + count]
        for i in range(count):
            tile[0, i] = scale[i]
        for j in range(1, size):
            source, shift = values[j - 1, start : start + count], origin[j - 1]
            for i in range(count):
                tile[j, i] = (source[i] - shift) * scale[i]
        for j in range(size):
            pivot = tile[j]
            squares = 0.0
            for i in range(count):
                squares += pivot[i] * pivot[i]
            if squares < 1e-290:  # nothing left to reflect, and the reciprocal would overflow
                continue
            diagonal = -math.copysign(math.sqrt(root[j, j] ** 2 + squares), root[j, j])
            head = root[j, j] - diagonal
            root[j, j] = diagonal
            reciprocal = -1.0 / (diagonal * head)
            for later in range(j + 1, size):
                column = tile[later]
                product = 0.0
                for i in range(count):
                    product += pivot[i] * column[i]
                step = (product + head * root[j, later]) * reciprocal
                root[j, later] -= step * head
                for i in range(count):
                    column[i] -= step * pivot[i]
    return root
