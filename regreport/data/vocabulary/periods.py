"""Dates and periods as people write them: 2025-03-14, Q2 2017, März 2025, Welle 2."""

import datetime
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from regreport.data.names import name_words
from regreport.data.vocabulary.folding import folded, unaccented
from regreport.data.vocabulary.headings import name_kind
from regreport.data.vocabulary.lexicon import sequences, word_list

Unit = Literal["day", "week", "month", "quarter", "half", "year", "wave"]

YEARS = range(1800, 2200)
"""The numbers that may be years."""

_MOST_PARTS: dict[Unit, int] = {
    "week": 53, "month": 12, "quarter": 4, "half": 2, "year": 0, "wave": 999,
}  # fmt: skip
_CLOCK = re.compile(
    r"(?:^|,? (?:at |um |à |- )?|(?<=\d)[t:])"
    r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?"
    r" ?(?:[a-z]{1,4}|[a-z]+/[a-z_/]+)? ?(?:([-+])(\d\d?):?(\d\d)?)?( \d{4})?$",
    re.IGNORECASE,
)
_OTHER_CLOCK = re.compile(r"(?<=\d{2})(,? (?:à |um )?\d\d?)[.h](\d\d)(?:\.\d\d)?(?= ?[A-Za-z]*$)")
"""Such as 14.30 and 14h30, which are times only after a date."""
_EAST_ASIAN_DATE = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일])?")
_TOKEN = re.compile(r"[a-z]+|[0-9]+")
_IN_DIGITS = re.compile(r"[0-9]+([-/.]) ?[0-9]+(\1 ?[0-9]+)?\.?|[0-9]+")
_DATE_LIKE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?\.?[- ]?[^\W\d]{3,10}\.?[- ,]*\d{4}"
)
_LONGEST = 40


class Moment(NamedTuple):
    """A day, or a numbered period. Those of one unit sort in order of time."""

    unit: Unit
    year: int
    """0 where it is not given."""
    part: int = 0
    """The number of the week, quarter or other period. Of a day it is the month."""
    day: int = 0


def split_clock(text: str) -> tuple[str, float]:
    """The text before any time of day, and that time in seconds from midnight in UTC."""
    if " " in text and ":" not in text and (date := _DATE_LIKE.match(text)):
        text = date[0] + _OTHER_CLOCK.sub(r"\1:\2", text)[date.end() :]
    if ":" not in text or (clock := _CLOCK.search(text)) is None:
        return text, 0.0
    hour, minute, second, half, sign, zone_hours, zone_minutes, year = clock.groups()
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    zone = (60 * int(zone_hours or 0) + int(zone_minutes or 0)) * (-1 if sign == "-" else 1)
    day = text[: clock.start()] + (year or "")  # as in "Mar 03 10:00:00 UTC 2025"
    return day, 60 * (60 * hours + int(minute) - zone) + float(second or 0)


def is_date(text: str) -> bool:
    """Whether it is a day or a time of day, or at least starts like a date in any language."""
    day = split_clock(text)[0]
    moment = _moment(day, False)
    return not day or (moment.unit == "day" if moment else bool(_DATE_LIKE.match(day)))


def readings(labels: Sequence[str]) -> list[list[Moment | None]]:
    """Each label's moment, or None where it is not of the commonest unit.

    There are two readings if day and month could be either way round, the likelier first. One
    that is plainly less likely is not given.
    """
    if len(labels) > 1 and all(map(_is_two_years, labels)):
        return [[None] * len(labels)]
    month_first, day_first = ([_moment(text, way) for text in labels] for way in (False, True))
    found = [month_first]
    if month_first != day_first:
        found = _likely([month_first, day_first], labels)
    units = Counter(moment.unit for moment in found[0] if moment)
    usual = max(units, key=units.__getitem__, default=None)
    return [[own if own and own.unit == usual else None for own in each] for each in found]


def moments(labels: Collection[str]) -> list[Moment] | None:
    """None unless all are periods of one unit."""
    if not labels or not all(_moment(label, False) for label in labels):
        return None
    found = [moment for moment in readings(list(labels))[0] if moment]
    return found if len(found) == len(labels) else None


def is_period(name: str, values: Collection[float | str]) -> bool:
    """Whether a column of these values plainly says when each row was collected."""
    # Names such as week1 and week2 are a measure that was repeated.
    named = name_kind(name) == "period" and not any(map(str.isdigit, name))
    if texts := [split_clock(value)[0] for value in values if isinstance(value, str)]:
        found = moments(texts) or []
        spelled = all(len(max(_TOKEN.findall(t.lower()), key=len, default="")) > 2 for t in texts)
        return bool(found) and (
            named or all(own.year or (own.unit == "wave" and spelled) for own in found)
        )
    whole = all(isinstance(value, float) and value.is_integer() for value in values)
    return named and whole and (unit_named(name) != "year" or are_years(values))


def are_years(values: Collection[float | str]) -> bool:
    return bool(len(values)) and all(value in YEARS for value in values)


def is_time_name(name: str) -> bool:
    return name_kind(name) == "period" or folded(name) in word_list("periods", "time_names")


def unit_named(name: str) -> Unit | None:
    """The period that a column such as "Survey month" is named after."""
    words = name_words(unaccented(name)) if name_kind(name) == "period" else []
    return next(filter(None, map(_units().get, reversed(words))), None)


def stage(label: str) -> int | None:
    """The place of a label such as "Pre", "Follow-up" or "Third" in a study."""
    return _steps("stages").get(folded(label)) or _steps("ordinals").get(folded(label))


@cache
def _steps(key: str) -> dict[str, int]:
    ladders = sequences("periods", key)
    return {word: n for ladder in ladders for n, step in enumerate(ladder, 1) for word in step}


@cache
def _months() -> dict[str, int]:
    starts = {
        (name[:end], n) for name, n in _steps("months").items() for end in range(3, len(name) + 1)
    }
    uses = Counter(start for start, _ in starts)
    return {start: month for start, month in starts if uses[start] == 1}


@cache
def _units() -> dict[str, Unit]:
    return {word: unit for unit in _MOST_PARTS for word in word_list("periods", unit)}


@lru_cache(maxsize=8192)
def _moment(label: str, day_first: bool) -> Moment | None:
    if len(label) > _LONGEST:
        return None
    if date := _EAST_ASIAN_DATE.fullmatch(label):
        return _in_digits([part for part in date.groups() if part], day_first)
    text = unaccented(label.replace("'", " ").replace("’", " ")).lower().strip()
    if iso := re.fullmatch(r"([0-9]{4})-?w([0-9]{2})", text):
        return _numbered("week", iso[1], iso[2])
    fillers = word_list("periods", "fillers")
    spelled = [token for token in _TOKEN.findall(text) if token not in fillers]
    tokens = [str(_steps("ordinals").get(token, token)) for token in spelled]
    numbers = [token for token in tokens if token.isdigit()]
    words = [token for token in tokens if not token.isdigit()]
    if not words:
        if tokens != spelled:  # IV/2024 is a quarter in Germany, and a month in Poland
            part, year = min(numbers, key=len), max(numbers, key=len)
            return _numbered("wave", year, part) if len(numbers) == 2 and len(year) == 4 else None
        if re.fullmatch(r"[0-9]{4}\.[0-9]", text):  # a quarter, January, or October cut short
            return None
        return _in_digits(numbers, day_first) if _IN_DIGITS.fullmatch(text) else None
    if all(word in _months() for word in words):
        month = _months()[words[0]]
        if len(words) == 1 and len(numbers) == 2:
            day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
            return _day(year, month, int(day))
        # Several months, as in "Jan-Mar 2025", are a wave that is known by its first.
        return _dated("month" if len(words) == 1 else "wave", numbers, month)
    if len(words) > 1:
        return None
    if season := _steps("seasons").get(words[0]):
        return _dated("wave", numbers[:1], season)  # "Winter 2024/25" is of its first year
    if (unit := _units().get(words[0])) is None:
        return None
    if len(numbers) == 1 and unit in ("quarter", "half") and len(numbers[0]) in (3, 5):
        numbers = [numbers[0][0], numbers[0][1:]]  # Q42015
    if len(numbers) != 2:
        return _numbered(unit, "", numbers[0]) if len(numbers) == 1 else None
    first, second = numbers
    year_first = len(first) == 4 or (len(second) != 4 and tokens[0] == first and len(first) == 2)
    return _numbered(unit, *((first, second) if year_first else (second, first)))


def _is_two_years(label: str) -> bool:
    """As 2011/12 may be."""
    years = re.fullmatch(r"[0-9]{2}([0-9]{2})[-/]([0-9]{2})", label)
    return years is not None and (int(years[1]) + 1) % 100 == int(years[2])


def _year(digits: str) -> int | None:
    if len(digits) == 2:
        return int(digits) + (2000 if int(digits) < 70 else 1900)
    return int(digits) if len(digits) == 4 and int(digits) in YEARS else None


def _numbered(unit: Unit, year: str, part: str) -> Moment | None:
    if (known := _year(year) if year else 0) is None or int(part) > _MOST_PARTS[unit]:
        return None
    return Moment(unit, known, int(part)) if int(part) or unit == "wave" else None


def _dated(unit: Unit, numbers: Sequence[str], part: int) -> Moment | None:
    return _numbered(unit, "".join(numbers), str(part)) if len(numbers) < 2 else None


def _day(year: str, month: int, day: int) -> Moment | None:
    try:
        date = datetime.date(_year(year) or 0, month, day)
    except (ValueError, OverflowError):
        return None
    return Moment("day", date.year, month, day)


def _in_digits(numbers: Sequence[str], day_first: bool) -> Moment | None:
    """The other order of day and month is taken where only that one gives a date."""
    if len(numbers) == 1 and len(digits := numbers[0]) in (6, 8):
        numbers = [digits[:4], *filter(None, (digits[4:6], digits[6:]))]
    match numbers:
        case [year] if len(year) == 4:
            return Moment("year", int(year)) if _year(year) else None
        case [first, second] if 4 in (len(first), len(second)):
            return _numbered("month", *sorted((first, second), key=len, reverse=True))
        case [year, month, day] if len(year) == 4:
            return _day(year, int(month), int(day))
        case [first, second, year]:
            one, other = (int(second), int(first)) if day_first else (int(first), int(second))
            return _day(year, one, other) or _day(year, other, one)
    return None


def _likely(both: list[list[Moment | None]], labels: Sequence[str]) -> list[list[Moment | None]]:
    """Of the readings with the month first and with the day first."""
    firsts = (re.match(r"\s*([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2", label) for label in labels)
    pairs = [(int(found[1]), int(found[3])) for found in firsts if found]
    votes = [sum(pair[place] > 12 for pair in pairs) for place in (1, 0)]
    if votes[0] == votes[1]:  # the first of each month
        votes = [all(pair[place] == 1 for pair in pairs) for place in (1, 0)]
    if votes[0] == votes[1]:  # where dates are written with dots, the day comes first
        votes = [0, all("." in label for label in labels)]
    if votes[0] != votes[1]:
        return [both[votes[1] > votes[0]]]

    def span(reading: Sequence[Moment | None]) -> int:
        days = [372 * own.year + 31 * own.part + own.day for own in reading if own]
        return max(days) - min(days)

    return sorted(both, key=span)
