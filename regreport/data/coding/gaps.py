"""Numbers that lie apart from the rest of their column, and the odds that they are no answers.

The odds are natural logarithms, and they add up: each sign of a code adds a fixed amount to the
odds against, which are those of an ordinary outlier. The amounts were set on simulated surveys
and on the data sets that come with R.
"""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from regreport.data.coding.ratings import looks_like_rating

IN_DOUBT = -3.0
"""At these odds or below, a number is an answer and is given no more thought."""

_OUTLIER = -5.0
_MOST_ODD_CODES = 4
_SURELY_CORE = 7
"""Of a tail's distinct numbers, so many of the innermost are taken to be answers."""
_CUSTOMARY = re.compile(r"-[1-9]|[789]|-?(9+[5-9]|8+8|7+7|6+6|55+5)(\.9+|\.25)?|-100")


def is_customary_code(number: float) -> bool:
    """Whether it is one that questionnaires give to non-answers, such as 9, 98, 999 or -1."""
    return bool(_CUSTOMARY.fullmatch(f"{number:.12g}"))


def _is_bipolar(numbers: Collection[float], low: float) -> bool:
    """Whether the numbers from `low` up are a scale such as -2 to 2."""
    high = max(number for number in numbers if number < 7 or not is_customary_code(number))
    whole_side = all(number in numbers for number in range(int(low), 0))
    return whole_side and -5 <= low < 0 < high <= 5 and low + high in ((0, 1) if low < -1 else (0,))


def inner_codes(codes: Iterable[float]) -> list[float]:
    """A questionnaire's codes in order, without customary ones that it sets apart at either end."""
    ordered = sorted(codes)
    plain = [code for code in ordered if not is_customary_code(code)]
    if len(plain) < 2:
        return ordered
    step = min(after - before for before, after in pairwise(plain))
    low, high = plain[0], plain[-1]
    while high + step in ordered:
        high += step
    low = min((code for code in ordered if code < 0 and _is_bipolar(ordered, code)), default=low)
    while 0 != low - step in ordered and (low > step or low < -9):
        low -= step
    return [code for code in ordered if min(low, plain[0]) <= code <= high]


def codes_apart(
    rows: Mapping[float, int], labelled: Collection[float], *, count: bool
) -> dict[float, float]:
    """The odds for each number that lies beyond a gap, given the rows that hold each number.

    A `count` is known to be no rating.
    """
    ordered = sorted(rows)
    plain = [n for n in ordered if not is_customary_code(n) or 0 < n < 10] or ordered
    if len(ordered) < 3:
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
        if len(outward) > _SURELY_CORE and other:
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
        """Take numbers into the core until one is in doubt. Those beyond it are in doubt too."""
        least = None
        for place, number in enumerate(outward):
            outer = outward[place:]
            found = [least, self._negative_odds(outer, core)]
            if len(core) > 1 and (least is not None or self._is_apart(outer, core)):
                found.append(self._odds(outer, core))
            odds = max((each for each in found if each is not None), default=_OUTLIER)
            if odds > _OUTLIER:
                yield number, odds
            if odds > IN_DOUBT:
                least = odds
            else:
                core.append(number)

    def _is_rating(self, core: Sequence[float]) -> bool:
        points = {number: self.rows[number] for number in core}
        return not (self.amount or self.count) and looks_like_rating(points)

    def _held(self, numbers: Iterable[float]) -> int:
        return sum(self.rows[number] for number in numbers)

    def _negative_odds(self, outer: Sequence[float], core: Sequence[float]) -> float | None:
        """Below a column that is otherwise never negative, a code needs no gap."""
        edge, top = core[-1], core[0]
        if not outer[0] < 0 <= edge or not all(map(_is_negative_code, outer)):
            return None
        if not self.amount and any(_is_bipolar([*outer, *core], low) for low in outer):
            return None
        rows, most = self.rows, max(self.rows[number] for number in outer)
        near = sorted(rows[number] for number in core[-5:])
        # A difference would thin out on both sides, and not stop short at a scale's top.
        if top in (4, 5, 7, 10) and self._is_rating(core) and (edge or 2 * rows[top] >= rows[edge]):
            return 1.0
        if edge >= 5 or (
            self.amount and (top == 100 or top >= 200 or (93 < top < 100 and most > 4))
        ):
            return 1.0 if most > 1 else -1.0 if edge >= 5 and is_customary_code(outer[0]) else None
        if self.amount and most >= 3 and most > 2 * near[len(near) // 2] + 3 * math.sqrt(near[-1]):
            return 1.0
        floor = edge == 0 and rows[edge] >= 20 and 4 * rows[outer[0]] < rows[edge] == near[-1]
        return -1.0 if floor and rows[edge] >= max(rows.values()) / 2 else None

    def _is_apart(self, outer: Sequence[float], core: Sequence[float]) -> bool:
        """Whether a gap sets these off that the core's own tail would hardly leave."""
        number, top = outer[0], max(core[0], core[-1])
        gap, rating = abs(number - core[-1]), self._is_rating(core)
        if number in self.labelled:
            return gap > _step(core) or (abs(number) > 10 and is_customary_code(number))
        if gap <= max(1.001 * _step(core), abs(core[-1] - core[0]) / 6):
            return False
        to_ten = 8 <= top <= 10 or (top >= 6 and 10 in outer)
        if top <= 10 and (1 <= number <= 5 or (0 <= number <= 10 and to_ten)):
            return False
        # Numbers that no questionnaire would choose must be few, and far off or rare.
        odd = [n for n in outer if not (is_customary_code(n) or n in self.labelled or n == 0)]
        few = self._held(odd) <= max(2, self.total / 20) or (odd == [number] and number < 10)
        rare = rating and len(odd) <= 2 and few and (len(core) > 3 or self._held(odd) <= 2)
        far = len(odd) <= _MOST_ODD_CODES and _is_far(number, core) and len(core) > 3
        if (
            odd
            and 0 < number < 10
            and number not in odd
            and self._held(outer) < 5 * self._held(odd)
        ):
            return False
        if odd and not (all(map(float.is_integer, odd)) and (rare or far)):
            return False
        counts, beyond = [self.rows[n] for n in core], self._held(outer)
        surprise = _surprise(number, beyond, core, counts)
        if not rating and number > core[-1] and core[0] >= 0:  # a long tail is short in logarithms
            logs = [math.log1p(n) for n in core]
            surprise = min(surprise, _surprise(math.log1p(number), beyond, logs, counts))
        return surprise >= (2 if is_customary_code(number) else 5)

    def _odds(self, outer: Sequence[float], core: Sequence[float]) -> float:
        number, beyond, rating = outer[0], self._held(outer), self._is_rating(core)
        odds = _OUTLIER + 3 * rating + 6 * (number in self.labelled)
        if 0 < number < 10:
            odds += is_customary_code(number) * (1 + (rating or _is_far(number, core)))
        elif number == 0:
            odds += 2
        elif is_customary_code(number) and (number > 0 or min(core) >= 0 or number < -9):
            odds += 5 if abs(number) < 100 else 6
        if not _is_far(number, core):
            # An age of 88, or a score of 99, is nothing strange.
            return odds - 3 * (self.amount and abs(number) < 100 and self.rows[number] < 3)
        if self.rows[number] >= 2 and beyond >= max(3, self.total / 1000):
            # Among many different amounts, equal values far out are no accident.
            return odds + (6 if self.amount and 4 * self.rows[number] >= self.rows[core[-1]] else 3)
        return odds + (2 if rating else -(beyond == 1))


def _is_negative_code(number: float) -> bool:
    return is_customary_code(number) or (number.is_integer() and number >= -15)


def _is_far(number: float, core: Sequence[float]) -> bool:
    """Whether the gap is wider than all the core."""
    return abs(number - core[-1]) > 1.2 * abs(core[-1] - core[0])


def _step(core: Sequence[float]) -> float:
    return max(abs(after - before) for before, after in pairwise(core[-3:]))


def _surprise(number: float, beyond: int, core: Sequence[float], counts: Sequence[int]) -> float:
    """Minus the log of the chance of such a gap, if the tail is exponential."""
    start = len(core) - 1
    while start > (len(core) > 3) and sum(counts[start + 1 :]) < 10:
        start -= 1
    tail = list(zip(core[start + 1 :], counts[start + 1 :], strict=True))
    excess = sum(abs(n - core[start]) * rows for n, rows in tail) / sum(rows for _, rows in tail)
    return beyond * (abs(number - core[-1]) - _step(core)) / max(excess, 1e-300)
