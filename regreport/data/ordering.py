"""The order in which people expect periods and other labels."""

import datetime
import re
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.vocabulary.periods import Moment, moments, readings, split_clock

Key = TypeVar("Key")

SECONDS_A_DAY = 86_400
_FIRST_LABELS = 20


def natural_order(labels: Mapping[Key, str]) -> list[Key]:
    """The keys by their labels: in time if all are periods, else with 2 before 10."""
    folded = {key: label.casefold() for key, label in labels.items()}
    if found := moments(folded.values()):
        times = dict(zip(folded, found, strict=True))
        return sorted(times, key=lambda key: (times[key], folded[key]))
    return sorted(folded, key=lambda key: (_natural(folded[key]), folded[key]))


def _natural(text: str) -> list[tuple[float, str]]:
    return [
        (float(digits) if digits else float("inf"), letters)
        for digits, letters in re.findall(r"(\d+)|(\D+)", text)
    ]


def times_of(column: pd.Series) -> Floats:
    """A number for each cell that rises with time, or NaN. Numbers stand for themselves."""
    if column.dtype.kind == "M":
        since = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
        return since.dt.total_seconds().to_numpy(float, na_value=np.nan) + _seconds(_EPOCH)
    codes, distinct = column.factorize()
    numbers = pd.to_numeric(pd.Series(distinct, dtype=object), errors="coerce")
    if numbers.notna().all():
        return np.append(numbers.to_numpy(float), np.nan)[codes]
    parts = [split_clock(str(cell).strip()) for cell in distinct]
    day_codes, days = pd.factorize(np.array([day for day, _ in parts], object))
    clocks = np.array([clock for _, clock in parts])
    ways = [
        np.append(np.array([*map(_seconds, reading)])[day_codes] + clocks, np.nan)[codes]
        for reading in readings(days.tolist())
    ]
    return max(ways, key=follows_the_file)


def follows_the_file(times: Floats) -> bool:
    """Where day and month could be either way round, the reading of which this holds is meant."""
    steps = np.diff(times[~np.isnan(times)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def holds_dates(column: pd.Series) -> bool:
    """By a glance at its first cells: dates, or periods with their year."""
    if column.dtype.kind in "Mfiub":
        return column.dtype.kind == "M"
    first = [split_clock(str(cell).strip())[0] for cell in column.dropna().iloc[:_FIRST_LABELS]]
    dated = sum(bool(moment and moment.year) for moment in readings(first)[0])
    return dated > len(first) / 2 and not all(map(str.isdigit, first))


_EPOCH = Moment("day", 1970, 1, 1)


def _seconds(moment: Moment | None) -> float:
    """Only the order matters, so a period's number is taken as a day of its year."""
    if moment is None or not moment.year:
        return moment.part if moment else np.nan
    if moment.unit == "day":
        return datetime.date(*moment[1:]).toordinal() * SECONDS_A_DAY
    return (datetime.date(moment.year, 1, 1).toordinal() + moment.part) * SECONDS_A_DAY
