"""Splits what is too long or too wide into parts: rows over slides, or a table's columns."""

import math
from bisect import bisect_left
from collections.abc import Sequence


def paginate(sizes: Sequence[float], room: float) -> list[range]:
    """The fewest runs of items that fit in `room`, about equally full, as ranges of positions."""

    def fill(limit: float) -> list[range]:
        starts, used = [0], 0.0
        for index, size in enumerate(sizes):
            if used and used + size > limit:
                starts.append(index)
                used = 0
            used += size
        return [*map(range, starts, [*starts[1:], len(sizes)])]

    fullest = fill(room)
    if len(fullest) == 1:
        return fullest
    limits = range(math.floor(room) + 1)
    tightest = bisect_left(limits, True, key=lambda limit: len(fill(limit)) == len(fullest))
    return fill(min(tightest, room))


def split_columns(widths: Sequence[float], stub: int, room: float) -> list[list[int]]:
    """The columns in each part of a wide table. Every part repeats the first `stub` columns."""
    runs = paginate(widths[stub:], room - sum(widths[:stub]))
    return [[*range(stub), *(stub + column for column in run)] for run in runs]
