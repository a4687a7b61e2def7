"""Segments and waves whose data look broken, or in which a question was not asked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regreport.arrays import Ints
from regreport.data.coding.entry import Entry
from regreport.data.coding.scheme import Scheme
from regreport.data.design.attrition import Attrition
from regreport.data.design.coder import Eligibility
from regreport.data.phrases import Sentence, Several
from regreport.data.terms import Finding, Variable, mentions

_SMALLEST_JUDGED = 20
_BROKEN, _SOUND = 0.85, 0.5
"""A segment or a wave looks broken with this share of blanks, if another has less than that."""


class _Split(NamedTuple):
    """The segments, or the waves."""

    kind: str
    option: str
    scheme: Scheme | None
    broken: tuple[int, ...]
    others_broken: tuple[int, ...]
    """Those of the other split, whose rows say nothing of this one."""

    def totals(self, counts: Ints) -> Ints:
        """Of counts by segment and wave, without the rows that have none of this split."""
        own = counts if self.kind == "segment" else counts.T
        return np.delete(own, self.others_broken, axis=1).sum(axis=1)[:-1]

    def mostly_blank(self, blanks: Ints, attrition: Attrition) -> tuple[int, ...]:
        asked = self.totals(attrition.asked)
        judged, share = asked >= _SMALLEST_JUDGED, self.totals(blanks) / np.maximum(asked, 1)
        if not (judged & (share < _SOUND)).any():
            return ()
        return tuple(np.flatnonzero(judged & (share >= _BROKEN)).tolist())

    def names(self, positions: Sequence[int]) -> tuple[str, ...]:
        assert self.scheme is not None
        return tuple(self.scheme.variable.levels[position] for position in positions)


def _splits(eligibility: Eligibility) -> tuple[_Split, _Split]:
    segments, waves = eligibility.broken_segments, eligibility.broken_waves
    return (
        _Split("segment", "by", eligibility.by, segments, waves),
        _Split("wave", "wave", eligibility.wave, waves, segments),
    )


def without_broken(
    eligibility: Eligibility, response: Entry, attrition: Attrition, known_waves: tuple[int, ...]
) -> Eligibility:
    """The same object if nothing is broken. `known_waves` are those that the whole data show."""
    if response.name not in attrition.gaps or not (eligibility.by or eligibility.wave):
        return eligibility
    zero_is_no = response.scale is not None and response.scale.binary
    zeros = 0 if zero_is_no else attrition.response_zeros
    blanks, found = attrition.gaps[response.name] + zeros, eligibility
    # Many broken waves hide a broken segment, and the other way round.
    for _ in range(2):
        waves = {*known_waves, *_splits(found)[1].mostly_blank(blanks, attrition)}
        found = replace(found, broken_waves=tuple(sorted(waves)))
        found = replace(found, broken_segments=_splits(found)[0].mostly_blank(blanks, attrition))
    return found if found.broken_segments or found.broken_waves else eligibility


def find(
    eligibility: Eligibility,
    response: Entry,
    variables: Mapping[str, Variable],
    attrition: Attrition,
    listwise: bool,
) -> Iterator[Finding]:
    """`variables` holds the response and the predictors."""
    predictors = [own for name, own in variables.items() if name != response.name]
    for split in _splits(eligibility):
        if split.scheme:
            column = split.scheme.variable.name
            if split.broken:
                yield _broken(split, column, response, variables[response.name], attrition)
            yield from _unasked(split, column, predictors, attrition)
    by, wave = eligibility.by, eligibility.wave
    if by and wave and by.variable.name != wave.variable.name and len(wave.variable.levels) > 1:
        gappy = [own for own in variables.values() if own.name in attrition.gaps]
        yield from _lost_from_latest(
            eligibility, variables[response.name], gappy, attrition, listwise
        )


def _lost_from_latest(
    eligibility: Eligibility,
    y: Variable,
    variables: Sequence[Variable],
    attrition: Attrition,
    listwise: bool,
) -> Iterator[Finding]:
    """Segments that answered a question in the wave before, and hardly do in the latest."""
    segments, waves = _splits(eligibility)
    assert segments.scheme is not None
    latest = attrition.asked.shape[1] - 2  # the last place is for the rows in no wave
    if latest in waves.broken:
        return
    before, now = attrition.asked[:-1, [latest - 1, latest]].T
    lost: dict[int, list[Variable]] = {}
    for variable in variables:
        blanks = attrition.gaps[variable.name]
        blank_before, blank_now = blanks[:-1, [latest - 1, latest]].T
        had = (before >= _SMALLEST_JUDGED) & (blank_before < _SOUND * before)
        gone = (blank_now >= _BROKEN * now) & ((now == 0) | (now >= _SMALLEST_JUDGED))
        if latest not in waves.mostly_blank(blanks, attrition):  # which has a finding of its own
            for place in np.flatnonzero(had & gone).tolist():
                lost.setdefault(place, []).append(variable)
    for place, missing in lost.items():
        (segment,), (earlier, wave) = segments.names([place]), waves.names([latest - 1, latest])
        template = (
            "{segment} has almost no answers to {names} in {wave}, though it had in {earlier}."
        )
        names = [y] if y in missing else missing
        yield Finding(
            "segment_lost",
            # A brand may leave a study, but answered rows are not lost to a gap on purpose.
            "serious" if listwise and y not in missing else "warning",
            Sentence(template, segment=segment, names=mentions(names), wave=wave, earlier=earlier),
            (*(own.name for own in names), segments.scheme.variable.name),
            "Check the export.",
            waves=(wave,),
        )


def _broken(
    split: _Split, column: str, response: Entry, y: Variable, attrition: Attrition
) -> Finding:
    names, positions = split.names(split.broken), list(split.broken)
    missing = split.mostly_blank(attrition.gaps[y.name], attrition)
    zero = split.broken != missing or 0 in response.answers.set_aside
    # A row in a broken wave of a broken segment is counted with the wave, as in the ledger.
    counted = split if split.kind == "segment" else split._replace(others_broken=())
    return Finding(
        f"broken_{split.kind}",
        "serious",
        Sentence(
            "{y} is {blank} in nearly every row of {where}, unlike elsewhere. The data there "
            "look broken, as when columns are swapped or a question was not asked, so those "
            "{rows:,} rows are left out of the overall analysis.",
            rows=int(counted.totals(attrition.asked)[positions].sum()),
            y=y.mention,
            blank="0 or missing" if zero else "missing",
            where=Several(names, 12),
        ),
        (y.name, column),
        "Check those rows. If they are sound, an analysis without the option "
        f"{split.option} uses them.",
        segments=names if split.kind == "segment" else (),
        waves=names if split.kind == "wave" else (),
    )


def _unasked(
    split: _Split, column: str, predictors: Sequence[Variable], attrition: Attrition
) -> Iterator[Finding]:
    alike: dict[tuple[str, ...], list[Variable]] = {}
    for variable in predictors:
        if variable.name in attrition.gaps:
            blank = split.mostly_blank(attrition.gaps[variable.name], attrition)
            if where := split.names([place for place in blank if place not in split.broken]):
                alike.setdefault(where, []).append(variable)
    for where, unasked in alike.items():
        yield Finding(
            f"{split.kind}_gaps",
            "warning",
            Sentence(
                "{names} {are} missing in nearly every row of {where}, unlike elsewhere.",
                names=mentions(unasked),
                are="is" if len(unasked) == 1 else "are",
                where=Several(where, 12),
            ),
            (*(variable.name for variable in unasked), column),
        )
