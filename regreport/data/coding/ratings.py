"""Which columns of bare numbers are ratings, and on what scale.

A rating is told from a count by its shape and the company it keeps: a count thins out towards its
largest value, while ratings come in batteries that end on the same number.
"""

from collections import Counter
from collections.abc import Collection, Mapping

_FEWEST_ROWS = 10

Points = Mapping[float, int]
"""Rows by score."""


def could_be_rating(points: Points) -> bool:
    """Whether the numbers fill much of 0 to 10, or of a scale that is balanced about 0."""
    if len(points) < 2 or len(points) > 11 or not all(map(float.is_integer, points)):
        return False
    low, high = min(points), max(points)
    if sum(points.values()) < _FEWEST_ROWS or high > 10:
        return False
    if low < 0:
        return low >= -5 and abs(low + high) <= 1 and len(points) >= max(3, 0.7 * (high - low))
    if high - low == 1:
        return high <= 2
    rated = [point for point in points if point]
    return len(points) >= 3 and high >= 3 and len(rated) >= min(5, 0.7 * (high - min(rated) + 1))


def thins_out(points: Points) -> bool:
    """As a count does. So may a rating on which 1 means "agree"."""
    high = max(points)
    rated = {point: rows for point, rows in points.items() if point}
    total = sum(rated.values())
    mean = sum(point * rows for point, rows in rated.items()) / total
    low_mean = mean < 0.45 * (high + 1) + 0.1
    return min(points) >= 0 and high > 2 and low_mean and points[high] < 0.5 * total / high


def looks_like_rating(points: Points) -> bool:
    """By its own shape alone."""
    if not could_be_rating(points) or min(points) > max(2, max(points) - 5):
        return False
    return not thins_out(points) or (min(points) == 1 and max(points) in (4, 5, 7))


def find_ratings(
    columns: Mapping[str, Points], counts: Collection[str], response: str
) -> dict[str, tuple[float, float]]:
    """The ends of each rating among the columns. `counts` are those that are named as counts."""
    shapes = {name: points for name, points in columns.items() if could_be_rating(points)}
    thinning = {name for name, points in shapes.items() if thins_out(points)}
    tops = Counter(max(p) for n, p in shapes.items() if n not in thinning and n not in counts)
    from_one = Counter(max(p) for n, p in shapes.items() if min(p) == 1 and n not in counts)
    usual = max(tops, key=lambda high: (high > 2, tops[high], high), default=0.0)

    ends = {}
    for name, points in shapes.items():
        low, top = min(points), max(points)
        if low < 0:
            ends[name] = (-max(-low, top), max(-low, top))
            continue
        # Nobody may have chosen an end. The rest of the battery shows where it is.
        high = top
        if high > 2 and 0 < usual - high <= (2 if usual >= 9 else 1):
            high = usual
        elif high == 8 or (high == 9 and tops[high] < 3):
            high = 10.0
        peers = max(tops[high], tops[top])
        if name not in thinning:
            is_rating = name not in counts or peers > 1
        elif name in counts:
            is_rating = False
        elif low < 1:
            is_rating = top == 10 and peers > 1
        else:
            is_rating = peers > 1 or (top in (4, 5, 7, 10) and from_one[top] > 2)
        if is_rating:
            ends[name] = (min(low, 1.0), high)

    drivers = [name for name, (_, high) in ends.items() if high == 10 and name != response]
    if any(ends[name][0] == 0 for name in drivers):
        ends |= dict.fromkeys(drivers, (0.0, 10.0))
    return ends
