"""The order in which people expect waves and other labels."""

import re
from collections.abc import Collection, Mapping
from itertools import takewhile
from typing import TypeVar

Key = TypeVar("Key")

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_PARTS = (
    {name[:length]: month for month, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}
    | {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
    | {str(number).zfill(width): number for number in range(1, 54) for width in (1, 2)}
)
_GAP = r"[-\s/.,'’_]*"
_YEAR = r"(?:fy)?(?P<year>\d{4}|\d\d)"
_NAME = r"(?P<part>[a-z]{3,9})"
_DAY = r"(?P<day>\d\d?)"
_FORMATS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<part>[1-4])[qh]{_GAP}{_YEAR}",
        rf"(?:[qhtw]|wave |week |quarter )(?P<part>\d\d?)(?!\d){_GAP}{_YEAR}",
        rf"[qh](?P<part>[1-4]){_YEAR}",
        rf"{_NAME}(?:{_GAP}{_YEAR})?",
        rf"{_YEAR}{_GAP}{_NAME}",
        r"(?P<part>\d\d?)[-/.](?P<year>\d{4})",
        r"(?P<year>\d{4})[-/. ]?[qhmw](?P<part>\d\d?)",
        rf"{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}",
        rf"{_NAME} {_DAY},? {_YEAR}",
        rf"(?P<part>0?[1-9]|1[0-2])/{_DAY}/{_YEAR}",
        rf"{_DAY}[-/.](?P<part>\d\d?)[-/.]{_YEAR}",
    )
]


def natural_order(labels: Mapping[Key, str]) -> list[Key]:
    """The keys by their labels: in time if all are periods, else with 2 before 10."""
    folded = {key: label.casefold() for key, label in labels.items()}
    for pattern in _FORMATS:
        times = {key: time for key, text in folded.items() if (time := _time(pattern, text))}
        if len(times) == len(labels):
            return sorted(times, key=lambda key: (times[key], folded[key]))
    return sorted(folded, key=lambda key: (_natural(folded[key]), folded[key]))


def in_time_order(labels: Collection[str]) -> list[float] | None:
    """A number for each period that rises with time, or None unless all are periods."""
    for pattern in _FORMATS:
        times = list(takewhile(bool, (_time(pattern, label.casefold()) for label in labels)))
        if len(times) == len(labels):
            return [(year * 100 + part) * 100.0 + day for year, part, day in filter(None, times)]
    return None


def _time(pattern: re.Pattern[str], text: str) -> tuple[int, int, int] | None:
    match = pattern.fullmatch(text)
    if match is None or match["part"] not in _PARTS:
        return None
    year = int(match["year"] or 0)
    if year < 100:
        year += 2000 if year < 70 else 1900
    return year, _PARTS[match["part"]], int(match.groupdict().get("day", 0))


def _natural(text: str) -> list[tuple[float, str]]:
    return [
        (float(digits) if digits else float("inf"), letters)
        for digits, letters in re.findall(r"(\d+)|(\D+)", text)
    ]
