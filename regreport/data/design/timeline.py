"""From days of fieldwork to periods: their names, and the period that suits a tracker."""

import datetime
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.data.vocabulary.periods import Moment
from regreport.spec import Period

Span = Literal[Period, "half"]

PERIODS: tuple[Period, ...] = get_args(Period)
DAYS: dict[Span, float] = {"week": 7, "month": 30.4, "quarter": 91.3, "half": 182.6, "year": 365.2}
MOST_RESPONDENTS = 0.8
"""The share of the respondents whose wave, and whose segment in it, must have a usable base."""
THIN_BASE, THIN_SHARE = 30, 0.2
"""A period is too thin to be a wave with fewer respondents than both: the share is of a wave."""

_MONTHS = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_SHORTEST_PAUSE, _LONGEST_FIELDWORK, _LATE_DAYS = 7, 70, 14
_TEN_YEARS = 3_650


class Standard(NamedTuple):
    """What is asked of a period."""

    waves: range
    base: int
    segment_base: int


AMPLE = Standard(range(4, 16), 200, 100)
USABLE = Standard(range(2, 27), 100, 50)


def first_day(moment: Moment) -> int:
    """As an ordinal: day 1 is Monday, 1 January of the year 1."""
    unit, year, part, day = moment
    if unit == "week":  # by ISO 8601, 4 January is in the first
        return datetime.date.fromisocalendar(year, 1, 1).toordinal() + 7 * (part - 1)
    return datetime.date(year, max(part - 1, 0) * _MONTHS.get(unit, 1) + 1, day or 1).toordinal()


def period_numbers(days: Ints, period: Span) -> Ints:
    """Consecutive periods have consecutive numbers."""
    if period == "week":
        return (days - 1) // 7
    months = (days - _EPOCH).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    return (months + 12 * 1970) // _MONTHS[period]


def period_name(number: int, period: Span) -> str:
    if period == "week":
        monday = datetime.date.fromordinal(7 * number + 1)
        return f"Week of {monday.day} {_MONTH_NAMES[monday.month - 1]} {monday.year}"
    year, part = divmod(number, 12 // _MONTHS[period])
    if period == "year":
        return str(year)
    return f"{_MONTH_NAMES[part] if period == 'month' else f'{period[0].upper()}{part + 1}'} {year}"


def typical(sizes: Floats) -> float:
    """The size of the group that the median member is in, which small groups do not lower."""
    ordered = np.sort(sizes)
    return float(ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)])


def are_thin(bases: Floats) -> Bools:
    return bases < min(THIN_BASE, THIN_SHARE * typical(bases))


def placeholders(days: Ints) -> Bools:
    """A first or last day that lies far from all the others, as 1 January 1900 does."""
    distinct = np.unique(days)
    while len(distinct) > 3:
        gaps = np.diff(distinct)[[0, -1]]
        if gaps.max() < max(_TEN_YEARS, np.ptp(distinct) - gaps.sum()):
            break
        distinct = distinct[1:] if gaps[0] > gaps[1] else distinct[:-1]
    return ~np.isin(days, distinct)


@dataclass(frozen=True)
class Tally:
    """Respondents by day and segment. Each array has an entry for each such cell."""

    days: Ints
    segments: Ints
    asked: Floats
    used: Floats
    """Those whose rows the analysis uses."""
    whole: Floats
    """`used`, with each respondent counted in only one of their segments."""

    def meets(self, standard: Standard, waves: Ints) -> bool:
        cells = waves * (self.segments.max() + 2) + self.segments
        return (
            self.count(waves) in standard.waves
            and _mostly_reach(self.whole, waves, standard.base)
            and _mostly_reach(self.used, cells, standard.segment_base)
        )

    def count(self, waves: Ints) -> int:
        return int(np.count_nonzero(~are_thin(_totals(self.asked, waves))))


def _totals(values: Floats, groups: Ints) -> Floats:
    return np.bincount(pd.factorize(groups)[0], values).astype(float)


def _mostly_reach(cases: Floats, groups: Ints, base: int) -> bool:
    bases = _totals(cases, groups)
    return bool(bases[bases >= base].sum() >= MOST_RESPONDENTS * bases.sum())


def choose_period(tally: Tally) -> tuple[Period, Ints]:
    """The shortest period that is ample, or else usable; and each cell's period.

    Where none is usable, it is the longest that still gives a trend.
    """
    rounds = _whole_rounds(tally)
    shortest, days = rounds or ("week", tally.days)
    periods = PERIODS[PERIODS.index(shortest) :]
    waves = {period: period_numbers(days, period) for period in periods}
    # Rounds of fieldwork are the study's own waves, and are merged only where they must be.
    standards = (USABLE,) if rounds else (AMPLE, USABLE)
    fit = (p for standard in standards for p in periods if tally.meets(standard, waves[p]))
    several = [period for period in periods if tally.count(waves[period]) > 1] or [shortest]
    chosen = next(fit, several[-1])
    return chosen, waves[chosen]


def _whole_rounds(tally: Tally) -> tuple[Period, Ints] | None:
    """If fieldwork ran in rounds: the period of their rhythm, and one day for all of each round."""
    rounds = _rounds(tally)
    if rounds is None:
        return None
    firsts, middles, lasts = rounds
    spacing = np.diff(middles)
    for period in reversed([p for p in PERIODS if DAYS[p] <= 1.25 * np.median(spacing)]):
        for marks in (middles, firsts, lasts):
            # Two rounds share a period only if they are so close as to be one with a pause.
            if np.all((np.diff(period_numbers(marks, period)) > 0) | (spacing < DAYS[period] / 2)):
                nearest = np.searchsorted((lasts[:-1] + firsts[1:]) / 2, tally.days)
                off = np.maximum(firsts[nearest] - tally.days, tally.days - lasts[nearest])
                return period, np.where(off <= _LATE_DAYS, marks[nearest], tally.days)
    return None


def _rounds(tally: Tally) -> tuple[Ints, Ints, Ints] | None:
    """The first, median and last day of each stretch of fieldwork, if plain pauses part them."""
    days, places = np.unique(tally.days, return_inverse=True)
    asked = np.bincount(places, tally.asked).astype(float)
    busy = np.flatnonzero(asked >= 0.1 * typical(asked))
    runs = np.split(busy, np.flatnonzero(np.diff(days[busy]) > _SHORTEST_PAUSE) + 1)
    sizes = np.array([asked[run].sum() for run in runs])
    runs = [run for run, thin in zip(runs, are_thin(sizes), strict=True) if not thin]
    if len(runs) < 2 or typical(sizes) < THIN_BASE:
        return None
    firsts, lasts = (days[[run[end] for run in runs]] for end in (0, -1))
    middles = days[[run[np.argmax(2 * asked[run].cumsum() >= asked[run].sum())] for run in runs]]
    longest, pause = (lasts - firsts).max() + 1, np.median(firsts[1:] - lasts[:-1]) - 1
    needed = longest / 4 if longest <= _LONGEST_FIELDWORK else longest
    return (firsts, middles, lasts) if pause >= needed and longest < DAYS["year"] else None
