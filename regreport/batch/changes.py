"""How new data differ from good data.

One file cannot show that its scale has changed, that two columns have changed places or that half
of its rows never arrived. Beside last month's file, it can.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from regreport.arrays import Floats
from regreport.batch.outline import Categories, Number, Outline
from regreport.data.phrases import listed
from regreport.data.vocabulary import name_kind
from regreport.data.vocabulary.periods import are_years, moments
from regreport.errors import StrictError

FEWEST_ROWS, MOST_ROWS = 2 / 3, 3
"""As multiples of the baseline's."""
SPREAD_RATIO = 5
FEWEST_ANSWERS = 30
"""Fewer may miss half of a scale, or its usual spread, by chance."""
ANSWERS_TO_SPAN_SCALE = 100
MOST_ANSWERS_COUNTED = 400
"""Caps the sample size in tests, so that a large file's small, real change is no fault."""
CRITICAL_CHI2 = 30
"""A squared z score above this is taken to be beyond chance."""
SURELY_SEEN = 12
"""An answer that is expected in so many rows is not absent by chance."""
STALE_DAYS = 7
MOST_LISTED = 12


def compare(good: Outline, new: Outline, *, strict: bool) -> tuple[str, ...]:
    """Raise `StrictError` if the new data look broken; otherwise return warnings."""
    suspicions = list(_suspicions(good, new))
    if found := [f"- {fault}" for fault in (*_faults(good, new), *suspicions * strict)]:
        if len(found) > MOST_LISTED + 1:
            found[MOST_LISTED:] = [f"- And {len(found) - MOST_LISTED:,} more."]
        beside = f"the last run's {good.file}" if good.date else good.file
        opening = f"{new.file} looks wrong beside {beside}, so nothing was written:"
        advice = "Check the export. If the data are right, run once with --no-baseline."
        raise StrictError("\n".join([opening, *found, advice]))
    return (*suspicions, *_ordinary_changes(good, new))


def _faults(then: Outline, now: Outline) -> Iterator[str]:
    """The differences that are more likely a broken export than a new month."""
    known = {(own.kind, own.columns, wave) for own in then.faults for wave in own.waves or [""]}
    for fault in now.faults:
        if any((fault.kind, fault.columns, wave) not in known for wave in fault.waves or [""]):
            yield str(fault)
    if _is_same(then, now):
        return
    if now.rows < FEWEST_ROWS * then.rows:
        yield f"There are {now.rows:,} usable rows, and there were {then.rows:,}."
    if then.ends_with_newline and now.ends_with_newline is False:
        yield "The last line does not end as it used to, so the file seems to be cut short."

    before, after = then.numbers, now.numbers
    unchanged = []
    for name, old in then.columns.items():
        new = now.columns.get(name)
        if _is_period(name, old):
            continue
        if new is None or _has_changed(old, new, min(then.rows, now.rows)):
            yield f"{name!r} holds {new or 'nothing usable'}, and it held {old}."
        elif isinstance(old, Number) and isinstance(new, Number):
            both_vary = old.variety and new.variety
            if both_vary and min(old.answers, new.answers) >= FEWEST_ANSWERS:
                unchanged.append(name)
    if unchanged:
        yield from _swaps_and_reversals(unchanged, before, after, now.response)


def _suspicions(then: Outline, now: Outline) -> Iterator[str]:
    """Signs of a stale or wrong file. They stop only a strict run, as a rerun shows them too."""
    if now.rows > MOST_ROWS * then.rows:
        yield f"The usable rows have grown from {then.rows:,} to {now.rows:,}."
    if _is_same(then, now):
        if now.file != then.file:
            yield f"{now.file} holds the same answers as {then.file}."
        elif then.date and now.date and (now.date - then.date).days >= STALE_DAYS:
            yield f"{now.file} holds the same answers as it did for the report of {then.date}."


def _ordinary_changes(then: Outline, now: Outline) -> Iterator[str]:
    """The differences that an ordinary month may bring."""
    for name, new in now.columns.items():
        old = then.columns.get(name)
        if _is_period(name, new):
            continue
        if old is None:
            yield f"{name!r} is new to the model since {then.file}."
        elif isinstance(old, Categories) and isinstance(new, Categories):
            yield from _gained_and_lost(f"{name!r} has", "categories", old.levels, new.levels, then)
    if then.segments and now.segments and moments(now.segments) is None:
        yield from _gained_and_lost("The data have", "segments", then.segments, now.segments, then)


def _gained_and_lost(
    subject: str, things: str, old: Sequence[str], new: Sequence[str], then: Outline
) -> Iterator[str]:
    for verb, has, lacks in (("gained", new, old), ("lost", old, new)):
        if names := [name for name in has if name not in lacks]:
            yield f"{subject} {verb} {things} since {then.file}: {listed(names)}."


def _is_same(then: Outline, now: Outline) -> bool:
    after = now.numbers
    return then.rows == now.rows and all(
        name in after
        and math.isclose(old.mean, after[name].mean, abs_tol=1e-9 * old.sd)
        and math.isclose(old.sd, after[name].sd)
        and old.correlations.keys() == after[name].correlations.keys()
        and all(abs(r - after[name].correlations[to]) < 1e-9 for to, r in old.correlations.items())
        for name, old in then.numbers.items()
    )


def _variance(old: Number, new: Number) -> float:
    """The sampling variance of a difference in standardised means, or in Fisher's z."""
    return sum(1 / min(each.answers, MOST_ANSWERS_COUNTED) for each in (old, new))


def _is_period(name: str, column: Number | Categories) -> bool:
    """A month, a year or a wave moves on with each file."""
    if isinstance(column, Categories):
        dated = moments(column.levels) is not None
    else:
        dated = are_years([column.low, column.high])
    return dated or name_kind(name) == "period"


def _has_changed(old: Number | Categories, new: Number | Categories, rows: int) -> bool:
    """Whether a column's kind, range or distribution has changed too much to be a new month."""
    if not (old.variety and new.variety):
        # A rare answer may be absent by chance, and a constant says nothing of the next file.
        return old.variety * min(rows, MOST_ANSWERS_COUNTED) > SURELY_SEEN
    if isinstance(old, Categories) and isinstance(new, Categories):
        return set(old.levels).isdisjoint(new.levels)
    if isinstance(old, Categories) or isinstance(new, Categories):
        return True
    low, high = _bounds(old)
    if min([new.low, *new.codes]) < low or max([new.high, *new.codes]) > high:
        return True
    if min(old.answers, new.answers) < FEWEST_ANSWERS:
        return False
    if old.scale:
        has_lost_top = new.high < old.high and old.share_at_top / _variance(old, new) > SURELY_SEEN
        has_shrunk = new.high <= min(old.high - 2, old.mean + old.sd / 2)
        shift = abs(new.mean - old.mean) / old.sd
        has_moved = shift > 1 and shift**2 / _variance(old, new) > CRITICAL_CHI2
        return has_lost_top or has_shrunk or has_moved
    # By quantiles, as an amount may have a long tail, or be 0 for nearly everyone.
    narrow, wide = sorted((old.middle_half, new.middle_half))
    return not old.usual[0] <= new.median <= old.usual[1] or wide > SPREAD_RATIO * narrow > 0


def _bounds(old: Number) -> tuple[float, float]:
    """What a new month cannot pass: a scale's ends, or a good way beyond a short tail."""
    if old.scale:
        low, high = old.scale.low, old.scale.high
        if high == 10 or old.answers < ANSWERS_TO_SPAN_SCALE:  # few choose the 0 of 0 to 10
            low, high = min(low, 0), max(high, 10)
    else:
        is_short = old.answers >= FEWEST_ANSWERS and old.high - old.median <= 2.5 * old.middle_half
        is_short &= old.median - old.low <= 4 * old.middle_half
        reach = 3 * (old.high - old.low) if is_short else math.inf
        low, high = old.low - reach, old.high + reach
    return min([low, *old.codes]), max([high, *old.codes])


def _swaps_and_reversals(
    names: Sequence[str], before: dict[str, Number], after: dict[str, Number], response: str
) -> Iterator[str]:
    """Columns whose mean and correlations fit another column's past, or their own reversed."""
    shared = before[names[0]].correlations.keys() & after[names[0]].correlations.keys()
    anchors = [name for name in names if name in shared]
    place = {name: position for position, name in enumerate(names)}
    anchored = np.array([place[name] for name in anchors], int)

    def profiles(numbers: dict[str, Number]) -> tuple[Floats, Floats]:
        r = np.array([[numbers[name].correlations[to] for to in anchors] for name in names])
        return np.array([numbers[name].mean for name in names]), np.arctanh(r.clip(-0.9, 0.9))

    (old_mean, old_z), (new_mean, new_z) = profiles(before), profiles(after)
    sd = np.array([max(before[name].sd, after[name].sd) or 1 for name in names])
    variance = np.array([_variance(before[name], after[name]) for name in names])

    # Correlations with similar columns have correlated errors, so inflate their variance.
    overlap = np.linalg.norm(np.tanh(old_z[anchored]), 2) if anchors else 1
    pattern_variance = [overlap * (1 / before[n].answers + 1 / after[n].answers) for n in names]
    pattern_variance = np.maximum(pattern_variance, variance)

    def misfit(new: int, old: int, others: np.ndarray) -> float:
        shift = (new_mean[new] - old_mean[old]) / sd[old]
        pattern = np.square(new_z[new] - old_z[old])[others].sum()
        return shift**2 / variance[new] + pattern / pattern_variance[new]

    def fits_better(other_way: float, as_it_is: float) -> bool:
        return as_it_is - other_way > CRITICAL_CHI2 and as_it_is > 3 * other_way

    explained: set[int] = set()
    for one, name in enumerate(names):
        others = anchored != one
        if one in explained or misfit(one, one, others) < CRITICAL_CHI2 / 2:
            continue
        for two in set(range(len(names))) - {one} - explained:
            rest = others & (anchored != two)
            swapped = misfit(one, two, rest) + misfit(two, one, rest)
            if fits_better(swapped, misfit(one, one, rest) + misfit(two, two, rest)):
                explained |= {one, two}
                yield f"{name!r} and {names[two]!r} seem to have changed places."
                break

    for one, name in enumerate(names):
        if one in explained:
            continue
        old, new = before[name], after[name]
        others = ~np.isin(anchored, [one, *explained])
        signs: list[tuple[Floats | float, Floats | float, float]]
        signs = [(new_z[one, others], old_z[one, others], pattern_variance[one])]
        if old.scale:
            middle = (old.scale.low + old.scale.high) / 2
            signs.append((new.mean - middle, old.mean - middle, variance[one] * sd[one] ** 2))
        if any(
            fits_better(*(np.sum((now + way * then) ** 2) / chance for way in (1, -1)))
            for now, then, chance in signs
        ):
            explained.add(one)
            yield f"{name!r} seems to be reversed: it holds {new}, and it held {old}."

    if response in anchors and place[response] not in explained:
        moved = (new_z - old_z)[:, anchors.index(response)] ** 2 / variance > CRITICAL_CHI2
        for one in sorted({*np.flatnonzero(moved)} - explained):
            now, then = (each[names[one]].correlations[response] for each in (after, before))
            yield f"{names[one]!r} correlates {now:.2f} with {response!r}, and it was {then:.2f}."
