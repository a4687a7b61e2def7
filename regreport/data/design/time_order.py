"""The order in time of the rows that a design uses: by a column of dates, or else as filed."""

from typing import NamedTuple

import pandas as pd

from regreport.arrays import Ints
from regreport.data.design.coded import Design
from regreport.data.ordering import holds_dates, times_of

GLANCE = 200
LEAST_DATED = 0.9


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
        if kinds[name].kind in "fiub" or not holds_dates(top[name]):
            continue
        times = pd.Series(times_of(design.column(name)))
        if times.notna().mean() >= LEAST_DATED and times.nunique() > 1:
            times = times.ffill().bfill()
            ordered = times.is_monotonic_increasing
            return TimeOrder(name, None if ordered else times.argsort(kind="stable").to_numpy())
    return TimeOrder()


def _top(block: pd.DataFrame) -> pd.DataFrame:
    return block.head(GLANCE)
