"""Numbers that lie apart from the rest of their column, and the log odds that they are codes.

A column's core is the numbers that are taken to be answers. A number beyond it starts at the odds
of an ordinary outlier, and each sign of a code adds a fixed amount. The amounts were set on
simulated surveys and on the data sets that come with R.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from regreport.data.coding.customary_codes import is_bipolar, is_customary_code, is_negative_code
from regreport.data.coding.ratings import looks_like_rating

IN_DOUBT = -3.0
"""At these odds or below, a number is an answer and is given no more thought."""

_OUTLIER, _POSSIBLE, _LIKELY = -5.0, -1.0, 1.0
# What each sign adds to the log odds.
_BESIDE_RATING, _FAR_FROM_RATING = 3, 2
_LABELLED, _ZERO, _ZERO_AMONG_AMOUNTS = 6, 2, 4
_DIGIT, _DIGIT_APART, _TWO_DIGITS, _MORE_DIGITS = 1, 2, 5, 6  # of a customary code
_REPEATED, _PILE_AMONG_AMOUNTS = 3, 6
_PLAUSIBLE_AMOUNT, _LONE_ROW = -3, -1

_MOST_UNUSUAL_CODES = 4
_SURELY_CORE = 7
"""Of a tail's distinct numbers, so many of the innermost are taken to be answers."""


def codes_apart(
    rows: Mapping[float, int], labelled: Collection[float], *, count: bool
) -> dict[float, float]:
    """The odds for each number that lies beyond a gap, given the rows that hold each number.

    A `count` is known to be no rating.
    """
    ordered = sorted(rows)
    plain = [n for n in ordered if not is_customary_code(n) or 0 < n < 10] or ordered
    unbroken = all(after - before == 1 for before, after in pairwise(ordered))
    if len(ordered) < 3 or (unbroken and ordered[0] >= 0 and ordered[-1] <= 10):
        return {}
    middle = ordered.index(plain[(len(plain) - 1) // 2])
    column = _Distribution(rows, sum(rows.values()), labelled, len(plain) > 15, count)
    core = [number for number in ordered[: middle + 1] if number >= plain[0]]
    odds = dict(column.walk(core, ordered[middle + 1 :]))
    core = [number for number in ordered[middle:] if odds.get(number, IN_DOUBT) <= IN_DOUBT]
    return odds | dict(column.walk(core[::-1], ordered[:middle][::-1]))


def amounts_apart(
    lowest: Mapping[float, int], highest: Mapping[float, int], total: int
) -> dict[float, float]:
    """The same for a column of which only the two tails have been counted."""
    odds: dict[float, float] = {}
    column = _Distribution({**lowest, **highest}, total, (), amount=True, count=True)
    tails = sorted(lowest, reverse=True), sorted(highest)
    for outward, other in (tails, tails[::-1]):
        if len(outward) > _SURELY_CORE and other and round(outward[-1], 2) == outward[-1]:
            far_end = next((n for n in other[::-1] if not is_customary_code(n)), other[0])
            odds |= column.walk([far_end, *outward[:_SURELY_CORE]], outward[_SURELY_CORE:])
    return odds


@dataclass(frozen=True)
class _Distribution:
    """A column's numbers. Its core is a list of those that are answers, from far end to edge."""

    rows: Mapping[float, int]
    total: int
    labelled: Collection[float]
    amount: bool
    count: bool

    def walk(self, core: list[float], outward: Sequence[float]) -> Iterator[tuple[float, float]]:
        """Each outward number's odds. They join the core until one is in doubt; then all are."""
        least = _OUTLIER
        for place, number in enumerate(outward):
            outer = outward[place:]
            odds = max(least, self._negative_odds(outer, core))
            if len(core) > 1 and (least > IN_DOUBT or self._is_apart(outer, core)):
                odds = max(odds, self._odds(outer, core))
            if odds > _OUTLIER:
                yield number, odds
            if odds > IN_DOUBT:
                least = odds
            else:
                core.append(number)

    def _is_rating(self, core: Sequence[float]) -> bool:
        points = {number: self.rows[number] for number in core}
        return not (self.amount or self.count) and looks_like_rating(points)

    def _rows_with(self, numbers: Iterable[float]) -> int:
        return sum(self.rows[number] for number in numbers)

    def _negative_odds(self, outer: Sequence[float], core: Sequence[float]) -> float:
        """Below a column that is otherwise never negative, a code needs no gap."""
        rows, low, top = self.rows, core[-1], core[0]
        if outer[0] >= 0 or low < 0 or not all(map(is_negative_code, outer)):
            return _OUTLIER
        if not self.amount and any(is_bipolar([*outer, *core], end) for end in outer):
            return _OUTLIER
        # A difference would thin out on both sides, and not stop short at a scale's top.
        stops_short = top in (4, 5, 7, 10) and (low > 0 or 2 * rows[top] >= rows[low])
        if (self.count and not self.amount) or (stops_short and self._is_rating(core)):
            return _LIKELY
        pile, near = max(rows[n] for n in outer), sorted(rows[n] for n in core[-5:])
        percent_or_large = top == 100 or top >= 200 or (93 < top < 100 and pile > 4)
        if low >= 5 or (self.amount and percent_or_large):
            if pile > 1:
                return _LIKELY
            return _POSSIBLE if low >= 5 and is_customary_code(outer[0]) else _OUTLIER
        if self.amount and pile > 2 * near[len(near) // 2] + 3 * math.sqrt(near[-1]):
            return _LIKELY
        # Many zeros and few negatives show that 0 is the floor.
        many_zeros = low == 0 and rows[low] >= max(20, *near, max(rows.values()) / 2)
        return _POSSIBLE if many_zeros and 4 * rows[outer[0]] < rows[low] else _OUTLIER

    def _is_apart(self, outer: Sequence[float], core: Sequence[float]) -> bool:
        """Whether a gap sets these off that the core's own tail would hardly leave."""
        number = outer[0]
        gap = abs(number - core[-1])
        if number in self.labelled:
            return gap > _step(core) or (abs(number) > 10 and is_customary_code(number))
        if gap <= max(1.001 * _step(core), abs(core[-1] - core[0]) / 6):
            return False
        if _is_rating_point(outer, core) or not self._may_be_codes(outer, core):
            return False
        counts, beyond = [self.rows[n] for n in core], self._rows_with(outer)
        surprise = _surprise(number, beyond, core, counts)
        # A long tail is short in logarithms.
        if not self._is_rating(core) and number > core[-1] and min(core) >= 0:
            logs = [math.log1p(n) for n in core]
            surprise = min(surprise, _surprise(math.log1p(number), beyond, logs, counts))
        return surprise >= (2 if is_customary_code(number) else 5)

    def _may_be_codes(self, outer: Sequence[float], core: Sequence[float]) -> bool:
        """Numbers that no questionnaire would choose must be whole and few, and far off or rare."""
        number, top = outer[0], max(core[0], core[-1])
        unusual = [n for n in outer if not (is_customary_code(n) or n in self.labelled or n == 0)]
        if not unusual:
            return True
        rows = self._rows_with(unusual)
        starts_a_tail = (
            0 < number < 10 and number not in unusual and self._rows_with(outer) < 5 * rows
        )
        if starts_a_tail or not all(map(float.is_integer, unusual)):
            return False
        skipped_code = unusual == [number] and number < 2 * top  # as 6 is in 1, 2, 3, 4, 6
        few = len(unusual) <= 2 and (rows <= max(2, self.total / 20) or skipped_code)
        rare = few and self._is_rating(core) and (len(core) > 3 or rows <= 2)
        far = len(unusual) <= _MOST_UNUSUAL_CODES and _is_far(number, core) and len(core) > 3
        return rare or far

    def _odds(self, outer: Sequence[float], core: Sequence[float]) -> float:
        number, beyond, rating = outer[0], self._rows_with(outer), self._is_rating(core)
        rows, far = self.rows[number], _is_far(number, core)
        odds = _OUTLIER + _BESIDE_RATING if rating else _OUTLIER
        odds += _LABELLED if number in self.labelled else 0
        if number == 0:
            odds += _ZERO_AMONG_AMOUNTS if self.amount and rows > 1 else _ZERO
        elif is_customary_code(number) and 0 < number < 10:
            odds += _DIGIT_APART if rating or far else _DIGIT
        elif is_customary_code(number) and (number > 0 or min(core) >= 0 or number < -9):
            odds += _TWO_DIGITS if abs(number) < 100 else _MORE_DIGITS
        if not far:  # an age of 88, or a score of 99, is nothing strange
            plausible = self.amount and abs(number) < 100 and rows < 3
            return odds + _PLAUSIBLE_AMOUNT if plausible else odds
        if rows >= 2 and beyond >= max(3, self.total / 1000):
            # Among many different amounts, equal values far out are no accident.
            piled = self.amount and 4 * rows >= self.rows[core[-1]]
            return odds + (_PILE_AMONG_AMOUNTS if piled else _REPEATED)
        if rating:
            return odds + _FAR_FROM_RATING
        return odds + _LONE_ROW if beyond == 1 else odds


def _is_rating_point(outer: Sequence[float], core: Sequence[float]) -> bool:
    """Whether the nearest may lie on the core's own scale, past points that nobody chose."""
    number, top = outer[0], max(core[0], core[-1])
    runs_to_ten = top >= 8 or (top >= 6 and 10 in outer)
    return top <= 10 and (1 <= number <= 5 or (0 <= number <= 10 and runs_to_ten))


def _is_far(number: float, core: Sequence[float]) -> bool:
    """Whether the gap is wider than all the core."""
    return abs(number - core[-1]) > 1.2 * abs(core[-1] - core[0])


def _step(core: Sequence[float]) -> float:
    return max(abs(after - before) for before, after in pairwise(core[-3:]))


def _surprise(number: float, beyond: int, core: Sequence[float], counts: Sequence[int]) -> float:
    """Minus the log of the chance of such a gap, if the tail is exponential."""
    start, earliest = len(core) - 1, 1 if len(core) > 3 else 0
    while start > earliest and sum(counts[start + 1 :]) < 10:
        start -= 1
    tail = list(zip(core[start + 1 :], counts[start + 1 :], strict=True))
    excess = sum(abs(n - core[start]) * rows for n, rows in tail) / sum(rows for _, rows in tail)
    return beyond * (abs(number - core[-1]) - _step(core)) / max(excess, 1e-300)
