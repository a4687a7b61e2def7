"""Dates that are written as text."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.sources.spelling import matches

DATE = (
    r"^(?:\d{1,4}[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]\d{1,4}|[A-Za-z]{3,9} \d\d?, \d{4})"
    r"(?:[ T]\d.*)?$"
)
_DAYS = (
    *(day + year for day in ("%d/%m/", "%m/%d/", "%d.%m.", "%d-%b-") for year in ("%Y", "%y")),
    *("%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_FORMATS = ("ISO8601", "%Y/%m/%d %I:%M:%S %p", *(day + time for day in _DAYS for time in _TIMES))
_GOOGLE_CLOCK = r"(?i)(:\d\d)[ \x{202f}]([ap])\.? ?m\.?(?: [A-Z]{2,5}(?:[-+][\d:]+)?)?$"
"""Google Forms writes 4:49:53 p. m. GMT-6. The time is kept as it was on the clock."""
IMPOSSIBLE = "impossible"
"""Counted beside the formats: the cells that only look like dates, such as 2024-02-30."""
_DATES_TRIED = 10


def date_formats(words: pa.Array, counts: np.ndarray) -> Counter[str]:
    """The formats that fit every possible date among the words, each with the number of cells."""
    if not len(words) or not matches(words, DATE).all():
        return Counter()
    possible, is_no_code = _possible(words), matches(words, "[1-8]")
    if not len(possible):  # such as 0000-00-00, which says nothing against any format
        impossible = {IMPOSSIBLE: int(counts[is_no_code].sum())}
        return Counter(dict.fromkeys(_FORMATS, int(counts.sum())) | impossible)
    first = possible[0].as_py()
    unread = {
        form: to_dates(words, form).isna()
        for form in _FORMATS
        if form.startswith(("ISO", "%Y")) == bool(re.match(r"\d{4}", first))
        and (form == "ISO8601" or form.count(":") == first.count(":"))
        and to_dates(possible[:1], form).notna().all()
    }
    candidates = [form for form in unread if not len(_possible(words.filter(unread[form])))]
    found = Counter(dict.fromkeys(candidates, int(counts.sum())))
    if candidates:
        found[IMPOSSIBLE] = int(counts[is_no_code & unread[candidates[0]]].sum())
    return found


def _possible(words: pa.Array) -> pa.Array:
    """Those of the first few that are a date in some format, at whatever time of day."""
    first = words[:_DATES_TRIED]
    days = pc.replace_substring_regex(first, r"[ T]\d\d?[:.]\d\d.*", "")
    return first.filter(to_dates(days, "mixed").notna())


def to_dates(texts: pa.Array, form: str) -> pd.DatetimeIndex:
    texts = pc.replace_substring_regex(texts, _GOOGLE_CLOCK, r"\1 \2M")
    dates = pd.to_datetime(texts.to_pylist(), format=form, errors="coerce", utc=True)
    return dates.tz_localize(None).as_unit("us")
