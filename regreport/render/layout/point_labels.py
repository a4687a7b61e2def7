"""Places a label near each point, where it covers nothing and plainly belongs to that point."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

POINT_RADIUS = 5.5
CLEARANCE = 13
"""A label keeps at least this far from other points: nearly twice as far as from its own."""
LONGEST_LEADER = 75
"""For a name. A number may be anywhere."""
KNOT, LARGEST_KNOT = 9, 8
"""Dots nearer than this cannot be told apart; and how many of them may share a label."""
_GAP = 1.5
_RETRIES = 3
# Right, left, above and below come first: those read most easily as belonging to the point.
_ANGLES = np.radians([0, 180, 270, 90, 315, 45, 225, 135, *(22.5 + 45 * np.arange(8))])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) + 1e-9
_RINGS_AT_ONCE = 8

Rectangle = tuple[float, float, float, float]
"""The centre's x and y, half the width and half the height."""
_Array = NDArray[np.float64]


class LabelPlace(NamedTuple):
    """A label's centre, and where a line from its point ends if it is not right beside it."""

    x: float
    y: float
    leader: tuple[float, float] | None


def knots(
    points: Sequence[tuple[float, float]], among: Sequence[int], guides: Sequence[Rectangle]
) -> list[list[int]]:
    """The positions `among` the points, in groups whose dots overlap the group's first.

    Dots on two sides of a guide stay apart, as they mean different things.
    """

    def overlap(one: tuple[float, float], other: tuple[float, float]) -> bool:
        lines = ((1, y) if wide else (0, x) for x, y, wide, _ in guides)
        parted = any((one[axis] < at) != (other[axis] < at) for axis, at in lines)
        return math.dist(one, other) < KNOT and not parted

    groups: list[list[int]] = []
    for index in among:
        near = (own for own in groups if overlap(points[own[0]], points[index]))
        if group := next((own for own in near if len(own) < LARGEST_KNOT), None):
            group.append(index)
        else:
            groups.append([index])
    return groups


def place_labels(
    points: Sequence[tuple[float, float]],
    sizes: Sequence[tuple[float, float]],
    area: tuple[float, float],
    taken: Sequence[Rectangle],
    guides: Sequence[Rectangle],
    strict: Sequence[bool],
) -> list[LabelPlace | None]:
    """The best free place for each label, or None where there is none.

    `sizes` has each label's width and height; points beyond the last size get no label. No label
    covers a point, a label or a `taken` rectangle. It is a flaw if a line runs through a label or
    another point, or if a label is beside another point. A label that is `strict` may have no
    flaw, and if it has no place the search ends.
    """
    spots = np.array(points, dtype=float).reshape(-1, 2)
    distances = np.linalg.norm(spots[: len(sizes), None] - spots, axis=2)
    order = np.argsort(-(1 / (distances + 20)).sum(axis=1), kind="stable").tolist()
    for _ in range(1 + _RETRIES):
        board = _Board(spots, area, taken, guides)
        places: list[LabelPlace | None] = [None] * len(sizes)
        for index in order:
            places[index] = board.place(index, np.array(sizes[index]) / 2, strict[index])
            if strict[index] and places[index] is None:
                break
        else:
            break
        if index == order[0]:
            break
        order.insert(0, order.pop(order.index(index)))  # the label that was hemmed in goes first
    return places


class _Board:
    """What has been placed so far."""

    def __init__(
        self,
        spots: _Array,
        area: tuple[float, float],
        taken: Sequence[Rectangle],
        guides: Sequence[Rectangle],
    ) -> None:
        self.spots, self.area = spots, np.array(area)
        self.dots = np.hstack([spots, np.full_like(spots, POINT_RADIUS - _GAP)])
        self.texts = np.array(taken, dtype=float).reshape(-1, 4)
        self.guides = np.array(guides, dtype=float).reshape(-1, 4)
        self.leaders = np.empty((0, 4))
        """Each one's start and end."""

    def place(self, index: int, half: _Array, strict: bool) -> LabelPlace | None:
        spot = self.spots[index]
        rings = np.arange(POINT_RADIUS + 2, LONGEST_LEADER if strict else self.area.max(), 9)
        for first in range(0, len(rings), _RINGS_AT_ONCE):
            radii = np.repeat(rings[first : first + _RINGS_AT_ONCE], len(_DIRECTIONS))
            directions = np.resize(_DIRECTIONS, (len(radii), 2))
            ends = spot + radii[:, None] * directions
            centres = ends + half * directions / np.abs(directions).max(axis=1, keepdims=True)
            free = ((centres >= half) & (centres <= self.area - half)).all(axis=1)
            free &= _overlaps(centres, half + _GAP, np.vstack([self.dots, self.texts])) == 0
            if free.any():
                break
        else:
            return None
        ends, centres, radii = ends[free], centres[free], radii[free]
        flaws = self._flaws(index, ends, centres, half)
        best = int(np.argmin(np.round(radii) + 100 * flaws))
        if strict and flaws[best]:
            return None
        self.texts = np.vstack([self.texts, [*centres[best], *half]])
        leader = None
        if radii[best] > rings[0]:
            leader = (float(ends[best, 0]), float(ends[best, 1]))
            self.leaders = np.vstack([self.leaders, [*spot, *leader]])
        return LabelPlace(float(centres[best, 0]), float(centres[best, 1]), leader)

    def _flaws(self, index: int, ends: _Array, centres: _Array, half: _Array) -> NDArray[np.intp]:
        spot, others = self.spots[index], np.delete(self.dots, index, axis=0)
        gaps = np.maximum(np.abs(centres[:, None] - others[:, :2]) - half, 0)
        # The further a label is from its own point, the more readily it is taken for another's.
        clearance = CLEARANCE + np.minimum(np.hypot(*(ends - spot).T) - POINT_RADIUS - 2, 40) / 4
        misleading = (np.hypot(gaps[..., 0], gaps[..., 1]) < clearance[:, None]).sum(axis=1)
        # No line can avoid a point that overlaps its own.
        apart = others[np.abs(others[:, :2] - spot).max(axis=1) > POINT_RADIUS + _GAP]
        lines = np.hstack([np.broadcast_to(spot, ends.shape), ends])
        boxes = np.hstack([centres, np.broadcast_to(half + 1, centres.shape)])
        return (
            misleading
            + _overlaps(centres, half + 1, self.guides)
            + _strikes(lines, np.vstack([apart, self.texts])).sum(axis=1)
            + _strikes(self.leaders, boxes).sum(axis=0)
            + _crossings(lines, self.leaders)
        )


def _overlaps(centres: _Array, half: _Array, boxes: _Array) -> NDArray[np.intp]:
    """How many of the boxes each box of this half size overlaps."""
    across = np.abs(centres[:, :1] - boxes[:, 0]) < half[0] + boxes[:, 2]
    down = np.abs(centres[:, 1:] - boxes[:, 1]) < half[1] + boxes[:, 3]
    return (across & down).sum(axis=1)


def _strikes(lines: _Array, boxes: _Array) -> NDArray[np.bool_]:
    """Whether each line, a row, meets each box: neither axis, nor its normal, separates them."""
    middle, reach = (lines[:, :2] + lines[:, 2:]) / 2, (lines[:, 2:] - lines[:, :2]) / 2
    x, y = middle[:, :1] - boxes[:, 0], middle[:, 1:] - boxes[:, 1]
    dx, dy, wide, tall = reach[:, :1], reach[:, 1:], boxes[:, 2], boxes[:, 3]
    return (
        (np.abs(x) < wide + np.abs(dx))
        & (np.abs(y) < tall + np.abs(dy))
        & (np.abs(x * dy - y * dx) < wide * np.abs(dy) + tall * np.abs(dx))
    )


def _crossings(lines: _Array, others: _Array) -> NDArray[np.intp]:
    """How many of the other lines each line crosses."""

    def parts(these: _Array, those: _Array) -> NDArray[np.bool_]:
        """Whether the ends of each of those lie on opposite sides of each of these."""
        dx, dy = these[:, 2:3] - these[:, :1], these[:, 3:] - these[:, 1:2]
        start, end = (
            dx * (those[:, at + 1] - these[:, 1:2]) - dy * (those[:, at] - these[:, :1])
            for at in (0, 2)
        )
        return start * end < 0

    return (parts(lines, others) & parts(others, lines).T).sum(axis=1)
