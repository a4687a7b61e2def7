"""A block's columns as arrays, and single cells as answers that compare as people mean them."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.data.names import fold
from regreport.data.vocabulary.periods import split_clock

Answer = float | str
"""A number, or folded text. The text "3" and the number 3 are the same answer."""

Range = tuple[float, float]
"""The numbers from one to the other, both included."""

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|-?inf", re.ASCII)
_END = r"[-+]?(?:\d+\.?\d*|\.\d+)"
_RANGE = re.compile(rf"({_END}) ?(?:-|–|—|\.\.|to|thru) ?({_END})", re.ASCII)
_OPEN_RANGE = re.compile(rf"(>=|<=|>|<) ?({_END})|({_END}) ?\+", re.ASCII)
_SHORT_BLOCK, _FEW_COLUMNS = 5_000, 8

SERIAL_DAYS = range(36_526, 55_000)
"""The years 2000 to 2050, as a spreadsheet counts days."""
_UNIX_EPOCH = 25_569
_TIMESTAMPS = (
    (SERIAL_DAYS.start, SERIAL_DAYS.stop, 1, 0),
    # Unix time from 2000 to 2033, in seconds, milliseconds, microseconds or nanoseconds.
    *((946_684_800 * n, 2e9 * n, 86_400 * n, _UNIX_EPOCH) for n in (1, 1e3, 1e6, 1e9)),
    # 202503141430 and 20250314143000.
    *((20_000_101 * n, 21_000_101 * n, n, 0) for n in (1e4, 1e6)),
)
"""Of each form: its lowest and highest numbers, the size of a day, and the day at which it is 0."""


def parse(value: object) -> float | str | None:
    """A cell as a number or as text with its spaces tidied; None if it is blank."""
    if isinstance(value, int | float | np.number | np.bool_):
        return None if np.isnan(number := float(value)) else number + 0.0  # no negative zero
    text = " ".join(str(value).split())
    if isinstance(value, pd.Timestamp):
        return text.removesuffix(" 00:00:00")
    return float(text) if _NUMBER.fullmatch(text) else text or None


def to_answer(value: object) -> Answer:
    parsed = parse(value)
    return parsed if isinstance(parsed, float) else fold(parsed or "")


def plain(answer: Answer) -> int | float | str:
    """An answer as a user would type it in an option."""
    whole = isinstance(answer, float) and answer.is_integer() and abs(answer) < 1e16
    return int(answer) if whole else answer


def parse_range(answer: Answer) -> Range | None:
    """The ends of a range as people type it in an option: 0-6, -9 to -1, >=97 or 65+."""
    if not isinstance(answer, str):
        return None
    text = answer.replace("−", "-")
    if closed := _RANGE.fullmatch(text):
        low, high = sorted(map(float, closed.groups()))
        return low, high
    if not (opened := _OPEN_RANGE.fullmatch(text)):
        return None
    sign, end = opened[1] or ">=", float(opened[2] or opened[3])
    far = math.inf if sign[0] == ">" else -math.inf
    near = end if sign[-1] == "=" else math.nextafter(end, far)
    return min(near, far), max(near, far)


def listed_values(text: str) -> list[str]:
    """The parts of text that may be a list, such as "1, 2" or "9 10"; otherwise none."""
    if re.fullmatch(r"-?\d{1,3}([, ]\d00)+", text):  # 1,000 is one number
        return []
    spaced = all(map(_NUMBER.fullmatch, text.split()))
    parts = text.split() if spaced else re.split("[,;]", text)
    return [part.strip() for part in parts if part.strip()] if len(parts) > 1 else []


@dataclass(frozen=True)
class Factored:
    """A column that is not plain numbers, as its distinct values and each row's choice of them."""

    codes: Ints
    """A position in `distinct`, or -1 for an empty cell."""
    distinct: list[float | str | None]
    declared: bool = False
    """Whether it is a pandas categorical, whose `distinct` are in an order that someone chose."""
    ordered: bool = False
    """Whether that order is declared to be a ranking."""

    def __getitem__(self, rows: Bools | Ints | slice) -> "Factored":
        return Factored(self.codes[rows], self.distinct, self.declared, self.ordered)

    def answers(self) -> list[Answer | None]:
        return [value.casefold() if isinstance(value, str) else value for value in self.distinct]

    def numbers(self) -> list[float]:
        return [value if isinstance(value, float) else math.nan for value in self.distinct]

    def spread(self, per_distinct: Sequence[object], empty: object) -> np.ndarray:
        """A value for each row, from one for each distinct value."""
        return np.array([*per_distinct, empty])[self.codes]


Cells = Floats | Factored


class _ReadOnUse(dict[str, Cells]):
    """Reading text is slow, and a block may have columns that its work does not look at."""

    def __init__(self, block: pd.DataFrame) -> None:
        self._block = block

    def __missing__(self, name: str) -> Cells:
        return self.setdefault(name, read_column(self._block[name]))


def read_block(block: pd.DataFrame) -> dict[str, Cells]:
    """Each column's cells. Arrays may be views of the user's frame, so they are never written."""
    cells = _ReadOnUse(block)
    # On a short block one copy is cheaper than making a Series of each column.
    if len(block) <= _SHORT_BLOCK:
        dtypes = block.dtypes.tolist()
        plain = set(filter(_is_plain_number, set(dtypes)))
        places = [place for place, dtype in enumerate(dtypes) if dtype in plain]
        if len(places) == len(dtypes) or len(places) > _FEW_COLUMNS:
            numbers = block if len(places) == len(dtypes) else block.take(places, axis=1)
            matrix = np.ascontiguousarray(numbers.to_numpy(np.float64).T)
            cells.update(zip(numbers.columns.tolist(), matrix, strict=True))
    return cells


def read_days(column: pd.Series) -> Cells:
    """A column's cells, without any time of day."""
    if column.dtype.kind == "M":
        codes, days = column.dt.tz_localize(None).dt.normalize().factorize()
        return Factored(codes, [day.date().isoformat() for day in days])
    cells = read_column(column)
    if not isinstance(cells, Factored):
        return _whole_days(cells)
    numbers = _whole_days(np.array(cells.numbers())).tolist()
    dates = [
        number if isinstance(own, float) else own and (split_clock(own)[0] or own)
        for own, number in zip(cells.distinct, numbers, strict=True)
    ]
    if dates == cells.distinct:
        return cells
    places = {date: place for place, date in enumerate(dict.fromkeys(dates))}
    return Factored(cells.spread([places[date] for date in dates], -1), list(places))


def _whole_days(numbers: Floats) -> Floats:
    """Timestamps become a spreadsheet's day numbers, or dates such as 20250314."""
    days = numbers
    for start, end, a_day, first_day in _TIMESTAMPS:
        if (timed := (numbers >= start) & (numbers < end)).any():
            days = np.where(timed, np.floor(numbers / a_day) + first_day, days)
    return days


def _is_plain_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiub"


def read_column(column: pd.Series) -> Cells:
    dtype = column.dtype
    if _is_plain_number(dtype):
        return np.ascontiguousarray(column.values, dtype=np.float64)
    if isinstance(dtype, pd.CategoricalDtype):
        codes = column.array.codes.astype(np.int64)
        categories = [parse(value) for value in dtype.categories]
        return Factored(codes, categories, declared=True, ordered=bool(dtype.ordered))
    codes, distinct = column.factorize()
    return Factored(codes, [parse(value) for value in distinct.tolist()])


@dataclass(frozen=True)
class AnswerSet:
    """Some answers, and closed ranges of numbers."""

    answers: Collection[Answer] = ()
    ranges: tuple[Range, ...] = ()

    @classmethod
    def typed(cls, answers: Collection[Answer]) -> "AnswerSet":
        """From an option. Text such as 0-6 stands for that range, and for a cell that says so."""
        return cls(frozenset(answers), tuple(filter(None, map(parse_range, answers))))

    def __or__(self, other: "AnswerSet") -> "AnswerSet":
        return AnswerSet(frozenset((*self.answers, *other.answers)), self.ranges + other.ranges)

    def __bool__(self) -> bool:
        return bool(self.answers or self.ranges)

    def __contains__(self, answer: Answer | None) -> bool:
        return answer in self.answers or (
            isinstance(answer, float) and any(low <= answer <= high for low, high in self.ranges)
        )

    def find(self, cells: Cells) -> Bools:
        """Which rows hold one of them."""
        if isinstance(cells, Factored):
            return cells.spread([answer in self for answer in cells.answers()], False)
        found = np.isin(cells, [answer for answer in self.answers if isinstance(answer, float)])
        for low, high in self.ranges:
            found |= (cells >= low) & (cells <= high)
        return found
