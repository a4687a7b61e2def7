"""What one pass learns about a column. The profiles of blocks merge."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from regreport.arrays import Floats
from regreport.data.coding.cells import Answer, AnswerSet, Cells, Factored, Range

MAX_LEVELS = 1_000
MAX_DAYS = 40_000
FEW_NUMBERS = 24
"""More distinct numbers than this are amounts, not codes, and are not counted one by one."""
TAIL = 20
"""How many of the lowest and of the highest distinct amounts are counted all the same."""

_FIRST_CELLS = 128
_WIDEST_BINCOUNT = 10_000
_MAX_SPELLINGS = 5 * MAX_LEVELS


@dataclass(frozen=True)
class Request:
    """What to count in a column, beyond the usual."""

    watched: AnswerSet = field(default_factory=AnswerSet)
    """Numbers that may be no answers. They are counted apart, however many others there are."""
    most_numbers: int = FEW_NUMBERS
    bands: Mapping[str, Range] = field(default_factory=dict)
    """The ranges in `recode`. Numbers in one are counted together, under its text."""
    days: bool = False
    """Whether it is the column of waves, whose dates are counted by the day."""


@dataclass
class Profile:
    most_numbers: int
    rows: int = 0
    numbers: int = 0
    """Rows with a number that is not watched. `low`, `high` and `number_counts` are of these."""
    low: float = math.inf
    high: float = -math.inf
    whole: bool = True
    """Whether the first numbers of every block are whole."""
    all_differ: bool = True
    """Whether those first numbers all differ."""
    number_counts: dict[float, int] | None = field(default_factory=dict)
    """None if there are more than `most_numbers` distinct ones."""
    lowest: dict[float, int] = field(default_factory=dict)
    highest: dict[float, int] = field(default_factory=dict)
    """Where there are more: the counts in the two tails, which is where codes pile up."""
    watched: dict[Answer, int] = field(default_factory=dict)
    texts: int = 0
    text_counts: dict[str, int] = field(default_factory=dict)
    """By spelling. Only a sample if `many_texts`."""
    many_texts: bool = False
    distinct_texts: int = 0
    """Summed over the blocks, which is enough to tell identifiers from categories."""
    categories: tuple[float | str, ...] = ()
    ordered: bool = False
    boolean: bool = False

    @property
    def most_texts(self) -> int:
        return max(self.most_numbers, _MAX_SPELLINGS)

    @property
    def tails(self) -> dict[float, int]:
        return self.lowest | self.highest

    @property
    def extremes(self) -> dict[float, int]:
        """Rows by number: of all the numbers if they are few, and else of the tails."""
        return self.tails if self.number_counts is None else self.number_counts

    def absorb(self, other: "Profile") -> None:
        self.most_numbers = max(self.most_numbers, other.most_numbers)
        self.rows += other.rows
        self.numbers += other.numbers
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)
        self.whole &= other.whole
        self.all_differ &= other.all_differ
        lowest, highest = (
            _added(self.number_counts or ours, other.number_counts or theirs)
            for ours, theirs in ((self.lowest, other.lowest), (self.highest, other.highest))
        )
        if None in (self.number_counts, other.number_counts) or len(lowest) > self.most_numbers:
            self.number_counts = None
            self.lowest = dict(sorted(lowest.items())[:TAIL])
            self.highest = dict(sorted(highest.items())[-TAIL:])
        else:
            self.number_counts = lowest
        self.watched = _added(self.watched, other.watched)
        self.texts += other.texts
        self.distinct_texts += other.distinct_texts
        if not self.many_texts:
            self.text_counts = _added(self.text_counts, other.text_counts)
        self.many_texts |= other.many_texts or len(self.text_counts) > self.most_texts
        if other.categories != self.categories:
            self.categories = tuple(dict.fromkeys(self.categories + other.categories))
        self.ordered |= other.ordered
        self.boolean |= other.boolean


def _added(first: dict, second: dict) -> dict:
    return first | {value: first.get(value, 0) + rows for value, rows in second.items()}


def profile_cells(cells: Cells, request: Request) -> Profile:
    if isinstance(cells, Factored):
        return _profile_factored(cells, request)
    profile = Profile(request.most_numbers, rows=len(cells))
    if request.watched and (watched := request.watched.find(cells)).any():
        profile.watched = _paired(*np.unique(cells[watched], return_counts=True))
        cells = cells[~watched]
    for text, (start, end) in request.bands.items():
        if (inside := (cells >= start) & (cells <= end)).any():
            profile.watched[text] = int(np.count_nonzero(inside))
            cells = cells[~inside]
    low = float(cells.min(initial=math.inf))
    if math.isnan(low):
        cells = cells[~np.isnan(cells)]
        low = float(cells.min(initial=math.inf))
    if len(cells):
        first = set(cells[:_FIRST_CELLS].tolist())
        profile.numbers, profile.low, profile.high = len(cells), low, float(cells.max())
        profile.whole = all(map(float.is_integer, first))
        profile.all_differ = len(first) == min(len(cells), _FIRST_CELLS)
        amounts = len(first) > request.most_numbers
        profile.number_counts = None if amounts else _count(cells, profile)
        if profile.number_counts is None:
            rising = sorted(first)
            profile.lowest = _count_tail(cells, profile.low, rising, low=True)
            profile.highest = _count_tail(cells, profile.high, rising[::-1], low=False)
    return profile


def _count_tail(numbers: Floats, end: float, inward: list[float], low: bool) -> dict[float, int]:
    """`inward` are some of the numbers. They bound the tail, which saves sorting all of them."""
    if round(end, 2) != end:  # a code is a short numeral, so this tail holds none
        return {end: 1}
    if len(inward) >= TAIL:
        numbers = numbers[numbers <= inward[TAIL - 1] if low else numbers >= inward[TAIL - 1]]
    tail = slice(TAIL) if low else slice(-TAIL, None)
    distinct, counts = np.unique(numbers, return_counts=True)
    return _paired(distinct[tail], counts[tail])


def _count(numbers: Floats, profile: Profile) -> dict[float, int] | None:
    distinct = None
    if profile.whole and max(-profile.low, profile.high) < _WIDEST_BINCOUNT:
        bins = numbers.astype(np.intp)
        if (bins == numbers).all():
            start = min(int(profile.low), 0)
            counts = np.bincount(bins - start if start else bins)
            seen = counts.nonzero()[0]
            distinct, counts = seen + start, counts[seen]
    if distinct is None:
        distinct, counts = np.unique(numbers, return_counts=True)
    return _paired(distinct, counts) if len(distinct) <= profile.most_numbers else None


def _paired(numbers: np.ndarray, counts: np.ndarray) -> dict:
    return dict(zip((numbers + 0.0).tolist(), counts.tolist(), strict=True))


def _profile_factored(cells: Factored, request: Request) -> Profile:
    most = max(request.most_numbers, MAX_LEVELS)
    profile = Profile(most, rows=len(cells.codes))
    if not all(map(math.isnan, cells.numbers())):
        numbers = cells.spread(cells.numbers(), math.nan)
        profile = profile_cells(numbers, replace(request, most_numbers=most))

    counts = np.bincount(cells.codes + 1, minlength=len(cells.distinct) + 1)[1:].tolist()
    tally = zip(cells.distinct, counts, strict=True)
    texts = [(value, count) for value, count in tally if count and isinstance(value, str)]
    profile.texts, profile.distinct_texts = sum(count for _, count in texts), len(texts)
    profile.many_texts = len(texts) > profile.most_texts
    for text, count in texts[: profile.most_texts]:
        profile.text_counts[text] = profile.text_counts.get(text, 0) + count
    if cells.declared and len(cells.distinct) <= _MAX_SPELLINGS:
        profile.categories = tuple(value for value in cells.distinct if value is not None)
        profile.ordered = cells.ordered
    return profile
