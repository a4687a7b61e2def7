"""The waves of a tracker, from a column of dates or of waves."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import SERIAL_DAYS, Answer, read_block, read_days
from regreport.data.coding.codebook import Codebook
from regreport.data.coding.customary_codes import inner_codes
from regreport.data.coding.scan import passes
from regreport.data.coding.scheme import Scheme, positions_scheme
from regreport.data.design import timeline
from regreport.data.design.coder import Eligibility
from regreport.data.design.wave_order import PARTS_A_YEAR, order_waves, places_in_time
from regreport.data.ordering import follows_the_file
from regreport.data.phrases import counted
from regreport.data.terms import Finding
from regreport.data.vocabulary import periods
from regreport.data.vocabulary.periods import Moment
from regreport.errors import DataError, SpecError

MOST_WAVES = 1_000
MOST_UNDATED = 60
LEAST_READ = 0.8
"""The share of the rows that must be dates or periods, for the others to be taken as mistakes."""
_SERIAL_ZERO = datetime.date(1899, 12, 30).toordinal()


@dataclass(frozen=True)
class Waves:
    scheme: Scheme
    """Its levels are the waves' names, in order of time."""
    times: tuple[float, ...]
    period: str
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class _Placed:
    """Each value's place on the time axis, and the name of each place."""

    places: Mapping[Answer, float]
    names: Mapping[float, str]
    period: str
    doubt: Finding | None = None


def find_waves(codebook: Codebook, eligibility: Eligibility, required: Sequence[Scheme]) -> Waves:
    """`required` are the predictors whose gaps drop a row, and so lower a wave's base."""
    spec = codebook.spec
    answers = _without_codes(codebook.scan.answers[str(spec.wave)])
    _check_values(answers)
    values = list(answers.counts)
    by_value = positions_scheme(answers, dict(zip(values, range(len(values)), strict=True)))
    cells = _count_respondents(codebook, replace(eligibility, wave=by_value), required)
    filed = by_value.score(read_days(codebook.scan.sample.frame[answers.name]))
    found, doubt = _moments(answers, filed)
    unit = next(iter(found.values())).unit if found else "wave"
    if unit != "wave" and all(moment.year for moment in found.values()):
        days = {at: timeline.first_day(found[v]) for at, v in enumerate(values) if v in found}
        placed = replace(_by_calendar(answers, days, unit, cells, spec.period), doubt=doubt)
    else:
        placed = _by_label(answers, found)
        if spec.period not in ("auto", placed.period):
            raise SpecError(
                f"period groups dates, and {answers.name!r} holds waves with no date, such as "
                f"{answers.label(values[0])!r}. Leave period out, or merge waves with recode."
            )
    return _waves(answers, placed, cells)


def _without_codes(answers: Answers) -> Answers:
    """Set aside codes for no answer, such as -1 or 99 beside the waves 1 to 12."""
    inner = set(inner_codes(answers.numbers))
    apart = (n for n in answers.numbers if n not in inner and not 0 <= n < 10)
    return answers.without({n: "data" for n in apart if n not in answers.labels})


def _check_values(answers: Answers) -> None:
    if not answers.answered:
        raise DataError(f"{answers.name!r} is empty, so it gives no waves. Change wave.")
    if answers.many or answers.profile.many_texts:
        raise _not_waves(answers)


def _not_waves(answers: Answers) -> DataError:
    example = answers.label(next(iter(answers.counts), answers.profile.low))
    return DataError(
        f"{answers.name!r} holds values such as {example!r}, which are not known as dates and "
        f"are more than the {MOST_UNDATED} that a column of waves may have. Write dates as "
        "2025-03-14, or name another column for wave."
    )


def _count_respondents(
    codebook: Codebook, eligibility: Eligibility, required: Sequence[Scheme]
) -> pd.DataFrame:
    """By the wave column's value and by segment: the `asked`, `used` and `whole` of a `Tally`.

    The rows of a cluster on one day count once.
    """
    columns = dict.fromkeys([*eligibility.columns, *(own.variable.name for own in required)])
    work = partial(_respondents, eligibility, required)
    units = pd.concat(codebook.dataset.map("Counting the waves", list(columns), work))
    units["asked"], units["whole"] = units["rows"], units["used"]
    if eligibility.cluster:
        units = units.groupby(["value", "segment", "cluster"], as_index=False).max()
        units["used"] = (units["used"] > 0).astype(float)
        units = units.sort_values("used", ascending=False, kind="stable")
        first = ~units.duplicated(["value", "cluster"])
        units["asked"], units["whole"] = first.astype(float), units["used"] * first
    return units.groupby(["value", "segment"], as_index=False)[["asked", "used", "whole"]].sum()


def _respondents(
    eligibility: Eligibility, required: Sequence[Scheme], block: pd.DataFrame
) -> pd.DataFrame:
    cells = read_block(block)
    segments, values = groups = eligibility.groups(block, cells)
    assert values is not None
    faults = [rows for _, rows in eligibility.faults(cells, groups)]
    faults += [np.isnan(scheme.score_in(cells)) for scheme in required]
    cases = np.ones(len(block))
    if eligibility.weights and eligibility.whole_weights:
        cases = np.nan_to_num(eligibility.weights.score_in(cells)).clip(0)
    clusters = eligibility.clusters_and_strata(block)[0]
    frame = pd.DataFrame(
        {
            "value": values,
            "segment": 0 if segments is None else segments,
            "cluster": 0 if clusters is None else clusters,
            "rows": cases,
            "used": cases * ~np.logical_or.reduce(faults),
        }
    )
    asked = (values >= 0) & (passes(eligibility.filters, cells) if eligibility.filters else True)
    return frame[asked].groupby(["value", "segment", "cluster"], as_index=False).sum()


def _moments(answers: Answers, filed: Floats) -> tuple[dict[Answer, Moment], Finding | None]:
    """The values that are dates or periods, if nearly all rows have one.

    `filed` has the position of the value in some rows, in the file's order.
    """
    counts, doubt = answers.counts, None
    labels = [periods.split_clock(_as_date(answers, value))[0] for value in counts]
    ways = periods.readings(labels)
    if len(ways) > 1:
        rows = filed[~np.isnan(filed)].astype(np.int64)
        in_order = [way for way in ways if follows_the_file(_days(way)[rows])]
        if len(in_order) == 1:
            ways = in_order
        else:
            doubt = _either_way_round(answers, labels, *ways)
    found = {value: own for value, own in zip(counts, ways[0], strict=True) if own}
    if len(found) == len(counts):
        return (_numbered_parts(answers.name, found) if answers.bare else found), doubt
    # Among dates, what is no date is a mistake. But 202513 shows that 202512 is not a month.
    dated = all(own.year and own.unit != "wave" for own in found.values())
    coded = not answers.texts and not any(own.day for own in found.values())
    enough = sum(counts[value] for value in found) >= LEAST_READ * answers.answered
    return (found, doubt) if dated and enough and not coded else ({}, None)


def _numbered_parts(name: str, found: dict[Answer, Moment]) -> dict[Answer, Moment]:
    """202503 is a month, unless the column's name or several years that stop at 4 say otherwise."""
    years, named = {own.year for own in found.values()}, periods.unit_named(name)
    last = max(own.part for own in found.values())
    if any(own.unit != "month" for own in found.values()) or named == "month":
        return found
    if named == "week" or (named == "quarter" and last <= 4):
        return {value: own._replace(unit=named) for value, own in found.items()}
    return {} if last <= 4 and len(years) > 1 else found


def _days(reading: Sequence[Moment | None]) -> Floats:
    return np.array([timeline.first_day(own) if own else np.nan for own in reading])


def _as_date(answers: Answers, value: Answer) -> str:
    bare = value not in answers.labels
    if bare and isinstance(value, float) and SERIAL_DAYS.start <= value < SERIAL_DAYS.stop:
        return datetime.date.fromordinal(_SERIAL_ZERO + int(value)).isoformat()
    return answers.label(value)


def _either_way_round(
    answers: Answers,
    labels: Sequence[str],
    taken: Sequence[Moment | None],
    rival: Sequence[Moment | None],
) -> Finding:
    label, moment = next(
        (label, own) for label, own, other in zip(labels, taken, rival, strict=True) if own != other
    )
    assert moment is not None
    month = timeline.period_name(12 * moment.year + moment.part - 1, "month")
    text = (
        f"The dates could have the day or the month first. {label} was read as {moment.day} "
        f"{month}, which makes the fieldwork shorter."
    )
    advice = "If that is wrong, write the dates as 2025-03-14."
    return Finding("wave_order", "warning", text, (answers.name,), advice)


def _by_calendar(
    answers: Answers,
    days: Mapping[int, int],
    unit: periods.Unit,
    cells: pd.DataFrame,
    asked: timeline.Span | str,
) -> _Placed:
    """`days` are by the position of the value. A column of periods keeps them, unless asked."""
    cells = cells[cells["value"].isin(list(days))]
    dates = cells["value"].map(days).to_numpy(np.int64)
    if unit == "day":
        real = ~timeline.placeholders(dates)
        cells, dates = cells[real], dates[real]
    period: timeline.Span
    if asked == "auto" and unit == "day":
        counts = (cells[name].to_numpy() for name in ("segment", "asked", "used", "whole"))
        period, numbers = timeline.choose_period(timeline.Tally(dates, *counts))
    else:
        period = next(own for own in timeline.DAYS if own == (unit if asked == "auto" else asked))
        if any(own == unit and long > timeline.DAYS[period] for own, long in timeline.DAYS.items()):
            raise SpecError(
                f"{answers.name!r} gives only the {'half year' if unit == 'half' else unit}, so "
                f"it cannot be split by {period}. Choose a longer period, or a column of dates."
            )
        numbers = timeline.period_numbers(dates + 3 * (unit == "week"), period)  # its Thursday
    values = list(answers.counts)
    places = {values[at]: float(n) for at, n in zip(cells["value"], numbers, strict=True)}
    names = {place: timeline.period_name(int(place), period) for place in set(places.values())}
    for value, place in places.items():  # a fiscal year or a week is known by its own number
        if period == unit and (unit == "week" or "fy" in answers.label(value).lower()):
            names[place] = answers.label(value)
    return _Placed(places, names, "wave" if period == "half" else period)


def _by_label(answers: Answers, found: Mapping[Answer, Moment]) -> _Placed:
    """Waves that have no date: in the order of their numbers, their codes or their words."""
    values = list(answers.counts)
    if len(values) > MOST_UNDATED and not found and not periods.is_period(answers.name, values):
        raise _not_waves(answers)
    labels = {value: answers.label(value) for value in values}
    named = periods.unit_named(answers.name)
    unit = next(iter(found.values())).unit if found else None if answers.labels else named
    period = unit if unit in timeline.PERIODS else "wave"
    order, doubt = order_waves(answers, found)
    numbers = [found[v].part if found else v for v in order]
    cycle = PARTS_A_YEAR.get(unit or "") if found else None
    places = dict(zip(order, places_in_time(numbers, cycle), strict=True))
    for value in values:
        if value not in answers.labels and not periods.are_years([value]):
            labels[value] = f"{period.capitalize()} {labels[value]}"
    names = {places[value]: labels[value] for value in order}
    if len(set(names.values())) < len(names):
        names = {places[v]: f"{labels[v]} ({answers.typed(v)})" for v in order}
    return _Placed(places, names, period, doubt)


def _waves(answers: Answers, placed: _Placed, cells: pd.DataFrame) -> Waves:
    """Without the periods that are too thin to be waves."""
    values = list(answers.counts)
    where = cells["value"].map(lambda at: placed.places.get(values[at], np.nan))
    bases = cells["asked"].groupby(where).sum()
    thin = timeline.are_thin(bases.to_numpy())
    kept = bases.index[~thin].tolist()
    if len(kept) > MOST_WAVES:
        raise DataError(
            f"{answers.name!r} would give {len(kept):,} waves, and the limit is {MOST_WAVES:,}. "
            "Choose a longer period, or fewer rows with where."
        )
    position = {place: number for number, place in enumerate(kept)}
    positions = {value: position[own] for value, own in placed.places.items() if own in position}
    scheme = positions_scheme(answers, positions, tuple(placed.names[place] for place in kept))
    times = tuple(float(place - kept[0]) for place in kept)
    findings = (*filter(None, [placed.doubt]), *_outside(answers, positions, placed.period))
    return Waves(scheme, times, placed.period, findings)


def _outside(answers: Answers, positions: Mapping[Answer, int], period: str) -> Iterator[Finding]:
    """The text names no date, which might show who gave an answer."""
    placed = sum(answers.counts[value] for value in positions)
    if rows := answers.profile.rows - placed:
        blank = answers.profile.rows - answers.answered
        causes = {
            "no date or wave is given": blank,
            f"the date is not valid or its {period} has too few respondents": rows - blank,
        }
        text = (
            f"{counted(rows, 'row')} {'is' if rows == 1 else 'are'} in the totals but in no wave, "
            f"because {', or '.join(cause for cause, count in causes.items() if count)}."
        )
        many = rows > 0.05 * answers.profile.rows
        yield Finding("outside_waves", "warning" if many else "note", text, (answers.name,))
