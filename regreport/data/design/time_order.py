"""The order in time of the rows that a design uses: by a column of dates, or else as filed."""

import re
import warnings
from contextlib import suppress
from typing import NamedTuple

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from regreport.arrays import Ints
from regreport.data.design.coded import Design

GLANCE = 200
LEAST_DATED = 0.9
_DATE_LIKE = re.compile(r"\d.*\W\d\d|\d{4}(\W\d|\W?[QW]\d)|^[A-Za-z]{3,9}[ -]\d\d(\d\d)?$")
# Spreadsheets write these, and pandas does not guess them.
_UNGUESSED = ("%m/%d/%y", "%d/%m/%y", "%d.%m.%y", "%d-%b-%y", "%b-%y", "%b %Y", "%B %Y")
# Only the order matters, so a quarter may be read as a month, and a week as a day of the year.
_PERIODS = ("%YQ%m", "%Y Q%m", "%Y-Q%m", "%Y-W%j")


class TimeOrder(NamedTuple):
    column: str | None = None
    """The dates that give it, or None for the order of the file."""
    positions: Ints | None = None
    """Of the rows used, earliest first; None if they are in order already."""


def time_order(design: Design) -> TimeOrder:
    """By the first column of dates that varies. Ties, and rows with no date, keep their order."""
    dataset = design.dataset
    top = next(dataset.map("Looking for dates", list(dataset.columns), _top))
    kinds = top.dtypes.to_dict()
    for name in dataset.columns:
        if kinds[name].kind in "fiub" or as_dates(top[name].dropna()) is None:
            continue
        dates = as_dates(design.column(name))
        if dates is not None and dates.nunique() > 1:
            dates = dates.ffill().bfill()
            ordered = dates.is_monotonic_increasing
            return TimeOrder(name, None if ordered else dates.argsort(kind="stable").to_numpy())
    return TimeOrder()


def _top(block: pd.DataFrame) -> pd.DataFrame:
    return block.head(GLANCE)


def as_dates(column: pd.Series) -> pd.Series | None:
    """None unless nearly all the cells are dates."""
    if pd.api.types.is_numeric_dtype(column) or not column.notna().any():
        return None
    readings = [column] if column.dtype.kind == "M" else _readings(column.astype("string"))
    # Where day and month could be either way round, the reading that follows the file is meant.
    best = max(readings, key=lambda dates: (dates.count(), _in_order(dates)), default=None)
    return best if best is not None and best.notna().mean() >= LEAST_DATED else None


def _readings(texts: pd.Series) -> list[pd.Series]:
    """The text under each format that its first cells suggest."""
    firsts = map(str.strip, texts.dropna().head(5))
    if not (examples := [text for text in firsts if _DATE_LIKE.search(text)]):
        return []
    texts = texts.str.strip()
    with warnings.catch_warnings(action="ignore"):  # pandas warns if a date defies `dayfirst`
        formats = [guess_datetime_format(t, dayfirst=d) for d in (False, True) for t in examples]
    readings = []
    for format in dict.fromkeys([*formats, *_UNGUESSED, *_PERIODS]):
        if format and "%y" in format.lower() and not format.startswith(("%Y-%d", "%Y/%d")):
            with suppress(ValueError):
                readings.append(pd.to_datetime(texts, format=format, errors="coerce", utc=True))
    return readings


def _in_order(dates: pd.Series) -> bool:
    known = dates.dropna()
    return known.is_monotonic_increasing or known.is_monotonic_decreasing
