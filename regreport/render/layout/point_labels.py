"""Places a label near each point so that it covers no other label and no point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

POINT_RADIUS = 5.5
_GAP = 1.5
# Right, left, above and below come first: those read most easily as belonging to the point.
_ANGLES = np.radians([0, 180, 270, 90, 315, 45, 225, 135, *(22.5 + 45 * np.arange(8))])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_ALONG = np.linspace(0.15, 0.9, 10)

Rectangle = tuple[float, float, float, float]
"""The centre's x and y, half the width and half the height."""


class LabelPlace(NamedTuple):
    """A label's centre, and where a line from its point ends if it is not right beside it."""

    x: float
    y: float
    leader: tuple[float, float] | None


def place_labels(
    points: Sequence[tuple[float, float]],
    sizes: Sequence[tuple[float, float]],
    area: tuple[float, float],
    taken: Sequence[Rectangle],
    guides: NDArray[np.float64],
    reach: float,
) -> list[LabelPlace | None]:
    """The best free place within `reach` of each point, or None where there is none.

    `sizes` has each label's width and height; points beyond the last size get no label. No label
    covers a `taken` rectangle, and one avoids the `guides` rectangles if it can. Unless `reach`
    spans the area, no leader line runs through a label.
    """
    spots = np.array(points, dtype=float).reshape(-1, 2)
    boxes = np.vstack(
        [np.hstack([spots, np.full_like(spots, POINT_RADIUS - _GAP)]), np.reshape(taken, (-1, 4))]
    )
    leaders = np.empty((0, 4))
    distances = np.linalg.norm(spots[: len(sizes), None] - spots, axis=2)
    crowding = (1 / (distances + 20)).sum(axis=1)
    rings = np.arange(POINT_RADIUS + 2, reach, 9)

    places: list[LabelPlace | None] = [None] * len(sizes)
    for index in np.argsort(-crowding, kind="stable"):
        spot, half = spots[index], np.array(sizes[index]) / 2
        for first in range(0, len(rings), 6):
            radii = np.repeat(rings[first : first + 6], len(_DIRECTIONS))
            directions = np.resize(_DIRECTIONS, (len(radii), 2))
            ends = spot + radii[:, None] * directions
            centres = ends + half * directions / np.abs(directions).max(axis=1, keepdims=True)
            inside = ((centres >= half) & (centres <= area - half)).all(axis=1)
            free = np.flatnonzero(inside & (_hits(centres, half + _GAP, boxes) == 0))
            if len(free):
                break
        else:
            continue
        ends, centres, radii = ends[free], centres[free], radii[free]
        paths = spot + _ALONG[:, None, None] * (ends - spot)
        others = np.delete(boxes, index, axis=0)
        crossings = _hits(paths.reshape(-1, 2), np.zeros(2), others).reshape(len(_ALONG), -1)
        # A label that is as near to another point as to its own needs a line to be understood.
        unclear = _hits(centres, half + 5, others[: len(spots) - 1]) > 0
        cost = radii + 12 * crossings.sum(axis=0) + 14 * unclear + 28 * _hits(centres, half, guides)
        struck = _hits(paths.reshape(-1, 2), np.zeros(2), boxes[len(spots) :])
        tangled = struck.reshape(len(_ALONG), -1).any(axis=0) | (_hits(centres, half, leaders) > 0)
        best = int(np.lexsort((cost, tangled))[0])
        if tangled[best] and reach < area[0]:
            continue
        boxes = np.vstack([boxes, [*centres[best], *half]])
        apart = radii[best] > rings[0]
        if apart:
            leaders = np.vstack([leaders, np.hstack([paths[:, best], np.ones((len(_ALONG), 2))])])
        leader = (float(ends[best, 0]), float(ends[best, 1])) if apart else None
        places[index] = LabelPlace(float(centres[best, 0]), float(centres[best, 1]), leader)
    return places


def _hits(
    centres: NDArray[np.float64], half: NDArray[np.float64], boxes: NDArray[np.float64]
) -> NDArray[np.intp]:
    """How many of the boxes each box of this half size overlaps."""
    across = np.abs(centres[:, :1] - boxes[:, 0]) < half[0] + boxes[:, 2]
    down = np.abs(centres[:, 1:] - boxes[:, 1]) < half[1] + boxes[:, 3]
    return (across & down).sum(axis=1)
