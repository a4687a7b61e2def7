"""Dates and durations in SPSS, Stata and SAS files: numbers that only their format explains."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from regreport.data.dataset import Column

_DAY = 86_400
_SAS_DATES = (
    r"DATE|DAY|DOWNAME|JUL(?:DAY|IAN)|MON(?:NAME|TH|YY)|QTRR?|WEEK(?:DAT[EX]|DAY|[UVW])|YEAR"
    r"|WORDDAT[EX]|YYMON|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(?:[BE]|IS)8601DA"
    r"|NLDATE[A-Z]*|EURDF(?:DD|DE|MY|WDX|WKX)|MINGUO|NENGO"
)
_SAS_DATETIMES = (
    r"DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)|(?:[BE]|IS)8601D[NTXZ]"
    r"|NLDATM[A-Z]*|EURDFDT"
)
_SAS_TIMES = r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|(?:[BE]|IS)8601(?:TM|[LT]Z)|NLTIM(?:E|AP)"

# Each format's pattern, whether it shows a time without a date, and what the number counts.
_SPSS = (
    (r"[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR", False, "seconds"),
    (r"[DM]?TIME", True, "seconds"),
)
_SAS = (
    (_SAS_DATES, False, "days"),
    (_SAS_DATETIMES, False, "seconds"),
    (_SAS_TIMES, True, "seconds"),
)
_STATA = (
    (r"%-?t[cC](?:[Hh]{2}|MM|mm|SS|ss?|[AaPp]\.?[Mm]|[:._])+", True, "milliseconds"),
    (r"%-?t[cC].*", False, "milliseconds"),
    (r"%-?t?d.*", False, "days"),
    (r"%-?tw.*", False, "weeks"),
    (r"%-?tm.*", False, "months"),
    (r"%-?tq.*", False, "quarters"),
    (r"%-?th.*", False, "halves"),
)
_FORMATS = {"sav": _SPSS, "por": _SPSS, "sas7bdat": _SAS, "xport": _SAS, "dta": _STATA}
_POSSIBLE = np.array(["1583-01-01", "10000-01-01"], "M8[s]").astype(float)
_LONGEST_DURATION = 10 * 365 * _DAY


def format_name(display: str | None) -> str:
    """A SAS or SPSS format without its width and decimals: $AREA6. is $AREA."""
    return re.sub(r"\d*(?:\.\d*)?$", "", display or "").upper()


def with_dates(
    form: str, display: str | None, column: Column, numbers: pd.Series
) -> tuple[Column, pd.Series]:
    """A numeric column as its format says: dates, seconds, or the numbers as they are.

    Among dates, a missing code, a labelled code and an impossible date are empty.
    """
    name = (display or "") if form == "dta" else format_name(display)
    found = next((rest for pattern, *rest in _FORMATS[form] if re.fullmatch(pattern, name)), None)
    if found is None:
        return column, numbers
    is_time, unit = found
    values = numbers.to_numpy(float, na_value=np.nan)
    is_code = np.isin(values, list(column.value_labels))
    for low, high in column.missing_ranges:
        is_code |= (values >= low) & (values <= high)
    seconds = _seconds(np.where(is_code | (np.abs(values) > 1e15), np.nan, values), str(unit))
    # A time's format may also show the clock of a whole date.
    if is_time and not pd.Series(seconds).median() > _LONGEST_DURATION:
        return replace(column, duration=True), pd.Series(np.where(is_code, values, seconds))

    origin = "1582-10-14" if _FORMATS[form] is _SPSS else "1960-01-01"
    seconds = seconds + np.datetime64(origin, "s").astype(float)
    seconds[(seconds < _POSSIBLE[0]) | (seconds >= _POSSIBLE[1])] = np.nan
    dates = (seconds * 1_000).round().astype("M8[ms]").astype("M8[us]")
    return replace(column, value_labels={}, missing_ranges=()), pd.Series(dates)


def _seconds(values: np.ndarray, unit: str) -> np.ndarray:
    """Since the origin, which for Stata's calendar periods is the start of 1960."""
    if unit == "milliseconds":
        return values / 1_000
    if unit in ("seconds", "days"):
        return values * (_DAY if unit == "days" else 1)
    if unit == "weeks":  # Stata's year has exactly 52, and the last is longer
        return _seconds(values // 52 * 12, "months") + values % 52 * 7 * _DAY
    months = values * {"months": 1, "quarters": 3, "halves": 6}[unit]
    known = np.abs(months) < 1e6
    starts = np.datetime64("1960-01") + np.where(known, months, 0).astype("m8[M]")
    return np.where(known, (starts - np.datetime64("1960-01-01", "s")).astype(float), np.nan)
