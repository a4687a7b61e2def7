"""Points for a scatter plot, each the mean of several neighbouring cases."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints

GRID = 36
"""A group that spans less than this part of both axes is not split further."""


def grouped_points(points: Floats, units: Ints, min_base: int) -> tuple[Floats, list[int]]:
    """The means of groups that each hold at least `min_base` units, and their numbers of rows.

    `points` are (rows, 2), and `units` say whose each row is. Each group is cut across its longer
    side, as near to the middle as leaves enough units in both halves.
    """
    spans = np.ptp(points, axis=0)
    scaled = points / np.where(spans > 0, spans, 1)
    waiting, groups = [np.arange(len(points))], []
    while waiting:
        rows = waiting.pop()
        halves = _halves(scaled[rows], units[rows], min_base)
        waiting += [rows[half] for half in halves]
        groups += [] if halves else [rows]
    return np.array([points[rows].mean(axis=0) for rows in groups]), [len(own) for own in groups]


def _halves(points: Floats, units: Ints, min_base: int) -> list[Ints]:
    sides = np.ptp(points, axis=0)
    if sides.max() < 1 / GRID or len(points) < 2 * min_base:
        return []
    along = points[:, sides.argmax()]
    order = np.argsort(along, kind="stable")
    first = _rows_needed(units[order], min_base)
    last = len(order) - _rows_needed(units[order[::-1]], min_base)
    middle = int(np.count_nonzero(along < along.min() + sides.max() / 2))
    return np.split(order, [min(max(middle, first), last)]) if first <= last else []


def _rows_needed(units: Ints, min_base: int) -> int:
    """From the start, to take in `min_base` different units."""
    if len(set(units[:min_base].tolist())) == min_base:
        return min_base
    new = np.flatnonzero(~pd.Index(units).duplicated())
    return int(new[min_base - 1]) + 1 if len(new) >= min_base else len(units)
