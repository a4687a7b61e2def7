"""Lengths of time, such as 0:04:31 and 2 days 00:04:31, which are read as seconds."""

import re
from collections.abc import Iterable

from regreport.data.sources.spelling import GAPS, NEVER_ANSWERS, spell

DURATION = r"^(?:(-?\d{1,6}) days?,? )?([-+]?)(\d{1,7}):([0-5]\d):([0-5]\d)(?:[.,](\d{1,9}))?$"
"""All three parts are needed, because 4:31 may be hours and minutes, or minutes and seconds."""

_DURATION = re.compile(DURATION, re.ASCII)


def in_seconds(text: str) -> str:
    """A duration as a numeral without a decimal mark, which every convention reads alike."""
    found = _DURATION.match(text)
    assert found is not None
    days, sign, hours, minutes, seconds, fraction = found.groups("")
    whole = 3_600 * int(hours) + 60 * int(minutes) + int(seconds)
    nanoseconds = int(f"{sign}{whole}{fraction:0<9}") + int(days or 0) * 86_400 * 10**9
    return f"{nanoseconds}e-9"


def are_durations(cells: Iterable[object]) -> bool:
    """Whether a column's first cells show it to hold durations. The first other figure ends it."""
    durations = words = 0
    for cell in cells:
        text = (spell(cell) or "").strip()
        if _DURATION.match(text):
            durations += 1
        elif text not in NEVER_ANSWERS and text.lower() not in GAPS:
            words += 1
            if words > durations + 3 or re.search("[1-9]", text):
                return False
    return durations > words
