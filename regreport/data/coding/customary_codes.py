"""The numbers that questionnaires usually give to non-answers, such as 9, 99 and -1."""

import re
from collections.abc import Collection, Iterable
from itertools import pairwise

_CUSTOMARY = re.compile(r"-[1-9]|[789]|-?(9+[5-9]|8+8|7+7|6+6|55+5)(\.9+|\.25)?|-100")


def is_customary_code(number: float) -> bool:
    """Whether it is one that questionnaires give to non-answers, such as 9, 98, 999 or -1."""
    return bool(_CUSTOMARY.fullmatch(f"{number:.12g}"))


def is_negative_code(number: float) -> bool:
    """Some surveys number their reasons for a gap from -1 down to about -15."""
    return is_customary_code(number) or (number.is_integer() and number >= -15)


def is_bipolar(numbers: Collection[float], low: float) -> bool:
    """Whether the numbers from `low` up are a scale such as -2 to 2."""
    high = max(number for number in numbers if number < 7 or not is_customary_code(number))
    whole_side = all(number in numbers for number in range(int(low), 0))
    balanced = low + high == 0 or (low + high == 1 and low < -1)
    return whole_side and balanced and -5 <= low < 0 < high <= 5


def inner_codes(codes: Iterable[float]) -> list[float]:
    """A questionnaire's codes in order, without customary ones that it sets apart at either end."""
    ordered = sorted(codes)
    plain = [code for code in ordered if not is_customary_code(code)]
    if len(plain) < 2:
        return ordered
    step = min(after - before for before, after in pairwise(plain))
    low, high = plain[0], plain[-1]
    while high + step in ordered and high + step > high:  # a huge number absorbs the step
        high += step
    low = min((code for code in ordered if code < 0 and is_bipolar(ordered, code)), default=low)
    while low - step in ordered and low - step < low and (low > step or low < -9):
        low -= step
    return [code for code in ordered if min(low, plain[0]) <= code <= high]
