"""Rows that hold the sums or the means of other rows, found by arithmetic.

A row may equal a sum by chance. So it counts only where such rows divide the table among them, or
where something else sets it apart too, such as a label under a column of numbers.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from regreport.arrays import Bools, Floats, Ints

_SUM_TOLERANCE = 1e-3  # the rows may be shown rounded, and their sum taken before that
_LONGEST_LONE_GROUP = 2_000
_MOST_LONE_ROWS = 30
_MOST_REPEATS = 3
_MOST_OUTER_LEVELS = 3


def find_subtotals(values: Floats, marks: Iterable[Bools]) -> Bools:
    """Which rows summarise a run of rows above them, or below them.

    `values` has a column for each column of numbers. Each of the `marks` picks out rows that
    differ from the rest in one way.
    """
    values = _without_multiples(values)
    fractional = values % 1 > 0
    is_whole = 2 * fractional.sum(axis=0) <= len(values)
    marks = [*marks, fractional[:, is_whole].sum(axis=1) > 0]  # a mean among whole numbers
    distinct = {mark.tobytes(): mark for mark in marks if 0 < 2 * mark.sum() <= len(values)}
    best = np.zeros(len(values), bool)
    for way in (slice(None), slice(None, None, -1)):
        runs = _Runs(values[way])
        found = _chained(runs)
        for mark in distinct.values():
            found |= _marked(runs, mark[way])
        if found.sum() > best.sum():
            best = found[way]
    if best.any() and not best[0]:  # a grand total above them all
        runs = _Runs(values[::-1], best[::-1])
        best[0] = runs.compare(np.array([0]), np.array([len(values) - 1]), means=True)[1][0] >= 2
    return best


def _without_multiples(values: Floats) -> Floats:
    """A column that is a multiple of another, as a tax is of a price, is no further evidence."""
    first = np.nan_to_num(values[:1_000])
    shapes = first / np.maximum(np.abs(first).sum(axis=0), 1e-300)
    alike = np.abs(shapes[:, :, None] - shapes[:, None, :]).sum(axis=0) < 0.01
    return values[:, ~np.tril(alike, -1).any(axis=1)]


class _Runs:
    """Running totals, from which any run of rows is summed at once. Some rows count for nothing."""

    def __init__(self, values: Floats, left_out: Bools | None = None) -> None:
        self.values = values
        known = ~np.isnan(values) if left_out is None else ~np.isnan(values) & ~left_out[:, None]
        parts = np.zeros((4, len(values) + 1, values.shape[1]))
        parts[0, 1:], parts[1, 1:] = np.where(known, values, 0), known
        parts[2], parts[3] = parts[0] != 0, np.abs(parts[0])
        self._totals = parts.cumsum(axis=1)

    def near_sums(self, start: int, end: int) -> Ints:
        """The rows up to `end` with any number that is the sum of its column since `start`."""
        stated = self.values[start + 1 : end]
        sums = self._totals[0, start + 1 : start + 1 + len(stated)] - self._totals[0, start]
        is_near = np.abs(stated - sums) < _SUM_TOLERANCE * np.abs(stated)
        return start + 1 + np.flatnonzero(is_near.any(axis=1))

    def compare(self, starts: Ints, rows: Ints, *, means: bool = False) -> tuple[Bools, Floats]:
        """Whether most of each row's numbers summarise the run before it, and the evidence.

        That is a point for each mean, and for each sum a point for each addend after the first,
        up to three.
        """
        sums, counts, addends, sizes = self._totals[:, rows] - self._totals[:, starts]
        stated = self.values[rows]
        telling = ~np.isnan(stated) & ((stated != 0) | (addends > 0))
        agrees = telling & (np.abs(stated - sums) <= _SUM_TOLERANCE * np.abs(stated))
        # Addends that cancel wander past every small number, so only many digits tell there.
        is_exact = (np.abs(stated - sums) <= 1e-9 * np.abs(stated)) & _has_four_digits(stated)
        is_telling = agrees & (is_exact | (np.abs(stated) > 0.9 * sizes))
        evidence = is_telling * np.clip(addends - 1, 0, 3)
        if means:
            is_mean = np.abs(stated - sums / np.maximum(counts, 1)) <= _rounding(stated)
            is_mean &= telling & ~agrees
            is_new = (stated % 1 > 0) & (stated != self.values[rows - 1])
            evidence += is_mean & is_new & (counts >= 3)
            agrees |= is_mean
        stated_count = telling.sum(axis=1)
        most = agrees.sum(axis=1) >= np.maximum(stated_count / 2, stated_count.clip(1, 2))
        return most, most * evidence.sum(axis=1)


def _has_four_digits(stated: Floats) -> Bools:
    return np.abs(stated) >= np.where(stated % 1 > 0, 2_000 * _rounding(stated), 1_000)


def _rounding(stated: Floats) -> Floats:
    """Half of the last decimal place that each number shows."""
    half = np.full(stated.shape, 5e-7)
    for decimals in (5, 4, 3, 2, 1):
        half[stated == stated.round(decimals)] = 0.5001 * 10.0**-decimals
    return half


def _chained(runs: _Runs) -> Bools:
    """Sums that follow one another from the top, each of the rows since the last."""
    values, found = runs.values, np.zeros(len(runs.values), bool)
    for first in (0, 1):  # a grand total may come first
        chain = list(_chain(runs, first))
        rows = np.array([row for row, _ in chain], int)
        if not len(rows) or 2 * (rows[-1] + 1) < len(values) or 3 * len(rows) > rows[-1] + 1:
            continue
        if len(rows) > 1 and len(np.unique(np.nan_to_num(values[rows]), axis=0)) == 1:
            continue  # a design that repeats, such as visits after 1, 2, 3 and 6 months
        sizes = np.nan_to_num(np.abs(values[first:]))
        largest_other = np.delete(sizes, rows - first, axis=0).max(axis=0)
        stands_out = (sizes[rows - first] > 1.5 * largest_other).any()
        evidence = sum(points for _, points in chain)
        needed = 6 if stands_out and values.shape[1] > 1 else 9 if stands_out else 12
        if evidence >= needed and evidence >= 2 * len(rows):
            found[rows] = True
            break
    return found


def _chain(runs: _Runs, start: int) -> Iterator[tuple[int, float]]:
    """Each row that sums the rows since the one before, with its evidence."""
    values = runs.values
    sums = [np.zeros(values.shape[1])]  # of the rows of data before each subtotal
    repeats = 0
    while start < len(values) - 1 and (found := _next_sum(runs, start)):
        is_repeat = not found[1] or np.array_equal(values[found[0]], values[start - 1])
        repeats = repeats + 1 if is_repeat else 0
        if repeats > _MOST_REPEATS:  # the data repeat themselves, and add up only for that reason
            return
        yield found
        sums.append(sums[-1] + np.nansum(values[start : found[0]], axis=0))
        start = found[0] + 1
        # A total of several groups follows the last of them.
        for stated in values[start : start + _MOST_OUTER_LEVELS]:
            if not _is_any_of(stated, sums[-1] - np.array(sums[:-1])):
                break
            yield start, 2
            start += 1


def _next_sum(runs: _Runs, start: int) -> tuple[int, float] | None:
    reach = 64
    while True:
        rows = runs.near_sums(start, start + reach)
        agrees, evidence = runs.compare(np.array([start]), rows)
        if evidence.any():
            return int(rows[evidence.argmax()]), float(evidence.max())
        if start + reach >= len(runs.values):
            # A group of one row has a sum that repeats it.
            return (start + 1, 0) if start + 1 in rows[agrees] else None
        reach *= 16


def _is_any_of(stated: Floats, sums: Floats) -> bool:
    telling = ~np.isnan(stated) & (stated != 0)
    agrees = telling & (np.abs(stated - sums) <= _SUM_TOLERANCE * np.abs(stated))
    return bool((2 * agrees.sum(axis=1) > telling.sum()).any())


def _marked(runs: _Runs, mark: Bools) -> Bools:
    """The marked rows that summarise the unmarked rows before them."""
    rows = np.flatnonzero(mark)
    starts = np.r_[0, rows[:-1] + 1]
    first = slice(_MOST_LONE_ROWS)  # most marks mean nothing, and their first rows show it
    found = np.zeros(len(mark), bool)
    if _regular(runs, starts[first], rows[first]).any():
        found[rows] = _regular(runs, starts, rows)
    if found.any():  # totals of several groups
        of_data = _Runs(runs.values, mark)
        for at in np.flatnonzero(~found[rows]):
            evidence = of_data.compare(starts[: at + 1], rows[at : at + 1], means=True)[1]
            found[rows[at]] = evidence.max() >= 2
    elif len(rows) <= _MOST_LONE_ROWS:
        # With every start to choose from, only a row far above the rest is beyond chance.
        sizes = np.abs(runs.values)
        for row in rows[(sizes[rows] > 1.5 * np.fmax.reduce(sizes[~mark])).sum(axis=1) >= 2]:
            anywhere = np.arange(max(row - _LONGEST_LONE_GROUP, 0), row + 1)
            found[row] = runs.compare(anywhere, np.array([row]))[1].max() >= 6
    return found


def _regular(runs: _Runs, starts: Ints, rows: Ints) -> Bools:
    """Which of the rows summarise their groups, provided that most of them do."""
    agrees, evidence = runs.compare(starts, rows, means=True)
    groups = ((rows > starts) & ~np.isnan(runs.values[rows]).all(axis=1)).sum()
    return agrees & (agrees.sum() >= 0.75 * groups and evidence.sum() >= max(agrees.sum(), 4))
