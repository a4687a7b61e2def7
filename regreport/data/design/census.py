"""Who stands behind each category, segment and wave, counted as far as a minimum base."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats
from regreport.data.design.coded import Design
from regreport.data.design.coder import Groups
from regreport.data.terms import Rows, Variable, with_positions

_ROWS_FOR_MEDIAN = 1000


@dataclass(frozen=True)
class Base:
    """The cases behind a figure; or where there are clusters, some of those."""

    cases: int = 0
    clusters: frozenset[int] = field(default_factory=frozenset)

    def __add__(self, other: "Base") -> "Base":
        return Base(self.cases + other.cases, self.clusters | other.clusters)

    @property
    def size(self) -> int:
        return len(self.clusters) or self.cases


@dataclass(frozen=True)
class Census:
    """A size below `min_base` is exact. Any other is only known to reach it."""

    min_base: int
    everyone: Base
    levels: dict[str, list[Base]]
    """By variable. A number has two: the cases at its usual value, and all the others."""
    segments: list[Base]
    """The last holds the cases that have no segment."""
    waves: list[Base]
    """Likewise."""
    unplaced: dict[tuple[int, int], Base]
    """With both: each segment's cases in no wave, and the other way round. -1 stands for none."""

    def is_small(self, *bases: Base) -> bool:
        """Whether they have some cases between them, but too few."""
        return 0 < sum(bases, Base()).size < self.min_base

    def hardly_varies(self, variable: Variable) -> bool:
        """Whether all but a few cases have the same answer."""
        levels = self.levels[variable.name]
        if variable.levels or (variable.scale and variable.scale.binary):
            return self.is_small(*sorted(levels, key=lambda base: base.size)[:-1])
        usual, others = levels
        return self.is_small(others) and others.cases <= usual.cases


class _Group(NamedTuple):
    """The cases at these positions, where None stands for any and -1 for none."""

    segment: int | None = None
    wave: int | None = None


def take_census(design: Design, min_base: int) -> Census:
    """Without segments or waves the pass ends once no base is small: often at the first block."""
    variables = design.variables
    groups = {own.name: range(len(own.levels) or 2) for own in variables}
    segments, waves = (0, 0) if design.is_segment else (len(design.segments), len(design.waves))
    bases: dict[Hashable, Base] = {}
    usual = next(design.map("Counting cases", _medians), None)
    if usual is not None:
        wanted = [(name, level) for name, own in groups.items() for level in own]
        work = partial(_count, variables, usual, segments, waves, design.frequencies, min_base)
        for block in design.map("Counting cases", work):
            bases |= {key: bases.get(key, Base()) + base for key, base in block.items()}
            if not (segments or waves) and all(bases[key].size >= min_base for key in wanted):
                break

    def of(keys: Iterable[Hashable]) -> list[Base]:
        return [bases.get(key, Base()) for key in keys]

    levels = {name: of((name, level) for level in own) for name, own in groups.items()}
    by_segment = of(_Group(segment=place) for place in (*range(segments), -1))
    by_wave = of(_Group(wave=place) for place in (*range(waves), -1))
    unplaced = {cell: bases.get(_Group(*cell), Base()) for cell in _unplaced(segments, waves)}
    return Census(min_base, bases.get(_Group(), Base()), levels, by_segment, by_wave, unplaced)


def _unplaced(segments: int, waves: int) -> list[tuple[int, int]]:
    if not (segments and waves):
        return []
    return [(place, -1) for place in range(segments)] + [(-1, place) for place in range(-1, waves)]


def _medians(rows: Rows) -> Floats:
    """A value that nearly every case shares is the median. Gaps are passed over."""
    ordered = np.sort(rows.values[:, :_ROWS_FOR_MEDIAN], axis=1)
    return ordered[np.arange(len(ordered)), np.count_nonzero(~np.isnan(ordered), axis=1) // 2]


def _count(
    variables: Sequence[Variable],
    usual: Floats,
    segments: int,
    waves: int,
    frequencies: bool,
    min_base: int,
    rows: Rows,
) -> dict[Hashable, Base]:
    base = partial(base_of, rows, frequencies, min_base)
    groups = chain(_groups(segments, waves, rows), _levels(variables, usual, rows))
    return {key: base(members) for key, members in groups}


def base_of(rows: Rows, frequencies: bool, min_base: int, members: Bools) -> Base:
    weights = rows.weights if frequencies else None
    cases = int(np.count_nonzero(members) if weights is None else weights[members].sum())
    if rows.clusters is None:
        return Base(cases)
    return Base(cases, frozenset(pd.unique(rows.clusters[members])[:min_base].tolist()))


def _groups(segments: int, waves: int, rows: Rows) -> Iterator[tuple[Hashable, Bools]]:
    in_segment, in_wave = Groups(rows.segments, rows.waves).filled(len(rows.index))
    yield _Group(), np.ones(len(rows.index), bool)
    for place in range(-1, segments) if segments else ():
        yield _Group(segment=place), in_segment == place
    for place in range(-1, waves) if waves else ():
        yield _Group(wave=place), in_wave == place
    for segment, wave in _unplaced(segments, waves):
        yield _Group(segment, wave), (in_segment == segment) & (in_wave == wave)


def _levels(
    variables: Sequence[Variable], usual: Floats, rows: Rows
) -> Iterator[tuple[Hashable, Bools]]:
    for variable, own in with_positions(variables):
        values = rows.values[own]
        if variable.levels:
            members = [(values == 0).all(axis=0), *(values == 1)]
        else:
            same = (values == usual[own, None]).all(axis=0)
            members = [same, ~same & ~np.isnan(values[0])]
        yield from (((variable.name, level), each) for level, each in enumerate(members))
